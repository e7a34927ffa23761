// Affine relations among integer variables before each statement, followed through calls.
//
// One pass over the structure finds them. A loop keeps the facts that its changes cannot break,
// such as the lower bound of a counter that only grows. A function that only this unit can call
// starts with what holds at all of its calls, and a call yields what the callee's returns share.
#pragma once

#include <unordered_map>

#include "analysis/preconditions/facts.h"

namespace weft {

/// It stays true while passes change code and keep its meaning. It knows nothing of new statements.
class Preconditions {
 public:
  explicit Preconditions(const Unit* unit);

  Facts before(const Stmt* stmt);
  /// The block that `branch` always goes to, or null.
  Block* takenSideOf(const If* branch);
  /// To be called when `function` has changed.
  void forget(const Function* function) { analysed_.erase(function); }

  /// What a function returns.
  struct Result {
    Variable* value;
    /// Over `value` and the parameters as they were passed.
    Facts facts;
  };
  const Result& resultOf(const Function* function);

 private:
  struct Analysed {
    std::unordered_map<const Stmt*, Facts> before;
    std::unordered_map<const If*, Block*> takenSides;
    /// Over the callee's parameters, for all calls from here.
    std::unordered_map<const Function*, Facts> entries;
  };
  friend class FactPropagator;

  const Analysed& analysisOf(const Function* function);
  Facts entryOf(const Function* function);

  /// For the functions that are never used but to be called from this unit.
  std::unordered_map<const Function*, std::vector<const Function*>> callers_;
  std::unordered_map<const Function*, Facts> entries_;
  std::unordered_map<const Function*, Analysed> analysed_;
  std::unordered_map<const Function*, Result> results_;
};

/// Whether control can come back into `function` by `longjmp`, which no analysis follows.
bool returnsTwice(const Function* function);

}  // namespace weft
