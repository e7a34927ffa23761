#pragma once

#include <functional>

#include "ir/nodes.h"

namespace weft {

struct OutlineOptions {
  /// Leave in place the fast versions that C with OpenMP can express.
  bool onlyTuned = false;
  /// The attributes and linkage of the functions that the user's code calls.
  std::string attributes;
  Linkage linkage = Linkage::Internal;
  /// Their names start with this.
  std::string prefix = "weft_nest";
  /// Whether the language of `unit` can say a statement.
  std::function<bool(const Stmt*)> canStay = [](const Stmt*) { return true; };
};

/// Moves the fast versions in `unit` into new functions of `destination`, which may be `unit`, and
/// lowers threads, synchronization and scratch memory to calls of the run time. Everything up to
/// a version's first requirement stays behind, so that a short loop does not pay for a call.
/// Returns the functions that `unit` now calls.
std::vector<Function*> outlineFastVersions(Unit* unit, Unit* destination,
                                           const OutlineOptions& options);

}  // namespace weft
