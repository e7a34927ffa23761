#include <fmt/core.h>

#include <map>

#include "analysis/dependence/access.h"
#include "analysis/effects/library.h"
#include "emit/fortran_printer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

using enum BinaryOp;

enum FortranPrecedence : std::uint8_t {
  kFortranEquivalence,
  kFortranOr,
  kFortranAnd,
  kFortranNot,
  kFortranRelation,
  kFortranSum,
  kFortranProduct,
  kFortranPrimary
};

bool isTruth(const Expr* expr) {
  if (const auto* test = as<Binary>(expr); test && test->op() >= Less && test->op() <= Or)
    return true;
  return (is<Unary>(expr) && as<Unary>(expr)->op() == UnaryOp::Not) || isLogical(expr->type());
}

int kindOf(const Type* type) { return static_cast<int>(bitsOf(type) / 8); }

}  // namespace

void FortranPrinter::refuse(const Node* node) {
  throw InputError(positionOf(node),
                   fmt::format("Fortran has no plain way to say this ({})", node->kind().name));
}

std::string FortranPrinter::nameOf(const Variable* variable) {
  if (aliases_.contains(variable)) return nameOf(aliases_[variable]);
  if (names_.contains(variable)) return names_[variable];
  const Spelling* spelling = spellingOf(variable, function_);
  if (spelling == nullptr && (fast_ != nullptr || variable->isHidden())) refuse(variable);
  return spelling ? spelling->text() : variable->name();
}

std::string FortranPrinter::intrinsic(const std::string& name, const Lines& arguments) {
  intrinsics_.insert(name);
  return fmt::format("{}({})", name, join(arguments, ", "));
}

std::string FortranPrinter::typeOf(const Type* type) {
  if (is<PointerType>(type)) return "integer(8)";
  if (is<FloatType>(type)) return fmt::format("real({})", kindOf(type));
  if (isSignedInteger(type))
    return fmt::format("{}({})", isLogical(type) ? "logical" : "integer", kindOf(type));
  const auto* record = as<RecordType>(type);
  if (record == nullptr) refuse(type);
  const std::string& name = record->record()->name();
  if (isOneOf(name, {"complex4", "complex8"})) return fmt::format("complex({})", name.back());
  if (fast_ != nullptr) refuse(type);
  return fmt::format("type({})", name);
}

std::string FortranPrinter::operand(const Expr* expr, int precedence) {
  const Printed printed = precedence <= kFortranNot ? truth(expr) : number(expr);
  return printed.precedence < precedence ? "(" + printed.text + ")" : printed.text;
}

FortranPrinter::Printed FortranPrinter::truth(const Expr* expr) {
  if (is<IntConstant>(expr)) return {isConstant(expr, 0) ? ".false." : ".true.", kFortranPrimary};
  return isTruth(expr) ? print(expr)
                       : Printed{operand(expr, kFortranSum) + " /= 0", kFortranRelation};
}

FortranPrinter::Printed FortranPrinter::number(const Expr* expr) {
  if (!isTruth(expr) || is<IntConstant>(expr)) return print(expr);
  return {intrinsic("merge", {"1", "0", expression(expr)}), kFortranPrimary};
}

std::string FortranPrinter::valueFor(const Type* type, const Expr* value) {
  if (isLogical(type)) return truth(value).text;
  // Assignment widens by itself.
  const auto* converted = as<Convert>(value);
  const bool isPlain = converted && isSignedInteger(converted->operand()->type()) &&
                       holdsAllOf(type, converted->operand()->type());
  if (const auto constant = constantOf(value); constant && std::abs(*constant) <= INT32_MAX)
    return std::to_string(*constant);
  return is<PointerType>(type) ? address(value)
                               : number(isPlain ? converted->operand() : value).text;
}

