#include <fmt/core.h>

#include <cstring>
#include <limits>

#include "emit/c_conversions.h"
#include "emit/c_printer.h"
#include "ir/constants.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

enum Precedence : std::uint8_t {
  kComma,
  kAssignment,
  kConditional,
  kOr,
  kAnd,
  kBitOr,
  kBitXor,
  kBitAnd,
  kEquality,
  kRelation,
  kShift,
  kSum,
  kProduct,
  kPrefix,
  kPostfix
};

struct Operator {
  const char* spelling;
  Precedence precedence;
};

/// The operations that C lacks are functions of the run-time header.
Operator operatorFor(BinaryOp op) {
  using enum BinaryOp;
  switch (op) {
    case None: return {"", kAssignment};
    case Add: return {"+", kSum};
    case Subtract: return {"-", kSum};
    case Multiply: return {"*", kProduct};
    case Divide: return {"/", kProduct};
    case Remainder: return {"%", kProduct};
    case ShiftLeft: return {"<<", kShift};
    case ShiftRight: return {">>", kShift};
    case BitAnd: return {"&", kBitAnd};
    case BitOr: return {"|", kBitOr};
    case BitXor: return {"^", kBitXor};
    case Less: return {"<", kRelation};
    case LessEqual: return {"<=", kRelation};
    case Greater: return {">", kRelation};
    case GreaterEqual: return {">=", kRelation};
    case Equal: return {"==", kEquality};
    case NotEqual: return {"!=", kEquality};
    case And: return {"&&", kAnd};
    case Or: return {"||", kOr};
    case Comma: return {",", kComma};
    case Min: return {"min", kPostfix};
    case Max: return {"max", kPostfix};
    case FloorDivide: return {"floor_divide", kPostfix};
    case SaturatingMultiply: return {"product", kPostfix};
  }
  internalError("unknown operator");
}

/// The loosest operand that needs no parentheses, for C or for a reader.
int clearOperand(int precedence) {
  if (precedence == kOr || precedence == kAnd) return kEquality;
  if (precedence == kEquality || precedence == kRelation) return kShift;
  if (precedence >= kBitOr && precedence <= kShift) return kProduct;
  return precedence + 1;
}

/// The IR drops casts that do nothing and folds `sizeof`, so only the text shows those.
int precedenceOf(const Expr* expr, const std::string& text) {
  if (const auto* binary = as<Binary>(expr)) return operatorFor(binary->op()).precedence;
  if (is<Assign, Select, OpaqueExpr>(expr)) return is<Select>(expr) ? kConditional : kAssignment;
  const bool isWord = isIdentifierCharacter(text[0]) && !text.starts_with("sizeof");
  return isWord && !is<Unary, Convert, AddressOf>(expr) ? kPostfix : kPrefix;
}

std::string floatLiteral(const FloatConstant* constant) {
  const auto* complex = as<ComplexType>(constant->type());
  const auto* real = as<FloatType>(complex ? complex->element() : constant->type());
  const std::string name = real ? real->name() : "";
  const char* suffix = name == "float"         ? "f"
                       : name == "long double" ? "L"
                       : name == "__float128"  ? "Q"
                       : name == "_Float16"    ? "f16"
                                               : "";
  return constant->literal() + suffix + (complex ? "i" : "");
}

std::string stringLiteral(const StringConstant* constant) {
  const Type* element = elementOf(constant->type());
  const std::size_t width = bitsOf(element) / 8;
  if (width == 1) return quote(constant->bytes());
  std::string text = width == 2 ? "u\"" : isSignedInteger(element) ? "L\"" : "U\"";
  for (std::size_t at = 0; at < constant->bytes().size(); at += width) {
    std::uint32_t code = 0;
    std::memcpy(&code, &constant->bytes()[at], width);
    text += fmt::format("\\x{:x}", code);
  }
  return text + '"';
}

bool isDereference(const Index* index) {
  return is<PointerType>(index->base()->type()) && isConstant(index->subscripts()[0], 0);
}

/// Whether a call made without a prototype would be accepted with it.
bool fitsPrototype(const Call* call, const FunctionType* type) {
  const std::vector<Type*> parameters = type->parameters();
  return !type->hasPrototype() ||
         std::ranges::equal(call->arguments(), parameters, [](Expr* argument, Type* parameter) {
           return &argument->type()->kind() == &parameter->kind();
         });
}

}  // namespace

