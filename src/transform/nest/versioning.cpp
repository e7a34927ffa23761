#include "transform/nest/versioning.h"

#include <fmt/core.h>

#include <ranges>
#include <set>

#include "analysis/effects/library.h"
#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "cxx/cxx.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/nest/local_arrays.h"
#include "transform/nest/overlap_test.h"

namespace weft {
namespace {

constexpr std::size_t kLargestNest = 60000;
constexpr int kDeepestNest = 12;

/// Copies of a loop keep this note, which holds its position among the loops of the nest.
constexpr std::string_view kSourceNote = "source loop";

bool hasPragma(const Loop* loop, std::string_view text) {
  return std::ranges::any_of(loop->annotations(), [&](const Annotation* annotation) {
    return is<Note>(annotation) && as<Note>(annotation)->name() == kPragmaNote &&
           as<Note>(annotation)->value().starts_with(text);
  });
}

/// Extraction prepares values that the tests and the transformed loop may turn out not to need.
void removeUnusedDeclarations(const Block* fast) {
  VariableSet used;
  const Statements steps = fast->statements();
  for (Stmt* step : std::views::reverse(steps)) {
    const auto* declare = as<Declare>(step);
    if (declare != nullptr && !used.contains(declare->variable())) {
      step->detach();
      continue;
    }
    for (const Variable* variable : freeVariables(step)) used.insert(variable);
  }
}

Obstacle inFortransTerms(Obstacle obstacle) {
  constexpr std::pair<const char*, const char*> kTerms[] = {
      {"#pragma weft", "!$weft"},
      {"a 'break'", "an EXIT"},
      {"declare the pointers 'restrict'",
       "use allocatable arrays or plain dummies, without POINTER or TARGET"},
      {"declare the variable before this function, or give it external linkage",
       "pass it as an argument, or put it in COMMON or a public module"},
      {"define the function in this file, compile both files in one command, or use -flto",
       "define the procedure in this file, or compile both files in one command"},
      {"declare it inside the loop", "declare it in a BLOCK inside the loop"},
      {"make the function 'static'", "compile with -fno-semantic-interposition"},
      {"a function that it calls", "a procedure that it calls"},
      {"C leaves open", "Fortran leaves open"},
      {"step one integer by a constant up to a fixed bound", "use a DO with a counter"},
      {"the end of its row", "the end of its column"}};
  for (const auto& [c, fortran] : kTerms) {
    obstacle.reason = replaceAll(obstacle.reason, c, fortran);
    obstacle.remedy = replaceAll(obstacle.remedy, c, fortran);
  }
  return obstacle;
}

Obstacle inTermsOfCxx(Obstacle obstacle) {
  obstacle.reason = replaceAll(obstacle.reason, "C leaves", "C++ leaves");
  constexpr std::pair<const char*, const char*> kRemedies[] = {
      {"'restrict'", "'__restrict'"},
      {", compile both files in one command, or use -flto", " or in a header"},
      {"declare the variable before this function, or give it external linkage",
       "make it public and declare it before this function"}};
  for (const auto& [c, cxx] : kRemedies) obstacle.remedy = replaceAll(obstacle.remedy, c, cxx);
  return obstacle;
}

class Versioner {
 public:
  Versioner(Function* function, PassContext& context, const NestTransformation& transform)
      : function_(function), context_(context), transform_(transform) {}

  int visit(const Node* node) {
    int count = 0;
    for (Stmt* stmt : outermost<Stmt>(node)) {
      if (auto* versioned = as<Versioned>(stmt)) {
        count += revise(versioned) ? 1 : 0;
        continue;
      }
      auto* loop = findNote(stmt, kImpliedNote) ? nullptr : as<Loop>(stmt);
      const bool isExcluded = loop && hasPragma(loop, "weft serial");
      if (isExcluded) {
        for (const Loop* each : collect<Loop>(loop))
          verdictOf(each).obstacle = {
              isFortran(context_.unit) ? "'!$weft serial' excludes it"
                                       : "'#pragma weft serial' excludes it",
              isFortran(context_.unit) ? "remove the directive" : "remove the pragma",
              positionOf(loop)};
      } else {
        count += loop && tryLoop(loop) ? 1 : visit(stmt);
      }
    }
    return count;
  }

