#include "transform/vector/divergence.h"

#include "analysis/dependence/access.h"
#include "ir/queries.h"
#include "ir/types.h"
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
  if (const auto* inner = as<For>(node)) return varies(inner->lower()) || varies(inner->upper());
  const Expr* condition = is<If>(node)     ? as<If>(node)->condition()
                          : is<Loop>(node) ? as<Loop>(node)->condition()
                                           : nullptr;
  return condition != nullptr && varies(condition);
}

std::optional<Polynomial> Divergence::progressionOf(const Expr* expr) const {
  auto sum = polynomialOf(expr);
  const auto isSteady = [&](const Variable* variable) {
    return variable == loop_->index() || !varies(variable);
  };
  const bool isLinear = sum && !sum->coefficientOf(loop_->index()).mentions(loop_->index()) &&
                        std::ranges::all_of(sum->variables(), isSteady);
  return isLinear ? sum : std::nullopt;
}

std::optional<Polynomial> Divergence::gapOf(const Expr* expr) const {
  constexpr std::int64_t kSteepest = 1000;
  const auto* test = as<Binary>(expr);
  if (test == nullptr || !isComparison(test->op())) return std::nullopt;
  const auto left = progressionOf(test->left());
  const auto right = progressionOf(test->right());
  // The sides are subtracted, which must not overflow.
  const auto isSmall = [&](const Variable* variable) {
    return bitsOf(variable->type()) < 64 || is<For>(variable->parent()) ||
           !isWithin(variable, loop_);
  };
  const bool isModest = left && right && (*left - *right).isAffine() &&
                        std::ranges::all_of((*left - *right).variables(), isSmall);
  const auto slope =
      isModest ? (*left - *right).coefficientOf(loop_->index()).asConstant() : std::nullopt;
  return slope && std::abs(*slope) <= kSteepest && isSignedInteger(test->left()->type())
             ? std::optional(*left - *right)
             : std::nullopt;
}

const Node* Divergence::maskOf(const Node* node) const {
  for (node = node->parent(); node != nullptr && node != loop_; node = node->parent()) {
    if (diverges(node)) return node;
  }
  return nullptr;
}

}  // namespace weft
