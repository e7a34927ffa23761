#include "analysis/dataflow/liveness.h"

#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// Where the incoming value of a variable can get to, as a set of these.
using Fate = unsigned;
constexpr Fate kRead = 1, kFallsThrough = 2, kBreaks = 4, kContinues = 8;

bool refersTo(const Node* tree, const Variable* variable) {
  return findNode(tree, [&](Node* node) {
           if (const auto* opaque = as<OpaqueStmt>(node))
             return contains(opaque->mentions(), variable);
           if (const auto* opaque = as<OpaqueExpr>(node))
             return contains(opaque->mentions(), variable);
           return variableOf(node) == variable || is<ComputedGoto>(node);
         }) != nullptr;
}

class Tracker {
 public:
  explicit Tracker(const Variable* variable) : variable_(variable) {}

  Fate through(const Node* node) const {
    if (node == nullptr) return kFallsThrough;
    if (const auto* block = as<Block>(node)) return through(block->statements());
    if (const auto* versioned = as<Versioned>(node)) return through(versioned->original());
    if (const auto* evaluate = as<Evaluate>(node)) return through(evaluate->expression());
    if (const auto* comma = asBinary(as<Expr>(node), BinaryOp::Comma)) {
      return then(through(comma->left()), [&] { return through(comma->right()); });
    }
    if (const auto* assign = as<Assign>(node);
        assign && assign->op() == BinaryOp::None && variableOf(assign->target()) == variable_) {
      return through(assign->value()) & ~kFallsThrough;
    }
    if (const auto* declare = as<Declare>(node); declare && declare->variable() == variable_)
      return 0;
    if (const auto* branch = as<If>(node)) {
      return then(through(branch->condition()),
                  [&] { return through(branch->whenTrue()) | through(branch->whenFalse()); });
    }
    if (const auto* loop = as<Loop>(node)) {
      return then(through(loop->setup()), [&] { return fromTopOf(loop); });
    }
    if (const auto* loop = as<For>(node)) {
      return through(loop->lower()) | through(loop->upper()) | fromTopOf(loop);
    }
    if (is<Break>(node)) return kBreaks;
    if (is<Continue>(node)) return kContinues;
    if (refersTo(node, variable_)) return kRead;
    for (const Goto* jump : collect<Goto>(node)) {
      if (followed_.insert(jump->label()).second && isLiveAfter(jump->label())) return kRead;
    }
    if (is<Return, Goto>(node)) return 0;
    return holds<Break, Continue>(node) ? kFallsThrough | kBreaks | kContinues : kFallsThrough;
  }

  Fate through(std::span<Stmt* const> statements) const {
    Fate fate = kFallsThrough;
    for (const Stmt* stmt : statements) {
      if ((fate & kFallsThrough) == 0 || (fate & kRead) != 0) break;
      fate = (fate & ~kFallsThrough) | through(stmt);
    }
    return fate;
  }

  /// From the start of any iteration, supposing that the loop may end or go on.
  Fate fromTopOf(const Stmt* loop) const {
    Fate inside = through(loop->blocks()[0]);
    if (const auto* general = as<Loop>(loop)) {
      inside |= through(general->condition()) | through(general->step());
    }
    return (inside & kRead) | kFallsThrough;
  }

  bool isLiveAfter(const Stmt* stmt) const;

 private:
  template <class Next>
  static Fate then(Fate first, const Next& next) {
    return (first & kFallsThrough) != 0 ? (first & ~kFallsThrough) | next() : first;
  }

  const Variable* variable_;
  mutable std::unordered_set<const Label*> followed_;
};

bool Tracker::isLiveAfter(const Stmt* stmt) const {
  Fate fate = kFallsThrough;
  const Node* node = stmt;
  for (; node->parent() != nullptr && fate != 0 && (fate & kRead) == 0; node = node->parent()) {
    const Node* parent = node->parent();
    if (const auto* block = as<Block>(parent)) {
      const std::vector<Stmt*> all = block->statements();
      if ((fate & kFallsThrough) != 0) {
        fate = (fate & ~kFallsThrough) | through({std::ranges::find(all, node) + 1, all.end()});
      }
      const Node* declaration = variable_->parent();
      if (declaration != nullptr && declaration->parent() == block) return (fate & kRead) != 0;
    } else if (is<Loop, For>(parent)) {
      if (!is<Block>(node)) return true;
      fate = fromTopOf(as<Stmt>(parent));
    } else if (is<Switch>(parent)) {
      fate = (fate & kContinues) | kFallsThrough;
    } else if (!is<If, Versioned, WithScratch>(parent)) {
      return !is<Function>(parent);
    }
  }
  return fate != 0;
}

}  // namespace

bool readsIncoming(const Stmt* stmt, const Variable* variable) {
  return (Tracker(variable).through(stmt) & kRead) != 0;
}

bool isLiveAfter(const Stmt* stmt, const Variable* variable) {
  return Tracker(variable).isLiveAfter(stmt);
}

}  // namespace weft
