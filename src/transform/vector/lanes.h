// Runs the iterations of an outer loop as the lanes of vectors, with masks where they diverge.
#pragma once

#include "analysis/dependence/dependences.h"

namespace weft {

/// What it would take to run a loop in lanes, per pass through its deepest statements.
struct LaneCosts {
  std::int64_t operations = 0;
  /// Elements that would be loaded or stored one lane at a time.
  std::int64_t scattered = 0;
  /// The cost of library calls, which also go one lane at a time.
  std::int64_t calls = 0;
};

/// Nothing if the loop cannot run in lanes. It may carry dependences between the top-level
/// statements of its body that point forward, or lead from a simple statement to itself.
std::optional<LaneCosts> laneCostsOf(const For* loop, Dependences& dependences);

/// Returns the new loop over strips.
For* vectorizeLanes(For* loop, DependenceSolver& solver, const Machine* machine,
                    bool mathSetsErrno);

}  // namespace weft
