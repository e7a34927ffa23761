#include "ir/builder.h"

#include "ir/constants.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using enum BinaryOp;

Type* resultType(BinaryOp op, Type* left, Type* right) {
  Arena& arena = left->arena();
  if (is<VectorType>(left) && isComparison(op)) return maskFor(left);
  if (isComparison(op) || op == And || op == Or) return intType(arena);
  if (is<PointerType>(left) && is<PointerType>(right)) return indexType(arena);
  return unqualified(left);
}

/// What `left op right` reduces to when one side is a neutral or absorbing constant.
Expr* withoutIdentity(BinaryOp op, Expr* left, Expr* right) {
  if (!is<IntegerType, PointerType>(left->type())) return nullptr;
  const bool isProduct = op == Multiply || op == SaturatingMultiply;
  if ((op == Add || op == Subtract) && isConstant(right, 0)) return left;
  if ((isProduct || op == Divide || op == FloorDivide) && isConstant(right, 1)) return left;
  if ((op == Add && isConstant(left, 0)) || (isProduct && isConstant(left, 1))) return right;
  if (isProduct && isConstant(left, 0)) return left;
  if (isProduct && isConstant(right, 0)) return right;
  if ((op == Min || op == Max) && equalTrees(left, right)) return left;
  if (op != And && op != Or) return nullptr;
  const std::int64_t neutral = op == And ? 1 : 0;
  if (isConstant(left, neutral) || isConstant(right, 1 - neutral)) return right;
  if (isConstant(right, neutral) || isConstant(left, 1 - neutral)) return left;
  return nullptr;
}

}  // namespace

Value::Value(Variable* variable)
    : expr_(VariableRef::make(variable->arena(), variable->type(), variable)) {}

Expr* Value::get() const {
  check(!isLiteral(), "a literal needs a typed operand beside it");
  return expr_;
}

Expr* Value::typed(Type* literalType) const {
  if (!isLiteral()) return expr_;
  Arena& arena = literalType->arena();
  Type* type = is<PointerType>(literalType) ? indexType(arena) : unqualified(literalType);
  if (is<VectorType>(type)) return splat(type, typed(laneOf(type)));
  if (is<FloatType>(type)) return FloatConstant::make(arena, type, std::to_string(literal_) + ".0");
  return IntConstant::make(arena, type, wrapTo(type, literal_));
}

Value Value::plus(std::int64_t literal) const {
  if (isLiteral()) return literal_ + literal;
  return literal < 0 ? binary(Subtract, *this, -literal) : binary(Add, *this, literal);
}

Value Value::operator[](const Value& subscript) const {
  Arena& arena = get()->arena();
  Expr* position = subscript.typed(indexType(arena));
  Type* element = elementOf(expr_->type());
  const auto* row = as<Index>(expr_);
  if (row == nullptr || !is<ArrayType>(row->type())) {
    return Index::make(arena, element, expr_, {position});
  }
  auto* deeper = Index::make(arena, element, row->base(), row->subscripts());
  deeper->addToSubscripts(position);
  return deeper;
}

Value binary(BinaryOp op, const Value& left, const Value& right) {
  if (left.isLiteral() && right.isLiteral()) internalError("two literals have no type");
  Expr* a = left.isLiteral() ? left.typed(right->type()) : left.get();
  Expr* b = right.typed(a->type());
  Type* type = resultType(op, a->type(), b->type());
  if (const auto value = evaluate(op, a, b)) {
    return IntConstant::make(a->arena(), type, wrapTo(type, *value));
  }
  Expr* reduced = withoutIdentity(op, a, b);
  if (reduced != nullptr && unqualified(reduced->type()) == type) return reduced;
  auto* result = Binary::make(a->arena(), type, op, a, b);
  result->setWraps(is<IntegerType>(laneOf(type)) && !isSignedInteger(laneOf(type)));
  return result;
}

Value logicalNot(const Value& condition) {
  const Builder b(condition.get());
  if (const auto value = constantOf(condition)) return b.truth(*value == 0);
  const auto* test = as<Binary>(condition);
  if (test && isComparison(test->op()) && is<IntegerType>(test->left()->type())) {
    return binary(opposite(test->op()), test->left(), test->right());
  }
  return Unary::make(condition->arena(), intType(condition->arena()), UnaryOp::Not, condition);
}

Value choose(const Value& condition, const Value& whenTrue, const Value& whenFalse) {
  Type* type = !whenTrue.isLiteral()    ? unqualified(whenTrue->type())
               : !whenFalse.isLiteral() ? unqualified(whenFalse->type())
                                        : indexType(condition->arena());
  if (const auto value = constantOf(condition)) {
    return (*value != 0 ? whenTrue : whenFalse).typed(type);
  }
  return Select::make(type->arena(), type, condition, whenTrue.typed(type), whenFalse.typed(type));
}

