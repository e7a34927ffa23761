// Dispatch on kinds, iteration, and a walk that its visitor steers. walk.h has the short cuts.
#pragma once

#include <iterator>

#include "ir/walk.h"

namespace weft {

/// The T of a lambda that takes a `T*`.
template <class Lambda, class Result, class T>
std::remove_const_t<T>* parameterOf(Result (Lambda::*)(T*) const);

/// Calls the first handler whose parameter `node` is, and returns whether there was one.
///
///   visit(node, [](If* branch) { ... }, [](Stmt* other) { ... });
template <class... Handlers>
bool visit(Node* node, const Handlers&... handlers) {
  const auto offer = [node]<class Handler>(const Handler& handler) {
    auto* typed = as<std::remove_pointer_t<decltype(parameterOf(&Handler::operator()))>>(node);
    if (typed != nullptr) handler(typed);
    return typed != nullptr;
  };
  return (offer(handlers) || ...);
}

enum class Walk : std::uint8_t { Continue, SkipChildren, Stop };

/// Calls `enter` before a node's children and `leave` after them. Returns false if `enter` stopped
/// it.
template <class Enter, class Leave>
bool traverse(Node* node, const Enter& enter, const Leave& leave) {
  const Walk order = enter(node);
  bool goesOn = order != Walk::Stop;
  if (order == Walk::Continue)
    forEachChild(node, [&](Node* child) { goesOn = goesOn && traverse(child, enter, leave); });
  if (goesOn) leave(node);
  return goesOn;
}

/// Each T in a tree, parents first, found as the loop asks for them. The loop may change the
/// children of the node that it is at.
///
///   for (Call* call : Each<Call>(function)) ...
template <class T>
class Each {
 public:
  using value_type = T*;
  using difference_type = std::ptrdiff_t;

  explicit Each(const Node* root) : pending_{const_cast<Node*>(root)} {
    if (!is<T>(root)) ++*this;
  }

  Each begin() const { return *this; }
  std::default_sentinel_t end() const { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return pending_.empty(); }
  T* operator*() const { return static_cast<T*>(pending_.back()); }
  void operator++(int) { ++*this; }

  Each& operator++() {
    do {
      const Node* done = pending_.back();
      pending_.pop_back();
      const auto first = std::ssize(pending_);
      forEachChild(done, [&](Node* child) { pending_.push_back(child); });
      std::reverse(pending_.begin() + first, pending_.end());
    } while (!pending_.empty() && !is<T>(pending_.back()));
    return *this;
  }

 private:
  std::vector<Node*> pending_;
};

}  // namespace weft
