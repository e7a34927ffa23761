#pragma once

#include "commands/actions.h"

namespace weft {

/// Runs `action` where a crash cannot hurt, reports what went wrong, and returns the exit status.
/// If a pass fails, saves the program as that pass found it, and says how to run `subcommand` on
/// it.
int runSafely(void (*action)(const Request&), Request request, const std::string& subcommand);

/// Saves a program on which `passes` fail, and returns a note on how to see that again.
std::string saveReproducer(const std::string& binaryForm, const std::string& subcommand,
                           const Words& plugins, const std::string& passes);

}  // namespace weft
