#include "java/plan.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/walk.h"
#include "pass/pass_manager.h"
#include "transform/scalar/scalar.h"

namespace weft::java {
namespace {

/// A call takes at most this many arguments, each of up to two slots, besides the results.
constexpr std::size_t kMostInputs = 120;

const Obstacle kMustStop = {
    "a subscript or divisor can only be checked as it runs, and a loop must stop if that fails"};

/// Advice about C's flags and pragmas is of no use here.
Obstacle inJavasTerms(Obstacle obstacle) {
  for (const char* term : {"compile with", "#pragma", "restrict", "signed type"}) {
    if (obstacle.remedy.find(term) != std::string::npos) obstacle.remedy.clear();
  }
  if (obstacle.reason.find(kFlagName) != std::string::npos) return kMustStop;
  return obstacle;
}

/// The iterations of a parallel loop do not see each other's wrong values. Those of any other do.
void stopInOrder(const Function* kernel, Variable* flag) {
  auto* top = cast<Loop>(findNode(kernel, [](Node* node) {
    return is<Loop>(node) && findNote(as<Loop>(node), kLoopNote) &&
           findNote(as<Loop>(node), kLoopNote)->value() == "0" &&
           (!enclosing<Versioned>(node) || isWithin(node, enclosing<Versioned>(node)->original()));
  }));
  const Versioned* versioned = enclosing<Versioned>(top);
  const auto runsInOrder = [](Node* node) {
    return is<Loop>(node) &&
           (!enclosing<For>(node) || loopsAround(node)[0]->schedule() != Schedule::Parallel);
  };
  if (versioned == nullptr || findNode(versioned->fast(), runsInOrder)) throw Obstacle(kMustStop);
  top->setCondition(both(equal(flag, 0), top->condition()));
}

class Planner {
 public:
  Planner(const FileSet* files, const Pass& parallelize, const PassSettings& settings)
      : files_(files), parallelize_(parallelize), settings_(settings) {
    for (const Symbol* symbol : files->symbols()) {
      if (is<JavaClass>(symbol)) classes_[symbol->name()] = as<JavaClass>(symbol);
    }
  }

  Plan run() {
    for (const auto& [name, each] : classes_) {
      for (const JavaMethod* method : each->methods()) visit(method, plan_.reports[each->home()]);
    }
    return std::move(plan_);
  }

 private:
  using Verdicts = std::map<const Loop*, Verdict>;

  void visit(const Node* tree, Report& report) {
    for (const Loop* loop : outermost<Loop>(tree)) {
      Obstacle obstacle;
      try {
        offer(loop, report);
        continue;
      } catch (const Obstacle& reason) {
        obstacle = inJavasTerms(reason);
      } catch (const WorkLimit& limit) {
        obstacle = {fmt::format("Weft gave up: {}", limit.what())};
      } catch (const InternalError& error) {
        obstacle = {fmt::format("internal error: {}", error.what())};
        report.retreats.push_back(diagnostic(positionOf(loop), "error", obstacle.reason));
      }
      report.verdicts[loop] = {positionOf(loop), false, {}, obstacle};
      visit(loop, report);
    }
  }

  /// Throws Obstacle unless the loop becomes a kernel.
  void offer(const Loop* loop, Report& report) {
    Kernel kernel = lowerLoop(loop, classes_, false);
    if (kernel.inputs.size() > kMostInputs) throw WorkLimit("it uses too many variables");
    const bool hasHoped = settleChecks(kernel, true);
    Verdicts verdicts = optimize(kernel);
    if (kernel.loops.size() == 1 && std::ranges::any_of(kernel.inputs, [](const Input& input) {
          return input.extents.size() > 1;
        }))
      throw Obstacle{"it does too little to pay for pinning all rows of an array"};
    const bool needsEqualRows = kernel.versions[0].rows == Rows::Equal;
    if (hasHoped || needsEqualRows) addCautiousVersion(kernel, needsEqualRows);

    for (const Loop* each : collect<Loop>(loop)) {
      Verdict& verdict = report.verdicts[each] = verdicts[each];
      verdict.position = positionOf(each);
      std::erase(verdict.actions, fmt::format("reduces '{}'", kFlagName));
      verdict.obstacle = inJavasTerms(verdict.obstacle);
    }
    std::vector<std::string>& actions = report.verdicts[loop].actions;
    actions.insert(actions.begin(), kernel.versions[0].mayFail
                                        ? "native code, which checks some values as it runs"
                                        : "native code");
    ++report.changes[parallelize_.name];
    plan_.kernels.push_back(std::move(kernel));
  }

  /// For runs that fail the first version's guard, and yet may not throw.
  void addCautiousVersion(Kernel& kernel, bool isJagged) const try {
    Kernel other = lowerLoop(kernel.loops[0], classes_, isJagged);
    settleChecks(other, false);
    optimize(other);
    kernel.versions.push_back(other.versions[0]);
  } catch (const Obstacle&) {
    return;
  } catch (const WorkLimit&) {
    return;
  }

  /// Throws Obstacle if there is nothing to gain.
  Verdicts optimize(const Kernel& kernel) const {
    // In a unit of its own, and with no caller, each of its pointers is known to start an array.
    Function* function = kernel.versions[0].run;
    Arena& arena = function->arena();
    FileSet* files = FileSet::make(arena, clone(files_->machine()));
    Unit* unit = Unit::make(arena, kernel.method->home()->path(), "");
    unit->setMathSetsErrno(false);
    files->addToUnits(unit);
    files->addToSymbols(function);
    unit->addToSymbols(function);
    function->setHome(unit);
    simplifyScalars(function->body(), Overlap::Possible);
    const Report report = runPasses({&parallelize_, 1}, {unit}, settings_)[0];

    Verdicts verdicts;
    for (const auto& [loop, verdict] : report.verdicts) {
      if (const Note* note = findNote(cast<Loop>(loop), kLoopNote))
        verdicts[kernel.loops.at(std::stoul(note->value()))] = verdict;
    }
    if (!report.changes.empty()) {
      if (Variable* flag = kernel.versions[0].unreadFlag) stopInOrder(function, flag);
      return verdicts;
    }
    const Obstacle& obstacle = verdicts[kernel.loops[0]].obstacle;
    throw obstacle.reason.empty() ? Obstacle{"it has no effect"} : obstacle;
  }

  const FileSet* files_;
  const Pass& parallelize_;
  const PassSettings& settings_;
  Classes classes_;
  Plan plan_;
};

}  // namespace

Plan planKernels(const FileSet* files, const Pass& parallelize, const PassSettings& settings) {
  return Planner(files, parallelize, settings).run();
}

SourceFile kernelSourceFor(const Words& flags) {
  for (const std::string& flag : flags) {
    if (!startsWithOneOf(flag, {"-march=", "-mtune=", "-mprefer-vector-width=", "--weft-"}))
      throw InputError(fmt::format(
          "'{}' does not apply to Java, which takes -march=, -mtune= and Weft's own flags", flag));
  }
  const bool namesProcessor = std::ranges::any_of(
      flags, [](const std::string& flag) { return flag.starts_with("-march="); });
  const Words exact = {
      "-O3", "-fPIC", "-fwrapv", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"};
  return {CommandLine((namesProcessor ? flags : flags + Words{"-march=native"}) + exact),
          "kernels.c", "c"};
}

}  // namespace weft::java
