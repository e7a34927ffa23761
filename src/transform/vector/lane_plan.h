// Whether the iterations of a loop can run as vector lanes, and what that would cost.
#pragma once

#include "analysis/dependence/dependences.h"
#include "transform/vector/divergence.h"

namespace weft {

struct LanePlan {
  /// The top-level statements that depend on themselves, and so run lane by lane.
  std::vector<const Stmt*> serial;
  /// These costs are per iteration, with a guess at the trips of inner loops.
  double operations = 0;
  /// Of loading, storing and dividing one lane at a time.
  double scattered = 0;
  /// Of library calls that go one lane at a time.
  double calls = 0;
};

/// Nothing if the loop cannot run in lanes. It may carry dependences between the top-level
/// statements of its body that point forward, or lead from a simple statement to itself.
std::optional<LanePlan> planLanes(const For* loop, Dependences& dependences);

/// The bounds of an inner loop, if they move by at most two from one lane to the next.
std::optional<Constraints> slidingBoundsOf(const For* inner, const For* loop);

}  // namespace weft