  bool tryOne(Stmt* stmt) {
    return is<Versioned>(stmt) ? revise(as<Versioned>(stmt)) : tryLoop(cast<Loop>(stmt));
  }

 private:
  Verdict& verdictOf(const Loop* loop) {
    while (findNote(loop, kImpliedNote) && enclosing<Loop>(loop)) loop = enclosing<Loop>(loop);
    // A run of array statements speaks through the first of them.
    while (findNote(loop, kOnceNote) && findNote(loop->body()->statements()[0], kOnceNote))
      loop = cast<Loop>(loop->body()->statements()[0]);
    Verdict& verdict = context_.report.verdicts[loop];
    verdict.position = positionOf(loop);
    return verdict;
  }

  /// Carries on with a fast version that an earlier pass left as one plain nest.
  bool revise(Versioned* versioned) {
    const std::vector<Loop*> sources = collect<Loop>(versioned->original());
    Block* fast = clone(versioned->fast());
    const std::vector<For*> loops = outermost<For>(fast);
    const bool isPlain =
        findNode(fast, [](Node* node) {
          return is<WithScratch>(node) ||
                 (is<For>(node) && as<For>(node)->schedule() != Schedule::Sequential);
        }) == nullptr;
    if (loops.size() != 1 || !isPlain || sources.empty()) return false;
    Nest nest{sources[0], context_.unit, fast, loops[0]};
    Workbench bench(nest, context_, solver());
    try {
      transform_(bench);
    } catch (const Obstacle&) {
      return false;
    } catch (const WorkLimit&) {
      return false;
    }
    assemble(bench, Builder(fast).truth(true), {});
    versioned->setFast(fast);
    report(bench, sources);
    return true;
  }

  DependenceSolver& solver() { return sharedSolver(context_); }

  bool tryLoop(Loop* loop) {
    try {
      version(loop);
      return true;
    } catch (const Obstacle& obstacle) {
      verdictOf(loop).obstacle = isFortran(context_.unit) ? inFortransTerms(obstacle) : obstacle;
      if (is<cxx::Source>(context_.unit)) verdictOf(loop).obstacle = inTermsOfCxx(obstacle);
    } catch (const WorkLimit& limit) {
      verdictOf(loop).obstacle = {fmt::format("Weft gave up: {}", limit.what())};
    }
    return false;
  }

