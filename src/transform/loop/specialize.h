// Copies of a loop for the cases in which it is simpler.
#pragma once

#include "analysis/dependence/domain.h"

namespace weft {

/// The calls of each function in a unit.
class CallSites {
 public:
  explicit CallSites(const Unit* unit);
  /// Whether the program seems to reach `node` only once.
  bool runsOnce(const Node* node) const;
  std::vector<const Call*> of(const Function* function) const;

 private:
  std::unordered_map<const Function*, std::vector<const Call*>> calls_;
};

/// If parameters of `function` multiply the loop's indices, as a direction or a stride does, and
/// its callers pass small constants for them, tests for each combination and runs a copy with those
/// values. Returns the loops that stand in its place, which is just itself otherwise.
std::vector<For*> specializeForCallers(For* loop, const Function* function, const CallSites& sites);

/// Splits off the first and last iterations, in which a subscript is clamped or a neighbour is
/// missing, so that the others need no tests. Returns the loop over those, or null.
For* peelBorders(For* loop);

}  // namespace weft
