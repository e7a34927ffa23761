#include "transform/nest/footprint.h"

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// The range of the subscript at `position` over all the accesses.
std::optional<Range> rangeAtStep(const std::vector<const Access*>& accesses, std::size_t position,
                                 const SubscriptRanges& rangeAt) {
  std::optional<Range> all;
  std::vector<const Access*> done;
  for (const Access* access : accesses) {
    const Expr* subscript = access->path.steps[position].subscript;
    const auto isRepeat = [&](const Access* other) {
      return other->domain.constraints == access->domain.constraints &&
             equalTrees(other->path.steps[position].subscript, subscript);
    };
    if (std::ranges::any_of(done, isRepeat)) continue;
    done.push_back(access);
    const std::optional<Range> range = rangeAt(subscript, *access);
    if (!range) return std::nullopt;
    all = all ? hull(*all, *range) : *range;
  }
  return all;
}

/// When some iteration touches a row, so that the table has the entries that the ranges name.
std::optional<Value> whenRowsExist(const Footprint& footprint) {
  Arena& arena = footprint.root->arena();
  Value all = Builder(arena).truth(true);
  bool isCertain = false;
  for (const Access* access : footprint.accesses) {
    const auto when = projectOut(access->domain.constraints, indicesOf(access->domain.loops));
    const Value here = allHold(when.value_or(Constraints{-1}), arena);
    if (!findNode(all, [&](Node* part) { return equalTrees(part, here); })) all = both(all, here);
    const auto isCovered = [&](const Access* other) {
      for (std::size_t at = 0; at < access->path.lastLoad; ++at) {
        if (other->subscripts[at] != access->subscripts[at] || !other->subscripts[at]) return false;
      }
      return other->domain.isExact;
    };
    isCertain = std::ranges::any_of(footprint.accesses, isCovered);
    if (!isCertain) break;
  }
  return isCertain ? std::optional(all) : std::nullopt;
}

/// A table that the nest may never look at can still be read if the system says so.
std::optional<Value> whenTableIsReadable(const Footprint& footprint,
                                         const SubscriptRanges& rangeAt) {
  const Path& path = footprint.accesses[0]->path;
  const bool isOneTable = std::ranges::count(path.table, '*') == 1 &&
                          std::ranges::count(path.table, '[') == 1 && path.steps[0].subscript;
  const auto range = isOneTable ? rangeAtStep(footprint.accesses, 0, rangeAt) : std::nullopt;
  if (!range) return std::nullopt;
  const Value table = footprint.root;
  return Builder(footprint.root)
      .intrinsic(IntrinsicOp::IsReadable, intType(table->arena()),
                 {toIndex(addressOf(table[range->least])),
                  toIndex(addressOf(table[range->greatest + 1]))});
}

}  // namespace

std::vector<Footprint> footprintsOf(const Nest& nest, const std::vector<Access>& accesses) {
  std::vector<Footprint> footprints;
  for (const Access& access : accesses) {
    Variable* root = access.path.root;
    if (isWithin(root, nest.loop) || (isScalar(root->type()) && access.path.steps.empty()))
      continue;
    Type* type =
        isScalar(access.place->type()) && access.path.distinctSteps() == access.path.steps.size()
            ? unqualified(access.place->type())
            : nullptr;
    auto known = std::ranges::find_if(footprints, [&](const Footprint& other) {
      return other.accesses[0]->path.isSameArray(access.path);
    });
    if (known == footprints.end()) {
      known = footprints.insert(
          known, {root, !is<PointerType>(root->type()) && access.path.lastLoad == 0, false, type});
    }
    known->isWritten |= access.isWrite;
    if (known->element != type) known->element = nullptr;
    known->accesses.push_back(&access);
  }
  for (const Nest::Promoted& scalar : nest.promoted) {
    const Path path = pathOf(scalar.place);
    const bool isDeclared = path.steps.empty() || !is<PointerType>(path.root->type());
    footprints.push_back({path.root,
                          isDeclared,
                          scalar.isWritten,
                          unqualified(scalar.place->type()),
                          {},
                          scalar.address,
                          path});
  }
  return footprints;
}

