// Scalar expressions and operators, worked out in the same steps as gfortran takes.
#include <fmt/core.h>

#include <map>

#include "analysis/effects/effects.h"
#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;

constexpr std::size_t kLargestRepeated = 14;

bool involves(const Term& term, Category category) {
  return term.type.category == category ||
         std::ranges::any_of(
             term.operands, [&](const Term& operand) { return operand.type.category == category; });
}

}  // namespace

BinaryOp operatorNamed(const std::string& name) {
  using enum BinaryOp;
  static const std::map<std::string, BinaryOp> operators = {
      {"+", Add},         {"-", Subtract},   {"*", Multiply},      {"/", Divide},
      {"<", Less},        {"<=", LessEqual}, {">", Greater},       {">=", GreaterEqual},
      {"==", Equal},      {"/=", NotEqual},  {".and.", And},       {".or.", Or},
      {"iand", BitAnd},   {"ior", BitOr},    {"ieor", BitXor},     {"llt", Less},
      {"lle", LessEqual}, {"lgt", Greater},  {"lge", GreaterEqual}};
  const auto found = operators.find(name);
  return found == operators.end() ? None : found->second;
}

Operand Lowering::scalar(const Term& term, Statements& out) {
  if (term.form == Form::Constant) return constant(term);
  if (const auto bound = here_.bindings.find(term.entity);
      term.form == Form::Name && bound != here_.bindings.end())
    return {clone(bound->second.value), bound->second.second};
  if (isDesignator(term)) {
    const Places place = places(term, out);
    return load(place.at({}, out), term.type, place.length);
  }
  if (term.form == Form::Call) return call(term, nullptr, out);
  if (term.form != Form::Operation) throw Unsupported{term.text};
  if (const auto answer = applyInquiry(term, out)) return *answer;
  if (const auto total = reduced(term, out)) return total->at({}, out);
  std::vector<Operand> operands;
  for (const Term& operand : term.operands) {
    if (operand.rank > 0) throw Unsupported{fmt::format("the intrinsic '{}'", term.text)};
    // gfortran stops early, and programs rely on it.
    const bool mayBeSkipped = !operands.empty() && isOneOf(term.text, {".and.", ".or."});
    operands.push_back(operand.isAbsent() ? Operand{nullptr}
                       : mayBeSkipped     ? Operand{guarded(operand)}
                                          : scalar(operand, out));
  }
  return apply(term, operands, out);
}

/// The value of a number, with any preparation inside the expression.
Expr* Lowering::guarded(const Term& term) {
  Statements steps;
  Expr* value = scalar(term, steps).value;
  if (steps.empty()) return value;
  steps.push_back(b_.evaluate(value));
  return BlockExpr::make(arena_, value->type(), b_.block(steps));
}

/// `value` in a form that may be used several times.
Expr* Lowering::reusable(Expr* value, Statements& out) {
  const bool isCheap =
      isPure(value) && !holds<Call>(value) && collect<Expr>(value).size() <= kLargestRepeated;
  return isCheap ? value : Value(b_.let(out, "value", value)).get();
}

/// `value` in a form that no assignment to an array can change.
Expr* Lowering::settled(Expr* value, Statements& out) {
  const bool isSteady =
      isPure(value) && !findNode(value, [](Node* node) {
        const Variable* variable = variableOf(node);
        return is<Call>(node) || isLoad(node) ||
               (variable && isScalar(variable->type()) && !is<PointerType>(variable->type()) &&
                !variable->isUnaliased() && !variable->isHidden());
      });
  return isSteady ? value : Value(b_.let(out, "value", value)).get();
}

Operand Lowering::converted(const Operand& value, const TypeSpec& from, const TypeSpec& to) {
  if (to.category == Category::Character || to.category == Category::Derived) return value;
  if (from.category == Category::Character) throw Unsupported{"a string used as a number"};
  if (to.category != Category::Complex) return {convert(typeOf(to), value.value)};
  Type* part = typeOf({Category::Real, to.kind});
  return {convert(part, value.value),
          convert(part, from.category == Category::Complex ? Value(value.second) : Value(0))};
}

Expr* Lowering::arithmetic(BinaryOp op, Expr* left, Expr* right) const {
  Expr* result = binary(
      op, left,
      op == BinaryOp::And || op == BinaryOp::Or ? right : convert(left->type(), right).get());
  if (source_.overflowWraps && is<Binary>(result) && is<IntegerType>(left->type()) &&
      op <= BinaryOp::Multiply)
    as<Binary>(result)->setWraps(true);
  return result;
}

Expr* Lowering::negated(Expr* value) const {
  auto* result = Unary::make(arena_, unqualified(value->type()), UnaryOp::Negate, value);
  result->setWraps(source_.overflowWraps && is<IntegerType>(value->type()));
  return result;
}

