// What each instruction means.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "frontend/java/import.h"
#include "frontend/java/method_reader.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "support/text.h"

namespace weft::java {
namespace {

using enum BinaryOp;

constexpr int kDeepestConstant = 8;

Expr* floatConstant(Type* type, double value) {
  if (!std::isfinite(value)) {
    const double dividend = std::isnan(value) ? 0 : std::copysign(1, value);
    return Value(floatConstant(type, dividend)) / floatConstant(type, 0);
  }
  if (std::signbit(value))
    return Unary::make(type->arena(), type, UnaryOp::Negate, floatConstant(type, -value));
  std::string literal =
      bitsOf(type) == 32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (literal.find_first_of(".e") == std::string::npos) literal += ".0";
  return FloatConstant::make(type->arena(), type, literal);
}

/// Nothing is folded, since an operand may throw.
Expr* wrapping(BinaryOp op, Expr* left, Expr* right) {
  Binary* result = Binary::make(left->arena(), left->type(), op, left, right);
  result->setWraps(is<IntegerType>(left->type()) && op <= Multiply);
  return result;
}

Expr* comparison(BinaryOp op, Expr* left, Expr* right) {
  return Binary::make(left->arena(), intType(left->arena()), op, left, right);
}

/// `order op 0`.
Expr* comparisonFor(const JavaCompare* order, BinaryOp op) {
  const std::int64_t unordered = order->whenUnordered();
  const bool holdsForNaN = op < Equal && unordered != 0 && (unordered < 0) == (op <= LessEqual);
  return holdsForNaN ? logicalNot(comparison(opposite(op), order->left(), order->right())).get()
                     : comparison(op, order->left(), order->right());
}

}  // namespace

Type* MethodReader::typeFor(const std::string& descriptor) const {
  if (!isFieldDescriptor(descriptor)) fail(fmt::format("'{}' is not a type", descriptor));
  return storedType(arena_, descriptor);
}

/// The bootstrap method of a dynamic constant or call, with its arguments.
std::string MethodReader::bootstrapOf(int index, int depth) const {
  const std::string* table = file_.find(file_.attributes, "BootstrapMethods");
  if (table == nullptr || depth > kDeepestConstant) fail("a bootstrap method is missing");
  ByteReader in(*table, code_.place);
  in.take(2);
  for (int skipped = file_.constant(index).first(); skipped > 0; --skipped) {
    in.take(2);
    in.take(2 * static_cast<std::size_t>(in.u2()));
  }
  const auto spellNext = [&] {
    const int part = in.u2();
    const auto* literal = as<JavaLiteral>(constantAt(part, depth + 1));
    return literal ? literal->text() : fmt::format("{:#x}", file_.constant(part).bits());
  };
  const std::string method = spellNext();
  std::vector<std::string> arguments(in.u2());
  std::ranges::generate(arguments, spellNext);
  return fmt::format("{}[{}]", method, join(arguments, ", "));
}

Expr* MethodReader::constantAt(int index, int depth) const {
  const Constant& constant = file_.constant(index);
  const auto literal = [&](const char* type, JavaLiteralKind which, const std::string& text) {
    return JavaLiteral::make(arena_, typeFor(descriptorOfClass(type)), which, text);
  };
  switch (constant.tag) {
    case Tag::Integer: return Value(constant.bits()).typed(typeFor("I"));
    case Tag::Long: return Value(constant.bits()).typed(typeFor("J"));
    case Tag::Float:
      return floatConstant(typeFor("F"),
                           std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits())));
    case Tag::Double: return floatConstant(typeFor("D"), std::bit_cast<double>(constant.bits()));
    case Tag::String:
      return literal("java/lang/String", JavaLiteralKind::String, file_.text(constant.last()));
    case Tag::Class:
      return literal("java/lang/Class", JavaLiteralKind::Class, file_.className(index));
    case Tag::MethodType:
      return literal("java/lang/invoke/MethodType", JavaLiteralKind::MethodType,
                     file_.text(constant.last()));
    case Tag::MethodHandle: {
      const auto [owner, name, descriptor] = file_.memberName(constant.last());
      return literal("java/lang/invoke/MethodHandle", JavaLiteralKind::MethodHandle,
                     fmt::format("{} {}.{}:{}", constant.first(), owner, name, descriptor));
    }
    case Tag::Dynamic: {
      const MemberName member = file_.memberName(index);
      return JavaLiteral::make(arena_, typeFor(member.descriptor), JavaLiteralKind::Dynamic,
                               member.name + " = " + bootstrapOf(index, depth));
    }
    default: fail(fmt::format("constant {} cannot be loaded", index));
  }
}

