#include "emit/cxx_runtime.h"

#include <fmt/core.h>

#include "support/text.h"

namespace weft {

std::string_view guardsForCxx() {
  return
#include "runtime/guards.inc"
      ;
}

std::string complexFunctionsFor(std::string_view code) {
  constexpr std::string_view kPrefix = "__builtin_weft_";
  std::string text;
  if (code.find(kPrefix) == std::string_view::npos) return text;
  for (const std::string& word : identifiersIn(code)) {
    if (!word.starts_with(kPrefix)) continue;
    // Such as "cexp" and "imagf".
    const std::vector<std::string> parts = split(word.substr(kPrefix.size()), '_');
    const std::string suffix = parts.at(1).substr(4);
    const bool isOperator = isOneOf(parts[0], {"cmul", "cdiv"});
    const std::string value = !isOperator ? fmt::format("__builtin_{}{}(x)", parts[0], suffix)
                              : parts[0] == "cmul" ? "x * y"
                                                   : "x / y";
    text += fmt::format(
        "#define {0} weft_{1}_{2}\n"
        "static __inline__ {3} {0}({3} a, {3} b{4}) {{\n"
        "  __complex__ {3} x{5};\n"
        "  __real__ x = a, __imag__ x = b{6};\n"
        "  return __{7}__({8});\n"
        "}}\n",
        word, parts[0], parts[1], suffix.empty() ? "double" : "float",
        !isOperator      ? ""
        : suffix.empty() ? ", double c, double d"
                         : ", float c, float d",
        isOperator ? ", y" : "", isOperator ? ", __real__ y = c, __imag__ y = d" : "",
        parts[1].substr(0, 4), value);
  }
  return text;
}

}  // namespace weft
