// What code that was generated from C++ needs, beyond emit/runtime.h.
#pragma once

#include <string>

namespace weft {

/// The templates that the tests before a loop use.
std::string_view guardsForCxx();

/// The functions on parts of complex numbers that `code` calls. They are both C and C++.
std::string complexFunctionsFor(std::string_view code);

}  // namespace weft
