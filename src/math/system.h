// Systems of linear equalities and inequalities, and Fourier-Motzkin elimination.
#pragma once

#include <functional>

#include "math/matrix.h"

namespace weft {

/// Each row has a coefficient for each unknown and then a constant. An inequality says that the
/// row's sum is at least zero.
struct System {
  std::size_t unknowns = 0;
  std::vector<Vector> equalities = {};
  std::vector<Vector> inequalities = {};

  auto operator<=>(const System&) const = default;
};

enum class Numbers : std::uint8_t { Real, Integral };

/// A step of the integer test, and the system that it leads to.
enum class Step : std::uint8_t { SolvedEqualities, ExactShadow, RealShadow, DarkShadow, Splinter };

/// Counts elementary steps, and throws WorkLimit when they run out.
class Budget {
 public:
  explicit Budget(std::int64_t steps) : steps_(steps) {}
  void spend(std::size_t steps);

  /// If set, is shown each step with the unknown that it removes.
  std::function<void(Step, std::size_t, const System&)> observer;

 private:
  std::int64_t steps_;
};

/// Scales rows down, which tightens them over the integers, and drops those that repeat or say
/// nothing. Returns false if it meets a contradiction.
bool simplify(System& system, Numbers numbers);

/// The shadow of `system` along `unknown`, whose column becomes zero. Exact over the reals; over
/// the integers it may contain points that no solution casts. Nothing if there is a contradiction.
std::optional<System> eliminate(System system, std::size_t unknown, Numbers numbers,
                                Budget& budget);

/// Whether each integer point of that shadow is cast by an integer solution.
bool eliminatesExactly(const System& system, std::size_t unknown);

/// Replaces the equalities by new unknowns that range over their integer solutions.
std::optional<System> withoutEqualities(const System& system);

/// Decides exactly. Over the integers it adds the dark shadows and splinters of Pugh's Omega test.
bool isFeasible(const System& system, Numbers numbers, Budget& budget);

/// Drops the inequalities that the others imply, over the integers, given `context`.
System withoutRedundancy(System system, const System& context, Budget& budget);

}  // namespace weft
