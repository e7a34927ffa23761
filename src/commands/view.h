#pragma once

#include "commands/program.h"

namespace weft {

inline const Words kViews = {"ir",      "c",     "fortran",       "tree",          "cfg",
                             "calls",   "deps",  "effects-graph", "preconditions", "effects",
                             "regions", "quads", "assembly"};
inline const Words kGraphFormats = {"text", "dot", "svg", "ps"};

struct View {
  std::string name = "ir";
  /// One of kGraphFormats. If empty, the extension of `output` decides, and otherwise it is text.
  std::string format = {};
  /// The only function to show, or nothing.
  std::string function = {};
  std::string output = "-";
  /// For quadruples and assembly, unless the program has been lowered.
  std::string target = "x86_64-linux-gnu";
};

/// `form` is one of kGraphFormats.
std::string textOf(const Program& program, const View& view, const std::string& form);

/// Writes to `view.output`, and leaves the program as it is.
void show(const Program& program, const View& view);

}  // namespace weft
