// Vector types, and helpers for the operations that GNU C's vectors lack.
#include <fmt/core.h>

#include "emit/c_printer.h"
#include "ir/types.h"
#include "support/text.h"

namespace weft {
namespace {

/// The x86 instruction for an operation where compilers make a poor job of the plain loop.
struct Shortcut {
  std::string condition;
  std::string body;
};

Shortcut shortcutFor(std::string_view operation, const VectorType* type, std::int64_t bytes) {
  const bool isReal = is<FloatType>(type->element());
  const char kind = bitsOf(type->element()) == 64 ? 'd' : 's';
  const std::string condition =
      fmt::format("defined {} && !defined __clang__", bytes == 64   ? "__AVX512DQ__"
                                                      : bytes == 32 ? "__AVX__"
                                                                    : "__SSE2__");
  const char* width = bytes == 64 ? "512" : bytes == 32 ? "256" : "";
  if (bytes < 16 || bytes > 64 || bitsOf(type->element()) < 32) return {};
  if (isReal && isOneOf(operation, {"min", "max", "sqrt"})) {
    return {condition, fmt::format("return __builtin_ia32_{}p{}{}{}({}{});", operation, kind, width,
                                   bytes == 64 ? "_mask" : "", operation == "sqrt" ? "a" : "a, b",
                                   bytes == 64 ? ", a, -1, 4" : "")};
  }
  if (isOneOf(operation, {"floor", "ceil", "trunc"})) {
    const int mode = operation == "floor" ? 9 : operation == "ceil" ? 10 : 11;
    if (bytes == 64)
      return {condition,
              fmt::format("return __builtin_ia32_rndscalep{}_mask(a, {}, a, -1, 4);", kind, mode)};
    return {"defined __AVX__ && !defined __clang__",
            fmt::format("return __builtin_ia32_roundp{}{}(a, {});", kind, width, mode)};
  }
  const auto seenAs = [&](const char* lane, char name) {
    return fmt::format("({} __attribute__((vector_size({})))){}", lane, bytes, name);
  };
  const char* real = kind == 'd' ? "double" : "float";
  const std::string mask = seenAs(kind == 'd' ? "long long" : "int", 'm');
  const std::string value = seenAs(real, 'a');
  const std::string bits =
      fmt::format("__builtin_ia32_cvt{}2mask512({})", kind == 'd' ? 'q' : 'd', mask);
  if (operation == "gather" && type->lanes() >= 4) {
    return {
        bytes == 64 ? condition : "defined __AVX2__ && !defined __clang__",
        fmt::format(
            "return (__typeof__(a))__builtin_ia32_gathersiv{}{}f({}, (const void *)p, at, {}, {});",
            type->lanes(), kind, value, bytes == 64 ? bits : seenAs(real, 'm'),
            bytes / type->lanes())};
  }
  if (isOneOf(operation, {"load", "store"})) {
    const bool loads = operation == "load";
    const char* result = loads ? "return (__typeof__(a))" : "";
    if (bytes < 64)
      return {"defined __AVX__ && !defined __clang__",
              fmt::format("{}__builtin_ia32_mask{}p{}{}((void *)p, {}{});", result, operation, kind,
                          width, mask, loads ? "" : ", " + value)};
    return {condition, fmt::format("{}__builtin_ia32_{}up{}512_mask((void *)p, {}, {});", result,
                                   operation, kind, value, bits)};
  }
  if (operation != "any") return {};
  const char* lane = bytes == 64 ? "int" : "float";
  return {condition,
          fmt::format("return __builtin_ia32_{}{}(({} __attribute__((vector_size({}))))a) != 0;",
                      bytes == 64 ? "cvtd2mask" : "movmskps", width, lane, bytes)};
}

}  // namespace

std::string CPrinter::vectorName(Type* vector) {
  const std::string element = baseType(elementOf(vector));
  std::string name =
      fmt::format("weft_{}_x{}", replaceAll(element, " ", "_"), cast<VectorType>(vector)->lanes());
  if (vectorNames_.insert(name).second) {
    vectorDefinitions_ += fmt::format("typedef {} {} __attribute__((vector_size({})));\n", element,
                                      name, bytesOf(vector).value_or(0));
  }
  return name;
}

std::string CPrinter::unalignedVectorName(Type* vector) {
  const std::string aligned = vectorName(vector);
  std::string name = aligned + "_unaligned";
  if (vectorNames_.insert(name).second) {
    vectorDefinitions_ +=
        fmt::format("typedef {} {} __attribute__((aligned(1)));\n", aligned, name);
  }
  return name;
}

std::string CPrinter::vectorHelper(std::string_view operation, Type* vector) {
  const std::string type = vectorName(vector);
  std::string name = fmt::format("{}_{}", type, operation);
  if (!vectorNames_.insert(name).second) return name;

  const std::int64_t lanes = cast<VectorType>(vector)->lanes();
  const std::string eachLane = fmt::format("for (int l = 0; l < {}; l++)", lanes);
  std::string result = type;
  std::string parameters = type + " a";
  std::string body;
  if (operation == "splat") {
    parameters = baseType(elementOf(vector)) + " a";
    body =
        fmt::format("return ({}){{{}}};", type, join(std::vector<std::string>(lanes, "a"), ", "));
  } else if (operation == "select") {
    const std::string mask = vectorName(maskFor(vector));
    parameters = fmt::format("{0} m, {1} a, {1} b", mask, type);
    body = fmt::format("return ({1})((m & ({0})a) | (~m & ({0})b));", mask, type);
  } else if (operation == "load") {
    parameters = fmt::format("const {} *p, {} m, {} a", baseType(elementOf(vector)),
                             vectorName(maskFor(vector)), type);
    body = fmt::format("{} if (m[l]) a[l] = p[l]; return a;", eachLane);
  } else if (operation == "gather") {
    const std::string positions = vectorName(vectorOf(intType(vector->arena()), lanes));
    parameters = fmt::format("const {} *p, {} at, {} m, {} a", baseType(elementOf(vector)),
                             positions, vectorName(maskFor(vector)), type);
    body = fmt::format("{} if (m[l]) a[l] = p[at[l]]; return a;", eachLane);
  } else if (operation == "store") {
    result = "void";
    parameters = fmt::format("{} *p, {} m, {} a", baseType(elementOf(vector)),
                             vectorName(maskFor(vector)), type);
    body = fmt::format("{} if (m[l]) p[l] = a[l];", eachLane);
  } else if (operation == "any") {
    result = "int";
    body = fmt::format("long any = 0; {} any |= a[l]; return any != 0;", eachLane);
  } else if (isOneOf(operation, {"sqrt", "floor", "ceil", "trunc"})) {
    body = fmt::format("{} a[l] = __builtin_{}{}(a[l]); return a;", eachLane, operation,
                       bitsOf(elementOf(vector)) == 32 ? "f" : "");
  } else {
    parameters += fmt::format(", {} b", type);
    body = fmt::format("{} r; {} r[l] = a[l] {} b[l] ? a[l] : b[l]; return r;", type, eachLane,
                       operation == "min" ? '<' : '>');
  }
  const Shortcut shortcut =
      shortcutFor(operation, cast<VectorType>(vector), bytesOf(vector).value_or(0));
  if (!shortcut.body.empty()) {
    body = fmt::format("\n#if {}\n  {}\n#else\n  {}\n#endif\n", shortcut.condition, shortcut.body,
                       body);
  }
  vectorDefinitions_ +=
      fmt::format("static inline {} {}({}) {{ {} }}\n", result, name, parameters, body);
  return name;
}

}  // namespace weft
