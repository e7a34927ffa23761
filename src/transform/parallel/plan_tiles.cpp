// Tiling of nests whose outer loop is sequential: factorizations, and stencils over time.
#include <cmath>

#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/polyhedral.h"
#include "transform/parallel/strategies.h"
#include "transform/vector/register_blocks.h"

namespace weft {
namespace {

using Instance = PolyhedralNest::Instance;
using Order = std::vector<std::vector<int>>;

// A multiple of every height and width of a register block.
constexpr std::int64_t kContractionTile = 96;
constexpr std::int64_t kPlainTile = 32;

class Tiler {
 public:
  Tiler(For* root, Workbench& bench)
      : root_(root),
        bench_(bench),
        b_(root),
        dependences_(root, bench.solver),
        depth_(depthOf(root)) {}

  bool run(bool needsContraction) {
    const bool hasContraction =
        std::ranges::any_of(collect<Evaluate>(root_), [&](const Evaluate* stmt) {
          const std::vector<For*> loops = loopsAround(stmt, root_);
          return loops.size() == 3 && contractionOf(stmt, loops).has_value();
        });
    if (needsContraction ? !hasContraction : !reusesData()) return false;
    nest_ = PolyhedralNest::schedule(root_, dependences_, !needsContraction);
    if (nest_ == nullptr || (needsContraction && nest_->depth() != 3)) return false;
    // A band that leaves the other loops inside is no better than threads on those.
    if (!needsContraction && std::ssize(nest_->instances()[0].band) < depth_ &&
        !everyLoopIsSerial())
      return false;

    const std::vector<Variable*> tiles =
        nest_->setTiles(needsContraction ? std::vector(3, kContractionTile) : stencilTiles());
    std::vector<const Instance*> all;
    for (const Instance& instance : nest_->instances()) all.push_back(&instance);
    Statements body = points(all);
    if (needsContraction && !addRegisterBlocks(all, body)) return false;
    const Value work = workOf(root_);
    Block* code = b_.block(nest_->overTiles(tileOrder(tiles), body));
    if (!shareTiles(code, work)) return false;

    for (const For* loop : collect<For>(root_)) {
      bench_.tell(loop, needsContraction ? "tiled, with most tiles in register blocks" : "tiled",
                  true);
    }
    replaceWithAll(root_, code->statements());
    return true;
  }

 private:
  /// A loop that only reads ahead of what it writes is a good vector loop as it is.
  bool hasRecurrence(const For* loop) {
    Dependences dependences(loop, bench_.solver);
    const std::optional<Dependence> worst = dependences.findCarried();
    return worst && worst->isFlow();
  }

  bool everyLoopIsSerial() {
    return std::ranges::none_of(collect<For>(root_),
                                [&](const For* loop) { return isIndependent(loop, bench_); });
  }

  /// Whether tiles would find data in the cache that the loops as written have lost by then.
  bool reusesData() {
    if (holds<Loop>(root_) || depth_ < 2 || depth_ > 4 ||
        mostWorkOf(root_).value_or(INT64_MAX) < bench_.context.machine->level2Bytes())
      return false;
    if (depth_ == 2 && everyLoopIsSerial()) {
      const For* inner = outermost<For>(root_)[0];
      // Sums along rows and columns do better apart.
      const bool onlyAccumulates = std::ranges::all_of(
          dependences_.all(),
          [](const Dependence& each) { return equalTrees(each.source->place, each.sink->place); });
      return !onlyAccumulates && hasRecurrence(inner) && isCostlyRecurrence(inner, bench_) &&
             requireLargeData();
    }
    return std::ranges::all_of(dependences_.accesses(),
                               [&](const Access& access) {
                                 const auto dimensions = std::ranges::count_if(
                                     access.subscripts, [](const auto& subscript) {
                                       return !subscript || !subscript->asConstant();
                                     });
                                 return dimensions < depth_;
                               }) &&
           requireLargeData();
  }

  /// Data that fits the cache gains nothing from tiles.
  bool requireLargeData() {
    const AffineScope scope(bench_.region);
    const std::vector<For*> loops = collect<For>(root_);
    const For* deepest = *std::ranges::max_element(
        loops, {}, [](const For* loop) { return loopsAround(loop).size(); });
    const Domain domain = scope.domainOf(deepest->body());
    Value points = b_.integer(1);
    for (const For* loop : loopsAround(deepest->body(), root_->body())) {
      const auto range = rangeOf(Polynomial(loop->index()), domain, root_->arena());
      if (!range) return false;
      points = saturatingProduct(points, normalized(range->greatest - range->least + 1));
    }
    const Value isLarge = atLeast(
        points, everyLoopIsSerial() ? (depth_ == 2 ? 16 : 512) * kPlainTile
                                    : bench_.context.machine->level2Bytes() / bytesPerPoint());
    if (bench_.context.settings.reversesSchedule) return true;
    if (!isConstant(isLarge, 0)) bench_.nest.require(isLarge);
    bench_.nest.isSpeculative |= !is<IntConstant>(isLarge) && !everyLoopIsSerial();
    return !isConstant(isLarge, 0);
  }

