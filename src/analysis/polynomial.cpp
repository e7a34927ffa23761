#include "analysis/polynomial.h"

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::size_t kMostTerms = 200;

/// Larger constants are hashes and masks, not subscripts.
bool isModest(std::int64_t value) { return value > -(1L << 40) && value < (1L << 40); }

}  // namespace

void Polynomial::add(const Term& term) {
  if (term.coefficient == 0) return;
  const auto like = std::ranges::find_if(terms_, [&](const Term& other) {
    return std::ranges::is_permutation(other.factors, term.factors);
  });
  if (like == terms_.end()) {
    terms_.push_back(term);
  } else if (__builtin_add_overflow(like->coefficient, term.coefficient, &like->coefficient)) {
    throw WorkLimit("a constant is too large");
  } else if (like->coefficient == 0) {
    terms_.erase(like);
  }
  if (terms_.size() > kMostTerms) throw WorkLimit("a subscript is too long");
}

std::vector<Variable*> Polynomial::variables() const {
  std::vector<Variable*> found;
  for (const Term& term : terms_) {
    for (Variable* factor : term.factors) {
      if (!contains(found, factor)) found.push_back(factor);
    }
  }
  return found;
}

bool Polynomial::mentions(const Variable* variable) const {
  return std::ranges::any_of(terms_,
                             [&](const Term& term) { return contains(term.factors, variable); });
}

bool Polynomial::isAffine() const {
  return std::ranges::all_of(terms_, [](const Term& term) { return term.factors.size() <= 1; });
}

std::int64_t Polynomial::constantTerm() const {
  const auto found =
      std::ranges::find_if(terms_, [](const Term& term) { return term.factors.empty(); });
  return found == terms_.end() ? 0 : found->coefficient;
}

std::optional<std::int64_t> Polynomial::asConstant() const {
  const bool isConstant = terms_.empty() || (terms_.size() == 1 && terms_[0].factors.empty());
  return isConstant ? std::optional(constantTerm()) : std::nullopt;
}

Polynomial Polynomial::coefficientOf(const Variable* variable) const {
  Polynomial result;
  for (Term term : terms_) {
    const auto factor = std::ranges::find(term.factors, variable);
    if (factor == term.factors.end()) continue;
    term.factors.erase(factor);
    result.add(term);
  }
  return result;
}

Polynomial Polynomial::with(const Variable* variable, const Polynomial& value) const {
  Polynomial result;
  for (const Term& term : terms_) {
    Polynomial product = term.coefficient;
    for (Variable* factor : term.factors) product = product * (factor == variable ? value : factor);
    result = result + product;
  }
  return result;
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
  for (const Polynomial::Term& term : right.terms_) left.add(term);
  return left;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const Polynomial::Term& a : left.terms_) {
    for (Polynomial::Term b : right.terms_) {
      if (__builtin_mul_overflow(a.coefficient, b.coefficient, &b.coefficient)) {
        throw WorkLimit("a constant is too large");
      }
      b.factors.insert(b.factors.begin(), a.factors.begin(), a.factors.end());
      result.add(b);
    }
  }
  return result;
}

Value Polynomial::toValue(Arena& arena) const {
  const Builder b(arena);
  std::vector<Term> ordered = terms_;
  std::ranges::stable_sort(ordered, {}, [](const Term& term) {
    return std::pair(term.coefficient < 0, term.factors.empty());
  });
  Value sum = b.integer(0);
  for (const Term& term : ordered) {
    const bool subtracts = term.coefficient < 0 && !(term.factors.empty() && isConstant(sum, 0));
    Value product = b.integer(subtracts ? -term.coefficient : term.coefficient);
    for (Variable* factor : term.factors)
      product = product * convertExactly(indexType(arena), factor);
    if (subtracts && isConstant(sum, 0)) {
      sum = Unary::make(arena, indexType(arena), UnaryOp::Negate, product);
    } else {
      sum = subtracts ? sum - product : sum + product;
    }
  }
  return sum;
}