std::string CPrinter::expression(const Expr* expr) { return print(expr).text; }

std::string CPrinter::operand(const Expr* expr, int precedence) {
  const Printed printed = print(expr);
  return printed.precedence < precedence ? "(" + printed.text + ")" : printed.text;
}

std::string CPrinter::assigned(const Expr* expr) {
  const auto* braces = as<Aggregate>(expr);
  if (braces != nullptr && !is<Expr, Return>(expr->parent())) return aggregate(braces);
  // C++ does not narrow in braces, or drop `const` from a pointer.
  if (setting_ == Setting::InCxx &&
      (is<Initializer>(expr->parent()) || is<PointerType>(expr->type())))
    return operand(expr, kAssignment);
  return operand(bareWhenAssigned(expr), kAssignment);
}

std::string CPrinter::operandOf(const Expr* expr, const Node* context) {
  if (is<Stmt>(context)) return operand(expr, is<Declare>(context) ? kAssignment : kComma);
  const auto* outer = as<Binary>(context);
  if (outer == nullptr) {
    const bool isFirst =
        is<Expr>(context) && !is<Assign>(context) && as<Expr>(context)->operands()[0] == expr;
    return operand(expr, !isFirst && is<Assign, Call, Index>(context) ? kAssignment : kPostfix);
  }
  const int precedence = operatorFor(outer->op()).precedence;
  const bool continuesChain = outer->left() == expr && precedence >= kSum;
  const std::string text = operand(expr, continuesChain ? precedence : clearOperand(precedence));
  return text[0] == '-' && precedence == kSum && !continuesChain ? "(" + text + ")" : text;
}

CPrinter::Printed CPrinter::print(const Expr* expr) {
  if (const auto text = textFor ? textFor(expr) : std::nullopt)
    return {*text, precedenceOf(expr, *text)};
  if (const auto* e = as<Convert>(expr);
      e && e->isImplicit() && e->type() == unqualified(e->operand()->type()))
    return print(e->operand());
  if (const Variable* variable = variableOf(expr)) return {nameOf(variable), kPostfix};
  if (const auto* e = as<IntConstant>(expr)) return constant(e);
  if (is<LargeConstant>(expr)) {
    // C has no literal this long.
    Type* half = integerType(expr->arena(), 64, false);
    const Integer value = exactValueOf(expr).value();
    const Integer high = floorDivide(value, Integer(1L << 32) * (1L << 32));
    return {
        fmt::format("({})((unsigned __int128){} << 64 | {})", declarator(expr->type(), ""),
                    expression(exactConstant(half, high)), expression(exactConstant(half, value))),
        kPrefix};
  }
  if (const auto* e = as<Binary>(expr)) return binary(e);
  if (const auto* e = as<Index>(expr)) return index(e);
  if (const auto* e = as<Convert>(expr)) return conversion(e, e->operand());
  if (const auto* e = as<Reinterpret>(expr)) return conversion(e, e->operand());
  if (const auto* e = as<Assign>(expr)) return assignment(e);
  if (const auto* e = as<Member>(expr)) return member(e);
  if (const auto* e = as<Call>(expr)) return call(e);
  if (const auto* e = as<Unary>(expr)) return unary(e);
  if (const auto* e = as<Select>(expr)) return select(e);
  if (const auto* e = as<Intrinsic>(expr)) return intrinsic(e);
  if (const auto* e = as<FloatConstant>(expr)) return {floatLiteral(e), kPostfix};
  if (const auto* e = as<StringConstant>(expr)) return {stringLiteral(e), kPostfix};
  if (const auto* e = as<FunctionRef>(expr)) return {e->function()->name(), kPostfix};
  if (const auto* e = as<AddressOf>(expr)) return {"&" + operand(e->place(), kPrefix), kPrefix};
  if (const auto* e = as<Splat>(expr))
    return applied(vectorHelper("splat", e->type()), {e->scalar()});
  if (const auto* e = as<LabelAddress>(expr)) {
    return {"&&" + names_.try_emplace(e->label(), e->label()->name()).first->second, kPrefix};
  }
  if (const auto* e = as<Lanes>(expr)) {
    return {fmt::format("*({} *)&{}", unalignedVectorName(e->type()), operand(e->first(), kPrefix)),
            kPrefix};
  }
  if (const auto* e = as<NextArgument>(expr)) {
    return {fmt::format("__builtin_va_arg({}, {})", assigned(e->list()), declarator(e->type(), "")),
            kPostfix};
  }
  if (is<Temporary, Aggregate>(expr)) {
    const Expr* value = is<Temporary>(expr) ? as<Temporary>(expr)->value() : expr;
    const std::string braces =
        is<Aggregate>(value) ? aggregate(as<Aggregate>(value)) : "{" + assigned(value) + "}";
    return {fmt::format("({}){}", declarator(expr->type(), ""), braces), kPostfix};
  }
  if (const auto* e = as<BlockExpr>(expr)) {
    const std::string indentation = indentation_;
    const std::string body = statement(e->body(), indentation);
    return {"(" + body.substr(indentation.size(), body.size() - indentation.size() - 1) + ")",
            kPostfix};
  }
  throw InputError(positionOf(expr), fmt::format("Weft cannot print this as C: {}",
                                                 cast<OpaqueExpr>(expr)->description()));
}