Value Extent::start() const {
  return toIndex(is<PointerType>(base->type()) ? Value(base) : addressOf(base));
}

std::optional<Extent> extentOfStarts(const Footprint& footprint, const SubscriptRanges& rangeAt) {
  Arena& arena = footprint.root->arena();
  const Builder b(arena);
  const Path& first = footprint.accesses[0]->path;
  auto isSafe = footprint.hasRows() ? whenRowsExist(footprint) : b.truth(true);
  if (!isSafe) isSafe = whenTableIsReadable(footprint, rangeAt);
  if (!isSafe) return std::nullopt;
  Extent extent{{b.integer(0), b.integer(0)}, {}, *isSafe};

  Value place = footprint.root;
  for (std::size_t at = 0; at < first.lastLoad; ++at) {
    if (Field* field = first.steps[at].field) {
      place = Member::make(arena, field->type(), place, field);
      continue;
    }
    const auto range = rangeAtStep(footprint.accesses, at, rangeAt);
    if (!range) return std::nullopt;
    place = place[extent.rowIndices.emplace_back(b.variable("row"), *range).first];
  }
  extent.base = place;
  extent.bytes = {extent.start(), extent.start() + 1};
  return extent;
}

std::optional<Extent> extentOf(const Footprint& footprint, const SubscriptRanges& rangeAt) {
  const Builder b(footprint.root);
  if (footprint.scalarAddress != nullptr) {
    return Extent{
        {footprint.scalarAddress, Value(footprint.scalarAddress) + sizeOf(footprint.element)},
        {},
        b.truth(true)};
  }
  Type* type = footprint.root->type();
  if (footprint.isDeclared && (bytesOf(type) || !extentsOf(type).empty())) {
    const Value start = toIndex(addressOf(footprint.root));
    return Extent{{start, start + sizeOf(type)}, {}, b.truth(true), Value(footprint.root)};
  }
  const std::optional<Extent> starts = extentOfStarts(footprint, rangeAt);
  if (!starts) return std::nullopt;
  const Path& first = footprint.accesses[0]->path;
  Extent extent = *starts;
  extent.bytes.upper = extent.bytes.lower;

  // The walk goes as deep as all accesses take the same kind of step.
  type = extent.base->type();
  for (std::size_t at = first.lastLoad; std::ranges::all_of(
           footprint.accesses,
           [&](const Access* access) {
             return at < access->path.steps.size() &&
                    access->path.steps[at].field == first.steps[at].field &&
                    (access->path.steps[at].subscript || first.steps[at].field->bitWidth() < 0);
           });
       ++at) {
    if (const Field* field = first.steps[at].field) {
      extent.bytes = {extent.bytes.lower + field->bitOffset() / 8,
                      extent.bytes.upper + field->bitOffset() / 8};
      type = field->type();
      continue;
    }
    const auto range = rangeAtStep(footprint.accesses, at, rangeAt);
    if (!range && is<ArrayType>(type) && bytesOf(type) && as<ArrayType>(type)->length() > 1) break;
    if (!range && is<ArrayType>(type) && as<ArrayType>(type)->extent()) break;
    if (!range) return std::nullopt;
    type = elementOf(type);
    if (!bytesOf(type) && extentsOf(type).empty()) return std::nullopt;
    extent.bytes = {extent.bytes.lower + saturatingProduct(range->least, sizeOf(type)),
                    extent.bytes.upper + saturatingProduct(range->greatest, sizeOf(type))};
  }
  // A record may end in an array of any length.
  const auto* record = as<RecordType>(type);
  const auto* tail = record && !record->record()->fields().empty()
                         ? as<ArrayType>(record->record()->fields().back()->type())
                         : nullptr;
  if ((tail && tail->length() <= 1) || (!bytesOf(type) && extentsOf(type).empty()))
    return std::nullopt;
  extent.bytes.upper = extent.bytes.upper + sizeOf(type);
  return extent;
}

}  // namespace weft