  std::int64_t bytesPerPoint() const {
    std::vector<const Variable*> arrays;
    std::int64_t bytes = 0;
    for (const Access& access : dependences_.accesses()) {
      if (std::ssize(access.subscripts) < depth_ - 1 ||
          std::ranges::count(arrays, access.path.root) > 0)
        continue;
      arrays.push_back(access.path.root);
      bytes += bytesOf(access.place->type()).value_or(0);
    }
    return std::max<std::int64_t>(bytes, 1);
  }

  /// Whether the innermost loops of the source can be vectors.
  bool sourceOrderSuits() {
    return std::ranges::all_of(collect<For>(root_), [&](const For* loop) {
      return std::ssize(loopsAround(loop->body(), root_)) < depth_ || isIndependent(loop, bench_);
    });
  }

  /// Long rows for the vectors and the prefetcher, and a slice of space that fits the cache.
  std::vector<std::int64_t> stencilTiles() {
    const std::size_t depth = nest_->depth();
    // Tiny tiles give small tests many of them.
    if (bench_.context.settings.reversesSchedule) return std::vector<std::int64_t>(depth, 5);
    if (!sourceOrderSuits()) return std::vector(depth, depth_ == 2 ? 4 * kPlainTile : kPlainTile);
    const std::int64_t points = bench_.context.machine->level2Bytes() / 4 / bytesPerPoint();
    if (depth == 2)
      return {4 * kPlainTile, bench_.context.machine->level1Bytes() / 2 / bytesPerPoint()};
    const std::int64_t row = depth == 3 ? 2048 : 256;
    const auto side =
        static_cast<std::int64_t>(std::pow(static_cast<double>(points) / static_cast<double>(row),
                                           1.0 / static_cast<double>(depth - 2)));
    std::vector<std::int64_t> sizes(depth, std::max<std::int64_t>(side, 8));
    if (depth == 3) sizes.front() = kPlainTile;
    sizes.back() = row;
    return sizes;
  }

  /// The order within a tile, chosen so that the innermost loop is no recurrence.
  Order pointOrder() {
    const std::size_t depth = nest_->depth();
    if (sourceOrderSuits() || std::cmp_less(depth, depth_)) return {};
    const auto unit = [&](std::size_t dimension) {
      std::vector<int> row(depth);
      row[dimension] = 1;
      return row;
    };
    std::optional<std::size_t> best;
    int bestCost = INT32_MAX;
    for (std::size_t dimension = 0; dimension < depth; ++dimension) {
      const int cost = linesAlong(dimension);
      if (cost > bestCost || nest_->isRecurrence(dimension)) continue;
      best = dimension;
      bestCost = cost;
    }
    Order order;
    for (std::size_t dimension = 0; dimension < depth; ++dimension) {
      if (dimension != best) order.push_back(unit(dimension));
    }
    if (best) {
      order.push_back(unit(*best));
    } else if (std::ranges::none_of(dependences_.accesses(), [](const Access& access) {
                 return access.isWrite && is<FloatType>(access.place->type());
               })) {
      // A recurrence on integers waits too little to pay for scattered accesses.
      return {};
    } else {
      // A wavefront across the last two dimensions.
      order[depth - 2][depth - 1] = 1;
      order[depth - 1] = unit(depth - 2);
    }
    return order;
  }

  int linesAlong(std::size_t dimension) const {
    int lines = 0;
    for (const Instance& instance : nest_->instances()) {
      if (instance.domain.loops.size() < nest_->depth()) continue;
      const auto moved = std::find_if(
          instance.domain.loops.rbegin(), instance.domain.loops.rend(),
          [&](const For* loop) { return instance.band[dimension].mentions(loop->index()); });
      if (moved != instance.domain.loops.rend())
        lines += linesPerIteration(instance.code.back(), *moved);
    }
    return lines;
  }

  Statements points(const std::vector<const Instance*>& chosen) {
    Block* code = b_.block(nest_->overPoints(chosen, pointOrder()));
    for (For* loop : collect<For>(code)) {
      if (depthOf(loop) > 1 || loop->step() > 1 || holds<Call, Declare>(loop) ||
          !isIndependent(loop, bench_))
        continue;
      if (linesPerIteration(loop->body(), loop) < 8) loop->setSchedule(Schedule::Simd);
    }
    return code->statements();
  }

