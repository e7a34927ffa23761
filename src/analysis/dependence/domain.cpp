#include "analysis/dependence/domain.h"

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using enum BinaryOp;

constexpr std::int64_t kStepsPerQuestion = 100000;

/// A bound `numerator / divisor`, rounded down.
struct Quotient {
  Polynomial numerator;
  std::int64_t divisor;
};

/// Splits `expr` into the quotients whose `extreme` (Min or Max) it is. Returns false if some part
/// was left out.
bool addQuotients(const AffineScope& scope, const Expr* expr, BinaryOp extreme,
                  std::vector<Quotient>& out) {
  if (const auto whole = scope.affine(expr)) {
    out.push_back({*whole, 1});
    return true;
  }
  const auto* binary = as<Binary>(expr);
  if (binary == nullptr) return false;
  if (binary->op() == extreme) {
    const bool isExact = addQuotients(scope, binary->left(), extreme, out);
    return addQuotients(scope, binary->right(), extreme, out) && isExact;
  }
  const auto right = scope.affine(binary->right());
  const bool divides = binary->op() == FloorDivide && right && right->asConstant();
  if (!right || (!divides && binary->op() != Add && binary->op() != Subtract) || binary->wraps())
    return false;
  std::vector<Quotient> inner;
  const bool isExact = addQuotients(scope, binary->left(), extreme, inner);
  for (const auto& [numerator, divisor] : inner) {
    out.push_back(
        divides
            ? Quotient{numerator, divisor * right->constantTerm()}
            : Quotient{numerator + *right * (binary->op() == Add ? divisor : -divisor), divisor});
  }
  return isExact;
}

}  // namespace

