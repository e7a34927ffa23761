#include "driver/optimization.h"

#include "driver/fortran_host.h"
#include "driver/native.h"
#include "driver/reports.h"
#include "ir/queries.h"
#include "transform/lower/unfused_products.h"

namespace weft {

std::optional<Optimized> optimizeSource(const Job& job, const std::vector<SourceFile>& program,
                                        const Host& host) {
  const CommandLine& command = job.source.command;
  const WeftOptions& options = command.weft;
  const Registry registry = registryWith(options.plugins);
  Arena arena;
  auto* files = FileSet::make(arena, host.describeMachine(arena));
  Unit* unit = host.import(files, options.printsWholeProgram, job.workplace);
  if (!options.printsWholeProgram) importCallees(unit, job.source, program);
  if (job.isRepeat && files->units().size() == 1) return std::nullopt;
  const bool parallelizes = !options.isNative || command.asksForLoopOptimization();
  Report report = runPasses(
      registry.select(options.passes.value_or(parallelizes ? kStandardPipeline : Words())), {unit},
      {.reversesSchedule = options.reversesSchedule, .verifiesEachPass = options.isStrict})[0];
  registry.lowerExtensions(files);
  if (job.isRepeat && !usesOtherFiles(unit)) return std::nullopt;
  if (host.fusesWhenForbidden() && !options.isNative) keepProductsUnfused(unit);

  Optimized result;
  if (options.explains) result.remarks = explanationAsText(unit, report);
  result.hasStrictAliasing =
      unit->hasStrictAliasing() && !(isFortran(unit) && options.printsWholeProgram);
  if (options.isNative) {
    result.files.source = generateAssembly(
        unit, host.triple(), {nativeOptionsFor(command, host), quadPassesIn(options.plugins)});
    result.files.kernels = runtimeLibraryFor(result.files.source, host.triple());
  } else if (options.printsWholeProgram) {
    result.files.source = generateWholeProgram(unit, true);
  } else {
    result.files = generateForDropIn(unit, report);
    result.mayDefineModules = isFortran(unit) && mayDefineModules(unit->contents());
  }
  result.retreats = report.retreats;
  result.statistics = statisticsLine(job.source.path, unit, report);
  return result;
}

}  // namespace weft
