#include "transform/nest/overlap_test.h"

#include <fmt/core.h>

#include <map>
#include <ranges>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "transform/nest/footprint.h"

namespace weft {
namespace {

constexpr int kCyclesPerRow = 50;

/// The user's own variable that a copy or a view stands for, if there is one.
const Variable* originOf(const Variable* variable) {
  while (variable != nullptr && variable->isHidden()) {
    const auto* declare = as<Declare>(variable->parent());
    const Expr* value = declare ? declare->value() : nullptr;
    while (is<Convert>(value)) value = as<Convert>(value)->operand();
    variable = variableOf(value);
  }
  return variable;
}

bool shareStorage(const Variable* a, const Variable* b) {
  const auto endOf = [](const Variable* variable) {
    return variable->storageOffset() + bytesOf(variable->type()).value();
  };
  return a->storage() && a->storage() == b->storage() && a->storageOffset() < endOf(b) &&
         b->storageOffset() < endOf(a);
}

class OverlapTester {
 public:
  OverlapTester(const Nest& nest, const ObjectStarts& objects, bool isPortable)
      : nest_(nest),
        objects_(objects),
        isPortable_(isPortable),
        arena_(nest.block->arena()),
        b_(arena_),
        scope_(nest.loop),
        accesses_(accessesIn(nest.loop, scope_)),
        footprints_(footprintsOf(nest, accesses_)) {}

  OverlapTest run() {
    for (const Footprint& footprint : footprints_) extents_.push_back(extentOf(footprint, ranges_));
    named_.resize(footprints_.size());
    isSorted_.resize(footprints_.size());
    for (std::size_t one = 0; one < footprints_.size(); ++one) {
      if (footprints_[one].isWritten && footprints_[one].hasRows()) separate(one, one);
      for (std::size_t other = 0; other < one; ++other) {
        if (footprints_[one].isWritten || footprints_[other].isWritten) separate(other, one);
      }
    }
    test_.steps.insert(test_.steps.end(), conditions_.begin(), conditions_.end());
    if (std::ranges::count(isSorted_, true) > 0) addRowTest();
    return test_;
  }

 private:
  // A test is preferred to a proof that leans on C's rules, which working programs do break.
  void separate(std::size_t first, std::size_t second) {
    const Footprint& a = footprints_[first];
    const Footprint& b = footprints_[second];
    if (a.isDeclared && b.isDeclared && a.root != b.root && shareStorage(a.root, b.root)) {
      throw Obstacle{
          fmt::format("'{}' and '{}' share their memory", a.root->name(), b.root->name()),
          "declare that memory the same way everywhere, without EQUIVALENCE", positionOf(b.root)};
    }
    if (first != second && areDistinctVariables(a, b)) return;
    // What Fortran forbids needs no test in code that is meant to be read.
    if (isPortable_ && isFortran(nest_.unit) && (areRestricted(a, b) || areRestricted(b, a)))
      return;
    const bool involvesRows = a.hasRows() || b.hasRows();
    if (involvesRows && first != second && haveDifferentTypes(a, b)) return;
    if (extents_[first] && extents_[second] && !(involvesRows && isPortable_)) {
      if (involvesRows) {
        isSorted_[first] = isSorted_[second] = true;
      } else {
        const Interval x = bytesOf(first);
        const Interval y = bytesOf(second);
        const Value areApart = either(atMost(x.upper, y.lower), atMost(y.upper, x.lower));
        // The extent of a subscript that is not affine may be wider than its object.
        const bool areObjects =
            !(isExact(a) && isExact(b)) && a.root != b.root && startsObject(a) && startsObject(b);
        require(areObjects ? either(areApart, unequal(startOf(a), startOf(b))) : areApart);
      }
      return;
    }
    if (first != second && (haveDifferentTypes(a, b) || areRestricted(a, b) || areRestricted(b, a)))
      return;
    if (a.root != b.root && startsObject(a) && startsObject(b))
      return require(unequal(startOf(a), startOf(b)));
    if (involvesRows && !isPortable_ && sortByStart(first) && sortByStart(second)) return;
    const Footprint& vague = extents_[first] ? b : a;
    const Expr* place = (vague.accesses.empty() ? &vague == &a ? b : a : vague).accesses[0]->place;
    if (first == second) {
      throw Obstacle{fmt::format("the rows of '{}' may overlap each other", spell(place)),
                     "store the rows in one array", positionOf(place)};
    }
    throw Obstacle{fmt::format("'{}' may overlap '{}', and the extent of '{}' cannot be tested",
                               a.root->name(), b.root->name(), spell(place)),
                   "declare the pointers 'restrict'", positionOf(place)};
  }

  /// If each row starts an object, then rows are apart when their first bytes are.
  bool sortByStart(std::size_t number) {
    const Footprint& footprint = footprints_[number];
    const auto starts = footprint.scalarAddress ? std::nullopt : extentOfStarts(footprint, ranges_);
    if (!starts ||
        !(footprint.hasRows() ? objects_.isStart(starts->base) : startsObject(footprint)))
      return false;
    starts_.emplace(number, *starts);
    isSorted_[number] = true;
    return true;
  }

  /// The bytes that stand for a footprint in the sort.
  Extent sortedExtent(std::size_t number) const {
    if (!extents_[number]) return starts_.at(number);
    Extent extent = extents_[number].value();
    if (starts_.contains(number)) {
      extent.bytes = {minimum(extent.bytes.lower, extent.start()),
                      maximum(extent.bytes.upper, extent.start() + 1)};
    }
    return extent;
  }

