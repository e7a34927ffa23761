// Inequalities over named unknowns whose coefficients may be symbols, as in `b*i <= j`.
#pragma once

#include <map>
#include <set>

#include "math/system.h"

namespace weft {

using Names = std::vector<std::string>;

/// A polynomial with integer coefficients. Operations throw WorkLimit if it grows too large.
class Formula {
 public:
  Formula(const Integer& constant = 0);
  Formula(int constant) : Formula(Integer(constant)) {}
  static Formula named(const std::string& name);

  friend Formula operator+(Formula a, const Formula& b);
  friend Formula operator*(const Formula& a, const Formula& b);
  friend Formula operator-(const Formula& a, const Formula& b) { return a + b * -1; }
  bool operator==(const Formula&) const = default;

  /// The factors of each term, sorted, with its coefficient.
  const std::map<Names, Integer>& terms() const { return terms_; }
  bool mentions(const std::string& name) const;
  bool isLinear() const;
  Integer constantTerm() const;
  /// What multiplies one factor `name`.
  Formula coefficientOf(const std::string& name) const;
  Formula with(const std::string& name, const Formula& value) const;
  /// The terms whose coefficient is above zero.
  Formula positivePart() const;
  /// Divided by all that its terms share of numbers and of the `positive` names.
  Formula reduced(const std::set<std::string>& positive) const;
  std::string toString() const;

 private:
  void add(Names factors, const Integer& coefficient);

  std::map<Names, Integer> terms_;
};

/// Each formula is zero, or at least zero.
struct SymbolicSystem {
  std::vector<Formula> equalities = {};
  std::vector<Formula> inequalities = {};

  static SymbolicSystem contradiction() { return {{}, {-1}}; }
  static SymbolicSystem from(const System& system, const Names& unknowns);

  bool isLinear() const;
  /// `first`, and then the other names that it mentions.
  Names names(Names first = {}) const;
  SymbolicSystem with(const std::string& name, const Formula& value) const;
  /// It must be linear in `unknowns`, and mention nothing else.
  System toSystem(const Names& unknowns) const;
  /// With two for each equality.
  std::vector<Formula> asInequalities() const;
};

/// Whether it is at least zero for sure, if the `positive` names are integers above zero.
bool isNeverBelowZero(Formula formula, const std::set<std::string>& positive);

/// 1 or -1 where that is sure, and otherwise 0.
int signOf(const Formula& formula, const std::set<std::string>& positive);

/// One step of Fourier-Motzkin elimination over the reals. The sign of each coefficient of
/// `unknown` must be sure.
SymbolicSystem eliminate(const SymbolicSystem& system, const std::string& unknown,
                         const std::set<std::string>& positive, Budget& budget);

}  // namespace weft