Expr* MethodReader::smallConstant(const Instruction& next) const {
  const int op = next.opcode;
  if (op == kNull) return JavaLiteral::make(arena_, typeFor(kObject), JavaLiteralKind::Null, "");
  if (op < kLongZero) return Value(op - kIntMinusOne - 1).typed(typeFor("I"));
  if (op < kFloatZero) return Value(op - kLongZero).typed(typeFor("J"));
  if (op < kDoubleZero) return Value(op - kFloatZero).typed(typeFor("F"));
  if (op < kPushByte) return Value(op - kDoubleZero).typed(typeFor("D"));
  return Value(next.operand).typed(typeFor("I"));
}

JavaElement* MethodReader::popElement(char type) {
  Expr* index = pop('I');
  Expr* array = pop('L');
  // The array's type is only unknown if it is null.
  const std::string& known = cast<JavaReference>(array->type())->descriptor();
  const std::string element = known.starts_with('[') ? known.substr(1)
                              : type == 'L'          ? kObject
                                                     : std::string(1, type);
  if (type != (element[0] == '[' ? 'L' : element[0] == 'Z' ? 'B' : element[0]))
    fail("an array has the wrong type");
  auto* access = JavaElement::make(arena_, typeFor(element), array, index);
  access->setSource(sourceAt(offset_));
  return access;
}

void MethodReader::shuffle(int opcode) {
  settleStack();
  // The instructions count words, of which a long or double has two.
  const auto take = [&](int words) {
    std::vector<Expr*> values;
    for (; words > 0; words -= bitsOf(values.front()->type()) == 64 ? 2 : 1)
      values.insert(values.begin(), pop());
    return values;
  };
  if (opcode < kDuplicate) return void(take(opcode == kPop ? 1 : 2));
  const std::vector<Expr*> top = take(opcode == kSwap ? 1 : (opcode - kDuplicate) / 3 + 1);
  const std::vector<Expr*> below = take(opcode == kSwap ? 1 : (opcode - kDuplicate) % 3);
  for (const Expr* value : top) push(clone(value));
  for (Expr* value : below) push(value);
  for (Expr* value : opcode == kSwap ? std::vector<Expr*>() : top) push(value);
}

Expr* MethodReader::arithmetic(int opcode) {
  const char type = kFamilyTypes[opcode < kShiftLeft ? (opcode - kAdd) % 4 : opcode % 2];
  const bool isShift = opcode >= kShiftLeft && opcode < kAnd;
  Expr* right = pop(isShift ? 'I' : type);
  if (opcode >= kNegate && opcode < kShiftLeft) {
    auto* negative = Unary::make(arena_, right->type(), UnaryOp::Negate, right);
    negative->setWraps(is<IntegerType>(right->type()));
    return negative;
  }
  Expr* left = pop(type);
  if (isShift) {
    const Value count = binary(BitAnd, right, bitsOf(left->type()) - 1);
    const int kind = (opcode - kShiftLeft) / 2;
    if (kind < 2) return wrapping(kind == 0 ? ShiftLeft : ShiftRight, left, count);
    Type* bits = integerType(arena_, bitsOf(left->type()), false);
    return convert(left->type(), wrapping(ShiftRight, convert(bits, left), count));
  }
  if (opcode >= kAnd)
    return wrapping(std::array{BitAnd, BitOr, BitXor}[(opcode - kAnd) / 2], left, right);
  const BinaryOp op = std::array{Add, Subtract, Multiply, Divide, Remainder}[(opcode - kAdd) / 4];
  const bool isAsInC =
      op < Divide || (is<FloatType>(left->type()) ? op == Divide : constantOf(right) > 0);
  return isAsInC ? wrapping(op, left, right)
                 : JavaDivide::make(arena_, left->type(), op, left, right);
}