  void version(Loop* loop) {
    if (collect<Expr>(loop).size() > kLargestNest || depthOf(loop) > kDeepestNest)
      throw WorkLimit("the nest is too large");
    if (std::ranges::any_of(collect<Loop>(loop),
                            [](const Loop* inner) { return hasPragma(inner, "weft serial"); })) {
      throw Obstacle{"'#pragma weft serial' excludes a loop inside it"};
    }
    const std::vector<Loop*> sources = collect<Loop>(loop);
    Loop* copy = clone(loop);
    int number = 0;
    for (Loop* each : collect<Loop>(copy))
      each->addToAnnotations(Note::make(loop->arena(), kSourceNote, std::to_string(number++)));
    // The host would see these constants through its own inlining.
    const auto& objects = context_.analyses.get<ObjectStarts>(context_.unit);
    const VariableSet changed = changedVariables(copy);
    for (const Variable* variable : freeVariables(copy)) {
      if (changed.contains(variable) || isFortran(context_.unit)) continue;
      if (const auto value = objects.constantIn(variable)) substitute(copy, variable, *value);
    }
    Nest nest = extractNest(loop, copy, context_.unit, context_.analyses.get<Escapes>(function_));
    nest.isAssertedIndependent = hasPragma(loop, "weft independent");
    const Value work = workOf(nest.loop);
    const std::optional<std::int64_t> mostWork = mostWorkOf(nest.loop);
    const bool usesFloatingPoint = findNode(nest.loop, [](Node* node) {
      return is<Expr>(node) && is<FloatType>(as<Expr>(node)->type());
    });
    std::optional<Obstacle> overlap;
    OverlapTest test = {{}, Builder(loop).integer(0)};
    try {
      if (!nest.isAssertedIndependent)
        test = overlapTestFor(nest, objects, context_.settings.isPortable);
    } catch (const Obstacle& obstacle) {
      overlap = obstacle;
    }

    // A dependence is the more useful obstacle to report, so the transformation goes first.
    Workbench bench(nest, context_, solver());
    transform_(bench);
    if (overlap) throw Obstacle(*overlap);
    placeLocalArrays(bench);
    const bool takesAll = context_.settings.reversesSchedule;
    if (!takesAll && mostWork && *mostWork < bench.leastWork) {
      throw Obstacle{fmt::format("it is too short to gain: at most about {} cycles", *mostWork)};
    }
    if (const auto* site = annotationOf<cxx::Site>(function_); site && !site->objection().empty())
      throw Obstacle{site->objection()};
    if (!loop->source().hasText()) {
      throw Obstacle{
          isFortran(context_.unit)
              ? "it shares its line with IF or with the end of a loop, or lies in an included file"
              : "it starts or ends inside a macro, or lies in a header",
          "write the loop out in the source file"};
    }
    if (usesFloatingPoint && !(isFortran(context_.unit) && context_.settings.isPortable))
      nest.require(Builder(loop).intrinsic(IntrinsicOp::TrapsAreOff, intType(loop->arena())));
    const Value pays = takesAll || bench.leastWork == 0
                           ? Builder(loop).truth(true)
                           : atLeast(work, maximum(4 * test.work, bench.leastWork));
    assemble(bench, pays, test.steps);
    removeUnusedDeclarations(nest.block);

    auto* versioned = Versioned::make(loop->arena(), nest.block, Builder(loop).block());
    loop->replaceWith(versioned);
    versioned->original()->addToStatements(loop);
    report(bench, sources);
    if (findNote(loop, kOnceNote)) return;
    if (!nest.avoided.empty()) {
      const Position& where = nest.avoided[0].culprit;
      verdictOf(loop).actions.push_back(fmt::format("unless it reaches {}:{}, where {}", where.file,
                                                    where.line, nest.avoided[0].reason));
    }
    if (!nest.isSpeculative) return;
    // A run that fails the test should still gain from the inner loops.
    const auto verdicts = context_.report.verdicts;
    visit(loop);
    context_.report.verdicts = verdicts;
  }

  static void assemble(Workbench& bench, const Value& pays, const Statements& overlapTest) {
    Arena& arena = bench.region->arena();
    Statements steps;
    if (!is<IntConstant>(pays)) {
      // As early as can be, so that a short run pays for nothing else.
      Stmt* next = bench.region;
      const Statements before = bench.nest.block->statements();
      for (auto at = std::ranges::find(before, next); at != before.begin(); next = *at) {
        const auto* declare = as<Declare>(*--at);
        if (declare == nullptr || contains(freeVariables(pays), declare->variable())) break;
      }
      next->insertBefore(Require::make(arena, pays));
    }
    for (Expr* condition : bench.nest.requirements)
      steps.push_back(Require::make(arena, condition));
    for (const Statements& part : {bench.nest.views, overlapTest, bench.scratch.preparation})
      steps.insert(steps.end(), part.begin(), part.end());
    for (Stmt* step : steps) bench.region->insertBefore(step);
    if (bench.scratch.buffers.empty())
      return replaceWithAll(bench.region, bench.region->statements());
    bench.region->replaceWith(WithScratch::make(arena, bench.scratch.buffers,
                                                Builder(arena).block(bench.region->statements())));
  }