  static bool isExact(const Footprint& footprint) {
    return std::ranges::all_of(footprint.accesses, [](const Access* access) {
      return access->isAffine() && access->domain.isExact;
    });
  }

  void require(const Value& condition) { conditions_.push_back(Require::make(arena_, condition)); }

  bool areDistinctVariables(const Footprint& a, const Footprint& b) const {
    if (a.root == b.root && a.isDeclared == b.isDeclared && !a.hasRows() && !b.hasRows()) {
      // `b` is a scalar that was taken out of the array.
      if (a.accesses.empty()) return areEvidentlyApart(a.scalarPath, b.scalarPath);
      return std::ranges::all_of(a.accesses, [&](const Access* access) {
        return (!access->isWrite && !b.isWritten) || areEvidentlyApart(access->path, b.scalarPath);
      });
    }
    const auto isOutOfReach = [&](const Footprint& one) {
      return one.isDeclared && !one.root->isHidden() && !objects_.isReachable(one.root);
    };
    return (a.isDeclared && b.isDeclared) || isOutOfReach(a) || isOutOfReach(b);
  }

  bool haveDifferentTypes(const Footprint& a, const Footprint& b) const {
    if (!nest_.unit->hasStrictAliasing() || !a.element || !b.element) return false;
    return bitsOf(a.element) != 8 && bitsOf(b.element) != 8 &&
           (&a.element->kind() != &b.element->kind() || bitsOf(a.element) != bitsOf(b.element));
  }

  /// `other` must not be based on the restricted pointer.
  bool areRestricted(const Footprint& one, const Footprint& other) const {
    const Variable* pointer = originOf(one.root);
    const Variable* rival = originOf(other.root);
    if (!pointer || !rival || pointer == rival || !pointer->isRestrict() || one.isDeclared ||
        one.hasRows() || other.hasRows())
      return false;
    const auto* function = as<Function>(rival->parent());
    return other.isDeclared || rival->isRestrict() ||
           (function && !changedVariables(function->body()).contains(rival));
  }

  bool startsObject(const Footprint& footprint) const {
    return !footprint.hasRows() &&
           (footprint.isDeclared || objects_.isStart(Value(footprint.root)));
  }

  static Value startOf(const Footprint& footprint) {
    if (footprint.isDeclared && isScalar(footprint.root->type())) return footprint.scalarAddress;
    return toIndex(footprint.isDeclared ? addressOf(footprint.root) : Value(footprint.root));
  }

  Interval bytesOf(std::size_t number) {
    if (!named_[number]) {
      const std::string& name = footprints_[number].root->name();
      const Interval& bytes = extents_[number].value().bytes;
      const Value lower = b_.let(test_.steps, name + "_begin", bytes.lower);
      named_[number] = Interval{lower, b_.let(test_.steps, name + "_end", bytes.upper)};
    }
    return named_[number].value();
  }

  /// Lists the interval of every row, for the run time to sort.
  void addRowTest() {
    Variable* intervals = b_.variable("intervals", pointerTo(indexType(arena_)));
    Statements fill;
    const Value count = b_.let(fill, "count", b_.integer(0));
    Value total = b_.integer(0);
    for (std::size_t number = 0; number < footprints_.size(); ++number) {
      if (!isSorted_[number]) continue;
      const Extent extent = sortedExtent(number);
      test_.steps.push_back(Require::make(arena_, extent.isSafe));
      Statements add = {b_.assign(Value(intervals)[3 * count], extent.bytes.lower),
                        b_.assign(Value(intervals)[3 * count + 1], extent.bytes.upper),
                        b_.assign(Value(intervals)[3 * count + 2], footprints_[number].isWritten),
                        b_.assign(count, count + 1)};
      Value rows = b_.integer(1);
      for (const auto& [index, range] : std::views::reverse(extent.rowIndices)) {
        const auto& [least, greatest] = range;
        add = {b_.loop(index, least, greatest + 1, add)};
        rows = saturatingProduct(rows, maximum(greatest - least + 1, 0));
      }
      fill.insert(fill.end(), add.begin(), add.end());
      total = total + rows;
    }
    const Value areDisjoint = b_.let(test_.steps, "are_disjoint", b_.truth(false));
    fill.push_back(b_.assign(
        areDisjoint,
        b_.intrinsic(IntrinsicOp::RowsAreDisjoint, intType(arena_), {Value(intervals), count})));
    // Sorting takes as much room again.
    Buffer* buffer = Buffer::make(arena_, intervals,
                                  saturatingProduct(total, 2 * 3 * sizeOf(indexType(arena_))));
    test_.steps.insert(test_.steps.end(), {WithScratch::make(arena_, {buffer}, b_.block(fill)),
                                           Require::make(arena_, areDisjoint)});
    test_.work = saturatingProduct(total, kCyclesPerRow);
  }

  const Nest& nest_;
  const ObjectStarts& objects_;
  bool isPortable_;
  Arena& arena_;
  Builder b_;
  AffineScope scope_;
  std::vector<Access> accesses_;
  std::vector<Footprint> footprints_;
  std::vector<std::optional<Extent>> extents_;
  std::map<std::size_t, Extent> starts_;
  SubscriptRanges ranges_ = [this](const Expr* subscript, const Access& access) {
    return rangeOf(subscript, access.domain, scope_);
  };
  std::vector<std::optional<Interval>> named_;
  std::vector<bool> isSorted_;
  Statements conditions_;
  OverlapTest test_ = {{}, b_.integer(0)};
};

}  // namespace

OverlapTest overlapTestFor(const Nest& nest, const ObjectStarts& objects, bool isPortable) {
  return OverlapTester(nest, objects, isPortable).run();
}

}  // namespace weft