Operand Lowering::apply(const Term& term, const std::vector<Operand>& operands, Statements& out) {
  const std::string& name = term.text;
  if (term.form == Form::Call) return call(term, &operands, out);
  if (operands.empty() || operands[0].value == nullptr)
    throw Unsupported{fmt::format("the intrinsic '{}'", name)};
  if (name == "merge") {
    const Value mask = operands[0].second ? reusable(operands[2].value, out) : operands[2].value;
    return {
        choose(mask, operands[0].value, operands[1].value),
        operands[0].second ? choose(mask, operands[0].second, operands[1].second).get() : nullptr};
  }
  if (involves(term, Category::Character)) return applyString(term, operands, out);
  if (name == "()") {
    const auto protect = [&](Expr* value) -> Expr* {
      const bool matters =
          value && source_.protectsParentheses && is<FloatType>(value->type()) && is<Binary>(value);
      return matters ? Unary::make(arena_, value->type(), UnaryOp::Protect, value) : value;
    };
    return {protect(operands[0].value), protect(operands[0].second)};
  }
  if (involves(term, Category::Complex)) return applyComplex(term, operands, out);
  std::vector<Expr*> x;
  for (const Operand& operand : operands) x.push_back(operand.value);
  const BinaryOp op = operatorNamed(name);
  Expr* result = op != BinaryOp::None ? arithmetic(op, x[0], x[1])
                 : name == "negate"   ? negated(x[0])
                 : name == ".not."    ? logicalNot(x[0]).get()
                 : name == "**"       ? power(x[0], x[1], out)
                                      : applyNumeric(term, x, out);
  // A truth value stays as C has it, so that conditions are plain to the analyses.
  return {term.type.category == Category::Logical ? result
                                                  : convert(typeOf(term.type), result).get()};
}

Expr* Lowering::power(Expr* base, Expr* exponent, Statements& out) {
  if (is<FloatType>(exponent->type())) return mathCall("pow", {base, exponent});
  Type* type = unqualified(base->type());
  const std::int64_t count = constantOf(exponent).value_or(0);
  if (count == -1 && is<FloatType>(type)) return Value(1) / base;
  if (count >= 1 && count <= 4) {
    Expr* x = reusable(base, out);
    if (count == 1) return x;
    Expr* square = arithmetic(BinaryOp::Multiply, x, x);
    if (count == 4) square = x = reusable(square, out);
    return count == 2 ? square : arithmetic(BinaryOp::Multiply, square, x);
  }
  if (is<FloatType>(type) && (bitsOf(exponent->type()) <= 32 || is<IntConstant>(exponent)))
    return mathCall("powi", {base, convert(intType(arena_), exponent)});
  if (isConstant(base, 2) || isConstant(base, -1)) {
    const Value n = reusable(convert(type, exponent), out);
    if (isConstant(base, -1)) return 1 - 2 * binary(BinaryOp::BitAnd, n, 1);
    return choose(both(atLeast(n, 0), less(n, bitsOf(type))),
                  binary(BinaryOp::ShiftLeft, Value(1).typed(type), n), 0);
  }
  const auto wide = [&](Expr* value) {
    return bitsOf(value->type()) < 32 ? convert(intType(arena_), value).get() : value;
  };
  base = wide(base);
  exponent = wide(exponent);
  return hostCall(fmt::format("_gfortran_pow_{}{}_i{}", is<FloatType>(type) ? 'r' : 'i',
                              bitsOf(base->type()) / 8, bitsOf(exponent->type()) / 8),
                  unqualified(base->type()), {base, exponent}, "**");
}

/// A call of gfortran's library. Messages call it `name`.
Expr* Lowering::hostCall(const std::string& symbol, Type* result,
                         const std::vector<Expr*>& arguments, const std::string& name) {
  std::vector<Type*> types;
  for (Expr* argument : arguments)
    types.push_back(is<PointerType>(argument->type()) ? pointerTo(VoidType::make(arena_))
                                                      : unqualified(argument->type()));
  Symbol*& known = symbols_[symbol];
  if (known == nullptr) {
    auto* made = Function::make(arena_, name.empty() ? symbol : name,
                                FunctionType::make(arena_, result, types, false, true));
    made->setIsLibrary(true);
    if (!symbol.starts_with("__builtin_")) made->setAssemblerName(symbol);
    addGlobal(known = made, Linkage::External);
  }
  auto* callee = cast<Function>(known);
  Expr* made = Call::make(arena_, result,
                          FunctionRef::make(arena_, pointerTo(callee->type()), callee), arguments);
  made->setSource(here_.position);
  return made;
}

Expr* Lowering::mathCall(const std::string& name, const std::vector<Expr*>& arguments,
                         Type* result) {
  Type* type = unqualified(arguments[0]->type());
  return hostCall("__builtin_" + name + (bitsOf(type) == 32 && is<FloatType>(type) ? "f" : ""),
                  result ? result : type, arguments);
}

}  // namespace weft::fortran
