#include "pass/pass_manager.h"

#include <fmt/core.h>

#include <chrono>

#include "ir/queries.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

void verify(const Node* node, std::string_view producer) {
  if (const auto fault = findFault(node))
    throw InternalError(
        fmt::format("after {}: {}", producer, replaceAll(fault->what(), ": error: ", ": ")));
}

std::size_t lengthOfStage(std::span<const Pass> passes) {
  const auto end = std::ranges::find_if(
      passes, [](const Pass& pass) { return pass.readsOtherFunctions || pass.runOnFiles; });
  return std::max<std::size_t>(end - passes.begin(), 1);
}

}  // namespace

const std::string& Pass::text(std::string_view option) const {
  const auto found = std::ranges::find(options, option, &PassOption::name);
  check(found != options.end(), "a pass asks for an option that it does not declare");
  return found->value;
}

std::vector<Report> runPasses(std::span<const Pass> passes, const std::vector<Unit*>& units,
                              const PassSettings& settings, const PassObserver& observer) {
  std::vector<Report> reports(units.size());
  if (units.empty() || passes.empty()) return reports;
  auto* files = cast<FileSet>(units[0]->parent());
  const auto watch = [&](const Pass& pass, const Node* subject, Report& report,
                         const std::function<int()>& run) {
    const auto start = std::chrono::steady_clock::now();
    const int changes = run();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (observer.afterPass) observer.afterPass(pass, subject, taken.count());
    if (changes > 0) report.changes[pass.name] += changes;
    if (changes > 0 && settings.verifiesEachPass) verify(subject, pass.name);
    return changes > 0;
  };
  for (const Unit* unit : settings.verifiesEachPass ? units : std::vector<Unit*>()) {
    for (const Function* function : definedFunctions(unit)) verify(function, "the front end");
  }

  for (; !passes.empty(); passes = passes.subspan(lengthOfStage(passes))) {
    if (observer.beforeStage) observer.beforeStage(passes);
    if (const Pass& pass = passes[0]; pass.runOnFiles) {
      watch(pass, files, reports[0], [&] { return pass.runOnFiles(files, pass); });
      continue;
    }
    // A stage starts as it would from a file.
    AnalysisManager analyses;
    for (std::size_t at = 0; at < units.size(); ++at) {
      for (Function* function : definedFunctions(units[at])) {
        for (const Pass& pass : passes.first(lengthOfStage(passes))) {
          // A pass may have removed it, with its last call.
          if (function->body() == nullptr) break;
          PassContext context{units[at], files->machine(), settings, analyses, reports[at], pass};
          if (!watch(pass, function, reports[at], [&] { return pass.run(function, context); }))
            continue;
          analyses.invalidate(function);
          for (Spelling* spelling : function->spellings()) {
            if (!isWithin(spelling->variable(), files)) spelling->detach();
          }
        }
      }
    }
  }
  return reports;
}

}  // namespace weft
