#pragma once

#include <string>
#include <string_view>

namespace weft {

/// The parts of runtime/ that the C text `code` calls.
std::string runtimeFor(std::string_view code);

/// Declarations that let the host use glibc's vector versions of the functions that `code` calls.
std::string vectorMathFor(std::string_view code);

}  // namespace weft
