#include <fmt/core.h>

#include "analysis/summary/ranges.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "transform/nest/nest.h"
#include "transform/scalar/avoid_branches.h"
#include "transform/vector/contraction.h"

namespace weft {
namespace {

using enum BinaryOp;

class Widener {
 public:
  explicit Widener(Nest& nest)
      : nest_(nest), arena_(nest.block->arena()), changed_(changedVariables(nest.loop)) {}

  /// Outside in, since what is known inside a loop comes from its bounds.
  void visit(Node* node) {
    if (auto* loop = as<For>(node)) {
      widenBound(loop->lower());
      widenBound(loop->upper());
    } else if (auto* index = as<Index>(node)) {
      widenBase(index);
      for (Expr* subscript : index->subscripts()) widenSubscript(subscript);
    } else if (auto* require = as<Require>(node)) {
      lift(require);
      return;
    } else if (auto* test = as<Binary>(node);
               test && isComparison(test->op()) && decidesFlow(test)) {
      widenComparison(test);
    } else if (auto* residue = asBinary(as<Expr>(node), Remainder);
               residue && residue->wraps() && enclosing<Index>(residue)) {
      widenOperands(residue);
    }
    forEachChild(node, [&](Node* child) { visit(child); });
  }

 private:
  /// An expression's value modulo 2^bits. With 0 bits, its very value.
  struct Residue {
    Polynomial value;
    std::int64_t bits;
  };

  static bool decidesFlow(const Node* test) {
    while (is<Binary, Unary>(test->parent())) test = test->parent();
    return is<If>(test->parent()) ||
           (is<Select>(test->parent()) && as<Select>(test->parent())->condition() == test);
  }

  std::optional<Residue> residueOf(const Expr* expr, Constraints& claims) {
    const Type* type = expr->type();
    if (!is<IntegerType>(type) || bitsOf(type) > 64 || (isBoolean(type) && is<Convert>(expr)))
      return std::nullopt;
    if (const auto value = constantOf(expr)) {
      const bool isModest = *value > -(1L << 40) && *value < 1L << 40;
      return isModest
                 ? std::optional(Residue{*value, *value < 0 && !isSignedInteger(type) ? 64 : 0})
                 : std::nullopt;
    }
    if (Variable* variable = variableOf(expr)) {
      return !changed_.contains(variable) || is<For>(variable->parent())
                 ? std::optional(Residue{variable, 0})
                 : std::nullopt;
    }
    const std::size_t earlierClaims = claims.size();
    auto result = is<Convert>(expr) ? converted(as<Convert>(expr), claims) : combined(expr, claims);
    if (result || !isInvariant(expr, changed_)) return result;
    const std::optional<Value> early = computedEarly(expr);
    if (!early) return result;
    claims.resize(earlierClaims);
    const bool isHuge = bitsOf(type) == 64 && !isSignedInteger(type);
    return Residue{nest_.parameter("limit", toIndex(*early)), isHuge ? 64 : 0};
  }

  /// An invariant in a form that cannot trap before the loop. Its divisor must be positive.
  std::optional<Value> computedEarly(const Expr* expr) {
    if (isHarmless(expr)) return clone(expr);
    const Binary* quotient = asBinary(expr, Divide);
    if (quotient == nullptr || is<IntConstant>(quotient->right()) ||
        !std::ranges::all_of(quotient->operands(), isHarmless))
      return std::nullopt;
    const Value isPositive = atLeast(clone(quotient->right()), 1);
    nest_.require(isPositive);
    return choose(isPositive, clone(expr), 0);
  }

  std::optional<Residue> converted(const Convert* conversion, Constraints& claims) {
    const Type* to = conversion->type();
    const Type* from = conversion->operand()->type();
    auto inner = residueOf(conversion->operand(), claims);
    if (!inner) return std::nullopt;
    if (bitsOf(to) > bitsOf(from)) inner = Residue{settled(*inner, from, claims), 0};
    const bool keepsValue = inner->bits == 0 && (conversion->isExact() || holdsAllOf(to, from) ||
                                                 to == indexType(arena_));
    return Residue{inner->value, keepsValue ? 0 : bitsOf(to)};
  }