  void report(const Workbench& bench, const std::vector<Loop*>& sources) {
    for (const Workbench::Action& action : bench.actions) {
      Verdict& verdict = verdictOf(sources.at(std::stoul(cast<Note>(action.source)->value())));
      if (!contains(verdict.actions, action.text)) verdict.actions.push_back(action.text);
      verdict.isParallel |= action.isParallel;
    }
    for (const Loop* source : sources) {
      Verdict& verdict = verdictOf(source);
      verdict.obstacle = {};
      if (!verdict.actions.empty()) continue;
      verdict.actions.push_back(source == sources[0]
                                    ? "transformed with the loops inside it"
                                    : fmt::format("runs within the transformed loop on line {}",
                                                  positionOf(sources[0]).line));
    }
  }

  Function* function_;
  PassContext& context_;
  const NestTransformation& transform_;
};

Block* wrapped(For* loop) {
  Block* block = Builder(loop).block();
  loop->insertBefore(block);
  block->addToStatements(loop);
  return block;
}

}  // namespace

Workbench::Workbench(Nest& nest, PassContext& context, DependenceSolver& solver)
    : nest(nest), context(context), solver(solver), region(wrapped(nest.loop)), scratch(region) {}

void Workbench::tell(const For* loop, const std::string& text, bool isParallel) {
  if (const Note* source = findNote(loop, kSourceNote))
    actions.push_back({source, text, isParallel});
}

bool Workbench::attempt(For* loop, const std::function<bool(For*)>& change) {
  const auto before =
      std::tuple(scratch, actions, nest.requirements, nest.isSpeculative, leastWork);
  For* copy = clone(loop);
  Block* holder = Builder(loop).block({copy});
  loop->replaceWith(holder);
  bool isKept = false;
  try {
    isKept = change(copy);
  } catch (const WorkLimit&) {
    isKept = false;
  }
  if (isKept) {
    replaceWithAll(holder, holder->statements());
  } else {
    holder->replaceWith(loop);
    std::tie(scratch, actions, nest.requirements, nest.isSpeculative, leastWork) = before;
  }
  return isKept;
}

bool Workbench::gainsFromVectors(const For* loop) const {
  const PassSettings& settings = context.settings;
  const auto isReal = [](Node* node) {
    return is<Expr>(node) && is<FloatType>(as<Expr>(node)->type());
  };
  return !settings.isPortable && (settings.hasIntegerVectors || settings.reversesSchedule ||
                                  (settings.hasFloatVectors && findNode(loop, isReal)));
}

bool Workbench::mayReorderCalls(const For* loop) const {
  using enum MathFunction::Errors;
  std::set<MathFunction::Errors> errors;
  for (const Call* call : collect<Call>(loop)) {
    if (!isMathCall(call, "sqrt") || !isNeverNegative(call->arguments()[0]))
      errors.insert(mathFunctionOf(call).value().errors);
  }
  errors.erase(None);
  return !context.unit->mathSetsErrno() || (errors.size() <= 1 && !errors.contains(Several));
}

DependenceSolver& sharedSolver(PassContext& context) {
  struct Shared {
    explicit Shared(const Unit* /*unit*/) {}
    DependenceSolver solver;
  };
  return context.analyses.get<Shared>(context.unit).solver;
}

bool versionNest(Stmt* stmt, PassContext& context, const NestTransformation& transform) {
  return Versioner(enclosing<Function>(stmt), context, transform).tryOne(stmt);
}

int versionNests(Function* function, PassContext& context, const NestTransformation& transform) {
  const int count = Versioner(function, context, transform).visit(function->body());
  const auto* site = annotationOf<cxx::Site>(function);
  if (site == nullptr || site->instance().empty()) return count;
  // Each instantiation of a template has verdicts of its own.
  for (const Loop* loop : collect<Loop>(function)) {
    const auto verdict = context.report.verdicts.find(loop);
    if (verdict == context.report.verdicts.end()) continue;
    std::vector<std::string>& actions = verdict->second.actions;
    actions.insert(actions.begin(), "with " + site->instance());
  }
  return count;
}

}  // namespace weft
