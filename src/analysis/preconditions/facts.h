// What is known of the integer variables at one point: a conjunction of affine inequalities.
#pragma once

#include "analysis/dependence/domain.h"

namespace weft {

class Facts {
 public:
  /// Of a point that control never reaches.
  static Facts impossible();
  bool isImpossible() const { return isImpossible_; }
  const Constraints& constraints() const { return constraints_; }

  /// Adds that `fact >= 0`.
  void add(const Polynomial& fact);
  void addEquality(const Polynomial& left, const Polynomial& right);
  /// Keeps what follows for the other variables.
  void forget(Variable* variable);
  /// `value` may mention the variable's old value.
  void assign(Variable* variable, const Polynomial& value);
  void keepIf(const std::function<bool(const Polynomial&)>& isKept);

  /// Whether these and the ranges of the variables' types allow all of `claims`.
  bool allow(const Constraints& claims) const;
  bool imply(const Polynomial& claim) const { return !allow({-1 - claim}); }

  /// What holds on both of two paths.
  friend Facts join(const Facts& left, const Facts& right);

  /// Such as "P(i,k) {i==10, k>=i}".
  std::string toString() const;

 private:
  /// `polynomial` with the variables replaced that have a known value.
  Polynomial withConstants(Polynomial polynomial) const;

  Constraints constraints_;
  bool isImpossible_ = false;
};

}  // namespace weft
