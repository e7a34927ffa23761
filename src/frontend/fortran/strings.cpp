// Character values, as an address and a length.
#include <fmt/core.h>

#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {

Operand Lowering::text(std::string_view bytes) {
  Expr* literal = StringConstant::make(arena_, arrayOf(byte_, std::ssize(bytes) + 1), bytes);
  return {convert(pointerTo(byte_), literal), b_.integer(std::ssize(bytes))};
}

Operand Lowering::temporaryString(Expr* length, Statements& out) {
  length = reusable(length, out);
  return {convert(pointerTo(byte_), temporaryArray("text", byte_, {length}, out)), length};
}

void Lowering::copyString(const Operand& to, const Operand& from, Statements& out) {
  if (isConstant(to.second, 1) && isConstant(from.second, 1))
    return out.push_back(b_.assign(Value(to.value)[0], Value(from.value)[0]));
  const Value target = reusable(to.value, out);
  const Value copied = reusable(minimum(to.second, from.second), out);
  Type* address = pointerTo(VoidType::make(arena_));
  out.push_back(b_.evaluate(
      hostCall("memmove", address, {target, from.value, asLength(copied)}, "a copy of a string")));
  if (const Value rest = to.second - copied; !isConstant(rest, 0))
    out.push_back(b_.evaluate(hostCall(
        "memset", address, {target + copied, Value(' ').typed(intType(arena_)), asLength(rest)},
        "a copy of a string")));
}

Operand Lowering::applyString(const Term& term, const std::vector<Operand>& operands,
                              Statements& out) {
  const std::string& name = term.text;
  const Operand& first = operands[0];
  const auto asNumber = [&](Expr* value) { return Operand{convert(typeOf(term.type), value)}; };
  if (name == "()" || (name == "convert" && term.type.category == term.operands[0].type.category &&
                       term.type.kind == 1))
    return first;
  if (name == "ichar" || name == "iachar") return asNumber(Value(first.value)[0]);
  if (name == "char" || name == "achar") {
    const Operand result = temporaryString(b_.integer(1), out);
    out.push_back(b_.assign(Value(result.value)[0], convert(byte_, first.value)));
    return result;
  }
  if (name == "len_trim" || name == "trim") {
    Expr* length = toIndex(hostCall("_gfortran_string_len_trim", lengthType(),
                                    {asLength(first.second), first.value}, name));
    return name == "trim" ? Operand{first.value, reusable(length, out)} : asNumber(length);
  }
  if (name == "//" || name == "set length") {
    const bool joins = name == "//";
    const Operand result = temporaryString(
        joins ? Value(first.second) + operands[1].second : toIndex(operands[1].value), out);
    copyString(joins ? Operand{result.value, first.second} : result, first, out);
    if (joins)
      copyString({Value(result.value) + first.second, operands[1].second}, operands[1], out);
    return result;
  }
  if (isOneOf(name, {"index", "scan", "verify"})) {
    Expr* backwards =
        convert(intType(arena_), operands[2].value ? operands[2].value : b_.truth(false).get());
    return asNumber(hostCall("_gfortran_string_" + name, lengthType(),
                             {asLength(first.second), first.value, asLength(operands[1].second),
                              operands[1].value, backwards},
                             name));
  }
  const BinaryOp op = operatorNamed(name);
  if (!isComparison(op)) throw Unsupported{fmt::format("the intrinsic '{}'", name)};
  const Operand& second = operands[1];
  if (isConstant(first.second, 1) && isConstant(second.second, 1))
    return {binary(op, convert(intType(arena_), Value(first.value)[0]),
                   convert(intType(arena_), Value(second.value)[0]))};
  return {
      binary(op,
             hostCall("_gfortran_compare_string", intType(arena_),
                      {asLength(first.second), first.value, asLength(second.second), second.value},
                      "a comparison of strings"),
             0)};
}

}  // namespace weft::fortran