  /// In a tile where nothing else ties instances together, each contraction is one box of blocks.
  bool addRegisterBlocks(const std::vector<const Instance*>& all, Statements& body) {
    std::vector<const Instance*> accumulators;
    std::vector<const Instance*> others;
    Statements fast;
    for (const Instance* instance : all) {
      const bool isCandidate = instance->code.size() == 1 && instance->domain.loops.size() == 3;
      const auto contraction =
          isCandidate ? contractionOf(instance->code[0], instance->domain.loops) : std::nullopt;
      const auto blocks =
          contraction && contraction->batches.empty() && instance->domain.isExact &&
                  staysInOrder(*instance, *contraction)
              ? RegisterBlocks::plan(*contraction, nest_->inTile(*instance), bench_.context.machine)
              : std::nullopt;
      (blocks ? accumulators : others).push_back(instance);
      if (!blocks) continue;
      const Value size = b_.integer(kContractionTile);
      for (Stmt* stmt : blocks->emit(blocks->rowRange(), blocks->columnRange(), blocks->termRange(),
                                     size, size, bench_.scratch))
        fast.push_back(stmt);
    }
    const Value isEntangled =
        accumulators.empty() ? b_.truth(true) : nest_->isEntangled(accumulators);
    if (isConstant(isEntangled, 1)) return false;
    for (Stmt* stmt : points(others)) fast.push_back(stmt);
    body = {b_.when(isEntangled, body, fast)};
    return true;
  }

  /// Each dimension of the band must be one index, so that a tile is a box no larger than itself.
  static bool staysInOrder(const Instance& instance, const Contraction& contraction) {
    const std::vector<Variable*> indices = indicesOf(instance.domain.loops);
    const bool isBox = std::ranges::all_of(indices, [&](Variable* index) {
      return std::ranges::any_of(instance.band, [&](const Polynomial& row) {
        return std::abs(row.slopeOf(index)) == 1 &&
               std::ranges::count_if(indices,
                                     [&](Variable* other) { return row.mentions(other); }) == 1;
      });
    });
    const auto* target = cast<Index>(contraction.update->target());
    const auto hasOwnSubscript = [&](const For* loop, const For* other) {
      return std::ranges::any_of(target->subscripts(), [&](const Expr* subscript) {
        const auto position = polynomialOf(subscript);
        return position && position->isAffine() && position->mentions(loop->index()) &&
               !position->mentions(other->index());
      });
    };
    return isBox && hasOwnSubscript(contraction.row, contraction.column) &&
           hasOwnSubscript(contraction.column, contraction.row);
  }

  std::vector<Polynomial> tileOrder(const std::vector<Variable*>& tiles) {
    std::vector<Polynomial> order(tiles.begin(), tiles.end());
    for (std::size_t dimension = 0; dimension < tiles.size() && !hasFreeDimension_; ++dimension) {
      hasFreeDimension_ = nest_->isIndependent(dimension);
      if (hasFreeDimension_) std::swap(order[0], order[dimension]);
    }
    // OpenMP has no pipelines over ragged loops, so portable code takes wavefronts.
    if (!hasFreeDimension_ && bench_.context.settings.isPortable) order[0] = order[0] + order[1];
    return order;
  }

  bool shareTiles(Block* code, const Value& work) {
    const std::vector<For*> outer = outermost<For>(code);
    if (outer.size() != 1 || outer[0]->index()->name() != "c0" || outer[0]->step() != 1)
      return false;
    if (hasFreeDimension_) return markParallel(outer[0], work, bench_), true;
    const std::vector<For*> inner = outermost<For>(outer[0]);
    if (inner.size() != 1 || inner[0]->index()->name() != "c1" || inner[0]->step() != 1)
      return false;
    if (bench_.context.settings.isPortable) return markParallel(inner[0], work, bench_), true;
    // A tile needs those before it in both dimensions, and in the previous row no later ones.
    Block* stage = inner[0]->body();
    stage->statements()[0]->insertBefore(Await::make(root_->arena(), Value(inner[0]->index())));
    stage->addToStatements(Advance::make(root_->arena(), Value(inner[0]->index())));
    outer[0]->setSchedule(Schedule::Pipeline);
    outer[0]->setWork(work);
    return true;
  }

  For* root_;
  Workbench& bench_;
  Builder b_;
  Dependences dependences_;
  int depth_;
  std::unique_ptr<PolyhedralNest> nest_;
  bool hasFreeDimension_ = false;
};

}  // namespace

bool isCostlyRecurrence(const For* row, const Workbench& bench) {
  const bool waitsLong = findNode(
      row, [](Node* node) { return is<Assign>(node) && is<FloatType>(as<Assign>(node)->type()); });
  return bench.context.settings.reversesSchedule ||
         operationsIn(row->body()) >= (waitsLong ? 6 : 16);
}

bool planTiles(For* original, Workbench& bench, bool needsContraction) {
  if (depthOf(original) < (needsContraction ? 3 : 2)) return false;
  return bench.attempt(original, [&](For* loop) {
    if (needsContraction) exposeContractions(loop, bench);
    return Tiler(loop, bench).run(needsContraction);
  });
}

}  // namespace weft
