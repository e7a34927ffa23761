#include "emit/runtime.h"

#include <algorithm>

namespace weft {
namespace {

constexpr std::string_view kArithmetic =
#include "runtime/arithmetic.inc"
    ;
constexpr std::string_view kEnvironment =
#include "runtime/environment.inc"
    ;
constexpr std::string_view kThreads =
#include "runtime/threads.inc"
    ;
constexpr std::string_view kMemory =
#include "runtime/memory.inc"
    ;

/// Whether `code` calls a function that `part` defines.
bool needs(std::string_view code, std::string_view part) {
  for (auto at = part.find("\nstatic "); at != std::string::npos; at = part.find("\nstatic ", at + 1)) {
    const std::size_t end = part.find('(', at);
    const std::size_t start = part.rfind("weft_", end);
    if (code.find(part.substr(start, end + 1 - start)) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

std::string runtimeFor(std::string_view code) {
  std::string text;
  // A part may use those after it in this list.
  for (const std::string_view part : {kMemory, kThreads, kEnvironment, kArithmetic}) {
    if (needs(code, part) || needs(text, part)) text.insert(0, std::string(part) + "\n");
  }
  return text;
}

}  // namespace weft
