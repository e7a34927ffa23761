// Java's arithmetic, where it is not C's, and the functions of its library that C has exactly.
#include <fmt/core.h>

#include <limits>

#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "java/lowerer.h"
#include "support/text.h"

namespace weft::java {
namespace {

using enum BinaryOp;

constexpr std::size_t kLargestRepeated = 40;

bool isMath(const JavaInvoke* call) {
  return isOneOf(call->owner(), {"java/lang/Math", "java/lang/StrictMath"});
}

Type* signedLike(const Value& value) {
  return integerType(value->arena(), bitsOf(value->type()), true);
}

std::int64_t greatestOf(const Type* integer) {
  return std::numeric_limits<std::int64_t>::max() >> (64 - bitsOf(integer));
}

/// The checks of a value need to be made only once.
Value again(const Value& value) { return unchecked(value); }

Value saturated(Type* type, const Value& number) {
  const std::int64_t greatest = greatestOf(type);
  // A power of two is exact in either floating-point type.
  const Value bound =
      FloatConstant::make(type->arena(), number->type(), fmt::format("0x1p{}", bitsOf(type) - 1));
  const Value x = again(number);
  const Value beyond = choose(less(0, x), Value(greatest).typed(type),
                              choose(less(x, 0), Value(-greatest - 1).typed(type), 0));
  const Value negative = Unary::make(type->arena(), number->type(), UnaryOp::Negate, bound);
  return choose(both(less(number, bound), less(negative, x)), convert(type, x), beyond);
}

/// A NaN wins, and -0.0 is less than 0.0.
Value extreme(bool isMax, const Value& first, const Value& second) {
  const Value a = again(first);
  const Value b = again(second);
  const Value isFirst = binary(isMax ? Greater : Less, first, second);
  if (is<IntegerType>(a->type())) return choose(isFirst, a, b);
  const Value merged =
      binary(isMax ? BitAnd : BitOr, reinterpret(signedLike(a), a), reinterpret(signedLike(a), b));
  return choose(isFirst, a,
                choose(binary(isMax ? Less : Greater, a, b), b,
                       choose(equal(a, b), reinterpret(a->type(), merged), a + b)));
}

/// Turns the bits of a floating-point number into an integer that sorts the same way, and back.
Value ordered(const Value& bits) {
  const Value sign = binary(ShiftRight, bits, bitsOf(bits->type()) - 1);
  return binary(BitXor, bits, binary(BitAnd, sign, greatestOf(bits->type())));
}

Value keyOf(const Value& number, bool isMax) {
  const std::int64_t greatest = greatestOf(signedLike(number));
  return choose(unequal(number, number), isMax ? greatest : -greatest - 1,
                ordered(reinterpret(signedLike(number), number)));
}

/// For `m = Math.max(m, x)` and the like, the call.
const JavaInvoke* extremeIn(const Assign* update) {
  const auto* call = as<JavaInvoke>(update->value());
  const bool isUpdate =
      call && isMath(call) && isOneOf(call->member(), {"min", "max"}) &&
      is<FloatType>(call->type()) &&
      std::ranges::count(call->arguments(), variableOf(update->target()), variableOf) == 1;
  return isUpdate ? call : nullptr;
}

}  // namespace

Value Lowerer::shared(Expr* value, Statements& out) const {
  const bool isCheap =
      is<VariableRef, FloatConstant>(value) ||
      (is<IntegerType>(value->type()) && collect<Expr>(value).size() <= kLargestRepeated);
  return isCheap ? Value(value) : b_.let(out, "value", value);
}

Value Lowerer::builtin(const std::string& name, Type* result, const std::vector<Value>& arguments) {
  const bool isSingle = is<FloatType>(result) && bitsOf(result) == 32;
  const std::string spelling = "__builtin_" + name + (isSingle ? "f" : "");
  Function*& function = builtins_[spelling];
  if (function == nullptr) {
    const std::vector<Type*> parameters(arguments.size(), arguments[0]->type());
    function = Function::make(arena_, spelling,
                              FunctionType::make(arena_, result, parameters, false, true));
    function->setIsLibrary(true);
    function->setLinkage(Linkage::External);
  }
  return b_.call(function, arguments);
}

Expr* Lowerer::arithmetic(const Expr* expr, Statements& out) {
  if (is<IntConstant, FloatConstant>(expr)) return clone(expr);
  std::vector<Expr*> parts;
  for (const Operand& part : operands(expr->operands(), out)) parts.push_back(part.value);
  Type* type = expr->type();
  if (is<Convert>(expr)) return convert(type, parts[0]);
  if (is<JavaSaturate>(expr)) return saturated(type, shared(parts[0], out));
  if (const auto* unary = as<Unary>(expr)) {
    Unary* made = Unary::make(arena_, type, unary->op(), parts[0]);
    made->setWraps(unary->wraps());
    return made;
  }
  if (const auto* order = as<JavaCompare>(expr)) {
    const Value a = shared(parts[0], out);
    const Value b = shared(parts[1], out);
    const Value unordered = Value(order->whenUnordered()).typed(type);
    return choose(
        less(a, b), -1,
        choose(less(again(b), again(a)), 1, choose(equal(again(a), again(b)), 0, unordered)));
  }
  if (const auto* division = as<JavaDivide>(expr)) {
    if (is<FloatType>(type)) return builtin("fmod", type, {parts[0], parts[1]});
    return Binary::make(arena_, type, division->op(), parts[0], within(parts[1], 1));
  }
  if (!is<Binary>(expr)) refuse(expr, fmt::format("it holds a {}", expr->kind().name));
  Binary* made = Binary::make(arena_, type, as<Binary>(expr)->op(), parts[0], parts[1]);
  made->setWraps(as<Binary>(expr)->wraps());
  return made;
}

Expr* Lowerer::libraryCall(const JavaInvoke* call, Statements& out) {
  const bool isOfNumbers = isOneOf(call->owner(), {"java/lang/Integer", "java/lang/Long",
                                                   "java/lang/Float", "java/lang/Double"});
  const auto isNumber = [](const Expr* expr) { return is<IntegerType, FloatType>(expr->type()); };
  if ((!isMath(call) && !isOfNumbers) || !isNumber(call) || call->arguments().empty() ||
      !std::ranges::all_of(call->arguments(), isNumber))
    return nullptr;
  const std::string& name = call->member();
  Type* type = call->type();
  std::vector<Value> given;
  for (const Operand& part : operands(call->arguments(), out)) given.emplace_back(part.value);
  const bool isReal = is<FloatType>(given[0]->type());
  const std::int64_t bits = bitsOf(given[0]->type());
  Type* plainBits = integerType(arena_, bits, false);
  if (isOneOf(name, {"sqrt", "floor", "ceil", "rint", "fma"})) return builtin(name, type, given);
  if (name == "abs" && isReal) return builtin("fabs", type, given);
  if (name == "bitCount")
    return builtin(bits == 64 ? "popcountl" : "popcount", type, {convert(plainBits, given[0])});
  if (isOneOf(name,
              {"longBitsToDouble", "intBitsToFloat", "doubleToRawLongBits", "floatToRawIntBits"}))
    return reinterpret(type, given[0]);

  const Value first = shared(given[0], out);
  const Value x = again(first);
  if (isOneOf(name, {"min", "max"})) return extreme(name == "max", first, shared(given[1], out));
  if (name == "isNaN") return unequal(first, x);
  if (name == "signum" && isReal) return choose(less(0, first), 1, choose(less(x, 0), -1, x));
  if (name == "abs") {
    Unary* negative = Unary::make(arena_, type, UnaryOp::Negate, x);
    negative->setWraps(true);
    return choose(less(first, 0), negative, x);
  }
  if (name == "round") {
    // Unlike `x + 0.5`, the difference is exact wherever it is near a half.
    const Value below = b_.let(out, "below", builtin("floor", x->type(), {first}));
    const Value half = FloatConstant::make(arena_, x->type(), "0.5");
    return saturated(type,
                     b_.let(out, "nearest", choose(atLeast(x - below, half), below + 1, below)));
  }
  if (isOneOf(name, {"floorDiv", "floorMod"})) {
    const Value divisor = shared(convert(x->type(), given[1]), out);
    const Value rest =
        b_.let(out, "rest", Binary::make(arena_, x->type(), Remainder, first, within(divisor, 1)));
    if (name == "floorMod")
      return convert(type, choose(less(rest, 0), rest + again(divisor), rest));
    return Value(Binary::make(arena_, type, Divide, x, within(again(divisor), 1))) -
           convert(type, less(rest, 0));
  }
  if (isOneOf(name, {"rotateLeft", "rotateRight"})) {
    const Value count = binary(BitAnd, shared(given[1], out), bits - 1);
    const bool isLeft = name == "rotateLeft";
    return convert(
        type,
        binary(BitOr, binary(isLeft ? ShiftLeft : ShiftRight, convert(plainBits, first), count),
               binary(isLeft ? ShiftRight : ShiftLeft, convert(plainBits, x),
                      binary(BitAnd, bits - again(count), bits - 1))));
  }
  // Java's own `pow` does the same.
  const auto* power = name == "pow" ? as<FloatConstant>(given[1]) : nullptr;
  if (power != nullptr && power->literal() == "2.0") return first * x;
  if (isMath(call) && isReal) {
    refuse(call,
           fmt::format("it calls 'Math.{}', which C does not compute to the same last bit", name),
           "compute a table of its values before the loop");
  }
  return nullptr;
}

void Lowerer::startExtremes(const Loop* loop, Statements& before, Statements& after) {
  if (holds<Return>(loop) || findNode(loop, [&](Node* node) {
        return is<Goto>(node) && !isWithin(as<Goto>(node)->label(), loop);
      }))
    return;
  const std::vector<Assign*> updates = collect<Assign>(loop);
  for (const Assign* update : updates) {
    const JavaInvoke* call = extremeIn(update);
    const Variable* variable = variableOf(update->target());
    if (call == nullptr || extremes_.contains(variable)) continue;
    const auto alike = std::ranges::count_if(updates, [&](const Assign* other) {
      return variableOf(other->target()) == variable && extremeIn(other) &&
             extremeIn(other)->member() == call->member();
    });
    if (std::ranges::count(collect<VariableRef>(loop), variable, &VariableRef::variable) !=
        2 * alike)
      continue;
    const Value number = read(variable, loop).value;
    Variable* key = newVariable(variable->name(), signedLike(number));
    before.push_back(b_.declare(key, keyOf(number, call->member() == "max")));
    after.push_back(b_.assign(number, reinterpret(number->type(), ordered(key))));
    extremes_[variable] = {key, loop};
  }
}

bool Lowerer::addExtreme(const Assign* update, Statements& out) {
  const auto known = extremes_.find(variableOf(update->target()));
  if (known == extremes_.end()) return false;
  const JavaInvoke* call = extremeIn(update);
  const bool isMax = call->member() == "max";
  const Expr* other = call->arguments()[variableOf(call->arguments()[0]) == known->first ? 1 : 0];
  const Value value = number(other, out);
  // The bits of a magnitude sort as it does, with NaNs on top.
  const bool sortsAsBits = isMax && isMathCall(value, "fabs");
  const Value candidate = b_.let(
      out, "key",
      sortsAsBits ? reinterpret(signedLike(value), value) : keyOf(shared(value, out), isMax));
  Variable* key = known->second.first;
  out.push_back(b_.assign(key, extreme(isMax, candidate, key)));
  return true;
}

}  // namespace weft::java
