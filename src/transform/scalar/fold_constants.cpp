#include "analysis/effects/effects.h"
#include "analysis/visibility.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

using enum BinaryOp;

bool isTruthValue(const Expr* expr) {
  const auto* test = as<Binary>(expr);
  return is<IntConstant>(expr) ? isConstant(expr, 0) || isConstant(expr, 1)
                               : test && test->op() >= Less && test->op() <= Or;
}

bool pointsToSame(const Expr* left, const Expr* right) {
  return is<PointerType>(left->type()) && is<PointerType, ArrayType>(right->type()) &&
         unqualified(elementOf(left->type())) == unqualified(elementOf(right->type()));
}

/// A pointer as an array, or another pointer, and an offset in elements.
std::pair<Expr*, Value> splitAddress(Expr* pointer) {
  const Value zero = Builder(pointer).integer(0);
  if (const auto* conversion = as<Convert>(pointer);
      conversion && pointsToSame(pointer, conversion->operand()) &&
      elementOf(pointer->type())->isVolatile() ==
          elementOf(conversion->operand()->type())->isVolatile()) {
    return splitAddress(conversion->operand());
  }
  if (const auto* sum = as<Binary>(pointer); sum && (sum->op() == Add || sum->op() == Subtract)) {
    const bool isLeft = is<PointerType>(sum->left()->type());
    const auto [base, offset] = splitAddress(isLeft ? sum->left() : sum->right());
    const Value amount = toIndex(isLeft ? sum->right() : sum->left());
    return {base, sum->op() == Add ? offset + amount : offset - amount};
  }
  const auto* element =
      is<AddressOf>(pointer) ? as<Index>(as<AddressOf>(pointer)->place()) : nullptr;
  if (element == nullptr || is<VectorType>(element->base()->type())) return {pointer, zero};
  const std::vector<Expr*> subscripts = element->subscripts();
  Value array = element->base();
  for (Expr* subscript : std::span(subscripts).first(subscripts.size() - 1))
    array = array[subscript];
  return {array, toIndex(subscripts.back())};
}

Expr* foldIndex(Index* index) {
  const std::vector<Expr*> subscripts = index->subscripts();
  Expr* base = index->base();
  if (!isPure(index)) return nullptr;
  std::optional<Value> place;
  if (is<AddressOf>(base) && isConstant(subscripts[0], 0)) {
    place = as<AddressOf>(base)->place();
  } else if (is<Index>(base) && is<ArrayType>(base->type())) {
    place = Value(base)[subscripts[0]];
  } else if (const auto [array, offset] = splitAddress(base); array != base) {
    place = Value(array)[offset + toIndex(subscripts[0])];
  } else {
    return nullptr;
  }
  for (Expr* subscript : std::span(subscripts).subspan(1)) place = (*place)[subscript];
  return *place;
}

Expr* foldBinary(Binary* operation) {
  const BinaryOp op = operation->op();
  Expr* left = operation->left();
  Expr* right = operation->right();
  if (op == Comma) return nullptr;
  if (pointsToSame(left, right) && (op == Subtract || isComparison(op)) && isPure(operation)) {
    const auto [leftBase, leftOffset] = splitAddress(left);
    const auto [rightBase, rightOffset] = splitAddress(right);
    return equalTrees(leftBase, rightBase) ? binary(op, leftOffset, rightOffset).get() : nullptr;
  }
  if ((!is<IntConstant>(left) && !is<IntConstant>(right)) || !isPure(operation)) return nullptr;
  if ((op == And || op == Or) && !(isTruthValue(left) && isTruthValue(right))) return nullptr;
  Expr* result = binary(op, left, right);
  const bool isSimpler = is<IntConstant>(result) || result == left || result == right;
  return isSimpler && unqualified(result->type()) == operation->type() ? result : nullptr;
}

Expr* foldUnary(const Unary* unary) {
  const auto value = constantOf(unary->operand());
  if (!value || bitsOf(unary->operand()->type()) > 64 || unary->op() > UnaryOp::Not) return nullptr;
  const auto bits = static_cast<std::uint64_t>(*value);
  const UnaryOp op = unary->op();
  return Value(op == UnaryOp::Negate       ? -bits
               : op == UnaryOp::Complement ? ~bits
               : bits == 0                 ? 1
                                           : 0)
      .typed(unary->type());
}

