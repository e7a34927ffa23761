// A copy of the user's code in which the loops that count are For nodes, so that the dependence
// tests can read it. Unlike the nests of transform/nest it relies on no test at run time.
#pragma once

#include "analysis/counted_loop.h"
#include "analysis/dependence/dependences.h"
#include "analysis/effects/store.h"
#include "analysis/preconditions/facts.h"

namespace weft {

class Model {
 public:
  /// `facts` hold where `code` starts. Throws WorkLimit if it is too large.
  Model(const Stmt* code, const Store& store, const Facts& facts, DependenceSolver& solver);

  /// Holds the copy.
  const Block* root() const { return root_; }
  const std::vector<Touch>& touches() const { return touches_; }
  Dependences& dependences() { return *dependences_; }
  const Facts& facts() const { return facts_; }

  /// The innermost statement of the user's that `node` is a copy of, or lies in a copy of.
  Stmt* originalOf(const Node* node) const;
  /// The scalars from outside that each iteration of `loop` sets before it uses them, and that
  /// nothing reads afterwards. The copy gives each iteration its own.
  std::vector<Variable*> privateTo(const Loop* loop) const;

  /// The subscripts and domain of `touch`, if they tell where in its array it lies.
  const Access* accessOf(const Touch& touch) const;

 private:
  void convert(const Loop* loop, Remapping& copies);
  void dropNeedlessWrapping();
  bool staysInRows(const Access& access) const;

  const Store& store_;
  Block* root_;
  Facts facts_;
  std::unordered_map<const Node*, Stmt*> originals_;
  std::vector<std::pair<const Loop*, Variable*>> private_;
  std::vector<Touch> touches_;
  std::optional<Dependences> dependences_;
  std::unordered_map<const Node*, const Access*> accesses_;
};

/// Whether nothing reads what `variable` holds after `stmt`.
bool isDeadAfter(const Stmt* stmt, const Variable* variable, const Escapes& escapes);

/// Why the header of a counted loop would not give the same values again, as the touch at fault.
std::optional<Touch> disturbanceOf(const CountedLoop& counted, const Store& store);

}  // namespace weft
