// A table in which each cell needs its neighbours to the left and above, as in dynamic programming
// or a Gauss-Seidel sweep. The cells on a diagonal are independent. Each tile of a band of rows is
// copied so that its diagonals are contiguous, and the bands follow each other in a pipeline.
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"
#include "transform/parallel/strategies.h"
#include "transform/vector/lanes.h"

namespace weft {
namespace {

constexpr std::int64_t kRows = 64;
constexpr std::int64_t kFarthestNeighbour = 2;
constexpr std::int64_t kLeastSide = 200;

constexpr std::size_t kMostTables = 4;

struct Offset {
  std::int64_t down;
  std::int64_t across;
};

/// An array that is accessed as `a[i + down][j + across]`.
struct Table {
  /// One access, from which the offsets of the others count.
  const Access* origin;
  std::vector<std::pair<const Access*, Offset>> uses = {};
  Offset least = {0, 0};
  Offset greatest = {0, 0};
};

/// Whether every path through `block` assigns `place`.
bool alwaysAssigns(const Block* block, const Expr* place) {
  return std::ranges::any_of(block->statements(), [&](const Stmt* stmt) {
    if (const Assign* store = assignmentOf(stmt)) return equalTrees(store->target(), place);
    return is<If>(stmt) && std::ranges::all_of(stmt->blocks(), [&](const Block* side) {
             return alwaysAssigns(side, place);
           });
  });
}

class Wavefront {
 public:
  Wavefront(For* rows, For* columns, Workbench& bench)
      : b_(rows), rows_(rows), columns_(columns), bench_(bench), dependences_(rows, bench.solver) {}

  bool run() {
    if (!isCostlyRecurrence(columns_, bench_) || testsIndices() || !findSlope() || !findTables())
      return false;
    const bool takesAll = bench_.context.settings.reversesSchedule;

    for (const For* loop : {rows_, columns_}) {
      const Value isLong = atLeast(tripsOf(loop), takesAll ? 1 : kLeastSide);
      if (isConstant(isLong, 0)) return false;
      bench_.nest.require(isLong);
      bench_.tell(loop, "runs along its diagonals as vectors, in a pipeline of bands", true);
    }
    height_ = takesAll ? 5 : kRows;
    width_ = takesAll ? 7 : bench_.context.machine->level1Bytes() / 2 / kRows / bytesPerCell_;
    const Value stages = ceilDivide(tripsOf(columns_) + (slope_ * height_), width_);
    // The band above is this many stages ahead when it reaches the same columns.
    const std::int64_t lead = ((slope_ * height_) + kFarthestNeighbour + width_ - 1) / width_;
    For* bands = b_.loop("band", 0, ceilDivide(tripsOf(rows_), height_), [&](const Value& band) {
      return Statements{b_.loop("stage", 0, stages, [&](const Value& stage) {
        Statements body = tile(band, stage);
        body.insert(body.begin(), Await::make(rows_->arena(), stage + lead));
        body.push_back(Advance::make(rows_->arena(), stage));
        return body;
      })};
    });
    bands->setSchedule(Schedule::Pipeline);
    bands->setWork(workOf(rows_));
    rows_->replaceWith(bands);
    return true;
  }

 private:
  /// Then a neighbour may lie outside the table, where it must not be copied from.
  bool testsIndices() const {
    return std::ranges::any_of(collect<VariableRef>(columns_->body()), [](const VariableRef* use) {
      return is<For>(use->variable()->parent()) && !enclosing<Index>(use);
    });
  }

  /// How many columns each row must lag behind the one above.
  bool findSlope() {
    bool isRecurrence = false;
    for (const Dependence& dependence : dependences_.all()) {
      if (dependence.carrier() >= dependence.directions.size()) continue;
      const auto down = dependence.directions[0].distance;
      const auto across =
          dependence.directions.size() == 2 ? dependence.directions[1].distance : std::nullopt;
      if (!down || !across || std::abs(*across) > kFarthestNeighbour) return false;
      if (*down > 0) slope_ = std::max(slope_, 1 - *across);
      isRecurrence |= *down == 0 && dependence.isFlow();
    }
    return isRecurrence;
  }