Value convert(Type* type, const Value& value) {
  type = unqualified(type);
  Expr* operand = value.typed(type);
  if (unqualified(operand->type()) == type && !is<ArrayType>(type)) return operand;
  const auto constant = constantOf(operand);
  if (constant && is<IntegerType>(type) && bitsOf(type) <= 64) {
    return IntConstant::make(type->arena(), type, wrapTo(type, *constant));
  }
  const auto* inner = as<Convert>(operand);
  if (inner && is<IntegerType>(type) && is<IntegerType>(inner->operand()->type()) &&
      is<IntegerType>(inner->type()) &&
      (inner->isExact() || holdsAllOf(inner->type(), inner->operand()->type()))) {
    const bool stillFits = inner->isExact() && holdsAllOf(type, inner->type());
    return stillFits ? convertExactly(type, inner->operand()) : convert(type, inner->operand());
  }
  return Convert::make(type->arena(), type, operand);
}

Value convertExactly(Type* type, const Value& value) {
  const Value result = convert(type, value);
  auto* conversion = as<Convert>(result);
  if (conversion && conversion != value.typed(type) && conversion->parent() == nullptr) {
    conversion->setIsExact(true);
  }
  return result;
}

Value toIndex(const Value& value) { return convert(indexType(value->arena()), value); }

Value reinterpret(Type* type, const Value& value) {
  return value->type() == type ? value : Reinterpret::make(type->arena(), type, value);
}

Value addressOf(const Value& place) {
  return AddressOf::make(place->arena(), pointerTo(place->type()), place);
}

Value splat(Type* vector, const Value& scalar) {
  return Splat::make(vector->arena(), vector, scalar.typed(laneOf(vector)));
}

Value lanesFrom(const Value& first, std::int64_t lanes) {
  return Lanes::make(first->arena(), vectorOf(first->type(), lanes), first);
}

Value sizeOf(Type* type) {
  const Builder b(type);
  if (const auto bytes = bytesOf(type)) return b.integer(*bytes);
  const auto* array = cast<ArrayType>(type);
  const Value length = array->extent() ? toIndex(array->extent()) : b.integer(array->length());
  return length * sizeOf(array->element());
}

Value Builder::integer(std::int64_t value) const { return Value(value).typed(indexType(arena_)); }
Value Builder::truth(bool value) const { return Value(value).typed(intType(arena_)); }

Value Builder::intrinsic(IntrinsicOp op, Type* type, const std::vector<Expr*>& arguments) const {
  return Intrinsic::make(arena_, type, op, arguments);
}

Variable* Builder::variable(std::string_view name, Type* type) const {
  auto* variable = Variable::make(arena_, name, type ? unqualified(type) : indexType(arena_));
  variable->setIsHidden(true);
  return variable;
}

Declare* Builder::declare(Variable* variable, Expr* value) const {
  return Declare::make(arena_, variable, value);
}

Variable* Builder::let(Statements& out, std::string_view name, const Value& value) const {
  Expr* initial = value.typed(indexType(arena_));
  Variable* result = variable(name, initial->type());
  out.push_back(declare(result, initial));
  return result;
}

Stmt* Builder::assign(const Value& target, const Value& value) const {
  Type* type = unqualified(target->type());
  return evaluate(Assign::make(arena_, type, target, value.typed(type)));
}

Stmt* Builder::evaluate(const Value& value) const { return Evaluate::make(arena_, value); }

Block* Builder::block(const Statements& statements) const {
  return Block::make(arena_, statements);
}

If* Builder::when(const Value& condition, const Statements& whenTrue,
                  const Statements& whenFalse) const {
  return If::make(arena_, condition, block(whenTrue), block(whenFalse));
}

Loop* Builder::whileLoop(const Value& condition, const Statements& body) const {
  return Loop::make(arena_, condition.typed(intType(arena_)), block(body));
}

Value Builder::call(Function* function, const std::vector<Value>& arguments) const {
  const std::vector<Type*> parameters = function->type()->parameters();
  Call* made = Call::make(arena_, function->type()->result(),
                          FunctionRef::make(arena_, pointerTo(function->type()), function), {});
  for (const Value& argument : arguments) {
    const std::size_t at = &argument - arguments.data();
    made->addToArguments(at < parameters.size()
                             ? convert(parameters[at], argument.typed(parameters[at])).get()
                             : argument.typed(intType(arena_)));
  }
  return made;
}

For* Builder::loop(Variable* index, const Value& lower, const Value& upper,
                   const Statements& body) const {
  return For::make(arena_, index, lower.typed(index->type()), upper.typed(index->type()),
                   block(body));
}

For* Builder::loop(std::string_view name, const Value& lower, const Value& upper,
                   const std::function<Statements(Value)>& body) const {
  Variable* index = variable(name);
  return loop(index, lower, upper, body(index));
}

void substitute(Node* tree, const Variable* variable, const Value& value) {
  rewrite<VariableRef>(tree, [&](VariableRef* use) -> Expr* {
    return use->variable() == variable ? clone(value.typed(variable->type())) : nullptr;
  });
}

Value substituted(const Expr* expr, const Variable* variable, const Value& value) {
  if (variableOf(expr) == variable) return value.typed(variable->type());
  Expr* copy = clone(expr);
  substitute(copy, variable, value);
  return copy;
}

void replaceWithAll(Stmt* old, const Statements& statements) {
  Stmt* marker = Builder(old).block();
  old->insertBefore(marker);
  old->detach();
  for (Stmt* stmt : statements) marker->insertBefore(stmt);
  marker->detach();
}

}  // namespace weft
