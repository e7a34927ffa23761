#pragma once

#include "analysis/effects/effects.h"
#include "analysis/polynomial.h"

namespace weft {

/// Moves the step of each inner loop out from under the test for `break`, where that changes
/// nothing, so that its counter is the same in all lanes.
void stepCountersTogether(For* loop);

/// Which values and branches differ between the iterations of one loop.
class Divergence {
 public:
  explicit Divergence(const For* loop);

  bool varies(const Node* tree) const { return !isInvariant(tree, varying_); }
  bool varies(const Variable* variable) const { return varying_.contains(variable); }
  /// `expr` as a polynomial that takes equal steps from one iteration to the next.
  std::optional<Polynomial> progressionOf(const Expr* expr) const;
  /// For a comparison of two such whose steps are small constants, the left side less the right.
  std::optional<Polynomial> gapOf(const Expr* expr) const;

  /// Whether `node` is a branch or a loop whose condition or bounds vary.
  bool diverges(const Node* node) const;
  /// The innermost such statement around `node`, or null.
  const Node* maskOf(const Node* node) const;

 private:
  const For* loop_;
  VariableSet varying_;
};

}  // namespace weft