CPrinter::Printed CPrinter::constant(const IntConstant* constant) {
  const auto* type = cast<IntegerType>(constant->type());
  const std::int64_t value = constant->value();
  const std::string& name = type->name();
  const std::string suffix =
      std::string(type->isSigned() ? "" : "u") + (name.ends_with("long long") ? "LL"
                                                  : type->bits() == 64        ? "L"
                                                                              : "");
  std::string digits =
      type->isSigned() ? std::to_string(value) : std::to_string(static_cast<std::uint64_t>(value));
  // The most negative number has no literal.
  if (type->isSigned() && value < 0 &&
      wrapTo(type, static_cast<std::int64_t>(-static_cast<std::uint64_t>(value))) == value) {
    digits = fmt::format("({}{} - 1)", value + 1, suffix);
  } else {
    digits += suffix;
  }
  if (type->bits() == 32 || type->bits() == 64)
    return {digits, digits[0] == '-' ? kPrefix : kPostfix};
  return {fmt::format("({}){}", baseType(constant->type()), digits), kPrefix};
}

CPrinter::Printed CPrinter::applied(const std::string& function,
                                    const std::vector<Expr*>& arguments) {
  std::vector<std::string> printed(arguments.size());
  std::ranges::transform(arguments, printed.begin(), [&](Expr* value) { return assigned(value); });
  return {fmt::format("{}({})", function, join(printed, ", ")), kPostfix};
}

CPrinter::Printed CPrinter::binary(const Binary* binary) {
  const auto [spelling, precedence] = operatorFor(binary->op());
  if (precedence == kPostfix) {
    return applied(is<VectorType>(binary->type()) ? vectorHelper(spelling, binary->type())
                                                  : fmt::format("weft_{}", spelling),
                   binary->operands());
  }
  std::pair<const Expr*, const Expr*> sides = {binary->left(), binary->right()};
  if (precedence == kShift) {
    sides = {bareWhenPromoted(sides.first), bareWhenPromoted(sides.second)};
  } else if (precedence > kAnd) {
    sides = bareWhenBalanced(sides.first, sides.second);
  }
  const auto* chained = as<Binary>(sides.first);
  const bool continuesChain =
      chained && !isComparison(binary->op()) && operatorFor(chained->op()).precedence == precedence;
  const std::string left =
      operand(sides.first, continuesChain ? precedence : clearOperand(precedence));
  const std::string right = operand(sides.second, clearOperand(precedence));
  const std::string text =
      fmt::format("{}{}{} {}", left, precedence == kComma ? "" : " ", spelling, right);
  // Vector comparisons have a type of the host's choosing.
  if (!isComparison(binary->op()) || !is<VectorType>(binary->type())) return {text, precedence};
  return {fmt::format("({})({})", vectorName(binary->type()), text), kPrefix};
}

CPrinter::Printed CPrinter::unary(const Unary* unary) {
  constexpr const char* kSpellings[] = {"-", "~", "!", "", "__real__ ", "__imag__ "};
  if (unary->op() == UnaryOp::Protect)
    return applied("__builtin_assoc_barrier", {unary->operand()});
  const std::string inner = operand(bareWhenPromoted(unary->operand()), kPrefix);
  return {fmt::format("{}{}{}", kSpellings[static_cast<int>(unary->op())],
                      inner[0] == '-' ? " " : "", inner),
          kPrefix};
}

