#include "transform/inline/expand_memory_call.h"

#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"

namespace weft {
namespace {

/// The pointer to numbers, or array of them, behind a `void *` argument. Null if there is none.
Expr* numbersBehind(Expr* argument) {
  while (is<Convert>(argument) && is<VoidType>(elementOf(argument->type())))
    argument = as<Convert>(argument)->operand();
  const Type* element = elementOf(argument->type());
  const bool isPlain =
      is<IntegerType, FloatType>(element) && bitsOf(element) <= 64 && !element->isVolatile();
  return isPlain ? argument : nullptr;
}

/// `bytes / size`, if the expression shows that to be whole.
std::optional<Value> countIn(Expr* bytes, std::int64_t size) {
  const auto constant = constantOf(bytes);
  if (size == 1 || (constant && *constant % size == 0)) return Value(bytes) / size;
  const Binary* product = asBinary(bytes, BinaryOp::Multiply);
  if (product == nullptr) return std::nullopt;
  if (const auto count = countIn(product->left(), size)) return *count * product->right();
  const auto count = countIn(product->right(), size);
  return count ? std::optional(Value(product->left()) * *count) : std::nullopt;
}

}  // namespace

std::optional<Statements> expandMemoryCall(const Call* call) {
  const bool clears = isLibraryCall(call, {"memset"});
  const std::vector<Expr*> arguments = call->arguments();
  if ((!clears && !isLibraryCall(call, {"memcpy"})) || arguments.size() != 3 ||
      !std::ranges::all_of(arguments, isPure)) {
    return std::nullopt;
  }
  Expr* target = numbersBehind(arguments[0]);
  Expr* source = clears ? nullptr : numbersBehind(arguments[1]);
  Type* element = target ? unqualified(elementOf(target->type())) : nullptr;
  const bool isSimple = clears ? isConstant(arguments[1], 0)
                               : source && unqualified(elementOf(source->type())) == element;
  const auto count =
      element && isSimple ? countIn(arguments[2], bytesOf(element).value()) : std::nullopt;
  if (!count) return std::nullopt;

  const Builder b(call);
  Statements code;
  const Value to = b.let(code, "to", convert(pointerTo(element), target));
  const Value from = clears ? to : b.let(code, "from", convert(pointerTo(element), source));
  const Value end = b.let(code, "end", toIndex(*count));
  const Value at = b.let(code, "at", b.integer(0));
  code.push_back(
      Loop::make(call->arena(), less(at, end),
                 b.block({b.assign(to[at], clears ? Value(0) : from[at]), b.assign(at, at + 1)})));
  return code;
}

}  // namespace weft
