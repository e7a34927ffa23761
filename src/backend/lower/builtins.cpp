// The functions that the compiler provides. Those not named here are the library's.
#include <fmt/core.h>

#include <limits>

#include "backend/lower/lowerer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

using enum BinaryOp;

quads::Operand Lowerer::listOf(const Expr* list) {
  const bool decays =
      is<ArrayType>(list->type()) || is<OpaqueType>(elementOf(list->type())) || is<AddressOf>(list);
  return decays ? convert(pointerTo(list->type()), value(list)).low : addressOf(placeOf(list));
}

Lowerer::Datum Lowerer::nextArgument(const Operand& list, Type* type) {
  Place place = behind(target_.nextArgument(out_, list, module_.shapeOf(type)), type);
  place.isInUnion = true;
  place.alignment = std::min<std::int64_t>(place.alignment, 8);
  return copyOf(load(place));
}

Lowerer::Datum Lowerer::atomicBuiltin(const Call* call, const std::string& name) {
  const auto fence = [&] { out_.add({.op = Op::Barrier, .detail = 1}); };
  if (isOneOf(name, {"__sync_synchronize", "__atomic_thread_fence"}))
    return fence(), Datum{call->type()};
  if (!isOneOf(name, {"__atomic_load_n", "__atomic_store_n"}) ||
      formOf(elementOf(call->arguments()[0]->type())) != Form::Scalar)
    refuseConstruct(call, "'" + name + "'");
  const std::vector<Datum> arguments = argumentsOf(call);
  Place place = behind(arguments[0].low, unqualified(elementOf(call->arguments()[0]->type())));
  place.memory.isVolatile = true;
  // Any order but the relaxed one is served as the strongest.
  const bool isOrdered = constantOf(call->arguments().back()) != 0;
  if (isOrdered) fence();
  Datum result{call->type()};
  if (name == "__atomic_load_n")
    result = convert(call->type(), load(place));
  else
    store(place, convert(place.type, arguments[1]));
  if (isOrdered) fence();
  return result;
}

quads::Operand Lowerer::allocate(const Operand& bytes, std::int64_t alignment) {
  const std::int64_t slack = alignment > 2 * target_.wordBytes() ? alignment : 0;
  const Operand rounded = out_.compute(Op::And, out_.word, out_.plus(bytes, slack + 15), -16);
  const Operand address = out_.compute(Op::Allocate, out_.word, rounded);
  return slack == 0
             ? address
             : out_.compute(Op::And, out_.word, out_.plus(address, alignment - 1), -alignment);
}

Lowerer::Datum Lowerer::overflowing(const Call* call, const std::string& name) {
  const std::vector<Datum> arguments = argumentsOf(call);
  const bool stores = !name.ends_with("_p");
  Type* result = unqualified(stores ? elementOf(arguments[2].type) : arguments[2].type);
  const std::int64_t widest =
      std::max({bitsOf(arguments[0].type), bitsOf(arguments[1].type), bitsOf(result)});
  if (widest > 8 * target_.wordBytes()) refuseConstruct(call, "a test for overflow of two words");
  const BinaryOp op = name.find("add") != std::string::npos   ? Add
                      : name.find("sub") != std::string::npos ? Subtract
                                                              : Multiply;
  // Only the product of two unsigned words needs all the bits of two.
  Type* wide =
      integer(widest <= 32 ? 64 : 128, op != Multiply || isSignedInteger(arguments[0].type) ||
                                           isSignedInteger(arguments[1].type));
  const Datum exact = operate(op, wide, convert(wide, arguments[0]), convert(wide, arguments[1]));
  const Datum kept = convert(result, exact);
  if (stores) store(behind(arguments[2].low, result), kept);
  Datum overflows = operate(NotEqual, call->type(), exact, convert(wide, kept));
  return isSignedInteger(wide) || !isSignedInteger(result)
             ? overflows
             : operate(BitOr, call->type(), overflows,
                       operate(Less, call->type(), kept, number(result, 0)));
}

