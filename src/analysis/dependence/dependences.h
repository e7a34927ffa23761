// The data dependences within one nest of counted loops.
//
// Different arrays are taken not to overlap, and subscripts to stay within their dimensions.
// transform/nest establishes both, by proof or by a run-time test, before anyone asks.
#pragma once

#include "analysis/dependence/access.h"
#include "analysis/dependence/domain.h"
#include "analysis/dependence/solver.h"

namespace weft {

/// A read or write of an element, or of a scalar that the nest changes.
struct Access {
  Expr* place;
  Stmt* statement;
  bool isWrite;
  Path path;
  /// One for each distinct step; nothing where it is not affine.
  std::vector<std::optional<Polynomial>> subscripts;
  Domain domain;
  /// How many of the loops around it each have their own copy of the variable.
  std::size_t privateDepth;

  bool isAffine() const {
    return std::ranges::all_of(subscripts,
                               [](const auto& subscript) { return subscript.has_value(); });
  }
  /// Whether the two have the same subscripts in the same iterations.
  bool isAlike(const Access& other) const {
    return path.isSameArray(other.path) && domain.loops == other.domain.loops &&
           subscripts == other.subscripts && (isAffine() || equalTrees(place, other.place)) &&
           domain.unsure == other.domain.unsure && domain.constraints == other.domain.constraints;
  }
  /// Whether the subscripts say exactly which bytes it touches.
  bool isExact() const { return isAffine() && subscripts.size() == path.steps.size(); }
};

struct Dependence {
  const Access* source;
  const Access* sink;
  /// Over the loops around both, from the root inwards.
  DirectionVector directions;

  /// The depth of the loop that carries it, or the number of loops if none does.
  std::size_t carrier() const;
  bool isFlow() const { return source->isWrite && !sink->isWrite; }
  bool isCarriedByRoot() const { return !directions.empty() && carrier() == 0; }
  /// A sentence for the user that names both accesses, as `original` writes them if it has them.
  std::string describe(const Node* original = nullptr) const;
};

std::string describeDependence(const std::string& source, bool sourceWrites,
                               const std::string& sink, bool sinkWrites,
                               const DirectionVector& directions, bool isSure);

/// In order of execution within one iteration.
std::vector<Access> accessesIn(const Node* root, const AffineScope& scope);

class Dependences {
 public:
  Dependences(const For* root, DependenceSolver& solver);
  /// For any code. `facts` hold of its parameters, and `unsteady` variables are none.
  Dependences(const Stmt* root, DependenceSolver& solver, const VariableSet& unsteady,
              Constraints facts);
  Dependences(const Dependences&) = delete;
  Dependences& operator=(const Dependences&) = delete;

  const AffineScope& scope() const { return scope_; }
  const std::vector<Access>& accesses() const { return accesses_; }

  /// Whether some loop counts tiles, so that the bounds of another move by many steps with it.
  bool isTiledByHand() const;

  const std::vector<Dependence>& all();
  /// Those that the root carries.
  std::vector<Dependence> carried();
  /// Those from `source` to a later instance of `sink`.
  std::vector<Dependence> between(const Access& source, const Access& sink);
  /// One that the root carries, other than through the `ignored` variables. A flow, if any is.
  std::optional<Dependence> findCarried(const VariableSet& ignored = {});
  /// Whether the two can touch one element while their `depth` outermost loops stand still.
  bool canMeet(const Access& left, const Access& right, std::size_t depth);

  /// The system whose solutions are the pairs of instances that touch one element. Its first
  /// unknowns are the two indices of each common loop; `depth` receives their number.
  System conflictsOf(const Access& source, const Access& sink, std::size_t& depth) const;

 private:
  AffineScope scope_;
  Constraints context_;
  std::vector<Access> accesses_;
  DependenceSolver& solver_;
  std::optional<std::vector<Dependence>> all_;
};

}  // namespace weft
