#include "analysis/effects/library.h"

#include "support/text.h"

namespace weft {
namespace {

std::optional<MathFunction> lookUp(const std::string& name) {
  using enum MathFunction::Errors;
  if (isOneOf(name,
              {"fabs",    "abs",    "labs",      "llabs",    "copysign",  "floor",      "ceil",
               "trunc",   "rint",   "nearbyint", "popcount", "popcountl", "popcountll", "clz",
               "clzl",    "clzll",  "ctz",       "ctzl",     "ctzll",     "bswap16",    "bswap32",
               "bswap64", "inf",    "huge_val",  "isnan",    "isinf",     "isinf_sign", "isfinite",
               "signbit", "expect", "fma"})) {
    return MathFunction{name, None, 1};
  }
  if (isOneOf(name, {"fmin", "fmax", "round"})) return MathFunction{name, None, 5};
  // The parts of complex results; see transform/cxx.
  if (name.starts_with("weft_c") && !name.ends_with('f'))
    return MathFunction{name, name == "weft_cabs_real" ? RangeOnly : None,
                        name.starts_with("weft_cmul") ? 2 : 30};
  if (name == "powi") return MathFunction{name, None, 10};
  if (name == "sqrt") return MathFunction{name, DomainOnly, 6};
  if (isOneOf(name, {"sin", "cos", "tan", "asin", "acos", "fmod", "remainder", "acosh"})) {
    return MathFunction{name, DomainOnly, 40};
  }
  if (isOneOf(name, {"exp", "exp2", "expm1", "atan", "atan2", "sinh", "cosh", "tanh", "asinh",
                     "cbrt", "hypot", "erf", "erfc", "ldexp", "scalbn", "fdim"})) {
    return MathFunction{name, RangeOnly, 30};
  }
  if (isOneOf(name, {"log", "log2", "log10", "log1p", "pow", "atanh", "tgamma", "lround", "lrint",
                     "llround", "llrint"})) {
    return MathFunction{name, Several, 30};
  }
  return std::nullopt;
}

}  // namespace

Function* calleeOf(const Call* call) {
  const auto* direct = as<FunctionRef>(call->callee());
  return direct ? direct->function() : nullptr;
}

std::optional<MathFunction> mathFunctionOf(const Call* call) {
  const Function* callee = calleeOf(call);
  if (callee == nullptr || !callee->isLibrary() || !callee->assemblerName().empty())
    return std::nullopt;
  const std::string name = replaceAll(callee->name(), "__builtin_", "");
  const auto exact = lookUp(name);
  return exact || !name.ends_with('f') ? exact : lookUp(name.substr(0, name.size() - 1));
}

bool isLibraryCall(const Node* node, std::initializer_list<std::string_view> names) {
  const Function* callee = is<Call>(node) ? calleeOf(as<Call>(node)) : nullptr;
  return callee && callee->isLibrary() && isOneOf(callee->name(), names);
}

bool isMathCall(const Node* node, std::string_view name) {
  const auto function = is<Call>(node) ? mathFunctionOf(as<Call>(node)) : std::nullopt;
  return function && function->name == name;
}

bool endsProgram(const Function* function) {
  return isOneOf(function->name(), {"exit", "_exit", "abort", "__assert_fail", "longjmp",
                                    "__cxa_throw", "__glibcxx_assert_fail"}) ||
         function->name().starts_with("__throw_") ||
         startsWithOneOf(function->assemblerName(), {"_gfortran_stop", "_gfortran_error_stop"});
}

std::string describeEffect(const Function* function) {
  const std::string& name = function->name();
  if (name.find("printf") != std::string::npos || name.find("scanf") != std::string::npos ||
      isOneOf(name, {"puts", "fputs", "putchar", "putc", "fputc", "getchar", "getc", "fgetc",
                     "fgets", "fread", "fwrite", "read", "write", "fflush", "perror"})) {
    return "does input or output";
  }
  if (isOneOf(name, {"rand", "random", "drand48", "lrand48", "mrand48", "strtok"})) {
    return "keeps state from one call to the next";
  }
  if (isOneOf(name, {"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign",
                     "operator_new", "operator_delete", "_M_realloc_insert"})) {
    return "changes the heap";
  }
  if (name.starts_with("__throw_")) return "throws an exception";
  if (endsProgram(function)) return "may end the loop";
  return "has effects that Weft cannot see";
}

}  // namespace weft