Expr* MethodReader::conversion(int opcode) {
  if (opcode >= kCompareLongs) {
    const int number = opcode - kCompareLongs;
    Expr* right = pop("JFFDD"[number]);
    return JavaCompare::make(arena_, typeFor("I"), pop("JFFDD"[number]), right,
                             std::array{0, -1, 1, -1, 1}[number]);
  }
  Expr* value = pop("IIIJJJFFFDDDIII"[opcode - kIntToLong]);
  Type* type = typeFor(std::string(1, "JFDIFDIJDIJFBCS"[opcode - kIntToLong]));
  const bool saturates = is<FloatType>(value->type()) && is<IntegerType>(type);
  return saturates ? JavaSaturate::make(arena_, type, value) : convert(type, value).get();
}

Expr* MethodReader::condition(int opcode) {
  constexpr std::array kTests = {Equal, NotEqual, Less, GreaterEqual, Greater, LessEqual};
  if (opcode >= kIfNull)
    return comparison(kTests[opcode - kIfNull], pop('L'), smallConstant({0, 0, kNull}));
  const BinaryOp op = kTests[(opcode - kIfZero) % kTests.size()];
  const char type = opcode < kIfReferencesEqual ? 'I' : 'L';
  Expr* last = pop(type);
  if (opcode >= kIfIntsEqual) return comparison(op, pop(type), last);
  if (const auto* order = as<JavaCompare>(last)) return comparisonFor(order, op);
  return comparison(op, last, b_.truth(false));
}

void MethodReader::accessField(const Instruction& next) {
  const auto [owner, name, descriptor] = file_.memberName(next.operand);
  Type* type = typeFor(descriptor);
  Expr* value =
      next.opcode == kPutStatic || next.opcode == kPutField ? pop(descriptor[0]) : nullptr;
  auto* field = JavaFieldValue::make(arena_, type, owner, name, descriptor,
                                     next.opcode >= kGetField ? pop('L') : nullptr);
  if (value == nullptr) return push(field);
  add(JavaStore::make(arena_, field, narrowed(descriptor, value)));
}

void MethodReader::invoke(const Instruction& next) {
  using enum JavaDispatch;
  const JavaDispatch dispatch =
      std::array{Virtual, Special, Static, Interface, Dynamic}[next.opcode - kInvokeVirtual];
  if (dispatch == Dynamic) file_.constant(next.operand, Tag::InvokeDynamic);
  const auto [owner, name, descriptor] = file_.memberName(next.operand);
  std::vector<std::string> types = partsOfSignature(descriptor, code_.place);
  if (dispatch != Static && dispatch != Dynamic) types.insert(types.begin(), kObject);
  std::vector<Expr*> arguments(types.size() - 1);
  for (std::size_t at = arguments.size(); at-- > 0;) arguments[at] = pop(types[at][0]);
  auto* call = JavaInvoke::make(arena_, passedType(arena_, types.back()), dispatch,
                                dispatch == Dynamic ? bootstrapOf(next.operand, 0) : owner, name,
                                descriptor, arguments);
  types.back() == "V" ? add(b_.evaluate(call)) : push(call);
}

