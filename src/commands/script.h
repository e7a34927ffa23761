#pragma once

#include "support/error.h"
#include "support/process.h"

namespace weft {

/// A line of `weft shell`: NAME OPERAND… -- FLAG…
struct ScriptLine {
  /// Empty for a blank line or a comment.
  std::string name;
  Words operands;
  Words flags;
  /// Of its name.
  Position position;
};

/// Words may be quoted as in a shell, and '#' at the start of one begins a comment.
ScriptLine parseScriptLine(const Position& where, std::string_view line);

}  // namespace weft