Constraints operator+(Constraints left, const Constraints& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

AffineScope::AffineScope(const Node* root, const VariableSet& unsteady)
    : root_(root), changed_(changedVariables(root)) {
  changed_.insert(unsteady.begin(), unsteady.end());
}

std::optional<Polynomial> AffineScope::polynomial(const Expr* expr) const {
  auto result = polynomialOf(expr);
  const bool isSteady =
      result && std::ranges::all_of(result->variables(), [&](const Variable* variable) {
        return isParameter(variable) || is<For>(variable->parent());
      });
  return isSteady ? result : std::nullopt;
}

std::optional<Polynomial> AffineScope::affine(const Expr* expr) const {
  auto result = polynomial(expr);
  return result && result->isAffine() ? result : std::nullopt;
}

bool AffineScope::addOrder(const Expr* left, const Expr* right, std::int64_t offset,
                           Constraints& out) const {
  std::vector<Quotient> lows;
  std::vector<Quotient> highs;
  bool isExact = addQuotients(*this, left, Max, lows);
  isExact &= addQuotients(*this, right, Min, highs);
  for (const Quotient& low : lows) {
    for (const Quotient& high : highs) {
      if (low.divisor == 1) {
        out.push_back(high.numerator - (low.numerator + offset) * high.divisor);
      } else if (high.divisor == 1) {
        out.push_back((high.numerator - offset + 1) * low.divisor - 1 - low.numerator);
      } else {
        isExact = false;
      }
    }
  }
  return isExact;
}

bool AffineScope::addCondition(const Expr* condition, bool truth, Constraints& out) const {
  if (const auto* negation = as<Unary>(condition); negation && negation->op() == UnaryOp::Not) {
    return addCondition(negation->operand(), !truth, out);
  }
  if (const auto value = constantOf(condition)) {
    if ((*value != 0) != truth) out.emplace_back(-1);
    return true;
  }
  const auto* test = as<Binary>(condition);
  if (test == nullptr) return false;
  const Expr* left = test->left();
  const Expr* right = test->right();
  if (test->op() == (truth ? And : Or)) {
    const bool isExact = addCondition(left, truth, out);
    return addCondition(right, truth, out) && isExact;
  }
  if (!isComparison(test->op()) || !is<IntegerType>(left->type())) return false;
  switch (truth ? test->op() : opposite(test->op())) {
    case Less: return addOrder(left, right, 1, out);
    case LessEqual: return addOrder(left, right, 0, out);
    case Greater: return addOrder(right, left, 1, out);
    case GreaterEqual: return addOrder(right, left, 0, out);
    case Equal: return addOrder(left, right, 0, out) && addOrder(right, left, 0, out);
    default: return false;
  }
}

bool AffineScope::addBounds(const For* loop, Constraints& out) const {
  const Value index = loop->index();
  const bool isExact = addOrder(loop->lower(), index, 0, out);
  return addOrder(index, loop->upper(), 1, out) && isExact && loop->step() == 1;
}

std::optional<Polynomial> AffineScope::inequalityOf(const Binary* test) const {
  Constraints found;
  const bool isOrdering = test->op() >= Less && test->op() <= GreaterEqual;
  if (!isOrdering || !addCondition(test, true, found) || found.size() != 1) return std::nullopt;
  return found[0];
}

Domain AffineScope::domainOf(const Node* node) const {
  if (node == root_ || node->parent() == nullptr) return {};
  Node* parent = node->parent();
  Domain domain = domainOf(parent);
  Constraints& out = domain.constraints;
  bool isExact = true;
  if (auto* loop = as<For>(parent); loop && node == loop->body()) {
    domain.loops.push_back(loop);
    isExact = addBounds(loop, out);
  } else if (const auto* branch = as<If>(parent); branch && node != branch->condition()) {
    isExact = addCondition(branch->condition(), node == branch->whenTrue(), out);
  } else if (const auto* select = as<Select>(parent); select && node != select->condition()) {
    isExact = addCondition(select->condition(), node == select->whenTrue(), out);
  } else if (const auto* test = as<Binary>(parent); test && node == test->right()) {
    if (test->op() == And || test->op() == Or)
      isExact = addCondition(test->left(), test->op() == And, out);
  } else if (const auto* general = as<Loop>(parent)) {
    isExact = (node == general->condition()) == general->testsFirst();
  }
  if (!isExact) domain.isExact = false, domain.unsure = node;
  return domain;
}

void Space::include(const Constraints& constraints) {
  for (const Polynomial& constraint : constraints) {
    for (Variable* variable : constraint.variables()) columnOf(variable);
  }
}

std::size_t Space::columnOf(Variable* variable) {
  const std::size_t column = std::ranges::find(variables_, variable) - variables_.begin();
  if (column == size()) variables_.push_back(variable);
  return column;
}

Vector Space::rowOf(const Polynomial& polynomial) const {
  Vector row(size() + 1);
  for (const auto& [coefficient, factors] : polynomial.terms()) {
    row[factors.empty() ? size() : std::ranges::find(variables_, factors[0]) - variables_.begin()] =
        coefficient;
  }
  return row;
}

System Space::systemOf(const Constraints& constraints) const {
  System system{size()};
  for (const Polynomial& constraint : constraints) system.inequalities.push_back(rowOf(constraint));
  return system;
}

Constraints Space::constraintsOf(const System& system) const {
  Constraints constraints;
  for (const Vector& row : system.inequalities) {
    Polynomial& sum = constraints.emplace_back();
    for (std::size_t column = 0; column <= size(); ++column) {
      const std::int64_t coefficient = row[column].toInt64().value_or(INT64_MAX);
      if (abs(row[column]) > std::int64_t{1} << (column < size() ? 20 : 61)) {
        throw WorkLimit("a bound has too large a coefficient");
      }
      sum = sum + (column < size() ? Polynomial(variables_[column]) * coefficient : coefficient);
    }
  }
  return constraints;
}

bool canHold(const Constraints& constraints) try {
  Space space;
  space.include(constraints);
  Budget budget(kStepsPerQuestion);
  return isFeasible(space.systemOf(constraints), Numbers::Integral, budget);
} catch (const WorkLimit&) {
  return true;
}

std::optional<Constraints> projectOut(const Constraints& constraints,
                                      const std::vector<Variable*>& variables,
                                      const Constraints& context) {
  Space space;
  space.include(constraints + context);
  for (Variable* variable : variables) space.columnOf(variable);
  Budget budget(kStepsPerQuestion);
  std::optional<System> system = space.systemOf(constraints);
  for (auto variable = variables.rbegin(); system && variable != variables.rend(); ++variable) {
    system = eliminate(*system, space.columnOf(*variable), Numbers::Integral, budget);
  }
  if (!system || !simplify(*system, Numbers::Integral) ||
      !isFeasible(*system, Numbers::Integral, budget)) {
    return std::nullopt;
  }
  return space.constraintsOf(withoutRedundancy(*system, space.systemOf(context), budget));
}

std::vector<Variable*> indicesOf(const std::vector<For*>& loops) {
  std::vector<Variable*> indices(loops.size());
  std::ranges::transform(loops, indices.begin(), &For::index);
  return indices;
}

Value allHold(const Constraints& constraints, Arena& arena) {
  Value all = Builder(arena).truth(true);
  for (const Polynomial& constraint : constraints)
    all = both(all, isNonNegative(constraint, arena));
  return all;
}

std::optional<Interval> boundsOf(Variable* variable, const Constraints& constraints) {
  Arena& arena = variable->arena();
  std::optional<Value> lower;
  std::optional<Value> upper;
  for (const Polynomial& constraint : constraints) {
    const std::int64_t slope = constraint.slopeOf(variable);
    const Polynomial rest = constraint.with(variable, 0);
    if (slope > 0) {
      const Value bound = floorDivide((slope - 1 - rest).toValue(arena), slope);
      lower = lower ? maximum(*lower, bound) : bound;
    } else if (slope < 0) {
      const Value bound = floorDivide((rest - slope).toValue(arena), -slope);
      upper = upper ? minimum(*upper, bound) : bound;
    }
  }
  return lower && upper ? std::optional(Interval{*lower, *upper}) : std::nullopt;
}

}  // namespace weft
