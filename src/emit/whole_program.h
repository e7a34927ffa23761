#pragma once

#include "ir/lazy_file.h"
#include "ir/nodes.h"

namespace weft {

/// A C file, without the run-time header, that defines what `unit` defines and includes nothing.
/// Throws InputError at an opaque construct.
std::string printUnitAsC(const Unit* unit, const std::string& recordPrefix = "",
                         const BodyLender& lendBody = nullptr);

}  // namespace weft
