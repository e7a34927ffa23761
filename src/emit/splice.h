// Writes changes to the IR back into the user's own text.
#pragma once

#include "ir/nodes.h"

namespace weft {

struct Spliced {
  /// The unit's text. The original of a versioned loop keeps its lines and columns.
  std::string text;
  bool isChanged = false;
  /// The new code alone, to tell what it needs.
  std::string additions;
  /// Why the changes to some functions could not be written. Those stay as they were.
  std::vector<std::string> failures;
  /// What must come before the text, apart from the run time.
  std::string declarations;
};

/// With `quiet`, fast versions are shielded from the host's warnings, and all that is kept keeps
/// its line number.
Spliced splice(const Unit* unit, bool quiet);

/// `code`, safe to put where the unit's macros may be defined.
std::string shieldedFromMacros(const std::string& code, const Unit* unit);

/// `code`, with the warnings that generated code could cause turned off.
std::string shieldedFromWarnings(const std::string& code);
std::string shieldedFromWarnings(const std::string& code,
                                 std::initializer_list<const char*> warnings);

}  // namespace weft
