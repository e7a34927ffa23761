#include "analysis/dependence/solver.h"

#include <span>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::int64_t kStepsPerSystem = 200000;

std::vector<std::size_t> unknownsIn(const Vector& row) {
  std::vector<std::size_t> present;
  for (std::size_t at = 0; at + 1 < row.size(); ++at) {
    if (row[at] != 0) present.push_back(at);
  }
  return present;
}

/// The constant bounds of each unknown, and the rows that couple several.
struct Box {
  std::vector<std::optional<Integer>> lower;
  std::vector<std::optional<Integer>> upper;
  std::vector<Vector> coupled;

  /// Returns false if the box becomes empty.
  bool add(const Vector& row) {
    const std::vector<std::size_t> present = unknownsIn(row);
    if (present.empty()) return row.back() >= 0;
    if (present.size() > 1) {
      coupled.push_back(row);
      return true;
    }
    const Integer& slope = row[present[0]];
    auto& low = lower[present[0]];
    auto& high = upper[present[0]];
    const Integer bound =
        slope > 0 ? ceilDivide(-row.back(), slope) : floorDivide(row.back(), -slope);
    if (slope > 0) low = std::max(low.value_or(bound), bound);
    if (slope < 0) high = std::min(high.value_or(bound), bound);
    return !low || !high || *low <= *high;
  }
};

/// The acyclic test. An unknown that the coupled rows push only one way goes to that end of its
/// range, or to infinity. Returns false on a contradiction.
bool settleOneWayUnknowns(Box& box) {
  for (std::size_t unknown = 0; unknown < box.lower.size();) {
    const auto pushes = [&](int sign) {
      return std::ranges::any_of(box.coupled,
                                 [&](const Vector& row) { return row[unknown].sign() == sign; });
    };
    if (pushes(1) == pushes(-1)) {
      ++unknown;
      continue;
    }
    const std::optional<Integer> value = pushes(1) ? box.upper[unknown] : box.lower[unknown];
    std::vector<Vector> rows;
    rows.swap(box.coupled);
    for (Vector& row : rows) {
      if (row[unknown] != 0 && !value) continue;
      row.back() += row[unknown] * value.value_or(0);
      row[unknown] = 0;
      if (!box.add(row)) return false;
    }
    unknown = 0;
  }
  return true;
}

/// The loop residue test. Rows of the form `x - y + c >= 0` are edges of a graph, and are
/// consistent unless it has a negative cycle. Nothing if there are other rows.
std::optional<bool> hasNoNegativeCycle(const Box& box) {
  struct Edge {
    std::size_t from;
    std::size_t to;
    Integer weight;
  };
  const std::size_t zero = box.lower.size();
  std::vector<Edge> edges;
  for (const Vector& row : box.coupled) {
    std::vector<std::size_t> present = unknownsIn(row);
    if (present.size() != 2 || row[present[0]] != -row[present[1]]) return std::nullopt;
    if (row[present[0]] < 0) std::swap(present[0], present[1]);
    edges.push_back({present[0], present[1], floorDivide(row.back(), row[present[0]])});
  }
  for (std::size_t unknown = 0; unknown < zero; ++unknown) {
    if (const auto& low = box.lower[unknown]) edges.push_back({unknown, zero, -*low});
    if (const auto& high = box.upper[unknown]) edges.push_back({zero, unknown, *high});
  }
  Vector distance(zero + 1);
  for (std::size_t round = 0; round <= zero + 1; ++round) {
    bool isStable = true;
    for (const Edge& edge : edges) {
      if (distance[edge.from] + edge.weight >= distance[edge.to]) continue;
      distance[edge.to] = distance[edge.from] + edge.weight;
      isStable = false;
    }
    if (isStable) return true;
  }
  return false;
}

System with(System system, const Vector& inequality) {
  system.inequalities.push_back(inequality);
  return system;
}

/// The distance at `level`, if the equalities alone fix it.
std::optional<std::int64_t> fixedDistance(const System& system, std::size_t level) {
  const auto reduced =
      withoutEqualities({system.unknowns, system.equalities, {difference(system, level, 1, 0)}});
  if (!reduced || !unknownsIn(reduced->inequalities[0]).empty()) return std::nullopt;
  return reduced->inequalities[0].back().toInt64();
}

}  // namespace

