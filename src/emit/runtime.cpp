#include "emit/runtime.h"

#include <fmt/core.h>

#include "support/text.h"

namespace weft {
namespace {

constexpr std::string_view kArithmetic =
#include "runtime/arithmetic.inc"
    ;
constexpr std::string_view kEnvironment =
#include "runtime/environment.inc"
    ;
constexpr std::string_view kThreadPool =
#include "runtime/thread_pool.inc"
    ;
constexpr std::string_view kThreads =
#include "runtime/threads.inc"
    ;
constexpr std::string_view kOpenMp =
#include "runtime/openmp.inc"
    ;
constexpr std::string_view kMemory =
#include "runtime/memory.inc"
    ;
constexpr std::string_view kProfile =
#include "runtime/profile.inc"
    ;

/// Whether `code` calls a function that `part` declares.
bool needs(std::string_view code, std::string_view part) {
  return std::ranges::any_of(split(part, '\n'), [&](const std::string& line) {
    const std::size_t end = line.find('(');
    if (!startsWithOneOf(line, {"static ", "extern "}) || end == std::string::npos) return false;
    const std::size_t start = line.rfind("weft_", end);
    return code.find(line.substr(start, end + 1 - start)) != std::string::npos;
  });
}

}  // namespace

std::string vectorMathFor(std::string_view code) {
  std::string text;
  for (const std::string name : {"sin", "cos", "exp", "log", "pow"}) {
    for (const auto& [suffix, type] : {std::pair("", "double"), std::pair("f", "float")}) {
      if (code.find("__builtin_" + name + suffix + "(") == std::string::npos) continue;
      text += fmt::format("__attribute__((simd(\"notinbranch\"))) {0} {1}{2}({0}{3});\n", type,
                          name, suffix, name == "pow" ? std::string(", ") + type : "");
    }
  }
  return text;
}

std::string runtimeFor(std::string_view code) {
  std::string text;
  // A part may use those after it in this list.
  for (const std::string_view part :
       {kProfile, kOpenMp, kMemory, kThreads, kThreadPool, kEnvironment, kArithmetic}) {
    if (needs(code, part) || needs(text, part)) text.insert(0, std::string(part) + "\n");
  }
  return text;
}

}  // namespace weft
