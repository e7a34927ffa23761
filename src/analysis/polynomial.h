// Index arithmetic in normal form: sums of products of integer variables.
#pragma once

#include <functional>
#include <optional>

#include "ir/builder.h"

namespace weft {

class Polynomial {
 public:
  struct Term {
    std::int64_t coefficient;
    std::vector<Variable*> factors;
  };

  Polynomial() = default;
  template <std::integral Constant>
  Polynomial(Constant constant) {
    add({static_cast<std::int64_t>(constant), {}});
  }
  Polynomial(Variable* variable) { add({1, {variable}}); }
  explicit Polynomial(const Term& term) { add(term); }

  /// In order of first appearance, which keeps generated code the same from run to run.
  const std::vector<Term>& terms() const { return terms_; }
  std::vector<Variable*> variables() const;
  bool mentions(const Variable* variable) const;
  bool isAffine() const;
  std::int64_t constantTerm() const;
  std::optional<std::int64_t> asConstant() const;
  /// What multiplies `variable`, taken once out of each term that has it.
  Polynomial coefficientOf(const Variable* variable) const;
  /// The same for an affine polynomial.
  std::int64_t slopeOf(const Variable* variable) const {
    return coefficientOf(variable).constantTerm();
  }
  Polynomial with(const Variable* variable, const Polynomial& value) const;

  /// Arithmetic throws WorkLimit if a coefficient overflows.
  friend Polynomial operator+(Polynomial left, const Polynomial& right);
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
  friend Polynomial operator-(const Polynomial& left, const Polynomial& right) {
    return left + right * -1;
  }
  friend bool operator==(const Polynomial& left, const Polynomial& right) {
    return std::ranges::is_permutation(left.terms_, right.terms_, [](const Term& a, const Term& b) {
      return a.coefficient == b.coefficient && std::ranges::is_permutation(a.factors, b.factors);
    });
  }

  /// An expression of the index type.
  Value toValue(Arena& arena) const;

 private:
  void add(const Term& term);

  std::vector<Term> terms_;
};

/// The exact value of an integer expression, if no step of it can wrap.
std::optional<Polynomial> polynomialOf(const Expr* expr);

/// `expr` as a sum, product or negation of operands that `read` can interpret, ignoring overflow.
std::optional<Polynomial> combineOperands(
    const Expr* expr, const std::function<std::optional<Polynomial>(const Expr*)>& read);

/// An integer expression as a polynomial, with a new variable for each part that is none.
struct SumOfParts {
  explicit SumOfParts(const Expr* expr);

  Polynomial sum;
  std::vector<std::pair<Variable*, const Expr*>> parts;

 private:
  Polynomial read(const Expr* expr);
};

/// For `x % n`, or `x & (n - 1)` with a constant power of two, `x` and `n` if they are polynomials.
std::optional<std::pair<Polynomial, Polynomial>> asResidue(const Expr* expr);

/// `expr` with each exact polynomial of the index type in normal form.
Value normalized(Expr* expr);

/// Whether `polynomial >= 0`, as an expression with no negative term.
Value isNonNegative(const Polynomial& polynomial, Arena& arena);

}  // namespace weft