Vector difference(const System& system, std::size_t level, int sign, std::int64_t constant) {
  Vector row(system.unknowns + 1);
  row[2 * level] = -sign;
  row[(2 * level) + 1] = sign;
  row.back() = constant;
  return row;
}

bool survivesPermutation(const DirectionVector& vector, const std::vector<int>& order) {
  if (vector.size() < order.size()) return false;
  for (const int level : order) {
    if (vector[level].canBeGreater) return false;
    if (!vector[level].canBeEqual) break;
  }
  return true;
}

bool survivesAnyOrder(const DirectionVector& vector, std::size_t depth) {
  return vector.size() >= depth &&
         std::ranges::none_of(std::span(vector).first(depth), &Direction::canBeGreater);
}

std::string toString(const DirectionVector& vector) {
  constexpr const char* kSigns[] = {"?", ">", "0", ">=", "<", "<>", "<=", "*"};
  std::vector<std::string> entries;
  for (const Direction& entry : vector) {
    const int set =
        (entry.canBeLess ? 4 : 0) + (entry.canBeEqual ? 2 : 0) + (entry.canBeGreater ? 1 : 0);
    entries.push_back(entry.distance ? std::to_string(*entry.distance) : kSigns[set]);
  }
  return "(" + join(entries, ", ") + ")";
}

bool DependenceSolver::isFeasible(const System& system) {
  if (const auto known = memo_.find(system); known != memo_.end())
    return decidedBy(kMemo, known->second);
  return memo_[system] = decide(system);
}

bool DependenceSolver::decidedBy(Test test, bool answer) {
  ++decisions_[test];
  return answer;
}

bool DependenceSolver::decide(const System& system) {
  const std::optional<System> reduced = withoutEqualities(system);
  if (!reduced) return decidedBy(kGcd, false);
  Box box;
  box.lower.resize(reduced->unknowns);
  box.upper.resize(reduced->unknowns);
  for (const Vector& row : reduced->inequalities) {
    if (!box.add(row)) return decidedBy(kSingleVariable, false);
  }
  if (box.coupled.empty()) return decidedBy(kSingleVariable, true);
  if (!settleOneWayUnknowns(box)) return decidedBy(kAcyclic, false);
  if (box.coupled.empty()) return decidedBy(kAcyclic, true);
  if (const auto answer = hasNoNegativeCycle(box)) return decidedBy(kLoopResidue, *answer);
  try {
    Budget budget(kStepsPerSystem);
    return decidedBy(kFourierMotzkin, weft::isFeasible(*reduced, Numbers::Integral, budget));
  } catch (const WorkLimit&) {
    return true;
  }
}

Direction DependenceSolver::directionAt(const System& system, std::size_t level, bool isCarrier) {
  if (const auto distance = fixedDistance(system, level)) {
    return {*distance > 0, *distance == 0, *distance < 0, distance};
  }
  if (isCarrier) return {.canBeLess = true};
  System same = system;
  same.equalities.push_back(difference(system, level, 1, 0));
  return {isFeasible(with(system, difference(system, level, 1, -1))), isFeasible(same),
          isFeasible(with(system, difference(system, level, -1, -1)))};
}

std::vector<DirectionVector> DependenceSolver::directions(const System& system, std::size_t depth,
                                                          bool withinIteration) {
  const auto [known, isNew] = directionMemo_.try_emplace({system, depth, withinIteration});
  std::vector<DirectionVector>& vectors = known->second;
  if (!isNew) return vectors;
  const Direction same = {.canBeEqual = true, .distance = 0};
  System sameSoFar = system;
  for (std::size_t carrier = 0; isFeasible(sameSoFar); ++carrier) {
    if (carrier == depth) {
      if (withinIteration) vectors.emplace_back(depth, same);
      break;
    }
    const System carried = with(sameSoFar, difference(system, carrier, 1, -1));
    if (isFeasible(carried)) {
      DirectionVector& vector = vectors.emplace_back(carrier, same);
      for (std::size_t level = carrier; level < depth; ++level) {
        vector.push_back(directionAt(carried, level, level == carrier));
      }
    }
    sameSoFar.equalities.push_back(difference(system, carrier, 1, 0));
  }
  return vectors;
}

}  // namespace weft
