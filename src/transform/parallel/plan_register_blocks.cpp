#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/parallel/strategies.h"
#include "transform/vector/register_blocks.h"

namespace weft {
namespace {

// Below these sizes packing costs more than it saves.
constexpr std::int64_t kFewestRows = 4;
constexpr std::int64_t kFewestColumns = 8;
constexpr std::int64_t kFewestTerms = 4;
constexpr std::int64_t kLeastWork = 15000;
constexpr std::int64_t kTasksPerWorker = 4;
constexpr std::int64_t kFewestRowsPerTask = 64;
// Register blocks take about this fraction of the cycles that the model gives plain loops.
constexpr std::int64_t kSpeedUp = 8;

/// The size of the fewest equal parts of at most `most`, rounded up to a multiple of `unit`.
Value evenShare(const Value& length, const Value& most, std::int64_t unit) {
  return ceilDivide(ceilDivide(length, ceilDivide(length, most)), unit) * unit;
}

/// Whether the only dependences are those of each element on its own earlier value.
bool onlyAccumulates(const Contraction& contraction, const For* root, DependenceSolver& solver) {
  Dependences dependences(root, solver);
  const std::vector<For*> loops = loopsAround(contraction.update, root);
  return std::ranges::all_of(dependences.all(), [&](const Dependence& dependence) {
    for (std::size_t level = 0; level < dependence.directions.size(); ++level) {
      if (!dependence.directions[level].isEqual() &&
          std::ranges::count(contraction.sums, loops[level]) == 0)
        return false;
    }
    return equalTrees(dependence.source->place, dependence.sink->place) &&
           dependence.directions.size() == loops.size();
  });
}

/// One loop over independent boxes of the result, each of which runs through all its terms.
For* overTasks(const Contraction& contraction, const RegisterBlocks& blocks, Workbench& bench) {
  const Builder b(contraction.update);
  Statements& sizes = bench.scratch.preparation;
  const Interval& rows = blocks.rowRange();
  const Interval& columns = blocks.columnRange();
  const Interval& terms = blocks.termRange();
  std::vector<Interval> ranges;
  for (const For* batch : contraction.batches) ranges.push_back({batch->lower(), batch->upper()});

  const Value width =
      b.let(sizes, "task_columns",
            evenShare(columns.length(), blocks.mostColumns(), blocks.blockColumns()));
  const Value depth = b.let(sizes, "task_terms", evenShare(terms.length(), blocks.mostTerms(), 1));
  ranges.push_back({b.integer(0), ceilDivide(columns.length(), width)});
  // Blocks lie at the same places for any number of threads, so the results are the same too.
  const Value workers = b.intrinsic(IntrinsicOp::Workers, indexType(rows.lower->arena()));
  const Value parts =
      ceilDivide((workers - 1) * (2 * kTasksPerWorker) + 1, maximum(volumeOf(ranges), 1));
  const Value height =
      b.let(sizes, "task_rows",
            evenShare(rows.length(), maximum(ceilDivide(rows.length(), parts), kFewestRowsPerTask),
                      blocks.blockRows()));
  ranges.push_back({b.integer(0), ceilDivide(rows.length(), height)});

  return b.loop("task", 0, volumeOf(ranges), [&](const Value& task) {
    Statements body;
    std::vector<Value> digits = digitsOf(task, ranges);
    for (Value& digit : digits) digit = b.let(body, "part", digit);
    const auto part = [](const Interval& range, const Value& number, const Value& size) {
      return Interval{range.lower + number * size,
                      minimum(range.lower + (number + 1) * size, range.upper)};
    };
    For* overTerms =
        b.loop("terms", 0, ceilDivide(terms.length(), depth), [&](const Value& number) {
          return blocks.emit(part(rows, digits.back(), height),
                             part(columns, digits[digits.size() - 2], width),
                             part(terms, number, depth), width, depth, bench.scratch);
        });
    for (std::size_t at = 0; at < contraction.batches.size(); ++at)
      substitute(overTerms, contraction.batches[at]->index(), digits[at]);
    body.push_back(overTerms);
    return body;
  });
}

/// Numbers the rows of all the batches that share their column operands as one run, so that those
/// are packed once. Returns the loops that are then left.
std::vector<For*> collapseRows(Contraction& contraction, std::vector<For*> loops,
                               Workbench& bench) {
  const Builder b(contraction.update);
  const VariableSet changed = changedVariables(bench.region);
  const auto isRectangle = [&](const For* loop) {
    return loop->step() == 1 && isInvariant(loop->lower(), changed) &&
           isInvariant(loop->upper(), changed);
  };
  std::vector<For*> merged;
  std::ranges::copy_if(contraction.batches, std::back_inserter(merged), [&](const For* batch) {
    return std::ranges::none_of(contraction.columnOperands, [&](const Expr* operand) {
      return mentions(operand, batch->index());
    });
  });
  if (merged.empty() || !std::ranges::all_of(loops, isRectangle)) return loops;
  merged.push_back(contraction.row);
  std::vector<Interval> ranges;
  for (const For* loop : merged) {
    bench.nest.require(less(loop->lower(), loop->upper()));
    ranges.push_back({loop->lower(), loop->upper()});
  }
  For* rows =
      b.loop(b.variable("row"), 0, b.let(bench.scratch.preparation, "rows", volumeOf(ranges)),
             {b.evaluate(clone(contraction.update))});
  const std::vector<Value> digits = digitsOf(rows->index(), ranges);
  for (std::size_t at = 0; at < merged.size(); ++at) {
    substitute(rows, merged[at]->index(), digits[at]);
    for (Expr*& operand : contraction.rowOperands)
      operand = substituted(operand, merged[at]->index(), digits[at]);
    std::erase(contraction.batches, merged[at]);
    std::erase(loops, merged[at]);
  }
  contraction.update = assignmentOf(rows->body()->statements()[0]);
  contraction.row = loops.emplace_back(rows);
  return loops;
}

bool replaceByBlocks(For* root, Workbench& bench) {
  const std::vector<For*> loops = perfectNest(root);
  const Statements body = loops.back()->body()->statements();
  auto contraction = body.size() == 1 ? contractionOf(body[0], loops) : std::nullopt;
  if (!contraction || !onlyAccumulates(*contraction, root, bench.solver)) return false;

  const AffineScope scope(root);
  const VariableSet changed = changedVariables(bench.region);
  Constraints domain;
  for (const For* loop : collapseRows(*contraction, loops, bench)) {
    const bool isBatch = std::ranges::count(contraction->batches, loop) > 0;
    if (isBatch ? !isInvariant(loop->lower(), changed) || !isInvariant(loop->upper(), changed)
                : !scope.addBounds(loop, domain))
      return false;
  }
  const auto blocks = RegisterBlocks::plan(*contraction, domain, bench.context.machine);
  if (!blocks) return false;
  const bool takesAll = bench.context.settings.reversesSchedule;
  for (const auto& [range, least] : {std::pair(blocks->rowRange(), kFewestRows),
                                     std::pair(blocks->columnRange(), kFewestColumns),
                                     std::pair(blocks->termRange(), kFewestTerms)}) {
    const Value isLongEnough = atLeast(range.length(), takesAll ? 1 : least);
    if (isConstant(isLongEnough, 0) || !isInvariant(range.lower, changed) ||
        !isInvariant(range.upper, changed))
      return false;
    const bool isPrepared =
        std::ranges::any_of(freeVariables(isLongEnough), [&](const Variable* variable) {
          return contains(bench.scratch.preparation, variable->parent());
        });
    isPrepared ? bench.scratch.preparation.push_back(Require::make(root->arena(), isLongEnough))
               : bench.nest.require(isLongEnough);
  }
  for (const For* loop : loops) {
    const bool isSum = std::ranges::count(contraction->sums, loop) > 0;
    bench.tell(loop,
               isSum ? "summed in order, in register blocks over packed operands"
                     : "runs in register blocks",
               !isSum);
  }
  const Value work = workOf(root) / kSpeedUp;
  For* tasks = overTasks(*contraction, *blocks, bench);
  root->replaceWith(tasks);
  markParallel(tasks, work, bench);
  bench.leastWork = std::min(bench.leastWork, kLeastWork);
  return true;
}

/// Whether the update would be a contraction if its scalar were an element of a two-way array.
bool hidesContraction(const Assign* update, const Declare* declare, const For* root) {
  const std::vector<For*> outer = loopsAround(declare, root);
  if (outer.size() < 2 || loopsAround(update, root).size() == outer.size()) return false;
  const Builder b(root);
  Type* type = declare->variable()->type();
  for (std::size_t level = 0; level < outer.size(); ++level) type = arrayOf(type, 1);
  Value element = b.variable("element", type);
  for (const For* loop : outer) element = element[loop->index()];
  Stmt* trial = b.evaluate(clone(update));
  substitute(trial, declare->variable(), element);
  return contractionOf(trial, loopsAround(update, root)).has_value();
}

/// If not, as in a search for the nearest point, the expansion would dwarf the program's own data.
bool storesForEachIteration(const Declare* declare, const For* root) {
  const std::vector<For*> outer = loopsAround(declare, root);
  return std::ranges::any_of(collect<Assign>(declare->parent()), [&](const Assign* store) {
    return std::ranges::count_if(outer, [&](const For* loop) {
             return mentions(store->target(), loop->index());
           }) >= 2;
  });
}

/// Whether `stmt`, with its temporaries written out, has the right shape or nearly so.
bool looksLikeContraction(const Stmt* stmt, const For* root) {
  const Assign* update = assignmentOf(stmt);
  if (update == nullptr) return false;
  const Variable* scalar = variableOf(update->target());
  if (scalar == nullptr) return contractionOf(stmt, loopsAround(stmt, root)).has_value();
  return is<Declare>(scalar->parent()) && isWithin(scalar, root) &&
         hidesContraction(update, as<Declare>(scalar->parent()), root);
}

}  // namespace

void exposeContractions(For* loop, Workbench& bench) {
  for (Evaluate* stmt : collect<Evaluate>(loop)) {
    if (loopsAround(stmt, loop).size() < 3 || !isWithin(stmt, loop)) continue;
    for (bool hasChanged = true; hasChanged;) {
      hasChanged = std::ranges::any_of(freeVariables(stmt), [&](const Variable* variable) {
        return is<Declare>(variable->parent()) && isWithin(variable, loop) &&
               substituteForward(as<Declare>(variable->parent()));
      });
    }
    const Variable* scalar = variableOf(assignmentOf(stmt)->target());
    if (scalar == nullptr || !looksLikeContraction(stmt, loop)) continue;
    auto* declare = as<Declare>(scalar->parent());
    if (!coalesceWithDestination(declare, loop, bench.solver) &&
        storesForEachIteration(declare, loop))
      expand(declare, loop, bench.scratch);
  }
}

bool planRegisterBlocks(For* original, Workbench& bench) {
  if (depthOf(original) < 3) return false;
  return bench.attempt(original, [&](For* loop) {
    exposeContractions(loop, bench);
    const auto isCandidate = [&](const Evaluate* stmt) { return looksLikeContraction(stmt, loop); };
    if (std::ranges::none_of(collect<Evaluate>(loop), isCandidate)) return false;
    std::vector<For*> others;
    const std::vector<For*> pieces = distributeFully(loop, bench.solver);
    std::ranges::copy_if(pieces, std::back_inserter(others),
                         [&](For* piece) { return !replaceByBlocks(piece, bench); });
    if (others.size() == pieces.size()) return false;
    for (For* piece : others) planLoop(piece, bench, true);
    return true;
  });
}

}  // namespace weft