  std::optional<Residue> combined(const Expr* expr, Constraints& claims) {
    bool wraps = is<Binary>(expr) ? as<Binary>(expr)->wraps() || as<Binary>(expr)->op() == ShiftLeft
                                  : is<Unary>(expr) && as<Unary>(expr)->wraps();
    const auto value = combineOperands(expr, [&](const Expr* operand) -> std::optional<Polynomial> {
      const auto part = residueOf(operand, claims);
      wraps |= part && part->bits > 0;
      return part ? std::optional(part->value) : std::nullopt;
    });
    return value ? std::optional(Residue{*value, wraps ? bitsOf(expr->type()) : 0}) : std::nullopt;
  }

  /// The residue is the value if it lies in the range of the type.
  static Polynomial settled(const Residue& residue, const Type* type, Constraints& claims) {
    if (residue.bits == 0) return residue.value;
    const std::int64_t half = residue.bits < 64 ? std::int64_t{1} << (residue.bits - 1) : 0;
    if (!isSignedInteger(type) || half > 0)
      claims.push_back(residue.value + (isSignedInteger(type) ? half : 0));
    if (half > 0) claims.push_back((isSignedInteger(type) ? half : 2 * half) - 1 - residue.value);
    return residue.value;
  }

  /// The value of `expr`, under requirements that this adds. An address is only wanted modulo 2^64.
  std::optional<Polynomial> exactly(const Expr* expr, bool isAddress) {
    Constraints claims;
    const auto residue = residueOf(expr, claims);
    if (!residue) return std::nullopt;
    Polynomial value =
        isAddress && residue->bits == 64 ? residue->value : settled(*residue, expr->type(), claims);
    const Domain domain = claims.empty() ? Domain() : AffineScope(nest_.loop).domainOf(expr);
    const auto couldHold = [&](const Polynomial& claim) {
      return nest_.couldRequireIn(domain, claim);
    };
    if (!std::ranges::all_of(claims, couldHold)) return std::nullopt;
    for (const Polynomial& claim : claims) nest_.requireIn(domain, claim);
    return value;
  }

  /// Products of parameters become parameters, which makes more of them affine.
  Value asAffine(const Polynomial& polynomial) {
    Polynomial result;
    for (const Polynomial::Term& term : polynomial.terms()) {
      const bool isProduct = term.factors.size() > 1 &&
                             std::ranges::none_of(term.factors, [&](const Variable* factor) {
                               return changed_.contains(factor);
                             });
      result = result +
               (isProduct ? nest_.parameter("size", Polynomial({1, term.factors}).toValue(arena_)) *
                                Polynomial(term.coefficient)
                          : Polynomial(term));
    }
    return result.toValue(arena_);
  }

  void widenSubscript(Expr* subscript) {
    if (const auto value = exactly(subscript, true)) {
      Expr* widened = value->toValue(arena_);
      subscript->replaceWith(widened);
    }
  }

  /// `a < b ? a : b`, perhaps through a variable, as the Min that the dependence test can read.
  Expr* asExtremeBound(const Expr* bound) const {
    while (is<Convert>(bound) && (as<Convert>(bound)->isExact() ||
                                  holdsAllOf(bound->type(), as<Convert>(bound)->operand()->type())))
      bound = as<Convert>(bound)->operand();
    if (const Variable* variable = variableOf(bound); variable && isWithin(variable, nest_.loop))
      bound = onlyValueOf(variable);
    const auto extreme = bound && isSignedInteger(bound->type()) && isHarmless(bound)
                             ? asExtreme(bound)
                             : std::nullopt;
    const auto isSteady = [&](const Variable* variable) {
      return !changed_.contains(variable) || is<For>(variable->parent());
    };
    if (!extreme || !std::ranges::all_of(freeVariables(bound), isSteady)) return nullptr;
    const auto& [op, left, right] = *extreme;
    return binary(op, toIndex(clone(left)), toIndex(clone(right)));
  }

  void widenBound(Expr* bound) {
    if (const auto value = exactly(bound, false)) {
      bound->replaceWith(asAffine(*value));
    } else if (Expr* extreme = asExtremeBound(bound)) {
      widenBound(as<Expr>(bound->replaceWith(extreme)));
    } else if (const auto* parts = as<Binary>(bound);
               parts && (parts->op() >= Min || parts->op() <= Subtract)) {
      for (Expr* part : parts->operands()) {
        if (part->type() == bound->type()) widenBound(part);
      }
    }
  }