std::optional<Lowerer::Datum> Lowerer::bitBuiltin(const Call* call, const std::string& name) {
  std::string stem = name;
  while (stem.ends_with('l')) stem.pop_back();
  if (!isOneOf(stem, {"clz", "ctz", "popcount", "parity", "clrsb", "ffs", "bswap16", "bswap32",
                      "bswap64"}))
    return std::nullopt;
  const Datum argument = value(call->arguments()[0]);
  Type* wide = integer(64, stem == "clrsb");
  const Datum whole =
      convert(wide, convert(integer(bitsOf(argument.type), stem == "clrsb"), argument));
  const std::int64_t spare = 64 - bitsOf(argument.type);
  if (stem.starts_with("bswap"))
    return convert(call->type(),
                   operate(ShiftRight, callLibrary("__bswapdi2", wide, {whole}), spare));
  return operate(Subtract, callLibrary(fmt::format("__{}di2", stem), intType(arena_), {whole}),
                 stem == "clz" || stem == "clrsb" ? spare : 0);
}

std::optional<Lowerer::Datum> Lowerer::realBuiltin(const Call* call, const std::string& name) {
  const std::vector<Expr*> given = call->arguments();
  Type* type = unqualified(call->type());
  const std::string stem = name.ends_with('l') || (name.ends_with('f') && !name.ends_with("inf"))
                               ? name.substr(0, name.size() - 1)
                               : name;
  const auto named = [&](std::initializer_list<std::string_view> names) {
    return isOneOf(name, names) || isOneOf(stem, names);
  };
  if (given.empty() || !is<FloatType, ComplexType>(given[0]->type())) return std::nullopt;
  if (named({"creal", "cimag"})) return partOf(value(given[0]), name[1] == 'r' ? 0 : 1);
  if (named({"conj", "complex"})) {
    const std::vector<Datum> parts = argumentsOf(call);
    return assemble(type, [&](int at) {
      return parts.size() == 2 ? parts[at]
             : at == 0         ? partOf(parts[0], 0)
                               : negate(partOf(parts[0], 1));
    });
  }
  if (named({"powi"}))
    return callLibrary(bitsOf(type) == 32 ? "__powisf2" : "__powidf2", type, argumentsOf(call));
  const auto test = [&](BinaryOp op, const Datum& a, const Datum& b) {
    return operate(op, intType(arena_), a, b);
  };
  const auto isNegative = [&](const Datum& x) {
    const std::int64_t at =
        formOf(x.type) == Form::InMemory ? target_.signOfLongDouble : module_.bytesOf(x.type) - 1;
    return convert(intType(arena_),
                   operate(ShiftRight, load(part(inMemory(x), integer(8, false), at)), 7));
  };
  const auto withSign = [&](const Datum& x, const Datum& sign) {
    return choose(
        x.type, [&](int no) { compare(Equal, isNegative(x), sign, false, no); }, [&] { return x; },
        [&] { return negate(x); });
  };
  const auto magnitude = [&](const Datum& x) {
    return formOf(x.type) == Form::Scalar
               ? Datum{x.type, out_.compute(Op::Absolute, modeOf(x.type), x.low)}
               : withSign(x, number(intType(arena_), 0));
  };
  if (named({"fabs"})) return magnitude(value(given[0]));
  if (named({"sqrt"}) && formOf(type) == Form::Scalar) {
    const Datum x = copyOf(value(given[0]));
    const auto root = [&] {
      return Datum{type, out_.compute(Op::SquareRoot, modeOf(type), x.low)};
    };
    if (!module_.unit->mathSetsErrno() || isFortran(module_.unit)) return root();
    return choose(
        type, [&](int no) { compare(Less, x, number(type, 0), true, no, -1); }, root,
        [&] { return callLibrary(name, type, {x}); });
  }
  if (!named({"copysign", "signbit", "isnan", "isinf", "isinf_sign", "isfinite", "finite",
              "isunordered", "isgreater", "isgreaterequal", "isless", "islessequal",
              "islessgreater"}))
    return std::nullopt;
  std::vector<Datum> arguments = argumentsOf(call);
  const Datum x = copyOf(arguments[0]);
  const Datum y = arguments.size() > 1 ? copyOf(arguments[1]) : x;
  if (named({"copysign"})) return withSign(x, isNegative(y));
  if (named({"signbit"})) return isNegative(x);
  const auto isNan = [&](const Datum& each) { return test(NotEqual, each, each); };
  if (named({"isnan", "isunordered"})) return operate(BitOr, intType(arena_), isNan(x), isNan(y));
  if (named({"isinf", "isinf_sign", "isfinite", "finite"})) {
    const Datum infinity = convert(
        x.type, {FloatType::make(arena_, "double", 64),
                 constant(Mode::F64,
                          std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity()))});
    if (name.find("finite") != std::string::npos)
      return operate(BitAnd, intType(arena_), test(Equal, x, x),
                     test(NotEqual, magnitude(x), infinity));
    return operate(Subtract, intType(arena_), test(Equal, x, infinity),
                   test(Equal, x, negate(infinity)));
  }
  // These raise no flag for a NaN.
  const BinaryOp op = name == "islessgreater"      ? NotEqual
                      : name.starts_with("isless") ? (name.ends_with("equal") ? LessEqual : Less)
                      : name.ends_with("equal")    ? GreaterEqual
                                                   : Greater;
  return choose(
      intType(arena_),
      [&](int no) { compare(NotEqual, x, x, true, no), compare(NotEqual, y, y, true, no); },
      [&] { return test(op, x, y); }, [&] { return number(intType(arena_), 0); });
}