Expr* foldConversion(Convert* conversion) {
  Expr* operand = conversion->operand();
  if (!is<IntegerType>(conversion->type()) || !is<IntConstant, Convert>(operand)) return nullptr;
  Expr* result = convert(conversion->type(), operand);
  const bool isSame = is<Convert>(result) && equalTrees(as<Convert>(result)->operand(), operand);
  return isSame ? nullptr : result;
}

/// `(struct pair){a, b}.second` is `b`.
Expr* foldMember(const Member* member) {
  const auto* literal = as<Temporary>(member->base());
  const auto* fields = literal ? as<Aggregate>(literal->value()) : nullptr;
  if (!fields || !isPure(fields) || holds<Call>(fields) || isBitField(member) ||
      !isScalar(member->type()) || roleOf(member) != Role::Read) {
    return nullptr;
  }
  const std::vector<Field*> all = cast<Record>(member->field()->parent())->fields();
  for (const Initializer* part : fields->initializers()) {
    if (all.at(part->position()) == member->field()) return part->value();
  }
  return nullptr;
}

/// An element of a constant table, at constant subscripts.
Expr* foldLookUp(const Index* element) {
  const Variable* table = variableOf(element->base());
  if (!table || table->isSpecial() || !isLoad(element) ||
      !is<IntegerType, FloatType>(element->type()) || !is<ArrayType>(table->type()) ||
      !isConstantTable(table))
    return nullptr;
  const Expr* value = table->initializer();
  for (const Expr* subscript : element->subscripts()) {
    if (!is<Aggregate>(value)) return nullptr;
    const std::vector<Initializer*> parts = as<Aggregate>(value)->initializers();
    const auto found =
        std::ranges::find(parts, constantOf(subscript).value_or(-1), &Initializer::position);
    value = found == parts.end() ? nullptr : (*found)->value();
  }
  // Floating-point arithmetic in an initializer raises no flag, and ignores the rounding mode.
  const bool isPlain = value && (is<FloatConstant>(value) || isHarmless(value)) &&
                       unqualified(value->type()) == unqualified(element->type());
  return isPlain ? clone(value) : nullptr;
}

Expr* foldExpression(Expr* expr) {
  if (const auto* member = as<Member>(expr)) return foldMember(member);
  if (auto* index = as<Index>(expr)) {
    Expr* value = foldLookUp(index);
    return value ? value : foldIndex(index);
  }
  if (auto* operation = as<Binary>(expr)) return foldBinary(operation);
  if (const auto* unary = as<Unary>(expr)) return foldUnary(unary);
  if (auto* conversion = as<Convert>(expr)) return foldConversion(conversion);
  if (const auto* select = as<Select>(expr);
      select && select->whenTrue() && !holds<Label>(select)) {
    const auto value = constantOf(select->condition());
    return !value ? nullptr : *value != 0 ? select->whenTrue() : select->whenFalse();
  }
  const Variable* variable = variableOf(expr);
  const bool isNamedConstant = variable && variable->type()->isConst() &&
                               !variable->type()->isVolatile() && !variable->isSpecial() &&
                               roleOf(expr) == Role::Read &&
                               is<IntConstant, FloatConstant>(variable->initializer());
  return isNamedConstant ? clone(variable->initializer()) : nullptr;
}

}  // namespace

int foldConstants(Block* root) {
  const int folded = rewrite<Expr>(root, foldExpression);
  return folded + rewrite<If>(root, [](If* branch) -> Stmt* {
           const auto value = constantOf(branch->condition());
           if (!value || holds<Label, Case>(branch)) return nullptr;
           return *value != 0 ? branch->whenTrue() : branch->whenFalse();
         });
}

int foldLargeConstants(Block* root) {
  return rewrite<Expr>(root, [](const Expr* expr) -> Expr* {
    const bool isCandidate = is<Binary, Unary>(expr) && bitsOf(expr->type()) > 64;
    const auto value = isCandidate ? exactValueOf(expr) : std::nullopt;
    return value ? exactConstant(expr->type(), *value) : nullptr;
  });
}

int simplifyScalars(Block* root, Overlap overlap) {
  constexpr int kMostRounds = 8;
  int total = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    int changes = propagateValues(root, overlap);
    changes += foldConstants(root);
    changes += removeDeadAssignments(root);
    if (changes == 0) break;
    total += changes;
  }
  return total;
}

}  // namespace weft
