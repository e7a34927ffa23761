// Store effects of code as the user wrote it, with its calls, pointers and possible overlaps.
#pragma once

#include <unordered_map>

#include "analysis/dependence/access.h"
#include "analysis/effects/effects.h"

namespace weft {

/// One read or write.
struct Touch {
  enum class Reach : std::uint8_t {
    Variable,    // within `variable`
    Pointee,     // within what `variable` points to
    Memory,      // wherever a pointer can lead
    Everything,  // all of that, every static variable, and the world outside
    Errno,
    Rounding,  // the floating-point environment
  };

  Reach reach;
  Variable* variable;
  bool isWrite;
  /// The place, declaration or call that does it.
  Node* site;
  /// Whether `site` is the place itself.
  bool isDirect = false;

  /// Such as "a[i]", or "*p" for what a call does through `p`.
  std::string spelling() const;
};

/// What a call of each function does, in terms of its parameters and of static variables.
class CallEffects {
 public:
  explicit CallEffects(const Unit* /*unit*/ = nullptr) {}
  const std::vector<Touch>& of(const Function* callee);

 private:
  std::unordered_map<const Function*, std::vector<Touch>> known_;
};

/// It describes a function as it is now, and any copies of its code.
class Store {
 public:
  Store(const Function* function, CallEffects& calls);

  /// In order of evaluation, where the language has one.
  std::vector<Touch> touchesOf(const Node* tree) const;
  bool mayOverlap(const Touch& left, const Touch& right) const;
  /// Whether one of `touches` may change what `expr` reads.
  bool mayChange(const std::vector<Touch>& touches, const Expr* expr) const;

  const Escapes& escapes() const { return escapes_; }
  const Unit* unit() const { return function_->home(); }

 private:
  void addTouches(Node* node, std::vector<Touch>& out) const;
  void addCall(Call* call, std::vector<Touch>& out) const;
  bool isReachable(const Variable* variable) const;
  bool areSeparate(const Variable* pointer, const Variable* other) const;
  bool typesMayAlias(const Touch& left, const Touch& right) const;

  const Function* function_;
  CallEffects& calls_;
  Escapes escapes_;
  /// The variables that are assigned after their declaration.
  VariableSet assigned_;
};

}  // namespace weft
