#pragma once

#include "support/process.h"

namespace weft::java {

/// `weft java`: writes a copy of the jar whose hot loops call native code, or for a name that
/// ends in .c the source of that code. Throws InputError.
void compileJar(const std::string& input, const std::string& output, const Words& flags);

}  // namespace weft::java
