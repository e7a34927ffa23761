#include "analysis/summary/regions.h"

#include <fmt/core.h>

#include <ranges>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// The least or, with `sign` -1, the greatest value of `subscript` in the loops around it.
std::optional<Polynomial> extremeOf(Polynomial subscript, int sign, const Access& access,
                                    const AffineScope& scope) {
  for (const For* loop : std::views::reverse(access.domain.loops)) {
    const std::int64_t slope = sign * subscript.slopeOf(loop->index());
    if (slope == 0) continue;
    const auto bound = scope.affine(slope > 0 ? loop->lower() : loop->upper());
    if (!bound) return std::nullopt;
    subscript = subscript.with(loop->index(), slope > 0 ? *bound : *bound - 1);
  }
  return subscript;
}

Region regionOf(const Touch& touch, Model& model) {
  Region region{touch.variable, {}, !touch.isWrite, touch.isWrite};
  const Access* access = model.accessOf(touch);
  const AffineScope& scope = model.dependences().scope();
  for (const Type* type = touch.variable->type();
       elementOf(type) && (region.box.empty() || is<ArrayType>(type)); type = elementOf(type)) {
    const std::size_t at = region.box.size();
    const auto subscript =
        access && at < access->subscripts.size() ? access->subscripts[at] : std::nullopt;
    const auto first = subscript ? extremeOf(*subscript, 1, *access, scope) : std::nullopt;
    const auto last = subscript ? extremeOf(*subscript, -1, *access, scope) : std::nullopt;
    region.box.push_back(first && last ? std::optional(Region::Side{*first, *last}) : std::nullopt);
    region.isTight &= first && last;
  }
  if (!region.isTight) return region.isFull = false, region;

  // Only the bounds of a rectangular nest may limit where it runs.
  region.isTight = access->domain.isExact &&
                   access->domain.constraints.size() == 2 * access->domain.loops.size() &&
                   !holds<Break, Continue, Goto, Return, Switch>(model.root());
  for (const For* loop : access->domain.loops) {
    const auto trips = scope.affine(tripsOf(clone(loop)));
    const auto isIndex = [](const Variable* variable) { return is<For>(variable->parent()); };
    region.isTight &= trips && std::ranges::none_of(freeVariables(loop->lower()), isIndex) &&
                      std::ranges::none_of(trips->variables(), isIndex);
    if (trips && !contains(region.conditions, *trips - 1)) region.conditions.push_back(*trips - 1);
  }
  VariableSet indices;
  region.isFull =
      region.isTight && access->path.steps.size() == region.box.size() &&
      std::ranges::all_of(access->subscripts, [&](const std::optional<Polynomial>& subscript) {
        std::vector<Variable*> moving = subscript->variables();
        std::erase_if(moving, [&](const Variable* each) { return scope.isParameter(each); });
        return moving.empty() ||
               (moving.size() == 1 && std::abs(subscript->slopeOf(moving[0])) == 1 &&
                indices.insert(moving[0]).second);
      });
  return region;
}

void widen(Region& region, const Region& other, const Facts& facts) {
  const auto least = [&](const Polynomial& one, const Polynomial& another) {
    return facts.imply(another - one)   ? std::optional(one)
           : facts.imply(one - another) ? std::optional(another)
                                        : std::nullopt;
  };
  for (std::size_t at = 0; at < region.box.size(); ++at) {
    auto& side = region.box[at];
    const auto& added = other.box[at];
    const auto first = side && added ? least(side->first, added->first) : std::nullopt;
    const auto last = side && added ? least(side->last * -1, added->last * -1) : std::nullopt;
    region.isTight &= first && last;
    region.isFull &= first && last && side->first == added->first && side->last == added->last;
    side = first && last ? std::optional(Region::Side{*first, *last * -1}) : std::nullopt;
  }
  region.isRead |= other.isRead;
  region.isWritten |= other.isWritten;
  region.isTight &= other.isTight;
  region.isFull &= other.isFull;
  for (const Polynomial& condition : other.conditions) {
    if (!contains(region.conditions, condition)) region.conditions.push_back(condition);
  }
}

}  // namespace

std::string Region::toString() const {
  const std::vector<std::string> lowers = split(array->lowerBounds(), ' ');
  std::vector<std::string> sides;
  for (const std::optional<Side>& side : box) {
    const auto end = [&](const Polynomial& position) {
      if (lowers.size() != box.size()) return spell(position);
      return spell(
          withLowerBound(position.toValue(array->arena()), lowers[box.size() - 1 - sides.size()])
              .first);
    };
    sides.push_back(!side ? (lowers.empty() ? "*" : ":")
                    : side->first == side->last
                        ? end(side->first)
                        : end(side->first) + (lowers.empty() ? ".." : ":") + end(side->last));
  }
  if (lowers.empty()) return fmt::format("{}[{}]", array->name(), join(sides, "]["));
  return fmt::format("{}({})", array->name(), join({sides.rbegin(), sides.rend()}, ", "));
}

std::vector<Region> regionsOf(Model& model, bool apart) {
  std::vector<Region> regions;
  for (const Touch& touch : model.touches()) {
    const Variable* array = touch.variable;
    if (array == nullptr || isWithin(array, model.root()) ||
        (touch.reach == Touch::Reach::Variable && !is<ArrayType>(array->type())))
      continue;
    const Region added = regionOf(touch, model);
    const auto known = std::ranges::find_if(regions, [&](const Region& region) {
      return region.array == array && (!apart || region.isWritten == touch.isWrite);
    });
    known == regions.end() ? regions.push_back(added) : widen(*known, added, model.facts());
  }
  return regions;
}

}  // namespace weft
