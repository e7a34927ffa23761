#include "math/system.h"

#include <algorithm>
#include <span>

#include "support/error.h"

namespace weft {
namespace {

std::span<const Integer> coefficientsOf(const Vector& row) { return {row.data(), row.size() - 1}; }

Integer contentOf(std::span<const Integer> entries) {
  Integer common;
  for (const Integer& entry : entries) {
    if (entry != 0) common = gcd(common, entry);
    if (common == 1) break;
  }
  return common;
}

void scaleDown(Vector& row, const Integer& divisor) {
  if (divisor <= 1) return;
  for (Integer& entry : row) entry = floorDivide(entry, divisor);
}

/// Combines each lower bound on `unknown` with each upper bound. The dark shadow also leaves room
/// for an integer between them.
System shadow(const System& system, std::size_t unknown, bool isDark, Budget& budget) {
  System result{system.unknowns, system.equalities};
  for (const Vector& lower : system.inequalities) {
    if (lower[unknown] == 0) result.inequalities.push_back(lower);
    if (lower[unknown] <= 0) continue;
    for (const Vector& upper : system.inequalities) {
      if (upper[unknown] >= 0) continue;
      budget.spend(1);
      Vector& row =
          result.inequalities.emplace_back(combine(-upper[unknown], lower, lower[unknown], upper));
      if (isDark) row.back() += (lower[unknown] - 1) * (upper[unknown] + 1);
    }
  }
  return result;
}

void show(Step step, std::size_t unknown, const System& system, const Budget& budget) {
  if (budget.observer) budget.observer(step, unknown, system);
}

struct Choice {
  std::size_t unknown;
  bool isExact;
};

/// The unknown whose elimination is exact over the integers, if any, and adds the fewest rows.
std::optional<Choice> chooseUnknown(const System& system) {
  std::optional<Choice> best;
  std::pair<bool, int> bestCost;
  for (std::size_t unknown = 0; unknown < system.unknowns; ++unknown) {
    int lowers = 0;
    int uppers = 0;
    bool hasLargeLower = false;
    bool hasLargeUpper = false;
    for (const Vector& row : system.inequalities) {
      lowers += row[unknown] > 0 ? 1 : 0;
      uppers += row[unknown] < 0 ? 1 : 0;
      hasLargeLower |= row[unknown] > 1;
      hasLargeUpper |= row[unknown] < -1;
    }
    const std::pair cost(hasLargeLower && hasLargeUpper, (lowers * uppers) - lowers - uppers);
    if (lowers + uppers == 0 || (best && cost >= bestCost)) continue;
    best = Choice{unknown, !cost.first};
    bestCost = cost;
  }
  return best;
}

/// A solution outside the dark shadow must lie close above one of the lower bounds.
bool hasSplinter(const System& system, std::size_t unknown, Budget& budget) {
  Integer steepest = 1;
  for (const Vector& row : system.inequalities) steepest = std::max(steepest, -row[unknown]);
  for (const Vector& lower : system.inequalities) {
    const Integer& slope = lower[unknown];
    if (slope <= 1) continue;
    const Integer last = floorDivide((steepest * slope) - steepest - slope, steepest);
    for (Integer gap = 0; gap <= last; gap += 1) {
      System slice = system;
      slice.equalities.push_back(lower);
      slice.equalities.back().back() += -gap;
      show(Step::Splinter, unknown, slice, budget);
      if (isFeasible(slice, Numbers::Integral, budget)) return true;
    }
  }
  return false;
}

bool hasIntegerPoint(const System& given, Budget& budget) {
  budget.spend(given.inequalities.size() + 1);
  std::optional<System> system = withoutEqualities(given);
  if (system && !given.equalities.empty()) show(Step::SolvedEqualities, 0, *system, budget);
  while (system && simplify(*system, Numbers::Integral)) {
    const std::optional<Choice> choice = chooseUnknown(*system);
    if (!choice) return true;
    System real = shadow(*system, choice->unknown, false, budget);
    show(choice->isExact ? Step::ExactShadow : Step::RealShadow, choice->unknown, real, budget);
    if (!choice->isExact) {
      if (!hasIntegerPoint(real, budget)) return false;
      const System dark = shadow(*system, choice->unknown, true, budget);
      show(Step::DarkShadow, choice->unknown, dark, budget);
      return hasIntegerPoint(dark, budget) || hasSplinter(*system, choice->unknown, budget);
    }
    system = std::move(real);
  }
  return false;
}

}  // namespace

void Budget::spend(std::size_t steps) {
  steps_ -= static_cast<std::int64_t>(steps);
  if (steps_ < 0) throw WorkLimit("the inequalities are too hard");
}

bool simplify(System& system, Numbers numbers) {
  const auto divisorOf = [&](const Vector& row) {
    return contentOf(numbers == Numbers::Integral ? coefficientsOf(row) : std::span(row));
  };
  const auto isConstant = [](const Vector& row) { return contentOf(coefficientsOf(row)) == 0; };
  for (Vector& row : system.equalities) {
    if (isConstant(row) ? row.back() != 0 : !divides(divisorOf(row), row.back())) return false;
    scaleDown(row, divisorOf(row));
  }
  for (Vector& row : system.inequalities) {
    if (isConstant(row) && row.back() < 0) return false;
    scaleDown(row, divisorOf(row));
  }
  std::erase_if(system.equalities, isConstant);
  std::erase_if(system.inequalities, isConstant);
  // Sorting puts the tightest of parallel rows first.
  std::ranges::sort(system.inequalities);
  const auto repeats =
      std::ranges::unique(system.inequalities, [](const Vector& a, const Vector& b) {
        return std::ranges::equal(coefficientsOf(a), coefficientsOf(b));
      });
  system.inequalities.erase(repeats.begin(), repeats.end());
  return true;
}

std::optional<System> eliminate(System system, std::size_t unknown, Numbers numbers,
                                Budget& budget) {
  const auto pivot =
      std::ranges::find_if(system.equalities, [&](const Vector& row) { return row[unknown] != 0; });
  if (pivot == system.equalities.end()) {
    system = shadow(system, unknown, false, budget);
  } else {
    const Vector equation = std::move(*pivot);
    system.equalities.erase(pivot);
    for (auto* rows : {&system.equalities, &system.inequalities}) {
      for (Vector& row : *rows) {
        row = combine(abs(equation[unknown]), row, -row[unknown] * equation[unknown].sign(),
                      equation);
      }
    }
  }
  return simplify(system, numbers) ? std::optional(system) : std::nullopt;
}

bool eliminatesExactly(const System& system, std::size_t unknown) {
  const auto pivot =
      std::ranges::find_if(system.equalities, [&](const Vector& row) { return row[unknown] != 0; });
  if (pivot != system.equalities.end()) return abs((*pivot)[unknown]) == 1;
  const auto isSteep = [&](int sign) {
    return std::ranges::any_of(system.inequalities,
                               [&](const Vector& row) { return row[unknown] * sign > 1; });
  };
  return !isSteep(1) || !isSteep(-1);
}

std::optional<System> withoutEqualities(const System& system) {
  if (system.equalities.empty()) return system;
  std::vector<Vector> left;
  Vector right;
  for (const Vector& row : system.equalities) {
    left.emplace_back(row.begin(), row.end() - 1);
    right.push_back(-row.back());
  }
  const std::optional<Lattice> solutions = solve(Matrix(system.unknowns, left), right);
  if (!solutions) return std::nullopt;
  System result{solutions->basis.rows()};
  for (const Vector& row : system.inequalities) {
    result.inequalities.push_back(solutions->basis * row);
    result.inequalities.back().push_back(dot(solutions->origin, row) + row.back());
  }
  return result;
}

bool isFeasible(const System& system, Numbers numbers, Budget& budget) {
  if (numbers == Numbers::Integral) return hasIntegerPoint(system, budget);
  std::optional<System> rest = system;
  for (std::size_t unknown = 0; rest && unknown < system.unknowns; ++unknown) {
    rest = eliminate(*rest, unknown, numbers, budget);
  }
  return rest && simplify(*rest, numbers);
}

System withoutRedundancy(System system, const System& context, Budget& budget) {
  for (std::size_t at = system.inequalities.size(); at-- > 0;) {
    System violated = system;
    Vector& row = violated.inequalities[at];
    row = combine(-1, row, 0, row);
    row.back() += -1;
    violated.equalities.insert(violated.equalities.end(), context.equalities.begin(),
                               context.equalities.end());
    violated.inequalities.insert(violated.inequalities.end(), context.inequalities.begin(),
                                 context.inequalities.end());
    if (!isFeasible(violated, Numbers::Integral, budget)) {
      system.inequalities.erase(system.inequalities.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }
  return system;
}

}  // namespace weft