std::optional<Lowerer::Datum> Lowerer::builtin(const Call* call, const std::string& whole) {
  const bool isBuiltin = whole.starts_with("__builtin_");
  const std::string name = isBuiltin ? whole.substr(10) : whole;
  const std::vector<Expr*> given = call->arguments();
  Type* type = unqualified(call->type());
  const Datum nothing{type};
  if (name == "alloca" || name == "alloca_with_align")
    return convert(type, {pointerTo(type), allocate(asWord(value(given.at(0))), 16)});
  if (isOneOf(name, {"abs", "labs", "llabs", "imaxabs"}) && given.size() == 1) {
    const Datum x = copyOf(convert(type, value(given[0])));
    return choose(
        type, [&](int no) { compare(Less, x, number(type, 0), true, no); }, [&] { return x; },
        [&] { return negate(x); });
  }
  const auto size = given.size() == 3 && isPure(given[2]) && !holds<VariableRef>(given[2]) &&
                            isOneOf(name, {"memcpy", "memset"}) && module_.options.optimizes
                        ? asWord(value(given[2]))
                        : Operand();
  if (size.isConstant() && size.value >= 0 && size.value <= 64 && target_.allowsUnaligned &&
      (name == "memcpy" || isConstant(given[1], 0))) {
    const std::vector<Datum> arguments = argumentsOf(call);
    const Place source = behind(arguments[1].low, integer(8, false));
    copyBytes(behind(arguments[0].low, integer(8, false)), name == "memcpy" ? &source : nullptr,
              size.value);
    return convert(type, arguments[0]);
  }
  if (const auto result = realBuiltin(call, name)) return result;
  if (whole == "__weft_va_arg")
    return Datum{type,
                 addressOf(inMemory(nextArgument(listOf(given[0]), elementOf(given[1]->type()))))};
  if (!isBuiltin && whole != "__weft_va_start") {
    if (startsWithOneOf(whole, {"__atomic_", "__sync_"})) return atomicBuiltin(call, whole);
    return std::nullopt;
  }
  if (name.ends_with("va_start"))
    return target_.startList(out_, signature_, variadicArea_, listOf(given[0])), nothing;
  if (name == "va_end") return listOf(given[0]), nothing;
  if (name == "va_copy") {
    Type* list = is<OpaqueType>(elementOf(given[0]->type())) ? elementOf(given[0]->type())
                                                             : given[0]->type();
    const Place target = behind(listOf(given[0]), list);
    return store(target, load(behind(listOf(given[1]), list))), nothing;
  }
  if (isOneOf(name, {"expect", "expect_with_probability", "assume_aligned", "assoc_barrier"}))
    return convert(type, argumentsOf(call)[0]);
  if (name == "constant_p")
    return number(
        type, !holds<VariableRef, Call, AddressOf>(given[0]) && module_.isStatic(given[0]) ? 1 : 0);
  if (name == "object_size") return number(type, constantOf(given[1]) < 2 ? -1 : 0);
  if (name == "unreachable") return nothing;
  if (name == "trap") return callLibrary("abort", type, {});
  if (name == "prefetch")
    return out_.add({.op = Op::Prefetch, .mode = out_.word, .a = argumentsOf(call)[0].low}),
           nothing;
  if (name.find("_overflow") != std::string::npos) return overflowing(call, name);
  if (const auto result = bitBuiltin(call, name)) return result;
  if (name.ends_with("_address") ||
      startsWithOneOf(name, {"ia32_", "apply", "return", "setjmp", "longjmp", "classify", "shuffle",
                             "va_arg_pack", "stack_", "eh_", "__", "cpu_", "fpclassify", "isnormal",
                             "clear_", "dynamic_", "unwind_", "nan"}))
    refuseConstruct(call, "'" + whole + "'");
  return std::nullopt;
}

}  // namespace weft
