#include "analysis/summary/coverage.h"

#include <map>
#include <ranges>

#include "ir/walk.h"

namespace weft {
namespace {

constexpr int kMostSplits = 400;

/// The instances of `read` whose element an earlier instance of `write` has stored. That one shares
/// the `shared` outer loops' iterations, and with `isCarried`, comes earlier in the next loop.
std::optional<Constraints> coveredBy(const Access& write, const Access& read, std::size_t shared,
                                     bool isCarried) {
  const Builder b(write.place);
  Constraints all = write.domain.constraints;
  const std::size_t bounds = all.size();
  for (const auto& subscript : write.subscripts) all.push_back(subscript.value());
  std::vector<Variable*> own;
  for (const For* loop : std::span(write.domain.loops).subspan(shared)) {
    own.push_back(b.variable(loop->index()->name()));
    for (Polynomial& each : all) each = each.with(loop->index(), own.back());
  }
  for (std::size_t at = 0; at < write.subscripts.size(); ++at) {
    all[bounds + at] = all[bounds + at] - read.subscripts[at].value();
    all.push_back(0 - all[bounds + at]);
  }
  if (isCarried) all.push_back(Polynomial(read.domain.loops[shared]->index()) - own[0] - 1);
  // One index at a time, since the shadow is only exact while the slopes are 1 or -1.
  for (Variable* index : own) {
    const bool isExact = std::ranges::all_of(
        all, [&](const Polynomial& each) { return std::abs(each.slopeOf(index)) <= 1; });
    const auto shadow = isExact ? projectOut(all, {index}) : std::nullopt;
    if (!shadow) return std::nullopt;
    all = *shadow;
  }
  return all;
}

Constraints ordinarySizesIn(const Constraints& condition) {
  constexpr int kOrdinarySize = 16;
  Constraints sizes;
  for (const Polynomial& part : condition) {
    for (Variable* variable : part.variables())
      sizes.push_back(Polynomial(variable) - kOrdinarySize);
  }
  return sizes;
}

/// Whether it takes more than large sizes to meet the condition, such as one exceeding another.
bool needsUnequalSizes(const Constraints& condition) {
  return std::ranges::any_of(condition, [&](const Polynomial& part) {
    return part.variables().size() > 1 && !implies(ordinarySizesIn(condition), part);
  });
}

/// Takes the covers out of the instances of one read, and collects what is left.
struct Subtraction {
  const Access& read;
  std::vector<Constraints>& cases;
  int splits = 0;

  bool leavesLittle(Constraints region, std::span<const Constraints> covers) {
    if (!canHold(region)) return true;
    if (++splits > kMostSplits) return false;
    if (covers.empty()) {
      const auto condition = projectOut(region, indicesOf(read.domain.loops));
      if (condition && std::ranges::count(cases, *condition) == 0) cases.push_back(*condition);
      return !condition || !holdsForOrdinarySizes(*condition) || needsUnequalSizes(*condition);
    }
    if (!canHold(region + covers[0])) return leavesLittle(region, covers.subspan(1));
    for (const Polynomial& side : covers[0]) {
      if (!leavesLittle(region + Constraints{-1 - side}, covers.subspan(1))) return false;
      region.push_back(side);
    }
    return true;
  }
};

/// A subscript that is not affine may be anything within a declared length.
std::optional<Access> withUnknownSubscripts(Access access) {
  for (std::size_t at = 0; at < access.subscripts.size(); ++at) {
    if (access.subscripts[at]) continue;
    const auto* array = as<ArrayType>(access.path.steps[at].container);
    if (array == nullptr || array->length() <= 1) return std::nullopt;
    const Polynomial any = Builder(array).variable("any");
    access.subscripts[at] = any;
    access.domain.constraints =
        access.domain.constraints + Constraints{any, array->length() - 1 - any};
  }
  return access;
}

/// `position` is where the read stands among `accesses`.
std::vector<Constraints> coversOf(const Access& read, const Access* position,
                                  const std::vector<const Access*>& accesses) {
  // Those within the same iterations come first, since they leave the simplest rest.
  std::multimap<std::size_t, Constraints, std::greater<>> covers;
  for (const Access* write : accesses) {
    const Node* unsure = write->domain.unsure;
    if (!write->isWrite || !write->isExact() || (unsure && !isWithin(read.place, unsure)) ||
        write->subscripts.size() > read.subscripts.size() ||
        areEvidentlyApart(write->path, read.path)) {
      continue;
    }
    const std::size_t common = std::ranges::mismatch(write->domain.loops, read.domain.loops).in1 -
                               write->domain.loops.begin();
    // What decides whether the write happens must be the same decision as for the read.
    const auto decided = std::ranges::count_if(
        write->domain.loops, [&](const For* loop) { return unsure && isWithin(unsure, loop); });
    for (auto shared = static_cast<std::size_t>(decided);
         shared < common + (write < position ? 1 : 0); ++shared) {
      if (auto cover = coveredBy(*write, read, shared, shared < common))
        covers.emplace((2 * shared) + (shared < common ? 0 : 1), *cover);
    }
  }
  const auto ordered = std::views::values(covers);
  return {ordered.begin(), ordered.end()};
}

}  // namespace

bool holdsForOrdinarySizes(const Constraints& condition) {
  return canHold(condition + ordinarySizesIn(condition));
}

std::optional<std::vector<Constraints>> exposedCases(const std::vector<const Access*>& accesses) {
  // An access adds nothing to an earlier one of the same elements, unless it is the first to write.
  std::vector<const Access*> distinct;
  for (const Access* access : accesses) {
    const auto subsumes = [&](const Access* earlier) {
      return (earlier->isWrite ? earlier->isExact() : !access->isWrite) &&
             access->isAlike(*earlier);
    };
    if (std::ranges::none_of(distinct, subsumes)) distinct.push_back(access);
  }
  std::vector<Constraints> cases;
  for (const Access* access : distinct) {
    if (access->isWrite) continue;
    const std::optional<Access> read = withUnknownSubscripts(*access);
    if (!read) return std::nullopt;
    const Constraints& region = read->domain.constraints;
    const std::vector<Constraints> covers = coversOf(*read, access, distinct);
    const auto takesAll = [&](const Constraints& cover) {
      return std::ranges::all_of(cover,
                                 [&](const Polynomial& side) { return implies(region, side); });
    };
    if (std::ranges::none_of(covers, takesAll) &&
        !(access->isAffine() && Subtraction{*access, cases}.leavesLittle(region, covers)))
      return std::nullopt;
  }
  return cases;
}

}  // namespace weft
