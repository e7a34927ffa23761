#include "transform/vector/divergence.h"

#include "analysis/dependence/access.h"
#include "ir/walk.h"

namespace weft {

Divergence::Divergence(const For* loop) : loop_(loop), varying_({loop->index()}) {
  for (std::size_t known = 0; known != varying_.size();) {
    known = varying_.size();
    walk(loop->body(), [&](Node* node) {
      const auto* declare = as<Declare>(node);
      const auto* assign = as<Assign>(node);
      const Variable* target = declare  ? declare->variable()
                               : assign ? pathOf(assign->target()).root
                                        : nullptr;
      if (target == nullptr || !isWithin(target, loop)) return;
      if (varies(node) || maskOf(node) != maskOf(target)) varying_.insert(target);
    });
  }
}

bool Divergence::diverges(const Node* node) const {
  const Expr* condition = is<If>(node)     ? as<If>(node)->condition()
                          : is<Loop>(node) ? as<Loop>(node)->condition()
                                           : nullptr;
  return condition != nullptr && varies(condition);
}

const Node* Divergence::maskOf(const Node* node) const {
  for (node = node->parent(); node != nullptr && node != loop_; node = node->parent()) {
    if (diverges(node)) return node;
  }
  return nullptr;
}

}  // namespace weft
