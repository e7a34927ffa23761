// The iterations in which a piece of code runs, as affine inequalities.
#pragma once

#include "analysis/effects/effects.h"
#include "analysis/polynomial.h"
#include "math/system.h"

namespace weft {

/// Each says that an affine polynomial is at least zero.
using Constraints = std::vector<Polynomial>;

Constraints operator+(Constraints left, const Constraints& right);

struct Domain {
  std::vector<For*> loops;
  Constraints constraints;
  /// Otherwise the code runs in only some of these iterations.
  bool isExact = true;
  /// If it is not exact, the innermost branch or body that runs under a condition that is left out.
  const Node* unsure = nullptr;
};

/// Reads index arithmetic within one tree. The indices of its loops are unknowns; variables that
/// it does not change are parameters; anything else is not affine.
class AffineScope {
 public:
  /// `unsteady` variables may change in other ways than by name.
  explicit AffineScope(const Node* root, const VariableSet& unsteady = {});

  /// A polynomial of indices and parameters.
  std::optional<Polynomial> polynomial(const Expr* expr) const;
  std::optional<Polynomial> affine(const Expr* expr) const;
  bool isParameter(const Variable* variable) const { return !changed_.contains(variable); }

  /// Adds what follows from `condition` being `truth`. Returns whether that says it all.
  bool addCondition(const Expr* condition, bool truth, Constraints& out) const;
  bool addBounds(const For* loop, Constraints& out) const;
  /// The one inequality that an ordering of affine integers amounts to.
  std::optional<Polynomial> inequalityOf(const Binary* test) const;

  /// From the root down to `node`.
  Domain domainOf(const Node* node) const;

 private:
  /// Adds `left + offset <= right`.
  bool addOrder(const Expr* left, const Expr* right, std::int64_t offset, Constraints& out) const;

  const Node* root_;
  VariableSet changed_;
};

/// Numbers variables as the unknowns of a System.
class Space {
 public:
  void include(const Constraints& constraints);
  std::size_t columnOf(Variable* variable);
  std::size_t size() const { return variables_.size(); }

  Vector rowOf(const Polynomial& polynomial) const;
  System systemOf(const Constraints& constraints) const;
  Constraints constraintsOf(const System& system) const;

 private:
  std::vector<Variable*> variables_;
};

/// Whether some integers satisfy all the constraints. True past the work limit.
bool canHold(const Constraints& constraints);

/// Whether the constraints force `claim >= 0`.
inline bool implies(const Constraints& constraints, const Polynomial& claim) {
  return !canHold(constraints + Constraints{-1 - claim});
}

/// What the constraints say without `variables`, leaving out what `context` implies. The result may
/// admit more unless their coefficients are 1 or -1. Nothing if the constraints cannot hold.
std::optional<Constraints> projectOut(const Constraints& constraints,
                                      const std::vector<Variable*>& variables,
                                      const Constraints& context = {});

std::vector<Variable*> indicesOf(const std::vector<For*>& loops);

/// The conjunction, as an expression.
Value allHold(const Constraints& constraints, Arena& arena);

/// From `lower` to just below `upper`.
struct Interval {
  Value lower;
  Value upper;

  Value length() const { return normalized(upper - lower); }
};

/// The number of iterations of a loop with step 1, if positive.
inline Value tripsOf(const For* loop) { return Interval{loop->lower(), loop->upper()}.length(); }

/// The bounds that the constraints put on `variable`. Nothing if a side is open.
std::optional<Interval> boundsOf(Variable* variable, const Constraints& constraints);

}  // namespace weft
