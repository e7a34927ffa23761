#include "pass/pass_manager.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/verify.h"

namespace weft {
namespace {

void verify(const Function* function, std::string_view producer) {
  if (const auto fault = findFault(function)) {
    throw InternalError(fmt::format("after {}: {}", producer, *fault));
  }
}

}  // namespace

Report runPasses(const std::vector<Pass>& passes, Unit* unit, const PassSettings& settings) {
  Report report;
  AnalysisManager analyses;
  PassContext context{unit, cast<FileSet>(unit->parent())->machine(), settings, analyses, report};
  for (Function* function : definedFunctions(unit)) {
    if (settings.verifiesEachPass) verify(function, "the front end");
    for (const Pass& pass : passes) {
      const int changes = pass.run(function, context);
      if (changes == 0) continue;
      report.changes[pass.name] += changes;
      analyses.invalidate(function);
      if (settings.verifiesEachPass) verify(function, pass.name);
    }
  }
  return report;
}

}  // namespace weft
