// The whole compiler: which passes exist, which run, and how their result becomes C.
#pragma once

#include "pass/pass_manager.h"
#include "pass/registry.h"
#include "support/process.h"

namespace weft {

/// Weft's own passes, and what these plug-ins add.
Registry registryWith(const Words& plugins);

inline const Words kStandardPipeline = {"parallelize"};

/// What the drop-in hands to the host. Everything is empty if no code changed.
struct GeneratedFiles {
  /// The user's text with calls spliced in.
  std::string source;
  /// What those calls need to be declared.
  std::string header;
  /// The unit that defines what is called.
  std::string kernels;
};

GeneratedFiles generateForDropIn(Unit* unit, Report& report);

/// The user's text with the changes spliced in, as one file that builds without Weft.
std::string generateTranslation(Unit* unit, bool isTuned, Report& report);

/// The whole unit, printed from the IR.
std::string generateWholeProgram(Unit* unit, bool isTuned);

}  // namespace weft
