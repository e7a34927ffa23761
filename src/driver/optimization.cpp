#include "driver/optimization.h"

#include "analysis/profile/attach.h"
#include "driver/fortran_host.h"
#include "driver/native.h"
#include "driver/reports.h"
#include "emit/runtime.h"
#include "emit/whole_program.h"
#include "ir/queries.h"
#include "ir/verify.h"
#include "transform/lower/outline.h"
#include "transform/lower/plain_storage.h"
#include "transform/lower/unfused_products.h"
#include "transform/profile/instrument.h"
#include "transform/region/regions.h"

namespace weft {
namespace {

class Optimizer {
 public:
  Optimizer(const Job& job, const Host& host)
      : job_(job),
        host_(host),
        command_(job.source.command),
        options_(command_.weft),
        registry_(registryWith(options_.plugins)),
        counts_(!options_.profileToWrite.empty()),
        isWhole_(options_.printsWholeProgram || (counts_ && job.source.language == "c")) {}

  std::optional<Optimized> run(const std::vector<SourceFile>& program) {
    auto* files = FileSet::make(*arena_, host_.describeMachine(*arena_));
    unit_ = host_.import(files, isWhole_, job_.workplace);
    if (counts_ && !isWhole_ && !isFortran(unit_))
      throw InputError({unit_->path()}, "only C and Fortran can be profiled");
    if (!isWhole_ && !counts_) importCallees(unit_, job_.source, program);
    if (job_.isRepeat && files->units().size() == 1) return std::nullopt;
    if (!options_.profileToRead.empty() && !counts_) readProfile();
    report_ = runPasses(registry_.select(passes()), {unit_},
                        {.reversesSchedule = options_.reversesSchedule,
                         .verifiesEachPass = options_.isStrict,
                         .hasFloatVectors = !options_.isNative || host_.triple().starts_with("x86"),
                         .hasIntegerVectors = !options_.isNative})[0];
    registry_.lowerExtensions(files);
    if (job_.isRepeat && !usesOtherFiles(unit_)) return std::nullopt;
    if (options_.explains) result_.remarks += explanationAsText(unit_, report_);
    if (counts_ && isWhole_) countPaths(unit_, options_.profileToWrite);
    if (host_.fusesWhenForbidden() && !options_.isNative) keepProductsUnfused(unit_);
    result_.hasStrictAliasing = unit_->hasStrictAliasing() && !(isFortran(unit_) && isWhole_);
    const bool formsRegions = isWhole_ && profile_ && options_.regions != "none";
    if (!formsRegions) isWhole_ ? generateWhole() : generateSpliced();
    result_.retreats = report_.retreats;
    result_.statistics = statisticsLine(job_.source.path, unit_, report_);
    if (formsRegions) generateByRegions();
    if (options_.isNative)
      result_.files.kernels = runtimeLibraryFor(result_.files.source, host_.triple());
    return result_;
  }

 private:
  /// Counts are of the code as it is written.
  Words passes() const {
    if (counts_) return {};
    const bool parallelizes = !options_.isNative || command_.asksForLoopOptimization();
    return options_.passes.value_or(parallelizes ? kStandardPipeline : Words());
  }

  /// One that is of no use costs speed, and no more.
  void readProfile() try {
    profile_.emplace(options_.profileToRead);
    result_.remarks = profile::attach(*profile_, {unit_});
  } catch (const InputError& error) {
    result_.remarks = replaceAll(error.what(), "error: ", "warning: ") + "; compiling without it\n";
  }

  Compilation compilation() const {
    return {nativeOptionsFor(command_, host_), quadPassesIn(options_.plugins)};
  }

  void generateWhole() {
    result_.files.source = options_.isNative
                               ? generateAssembly(unit_, host_.triple(), compilation())
                               : generateWholeProgram(unit_, true);
  }

  void generateSpliced() {
    const std::string counters = counts_ ? countStatements(unit_, options_.profileToWrite) : "";
    result_.files = generateForDropIn(unit_, report_);
    if (counts_) result_.files.kernels = runtimeFor(counters) + counters;
    result_.mayDefineModules = isFortran(unit_) && mayDefineModules(unit_->contents());
  }

  void generateByRegions() {
    if (options_.isNative) {
      prepareForLowering(unit_, targetFor(host_.triple()));
    } else {
      outlineFastVersions(unit_, unit_, {.attributes = "__attribute__((noinline))"});
      if (isFortran(unit_)) makeStoragePlain(unit_);
    }
    std::string stored = RegionProgram::store(cast<FileSet>(unit_->parent()));
    arena_.reset();
    RegionProgram program(
        std::move(stored), registry_.catalog(),
        {.profile = &*profile_,
         .policy = &regionPolicyIn(options_.plugins),
         .isAggressive = options_.regions == "aggressive",
         .evaluatesArgumentsBackwards =
             host_.triple().starts_with("x86") &&
             (options_.isNative || options_.host[0].find("clang") == std::string::npos),
         .addsHints = !options_.isNative});
    Compilation steps = compilation();
    steps.lendBody = [&](const Function* function, const std::function<void()>& use) {
      program.lendBody(function, [&] {
        if (const auto fault = options_.isStrict ? findFault(function) : std::nullopt)
          internalError(fault->what());
        use();
      });
    };
    if (options_.isNative) {
      result_.files.source = compileToAssembly(program.unit(), targetFor(host_.triple()), steps);
    } else {
      const std::string code = printUnitAsC(program.unit(), "", steps.lendBody);
      result_.files.source =
          runtimeFor(code) + (program.unit()->hasVectorMath() ? vectorMathFor(code) : "") + code;
    }
    result_.statistics = withRegionStatistics(result_.statistics, program.statistics());
  }

  const Job& job_;
  const Host& host_;
  const CommandLine& command_;
  const WeftOptions& options_;
  Registry registry_;
  bool counts_;
  bool isWhole_;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
  Unit* unit_ = nullptr;
  std::optional<profile::Profile> profile_;
  Report report_;
  Optimized result_;
};

}  // namespace

std::optional<Optimized> optimizeSource(const Job& job, const std::vector<SourceFile>& program,
                                        const Host& host) {
  return Optimizer(job, host).run(program);
}

}  // namespace weft