FortranPrinter::Printed FortranPrinter::print(const Expr* expr) {
  const Type* type = expr->type();
  if (is<PointerType>(type)) return {address(expr), kFortranPrimary};
  if (is<IntegerType>(type) && !isSignedInteger(type)) refuse(expr);
  if (const Variable* variable = variableOf(expr)) {
    const std::string text = nameOf(variable);
    return {text, text.find(") / (") == std::string::npos ? kFortranPrimary : kFortranProduct};
  }
  if (const auto value = constantOf(expr)) {
    // The most negative number has no literal.
    if (*value < 0 && *value == wrapTo(type, std::int64_t{1} << (bitsOf(type) - 1)))
      return {fmt::format("{}_{} - 1", *value + 1, kindOf(type)), kFortranSum};
    // Beside a variable, a plain literal takes that one's kind.
    const auto* sum = as<Binary>(expr->parent());
    const bool isBare = kindOf(type) == 4 || (std::abs(*value) <= INT32_MAX && sum &&
                                              (sum->op() <= Divide || isComparison(sum->op())));
    return {isBare ? std::to_string(*value) : fmt::format("{}_{}", *value, kindOf(type)),
            *value < 0 ? kFortranSum : kFortranPrimary};
  }
  if (const auto* constant = as<FloatConstant>(expr); constant && constant->literal() != "1e99999")
    return {fmt::format("{}_{}", constant->literal(), kindOf(type)), kFortranPrimary};
  if (const auto* e = as<Binary>(expr)) return binary(e);
  if (const auto* e = as<Convert>(expr)) return conversion(e);
  if (const auto* e = as<Index>(expr)) return {element(e), kFortranPrimary};
  if (const auto* e = as<Call>(expr)) return {call(e), kFortranPrimary};
  if (const auto* e = as<Member>(expr))
    return {expression(e->base()) + "%" + e->field()->name(), kFortranPrimary};
  if (const auto* e = as<Temporary>(expr); e && isScalar(type)) return print(e->value());
  if (const auto* e = as<Reinterpret>(expr))
    return {
        intrinsic("transfer", {expression(e->operand()), expression(Value(0).typed(expr->type()))}),
        kFortranPrimary};
  if (const auto* e = as<Unary>(expr)) {
    if (e->op() == UnaryOp::Not)
      return {".not. " + operand(e->operand(), kFortranNot), kFortranAnd};
    if (e->op() == UnaryOp::Negate)
      return {"-" + operand(e->operand(), kFortranProduct), kFortranSum};
    return {e->op() == UnaryOp::Protect ? "(" + expression(e->operand()) + ")"
                                        : intrinsic("not", {expression(e->operand())}),
            kFortranPrimary};
  }
  // MERGE may evaluate both sides, which gfortran's does not.
  if (const auto* e = as<Select>(expr); e && e->whenTrue()) {
    const auto side = [&](const Expr* value) {
      return isLogical(type) ? truth(value).text : number(value).text;
    };
    return {
        intrinsic("merge", {side(e->whenTrue()), side(e->whenFalse()), truth(e->condition()).text}),
        kFortranPrimary};
  }
  refuse(expr);
}

FortranPrinter::Printed FortranPrinter::binary(const Binary* binary) {
  const BinaryOp op = binary->op();
  const Expr* left = binary->left();
  const Expr* right = binary->right();
  const auto infix = [&](const char* spelling, int precedence) {
    const int leftNeeds = precedence == kFortranRelation ? kFortranSum : precedence;
    const int rightNeeds = precedence == kFortranRelation ? kFortranSum : precedence + 1;
    return Printed{
        fmt::format("{} {} {}", operand(left, leftNeeds), spelling, operand(right, rightNeeds)),
        precedence};
  };
  const auto applied = [&](const char* name) {
    return Printed{intrinsic(name, {number(left).text, number(right).text}), kFortranPrimary};
  };
  const bool comparesTruths = isTruth(left) && (isTruth(right) || is<IntConstant>(right));
  switch (op) {
    case Add: return infix("+", kFortranSum);
    case Subtract: return infix("-", kFortranSum);
    case SaturatingMultiply:
    case Multiply: return infix("*", kFortranProduct);
    case Divide: return infix("/", kFortranProduct);
    case Remainder: return applied("mod");
    case ShiftLeft: return applied("shiftl");
    case ShiftRight: return applied("shifta");
    case BitAnd: return applied("iand");
    case BitOr: return applied("ior");
    case BitXor: return applied("ieor");
    case Min: return applied("min");
    case Max: return applied("max");
    case Less: return infix("<", kFortranRelation);
    case LessEqual: return infix("<=", kFortranRelation);
    case Greater: return infix(">", kFortranRelation);
    case GreaterEqual: return infix(">=", kFortranRelation);
    case Equal:
      return comparesTruths ? infix(".eqv.", kFortranEquivalence) : infix("==", kFortranRelation);
    case NotEqual:
      return comparesTruths ? infix(".neqv.", kFortranEquivalence) : infix("/=", kFortranRelation);
    case And: return infix(".and.", kFortranAnd);
    case Or: return infix(".or.", kFortranOr);
    case FloorDivide:
      return {fmt::format("({} - {}) / {}", operand(left, kFortranSum), applied("modulo").text,
                          operand(right, kFortranPrimary)),
              kFortranProduct};
    default: refuse(binary);
  }
}