  bool findTables() {
    for (const Access& access : dependences_.accesses()) {
      if (access.privateDepth > 0) continue;
      const bool isCell =
          mentions(access.place, rows_->index()) && mentions(access.place, columns_->index());
      const bool isTable = isCell && access.isExact() && access.subscripts.size() == 2 &&
                           is<IntegerType, FloatType>(access.place->type()) &&
                           access.subscripts[0]->slopeOf(rows_->index()) == 1 &&
                           access.subscripts[0]->slopeOf(columns_->index()) == 0 &&
                           access.subscripts[1]->slopeOf(rows_->index()) == 0 &&
                           access.subscripts[1]->slopeOf(columns_->index()) == 1;
      if (access.isWrite && !isTable) return false;
      if (access.isWrite && std::ranges::none_of(tables_, [&](const Table& table) {
            return table.origin->path.isSameArray(access.path);
          })) {
        tables_.push_back({&access});
        bytesPerCell_ += bytesOf(access.place->type()).value();
      }
    }
    for (Table& table : tables_) {
      for (const Access& access : dependences_.accesses()) {
        if (access.path.isSameArray(table.origin->path) && !addUse(table, access)) return false;
      }
    }
    return !tables_.empty() && tables_.size() <= kMostTables;
  }

  bool addUse(Table& table, const Access& access) const {
    if (!access.isExact() || access.subscripts.size() != 2) return false;
    const auto down = (*access.subscripts[0] - *table.origin->subscripts[0]).asConstant();
    const auto across = (*access.subscripts[1] - *table.origin->subscripts[1]).asConstant();
    if (!down || !across || std::max(std::abs(*down), std::abs(*across)) > kFarthestNeighbour)
      return false;
    if (access.isWrite && (*down != 0 || *across != 0)) return false;
    table.uses.emplace_back(&access, Offset{*down, *across});
    table.least = {std::min(table.least.down, *down), std::min(table.least.across, *across)};
    table.greatest = {std::max(table.greatest.down, *down),
                      std::max(table.greatest.across, *across)};
    return alwaysAssigns(columns_->body(), table.origin->place);
  }

  /// Row `r` of the band and diagonal `d` of the tile are column `firstColumn + d - slope * r`.
  Statements tile(const Value& band, const Value& stage) {
    Statements out;
    firstRow_ = b_.let(out, "first_row", Value(rows_->lower()) + band * height_);
    firstColumn_ = b_.let(out, "first_column", Value(columns_->lower()) + stage * width_);
    const Value height = b_.let(out, "height", minimum(Value(rows_->upper()) - firstRow_, height_));
    Variable* diagonal = b_.variable("diagonal");
    Variable* row = b_.variable("row");
    Block* body = clone(columns_->body());
    Statements after;
    for (const Table& table : tables_) {
      const std::int64_t before = -((slope_ * table.least.down) + table.least.across);
      const std::int64_t beyond = (slope_ * table.greatest.down) + table.greatest.across;
      const std::int64_t above = -table.least.down;
      Type* line =
          arrayOf(unqualified(table.origin->place->type()), height_ + above + table.greatest.down);
      const Value skewed =
          b_.variable(table.origin->path.root->name(), arrayOf(line, width_ + before + beyond));
      out.push_back(b_.declare(variableOf(skewed)));
      const auto cell = [&](const Value& d, const Value& r) {
        return skewed[normalized(d + before)][normalized(r + above)];
      };
      const auto copy = [&](const Interval& rs, const Interval& ds, bool isIn) {
        return overCells(rs, ds, isIn ? table.least.across : 0, isIn ? table.greatest.across : 0,
                         [&](const Value& r, const Value& d) {
                           const Value place = at(table.origin->place, r, d);
                           return isIn ? b_.assign(cell(d, r), place)
                                       : b_.assign(place, cell(d, r));
                         });
      };
      const Interval diagonals = {b_.integer(-before), b_.integer(width_ + beyond)};
      if (readsOldValues(table)) {
        out.push_back(
            inLanes(copy({b_.integer(-above), height + table.greatest.down}, diagonals, true)));
      } else {
        // Only the rows above, the diagonals before, and the columns to either side come from
        // outside.
        out.push_back(copy({b_.integer(-above), b_.integer(0)}, diagonals, true));
        out.push_back(copy({b_.integer(0), height}, {diagonals.lower, b_.integer(0)}, true));
        out.push_back(b_.when(
            either(
                less(firstColumn_ - ((slope_ * height_) + kFarthestNeighbour), columns_->lower()),
                less(columns_->upper(), firstColumn_ + (width_ + kFarthestNeighbour))),
            {copy({b_.integer(0), height}, diagonals, true)}));
      }
      after.push_back(
          inLanes(copy({b_.integer(0), height}, {b_.integer(0), b_.integer(width_)}, false)));
      for (const auto& [access, offset] : table.uses) {
        rewrite<Index>(body, [&](const Index* use) -> Expr* {
          if (!equalTrees(use, access->place)) return nullptr;
          return cell(Value(diagonal) + ((slope_ * offset.down) + offset.across),
                      Value(row) + offset.down);
        });
      }
    }
    substitute(body, rows_->index(), firstRow_ + row);
    substitute(body, columns_->index(), firstColumn_ + diagonal - slope_ * Value(row));
    const Value column = firstColumn_ + diagonal;
    For* across = b_.loop(row, maximum(floorDivide(column - columns_->upper(), slope_) + 1, 0),
                          minimum(floorDivide(column - columns_->lower(), slope_) + 1, height),
                          body->statements());
    across->setSchedule(Schedule::Simd);
    out.push_back(b_.loop(diagonal, 0, width_, {across}));
    out.insert(out.end(), after.begin(), after.end());
    return out;
  }