CPrinter::Printed CPrinter::select(const Select* select) {
  if (is<VectorType>(select->condition()->type())) {
    return applied(vectorHelper("select", select->type()), select->operands());
  }
  const std::string condition = operand(select->condition(), kOr);
  if (select->whenTrue() == nullptr) {
    return {fmt::format("{} ?: {}", condition, operand(select->whenFalse(), kConditional)),
            kConditional};
  }
  const auto [yes, no] = bareWhenBalanced(select->whenTrue(), select->whenFalse());
  const std::string first = operand(yes, kOr);
  return {fmt::format("{} ? {} : {}", condition, first, operand(no, kConditional)), kConditional};
}

CPrinter::Printed CPrinter::conversion(const Expr* expr, const Expr* from) {
  const std::string type = declarator(expr->type(), "");
  if (is<Convert>(expr) && is<VectorType>(expr->type())) {
    return {fmt::format("__builtin_convertvector({}, {})", assigned(from), type), kPostfix};
  }
  if (is<Reinterpret>(expr) && !is<VectorType>(expr->type()) && !is<VectorType>(from->type())) {
    if (setting_ == Setting::InCxx)
      return {fmt::format("__builtin_bit_cast({}, {})", type, operand(from, kAssignment)),
              kPostfix};
    return {fmt::format("((union {{ {}; {}; }}){{{}}}).to",
                        declarator(unqualified(from->type()), "from"),
                        declarator(expr->type(), "to"), assigned(from)),
            kPostfix};
  }
  const bool decays =
      is<ArrayType>(from->type()) && elementOf(from->type()) == elementOf(expr->type());
  if (decays) return print(from);
  return {fmt::format("({}){}", type, operand(from, kPrefix)), kPrefix};
}

CPrinter::Printed CPrinter::index(const Index* index) {
  std::vector<Expr*> subscripts = index->subscripts();
  std::string text;
  const Type* pointee = elementOf(index->base()->type());
  if (isDereference(index) &&
      (subscripts.size() == 1 || (!bytesOf(pointee) && extentsOf(pointee).empty()))) {
    text = "*" + operand(index->base(), kPrefix);
    if (subscripts.size() == 1) return {text, kPrefix};
    text = "(" + text + ")";
    subscripts.erase(subscripts.begin());
  } else {
    text = operand(index->base(), kPostfix);
  }
  for (const Expr* subscript : subscripts) {
    const Expr* bare = bareWhenAssigned(subscript);
    const bool keepsValue =
        is<IntConstant>(subscript) ||
        (holdsAllOf(subscript->type(), bare->type()) && bitsOf(bare->type()) > 8);
    text += fmt::format("[{}]", expression(keepsValue ? bare : subscript));
  }
  return {text, kPostfix};
}

CPrinter::Printed CPrinter::member(const Member* member) {
  const auto* through = as<Index>(member->base());
  const bool isArrow = through && through->subscripts().size() == 1 && isDereference(through);
  std::string text = operand(isArrow ? through->base() : member->base(), kPostfix);
  // The user's text has no name for an anonymous member, and needs none.
  const auto isSkipped = [&](const Node* node) {
    return setting_ == Setting::InUserText && is<Member>(node) &&
           as<Member>(node)->field()->name().starts_with("weft_part");
  };
  if (!isSkipped(member->base())) text += isArrow ? "->" : ".";
  return {isSkipped(member) ? text : text + identifierFor(member->field()->name()), kPostfix};
}

CPrinter::Printed CPrinter::assignment(const Assign* assign) {
  const std::string target = operand(assign->target(), kPrefix);
  BinaryOp op = assign->op();
  const Expr* value = assign->value();
  // Passes spell updates out; `a += b` reads better.
  const auto* update = as<Binary>(value);
  if (op == BinaryOp::None && update && update->op() <= BinaryOp::BitXor && assign->isChanged() &&
      equalTrees(update->left(), assign->target()) && !holds<Assign, Call>(assign->target())) {
    op = update->op();
    value = update->right();
  }
  if (op == BinaryOp::None) return {fmt::format("{} = {}", target, assigned(value)), kAssignment};
  const std::string spelling = operatorFor(op).spelling;
  if (assign->yieldsOldValue())
    return {operand(assign->target(), kPostfix) + spelling + spelling, kPostfix};
  if (operatorFor(op).precedence == kSum && isConstant(value, 1) &&
      bitsOf(value->type()) <= std::max<std::int64_t>(32, bitsOf(assign->type()))) {
    return {spelling + spelling + target, kPrefix};
  }
  if (unqualified(assign->target()->type()) == value->type()) {
    const auto [left, right] = bareWhenBalanced(assign->target(), value);
    if (left == assign->target()) value = right;
  }
  return {fmt::format("{} {}= {}", target, spelling, operand(value, kAssignment)), kAssignment};
}

