// Counters for Fortran that the host compiles, written into its text.
#include <fmt/core.h>

#include "analysis/profile/attach.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/profile/instrument.h"

namespace weft {
namespace {

constexpr std::string_view kStatementCounter = R"(
static const char weft_functions[] = {functions};
__attribute__((constructor(101))) static void weft_start_counting(void) {{
  static long room[3];
  weft_register(room, {path}, weft_functions);
}}
__attribute__((weak)) void {name}_(const long *number, const long *line, const long *counter) {{
  static __thread long *tables[{count}];
  if (!tables[*number]) tables[*number] = weft_table(weft_no_site.words, weft_functions + *line);
  tables[*number][weft_header + *counter]++;
}}
)";

}  // namespace

std::string countStatements(Unit* unit, const std::string& path) {
  const std::string name =
      fmt::format("weft_count_{:012x}", std::hash<std::string>()(unit->contents()) >> 16);
  std::string lines;
  int number = 0;
  for (const Function* function : definedFunctions(unit)) {
    const std::vector<Stmt*> counted = profile::countedStatements(function);
    if (counted.empty()) continue;
    std::int64_t cycles = 0;
    for (const Evaluate* step : collect<Evaluate>(function)) cycles += operationsIn(step);
    for (std::size_t at = 0; at < counted.size(); ++at)
      annotate(counted[at], Note::make(unit->arena(), kLineBeforeNote,
                                       fmt::format("call {}({}_8, {}_8, {}_8)", name, number,
                                                   lines.size(), at)));
    lines += fmt::format("{} 0 {} 1 {} statements|\n", profile::keyOf(function), counted.size(),
                         1 + cycles / std::ssize(counted));
    ++number;
  }
  return fmt::format(kStatementCounter, fmt::arg("functions", quote(lines)),
                     fmt::arg("path", quote(path)), fmt::arg("name", name),
                     fmt::arg("count", number + 1));
}

}  // namespace weft