std::optional<Polynomial> combineOperands(
    const Expr* expr, const std::function<std::optional<Polynomial>(const Expr*)>& read) try {
  using enum BinaryOp;
  if (const auto* unary = as<Unary>(expr); unary && unary->op() == UnaryOp::Negate) {
    const auto operand = read(unary->operand());
    return operand ? std::optional(*operand * -1) : std::nullopt;
  }
  const auto* binary = as<Binary>(expr);
  if (binary == nullptr || !is<IntegerType>(binary->left()->type())) return std::nullopt;
  const BinaryOp op = binary->op();
  const std::int64_t shift = op == ShiftLeft ? constantOf(binary->right()).value_or(-1) : -1;
  if (op != Add && op != Subtract && op != Multiply && (shift < 0 || shift > 30))
    return std::nullopt;
  const auto left = read(binary->left());
  const auto right = !left             ? left
                     : op == ShiftLeft ? Polynomial(1L << shift)
                                       : read(binary->right());
  if (!left || !right) return std::nullopt;
  const Polynomial result = op == Add        ? *left + *right
                            : op == Subtract ? *left - *right
                                             : *left * *right;
  const bool fits = std::ranges::all_of(result.terms(), isModest, &Polynomial::Term::coefficient);
  return fits ? std::optional(result) : std::nullopt;
} catch (const WorkLimit&) {
  return std::nullopt;
}

namespace {

bool keepsValue(const Convert* conversion) {
  return is<IntegerType>(conversion->operand()->type()) &&
         (conversion->isExact() || holdsAllOf(conversion->type(), conversion->operand()->type()));
}

bool canWrap(const Expr* expr) {
  // gcc defines a left shift into the sign bit.
  return (is<Binary>(expr) && as<Binary>(expr)->wraps()) || asBinary(expr, BinaryOp::ShiftLeft) ||
         (is<Unary>(expr) && as<Unary>(expr)->wraps());
}

}  // namespace

SumOfParts::SumOfParts(const Expr* expr) { sum = read(expr); }

Polynomial SumOfParts::read(const Expr* expr) {
  if (const auto whole = polynomialOf(expr)) return *whole;
  if (is<Convert>(expr) && keepsValue(as<Convert>(expr))) return read(as<Convert>(expr)->operand());
  const auto combined =
      canWrap(expr) ? std::nullopt
                    : combineOperands(expr, [&](const Expr* operand) { return read(operand); });
  if (combined) return *combined;
  for (const auto& [variable, part] : parts) {
    if (equalTrees(part, expr)) return variable;
  }
  return parts.emplace_back(Builder(expr).variable("part"), expr).first;
}

std::optional<std::pair<Polynomial, Polynomial>> asResidue(const Expr* expr) {
  const Binary* masking = asBinary(expr, BinaryOp::BitAnd);
  const Binary* operation = masking ? masking : asBinary(expr, BinaryOp::Remainder);
  const auto left = operation ? polynomialOf(operation->left()) : std::nullopt;
  const auto right = operation ? polynomialOf(operation->right()) : std::nullopt;
  if (!left || !right) return std::nullopt;
  if (masking == nullptr) return std::pair(*left, *right);
  const std::int64_t mask = right->asConstant().value_or(0);
  if (mask <= 0 || (mask & (mask + 1)) != 0) return std::nullopt;
  return std::pair(*left, Polynomial(mask + 1));
}

std::optional<Polynomial> polynomialOf(const Expr* expr) {
  if (!is<IntegerType>(expr->type()) || bitsOf(expr->type()) > 64) return std::nullopt;
  if (const auto value = constantOf(expr)) {
    const bool isExact = isModest(*value) && (*value >= 0 || isSignedInteger(expr->type()));
    return isExact ? std::optional<Polynomial>(*value) : std::nullopt;
  }
  if (Variable* variable = variableOf(expr)) return variable;
  if (const auto* conversion = as<Convert>(expr))
    return keepsValue(conversion) ? polynomialOf(conversion->operand()) : std::nullopt;
  return canWrap(expr) ? std::nullopt : combineOperands(expr, polynomialOf);
}

Value normalized(Expr* expr) {
  if (expr->type() == indexType(expr->arena())) {
    const auto polynomial = polynomialOf(expr);
    if (polynomial) return polynomial->toValue(expr->arena());
  }
  for (Expr* operand : expr->operands()) operand->replaceWith(normalized(operand));
  return expr;
}

Value isNonNegative(const Polynomial& polynomial, Arena& arena) {
  Polynomial positive;
  for (const Polynomial::Term& term : polynomial.terms()) {
    if (term.coefficient > 0) positive = positive + Polynomial(term);
  }
  return atLeast(positive.toValue(arena), (positive - polynomial).toValue(arena));
}

}  // namespace weft
