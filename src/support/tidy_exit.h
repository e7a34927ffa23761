#pragma once

#include <functional>

namespace weft {

/// Runs a program's `main` in a child process. However that ends, as by an interrupt, no temporary
/// folder and no compiler that it started is left behind, and this process ends the same way.
int runTidily(const std::function<int()>& main);

/// Names the folder in which temporary folders then lie.
constexpr const char* kTemporaryRoot = "WEFT_TEMPORARY";

}  // namespace weft
