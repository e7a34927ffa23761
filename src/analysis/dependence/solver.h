// Decides dependence systems with the cascade of Maydan, Hennessy and Lam ("Efficient and exact
// data dependence analysis", 1991): each test is exact for the systems that it accepts, and passes
// the others on to a costlier one. It knows nothing of the IR.
#pragma once

#include <array>
#include <map>

#include "math/system.h"

namespace weft {

/// How the later iteration of one loop stands to the earlier one.
struct Direction {
  bool canBeLess = false;  // the sink's index is greater than the source's
  bool canBeEqual = false;
  bool canBeGreater = false;
  std::optional<std::int64_t> distance = std::nullopt;

  bool isEqual() const { return canBeEqual && !canBeLess && !canBeGreater; }
  bool operator==(const Direction&) const = default;
};

using DirectionVector = std::vector<Direction>;

/// Such as "(0, 2, <, *)".
std::string toString(const DirectionVector& vector);

/// Whether the later iteration stays later with the outer loops in this order of levels.
bool survivesPermutation(const DirectionVector& vector, const std::vector<int>& order);

/// The same for every order of the `depth` outer loops.
bool survivesAnyOrder(const DirectionVector& vector, std::size_t depth);

/// The row `sign * (sink - source) + constant` for the loop at `level`.
Vector difference(const System& system, std::size_t level, int sign, std::int64_t constant);

class DependenceSolver {
 public:
  enum Test : std::uint8_t {
    kGcd,
    kSingleVariable,
    kAcyclic,
    kLoopResidue,
    kFourierMotzkin,
    kMemo
  };

  /// Whether the system has an integer solution. True, to be safe, past the work limit.
  bool isFeasible(const System& system);

  /// In `system`, unknowns 2k and 2k+1 are the source's and the sink's index of the k-th of `depth`
  /// common loops. Returns a vector for each loop that carries a dependence, outermost first, then
  /// one of zeros if `withinIteration` and the two can meet in the same iteration.
  std::vector<DirectionVector> directions(const System& system, std::size_t depth,
                                          bool withinIteration);

  /// How many systems each test has decided.
  const std::array<std::int64_t, kMemo + 1>& decisions() const { return decisions_; }

 private:
  bool decide(const System& system);
  bool decidedBy(Test test, bool answer);
  Direction directionAt(const System& system, std::size_t level, bool isCarrier);

  std::map<System, bool> memo_;
  std::map<std::tuple<System, std::size_t, bool>, std::vector<DirectionVector>> directionMemo_;
  std::array<std::int64_t, kMemo + 1> decisions_ = {};
};

}  // namespace weft
