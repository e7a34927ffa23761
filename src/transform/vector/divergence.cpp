#include "transform/vector/divergence.h"

#include "analysis/dependence/access.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {

namespace {

/// Whether `update` runs once in each turn of a loop, and its variable means nothing after that
/// loop. All lanes that are still running then agree on it.
bool countsTurns(const Assign* update) {
  const Variable* counter = variableOf(update->target());
  const auto* loop = as<Loop>(enclosing<Block>(update)->parent());
  const Node* scope = counter ? counter->parent()->parent() : nullptr;
  return loop && scope == loop->parent() && !findNode(scope, [&](Node* node) {
           return variableOf(node) == counter && !isWithin(node, loop) &&
                  roleOf(as<Expr>(node)) != Role::Written;
         });
}

/// The last statement of every way through `block` that does not set `flag`, if that is one.
Stmt* lastUnless(const Block* block, const Variable* flag) {
  const auto sets = [&](const Block* side) {
    const Assign* last =
        side->statements().empty() ? nullptr : assignmentOf(side->statements().back());
    return last && variableOf(last->target()) == flag && isConstant(last->value(), 1);
  };
  Stmt* last = block->statements().empty() ? nullptr : block->statements().back();
  if (const auto* inner = as<Block>(last)) return lastUnless(inner, flag);
  const auto* branch = as<If>(last);
  if (branch == nullptr) return last;
  const Binary* test = asBinary(branch->condition(), BinaryOp::Equal);
  const bool testsFlag = test && variableOf(test->left()) == flag && isConstant(test->right(), 0) &&
                         branch->whenFalse()->statements().empty();
  if (testsFlag || sets(branch->whenFalse())) return lastUnless(branch->whenTrue(), flag);
  return sets(branch->whenTrue()) ? lastUnless(branch->whenFalse(), flag) : nullptr;
}

}  // namespace

void stepCountersTogether(For* loop) {
  for (const Loop* inner : collect<Loop>(loop)) {
    const Binary* goesOn = asBinary(inner->condition(), BinaryOp::And);
    const Binary* stays = goesOn ? asBinary(goesOn->left(), BinaryOp::Equal) : nullptr;
    const Variable* flag =
        stays && isConstant(stays->right(), 0) ? variableOf(stays->left()) : nullptr;
    Stmt* last = flag ? lastUnless(inner->body(), flag) : nullptr;
    const Assign* update = last ? assignmentOf(last) : nullptr;
    auto* step = update ? as<Binary>(update->value()) : nullptr;
    if (step == nullptr || step->op() > BinaryOp::Subtract || !is<IntConstant>(step->right()) ||
        !is<VariableRef>(step->left()) || !equalTrees(step->left(), update->target()) ||
        variableOf(step->left()) == flag || !isWithin(variableOf(step->left()), loop))
      continue;
    Block* home = cast<Block>(last->parent());
    inner->body()->addToStatements(last);
    // A lane that leaves now takes one more step, which nobody sees.
    countsTurns(update) ? step->setWraps(true) : home->addToStatements(last);
  }
}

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
      if (varies(node) || (maskOf(node) != maskOf(target) && !(assign && countsTurns(assign))))
        varying_.insert(target);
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