Expr* MethodReader::allocation(const Instruction& next) {
  if (next.opcode == kNewNumbers) {
    constexpr std::string_view kElements = "????ZCFDBSIJ?";
    const char element = kElements[std::min<std::size_t>(next.operand, kElements.size() - 1)];
    return JavaNew::make(arena_, typeFor({'[', element}), {pop('I')});
  }
  const std::string named = descriptorOfClass(file_.className(next.operand));
  if (next.opcode == kNewReferences) return JavaNew::make(arena_, typeFor("[" + named), {pop('I')});
  std::vector<Expr*> lengths(next.extra);
  for (std::size_t at = lengths.size(); at-- > 0;) lengths[at] = pop('I');
  return JavaNew::make(arena_, typeFor(named), lengths);
}

void MethodReader::transfer(const Instruction& next) {
  const int op = next.opcode;
  if (next.targets.empty()) {
    Expr* value =
        op == kReturn ? nullptr : pop(op == kThrow ? 'L' : kFamilyTypes[op - kReturnValue]);
    add(op == kThrow ? JavaThrow::make(arena_, value) : b_.returning(value));
    isReached_ = false;
  } else if (op == kGoto || op == kGotoFar) {
    block_->next = blockAt(next.targets[0]);
    endBlock(nullptr, next.targets, false);
  } else if (op == kTableSwitch || op == kLookupSwitch) {
    block_->selector = pop('I');
    block_->next = blockAt(next.targets[0]);
    for (std::size_t at = 0; at < next.keys.size(); ++at)
      block_->cases.emplace_back(next.keys[at], blockAt(next.targets[at + 1]));
    endBlock(&block_->selector, next.targets, false);
  } else {
    block_->condition = condition(op);
    block_->taken = blockAt(next.targets[0]);
    endBlock(&block_->condition, next.targets, true);
  }
}

void MethodReader::execute(const Instruction& next) {
  const int op = next.opcode;
  if (op == kNop) return;
  if (op <= kPushShort) return push(smallConstant(next));
  if (op <= kLongConstant) return push(constantAt(next.operand));
  if (op <= kLoadReference) return push(Value(localIn(next.operand, kFamilyTypes[op - kLoad])));
  if (op < kStore) return push(popElement(kFamilyTypes[op - kLoadElement]));
  if (op <= kStoreReference) return store(next.operand, pop(kFamilyTypes[op - kStore]));
  if (op < kPop) {
    Expr* value = pop(kFamilyTypes[op - kStoreElement]);
    JavaElement* element = popElement(kFamilyTypes[op - kStoreElement]);
    const std::string& array = cast<JavaReference>(element->array()->type())->descriptor();
    const std::string stored =
        array == "[Z" ? "Z" : std::string(1, kFamilyTypes[op - kStoreElement]);
    return add(JavaStore::make(arena_, element, narrowed(stored, value)));
  }
  if (op <= kSwap) return shuffle(op);
  if (op < kIncrement) return push(arithmetic(op));
  if (op == kIncrement) {
    Expr* amount = Value(std::abs(next.extra)).typed(typeFor("I"));
    return store(next.operand, wrapping(next.extra < 0 ? Subtract : Add,
                                        Value(localIn(next.operand, 'I')), amount));
  }
  if (op < kIfZero) return push(conversion(op));
  if (op <= kReturn || op == kThrow || op >= kIfNull) return transfer(next);
  if (op <= kPutField) return accessField(next);
  if (op <= kInvokeDynamic) return invoke(next);
  if (op <= kNewReferences || op == kNewTable) return push(allocation(next));
  if (op == kArrayLength) return push(JavaLength::make(arena_, typeFor("I"), pop('L')));
  if (op >= kMonitorEnter) return add(JavaMonitor::make(arena_, pop('L'), op == kMonitorEnter));
  Type* tested = typeFor(descriptorOfClass(file_.className(next.operand)));
  if (op == kCheckCast) return push(JavaCast::make(arena_, tested, pop('L')));
  push(JavaInstanceOf::make(arena_, typeFor("I"), pop('L'), tested));
}

}  // namespace weft::java