  /// The host would gather each vector through memory.
  For* inLanes(For* copying) const {
    vectorizeLanes(outermost<For>(copying)[0], {.scattered = 1}, bench_.context.machine, false);
    return copying;
  }

  static bool readsOldValues(const Table& table) {
    return std::ranges::any_of(table.uses, [](const auto& use) {
      return !use.first->isWrite &&
             std::pair(use.second.down, use.second.across) >= std::pair(0L, 0L);
    });
  }

  Value at(const Expr* place, const Value& row, const Value& diagonal) const {
    return normalized(substituted(substituted(place, rows_->index(), firstRow_ + row),
                                  columns_->index(), firstColumn_ + diagonal - slope_ * row));
  }

  /// Loops over the cells in these rows and diagonals, within the columns widened by the margins.
  For* overCells(const Interval& rows, const Interval& diagonals, std::int64_t left,
                 std::int64_t right,
                 const std::function<Stmt*(const Value&, const Value&)>& make) const {
    return b_.loop("row", rows.lower, rows.upper, [&](const Value& row) {
      const Value shift = slope_ * row - firstColumn_;
      For* along = b_.loop("diagonal", maximum(diagonals.lower, shift + columns_->lower() + left),
                           minimum(diagonals.upper, shift + columns_->upper() + right),
                           [&](const Value& diagonal) { return Statements{make(row, diagonal)}; });
      return Statements{along};
    });
  }

  Builder b_;
  For* rows_;
  For* columns_;
  Workbench& bench_;
  Dependences dependences_;
  std::vector<Table> tables_;
  std::int64_t slope_ = 1;
  std::int64_t bytesPerCell_ = 0;
  std::int64_t height_ = 0;
  std::int64_t width_ = 0;
  Value firstRow_ = 0;
  Value firstColumn_ = 0;
};

}  // namespace

bool planWavefront(For* original, Workbench& bench) {
  const std::vector<For*> nest = perfectNest(original);
  const VariableSet changed = changedVariables(bench.region);
  const bool isRectangle = std::ranges::all_of(nest, [&](const For* loop) {
    return loop->step() == 1 && isInvariant(loop->lower(), changed) &&
           isInvariant(loop->upper(), changed) && isHarmless(loop->lower()) &&
           isHarmless(loop->upper());
  });
  if (nest.size() != 2 || depthOf(original) != 2 || !isRectangle ||
      !loopsAround(original).empty() ||
      !std::ranges::all_of(collect<Variable>(original), isScalar, &Variable::type))
    return false;
  return bench.attempt(
      original, [&](For* loop) { return Wavefront(loop, perfectNest(loop)[1], bench).run(); });
}

}  // namespace weft