CPrinter::Printed CPrinter::call(const Call* call) {
  std::string callee = operand(call->callee(), kPostfix);
  const auto* seen = as<FunctionType>(elementOf(call->callee()->type()));
  const auto* direct = as<FunctionRef>(call->callee());
  const bool isBuiltin = direct && direct->function()->name().starts_with("__");
  const FunctionType* declaredAs = direct ? direct->function()->type() : nullptr;
  // A Fortran procedure may be called in as many ways as it has callers.
  const bool isSeenOtherwise = direct && seen != declaredAs &&
                               !direct->function()->assemblerName().empty() &&
                               !direct->function()->isLibrary();
  if (direct && seen && !isBuiltin &&
      (isSeenOtherwise || (!seen->hasPrototype() && !fitsPrototype(call, declaredAs)))) {
    callee = fmt::format("(({}){})", declarator(call->callee()->type(), ""), callee);
  }
  const std::size_t declared = seen && seen->hasPrototype() ? seen->parameters().size() : 0;
  std::vector<std::string> arguments;
  for (const Expr* argument : call->arguments()) {
    arguments.push_back(arguments.size() < declared
                            ? assigned(argument)
                            : operand(bareWhenPromoted(argument), kAssignment));
  }
  return {fmt::format("{}({})", callee, join(arguments, ", ")), kPostfix};
}

CPrinter::Printed CPrinter::intrinsic(const Intrinsic* intrinsic) {
  const std::vector<Expr*> arguments = intrinsic->arguments();
  switch (intrinsic->op()) {
    case IntrinsicOp::Workers: return applied("weft_workers", arguments);
    case IntrinsicOp::TrapsAreOff: return applied("weft_traps_are_off", arguments);
    case IntrinsicOp::ExceptionFlags: return applied("weft_status", arguments);
    case IntrinsicOp::SetExceptionFlags: return applied("weft_set_status", arguments);
    case IntrinsicOp::RowsAreDisjoint: return applied("weft_rows_are_disjoint", arguments);
    case IntrinsicOp::AnyLane: return applied(vectorHelper("any", arguments[0]->type()), arguments);
    case IntrinsicOp::SquareRoot:
      return applied(vectorHelper("sqrt", intrinsic->type()), arguments);
    case IntrinsicOp::Floor: return applied(vectorHelper("floor", intrinsic->type()), arguments);
    case IntrinsicOp::Ceiling: return applied(vectorHelper("ceil", intrinsic->type()), arguments);
    case IntrinsicOp::Truncate: return applied(vectorHelper("trunc", intrinsic->type()), arguments);
    case IntrinsicOp::IsReadable: return applied("weft_is_readable", arguments);
    case IntrinsicOp::AddAtomically:
      return {fmt::format("__atomic_fetch_add({}, {}, __ATOMIC_RELAXED)", assigned(arguments[0]),
                          assigned(arguments[1])),
              kPostfix};
    case IntrinsicOp::MaskedLoad:
      return applied(vectorHelper("load", intrinsic->type()), arguments);
    case IntrinsicOp::Gather: return applied(vectorHelper("gather", intrinsic->type()), arguments);
    case IntrinsicOp::MaskedStore:
      return applied(vectorHelper("store", arguments[2]->type()), arguments);
    case IntrinsicOp::Worker: break;
  }
  internalError("tuned code must be outlined before it is printed");
}

std::string CPrinter::aggregate(const Aggregate* aggregate) {
  const auto* record = as<RecordType>(aggregate->type());
  const std::vector<Field*> fields = record ? record->record()->fields() : std::vector<Field*>();
  std::vector<std::string> parts;
  std::int64_t next = 0;
  for (const Initializer* part : aggregate->initializers()) {
    const std::int64_t position = part->position();
    const std::string designator = position == next ? ""
                                   : record ? fmt::format(".{} = ", fields.at(position)->name())
                                            : fmt::format("[{}] = ", position);
    parts.push_back(designator + assigned(part->value()));
    next = position + 1;
  }
  return "{" + join(parts, ", ") + "}";
}

}  // namespace weft
