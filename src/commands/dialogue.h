// Reads commands a line at a time, from a script or at a terminal.
#pragma once

#include "support/error.h"
#include "support/process.h"

namespace weft {

struct Dialogue {
  std::string name;
  /// What the tab key completes, before it tries the names of files.
  std::function<Words()> vocabulary;
  /// Throws at a line that fails.
  std::function<void(const Position&, const std::string&)> execute;
};

/// Without a script, reads standard input. Only at a terminal does it go on after a failure.
/// Returns the exit status.
int runDialogue(const Dialogue& dialogue, const std::string& script);

}  // namespace weft
