// Tracing, timers and assertions sit in branches that most runs never take. A nest that holds one
// can still be moved, if a test beforehand shows that this run is such a run.
#pragma once

#include <optional>

#include "ir/builder.h"
#include "pass/report.h"

namespace weft {

struct AvoidedBranch {
  /// What is in the branch. It is the loop's obstacle if no test can rule the branch out.
  Obstacle obstacle;
  /// Whether it ends the program.
  bool isFatal;
};

/// Whether `branch` calls `abort`, `exit` or the like.
bool isFatal(const Node* branch);

/// A requirement that `isTaken` is false, which remembers why.
Require* avoidBranch(const Value& isTaken, const AvoidedBranch& branch);

std::optional<AvoidedBranch> avoidedBranchOf(const Require* require);

}  // namespace weft
