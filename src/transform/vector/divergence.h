#pragma once

#include "analysis/effects/effects.h"

namespace weft {

/// Which values and branches differ between the iterations of one loop.
class Divergence {
 public:
  explicit Divergence(const For* loop);

  bool varies(const Node* tree) const { return !isInvariant(tree, varying_); }
  bool varies(const Variable* variable) const { return varying_.contains(variable); }
  /// Whether `node` is an If or a Loop whose condition varies.
  bool diverges(const Node* node) const;
  /// The innermost such statement around `node`, or null.
  const Node* maskOf(const Node* node) const;

 private:
  const For* loop_;
  VariableSet varying_;
};

}  // namespace weft