  void widenComparison(Binary* test) {
    if (!is<IntegerType>(test->left()->type()) || isInvariant(test, changed_)) return;
    Constraints unused;
    if (!residueOf(test->left(), unused) || !residueOf(test->right(), unused)) return;
    const auto left = exactly(test->left(), false);
    const auto right = exactly(test->right(), false);
    if (!left || !right) return;
    test->setLeft(asAffine(*left));
    test->setRight(asAffine(*right));
  }

  void widenOperands(Binary* operation) {
    for (Expr* operand : operation->operands()) {
      if (const auto value = exactly(operand, false))
        operand->replaceWith(convertExactly(operand->type(), asAffine(*value)));
    }
  }

  /// An unchanging cast or sum becomes a root of its own.
  void widenBase(Index* index) {
    Expr* base = index->base();
    if (!is<PointerType>(base->type()) || !is<Convert, Binary, Select, AddressOf>(base) ||
        !isInvariant(base, changed_) || !isHarmless(base)) {
      return;
    }
    const std::vector<Variable*> named = freeVariables(base);
    index->setBase(Value(nest_.parameter(named.empty() ? "pointer" : named.back()->name(), base)));
  }

  void lift(const Require* require) {
    Expr* condition = require->condition();
    const std::optional<AvoidedBranch> branch = avoidedBranchOf(require);
    const bool isSteady = isInvariant(condition, changed_) && isHarmless(condition);
    if (branch && isSteady && !isConstant(condition, 0)) {
      nest_.require(condition);
      if (!branch->isFatal) nest_.avoided.push_back(branch->obstacle);
      nest_.isSpeculative |= !branch->isFatal;
    } else if ((branch && !branch->isFatal) || !requireEverywhere(condition)) {
      throw branch ? Obstacle(branch->obstacle)
                   : Obstacle{"the counter of an inner loop may wrap around",
                              "count with a signed type", positionOf(condition)};
    }
  }

  /// Requires that `condition` holds each time it is reached.
  bool requireEverywhere(const Expr* condition, bool truth = true) {
    const auto* test = as<Binary>(condition);
    if (const auto* negation = as<Unary>(condition); negation && negation->op() == UnaryOp::Not)
      return requireEverywhere(negation->operand(), !truth);
    if (test == nullptr) return is<IntConstant>(condition) && isConstant(condition, 0) != truth;
    if (test->op() == (truth ? And : Or))
      return requireEverywhere(test->left(), truth) && requireEverywhere(test->right(), truth);
    const auto left = exactly(test->left(), false);
    const auto right = exactly(test->right(), false);
    Constraints claims;
    const AffineScope scope(nest_.loop);
    // As in a test of `i * n + j` against a vector's size.
    const BinaryOp op = truth || !isComparison(test->op()) ? test->op() : opposite(test->op());
    if (left && right && op == Less && !(*right - *left).isAffine() &&
        nest_.requireIn(scope.domainOf(condition), *right - *left - 1))
      return true;
    return left && right &&
           scope.addCondition(binary(test->op(), asAffine(*left), asAffine(*right)), truth,
                              claims) &&
           std::ranges::all_of(claims, [&](const Polynomial& claim) {
             return nest_.requireIn(scope.domainOf(condition), claim);
           });
  }

  Nest& nest_;
  Arena& arena_;
  VariableSet changed_;
};

}  // namespace

void widenIndices(Nest& nest) {
  for (Stmt* step : nest.block->statements()) {
    const auto* require = as<Require>(step);
    if (require == nullptr) continue;
    if (const auto branch = avoidedBranchOf(require); branch && !isHarmless(require->condition()))
      throw Obstacle(branch->obstacle);
    if (isConstant(require->condition(), 0))
      throw Obstacle{"its counter wraps around", "count with a signed type"};
    // The loop may change what the condition mentions, but it is tested before the loop.
    nest.require(require->condition());
    step->detach();
  }
  Widener(nest).visit(nest.loop);
  for (Require* require : collect<Require>(nest.loop)) require->detach();
}

}  // namespace weft
