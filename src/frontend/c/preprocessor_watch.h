#pragma once

#include "frontend/c/import.h"
#include "frontend/c/observations.h"

namespace clang {
class Preprocessor;
}

namespace weft {

/// Makes the preprocessor take the branches that the host's takes, and fills in `seen`.
void watchPreprocessor(clang::Preprocessor& preprocessor, const CSource& source,
                       Observations& seen);

/// Definitions that go before the file: the host's macros, and stand-ins for what Clang lacks.
std::string hostPrologue(const CSource& source);

}  // namespace weft