FortranPrinter::Printed FortranPrinter::conversion(const Convert* conversion) {
  const Expr* from = conversion->operand();
  const Type* type = conversion->type();
  if (isLogical(type)) return truth(from);
  if (is<PointerType>(from->type())) return {address(from), kFortranPrimary};
  if (!is<IntegerType, FloatType>(type)) refuse(conversion);
  // A sum or comparison widens one side by itself, as long as the other is wide.
  const auto* sum = as<Binary>(conversion->parent());
  const Expr* other = !sum ? nullptr : sum->left() == conversion ? sum->right() : sum->left();
  const bool widens = holdsAllOf(type, from->type()) && !isTruth(from);
  if (widens &&
      (is<Index, For>(conversion->parent()) ||
       (sum &&
        (isComparison(sum->op()) || (sum->op() <= Divide && !is<Convert, IntConstant>(other)) ||
         (sum->op() <= Subtract && is<IntConstant>(other) && !is<Expr>(sum->parent()))))))
    return print(from);
  return {intrinsic(is<FloatType>(type) ? "real" : "int",
                    {number(from).text, std::to_string(kindOf(type))}),
          kFortranPrimary};
}

std::string FortranPrinter::element(const Index* index) {
  const Variable* array = variableOf(index->base());
  if (array == nullptr || is<ArrayType>(index->type())) refuse(index);
  const std::string name = nameOf(array);
  const Lines lowers = split(array->lowerBounds(), ' ');
  const std::vector<Expr*> positions = index->subscripts();
  if (lowers.empty() ? !is<ArrayType>(array->type()) : lowers.size() != positions.size())
    refuse(index);
  Lines subscripts;
  for (std::size_t at = 0; at < positions.size(); ++at) {
    const auto [subscript, isWhole] =
        withLowerBound(positions[positions.size() - 1 - at], lowers.empty() ? "0" : lowers[at]);
    subscripts.push_back(
        valueFor(subscript->type(), subscript) +
        (isWhole ? "" : " + " + intrinsic("lbound", {name, std::to_string(at + 1)})));
  }
  return fmt::format("{}({})", name, join(subscripts, ", "));
}

/// A pointer as an integer.
std::string FortranPrinter::address(const Expr* pointer) {
  if (const auto* conversion = as<Convert>(pointer)) return address(conversion->operand());
  if (is<IntegerType>(pointer->type())) return expression(pointer);
  const Expr* place = is<AddressOf>(pointer) ? as<AddressOf>(pointer)->place() : pointer;
  const Variable* variable = variableOf(place);
  if (variable == nullptr && place == pointer) refuse(pointer);
  if (variable == nullptr) return intrinsic("loc", {expression(place)});
  const std::string name = nameOf(variable);
  Lines first;
  for (std::size_t at = split(variable->lowerBounds(), ' ').size(); at > 0; --at)
    first.insert(first.begin(), intrinsic("lbound", {name, std::to_string(at)}));
  if (!first.empty()) return intrinsic("loc", {fmt::format("{}({})", name, join(first, ", "))});
  return place == pointer && variable->isHidden() && !aliases_.contains(variable) &&
                 is<PointerType>(variable->type())
             ? name
             : intrinsic("loc", {name});
}

std::string FortranPrinter::call(const Call* call) {
  static const std::map<std::string, std::string> renamed = {
      {"fabs", "abs"},   {"copysign", "sign"}, {"fmod", "mod"},
      {"trunc", "aint"}, {"round", "anint"},   {"tgamma", "gamma"}};
  const auto math = mathFunctionOf(call);
  const Function* callee = calleeOf(call);
  if (!math && (callee == nullptr || callee->isLibrary())) refuse(call);
  Lines arguments;
  for (const Expr* argument : call->arguments()) {
    if (!math && (!is<AddressOf>(argument) || !isScalar(elementOf(argument->type())))) refuse(call);
    arguments.push_back(expression(math ? argument : as<AddressOf>(argument)->place()));
  }
  if (!math) return fmt::format("{}({})", callee->name(), join(arguments, ", "));
  const std::string& name = math->name;
  const std::string kind = std::to_string(kindOf(call->type()));
  if (name == "pow" || name == "powi")
    return fmt::format("({}**{})", operand(call->arguments()[0], kFortranPrimary),
                       operand(call->arguments()[1], kFortranPrimary));
  if (name == "lround") return intrinsic("nint", {arguments[0], kind});
  if (name == "floor" || name == "ceil")
    return intrinsic("real",
                     {intrinsic(name == "ceil" ? "ceiling" : name, {arguments[0], "8"}), kind});
  if (name == "isnan") return intrinsic("merge", {"1", "0", intrinsic(name, arguments)});
  return intrinsic(renamed.contains(name) ? renamed.at(name) : name, arguments);
}

}  // namespace weft
