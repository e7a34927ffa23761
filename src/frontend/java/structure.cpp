// javac lays code out in the order of the source, so each statement is a run of blocks that is only
// entered at its first. Any jump that the structure does not imply is written out, so a poor guess
// costs clarity and never meaning.
#include "frontend/java/structure.h"

#include <fmt/core.h>

#include <set>

#include "frontend/java/java.nodes.h"
#include "ir/queries.h"
#include "ir/walk.h"

namespace weft::java {
namespace {

constexpr int kNowhere = BasicBlock::kNowhere;

std::vector<int> successorsOf(const BasicBlock& block) {
  std::vector<int> targets = {block.taken, block.next};
  for (const auto& [key, target] : block.cases) targets.push_back(target);
  std::erase(targets, kNowhere);
  return targets;
}

/// Makes one condition of the blocks that `&&` and `||` became.
std::vector<BasicBlock> withWholeConditions(std::vector<BasicBlock> blocks) {
  std::vector<int> entrances(blocks.size());
  for (const BasicBlock& block : blocks) {
    for (const int target : successorsOf(block)) ++entrances[target];
    for (const auto& catcher : block.catchers) ++entrances[catcher.target];
  }
  std::vector<BasicBlock> merged;
  std::vector<int> firstParts;
  for (int at = 0; at < std::ssize(blocks); ++at) {
    merged.push_back(std::move(blocks[at]));
    firstParts.push_back(at);
    for (; merged.size() > 1; merged.pop_back(), firstParts.pop_back()) {
      BasicBlock& first = merged[merged.size() - 2];
      const BasicBlock& second = merged.back();
      if (!first.condition || !second.condition || !second.statements.empty() ||
          entrances[firstParts.back()] != 1 || first.catchers != second.catchers ||
          (first.taken != second.taken && first.taken != second.next))
        break;
      --entrances[first.taken];
      const bool isEither = first.taken == second.taken;
      first.condition =
          Binary::make(first.condition->arena(), first.condition->type(),
                       isEither ? BinaryOp::Or : BinaryOp::And,
                       isEither ? first.condition : negated(first.condition), second.condition);
      first.taken = second.taken;
      first.next = second.next;
      first.source.end = second.source.end;
    }
  }
  const auto renumber = [&](int& target) {
    if (target != kNowhere)
      target = std::ranges::lower_bound(firstParts, target) - firstParts.begin();
  };
  for (BasicBlock& block : merged) {
    renumber(block.taken);
    renumber(block.next);
    for (auto& [key, target] : block.cases) renumber(target);
    for (auto& catcher : block.catchers) renumber(catcher.target);
  }
  return merged;
}

class Structurer {
 public:
  Structurer(std::vector<BasicBlock> blocks, Arena& arena)
      : blocks_(std::move(blocks)),
        arena_(arena),
        b_(arena),
        predecessors_(blocks_.size()),
        loopEnds_(blocks_.size()) {
    const int count = static_cast<int>(blocks_.size());
    for (int at = 0; at < count; ++at) {
      labels_.push_back(Label::make(arena, fmt::format("at_{}", blocks_[at].source.begin)));
      for (const int target : successorsOf(blocks_[at])) {
        predecessors_[target].push_back(at);
        if (target <= at) loopEnds_[target] = at + 1;
      }
      for (const auto& catcher : blocks_[at].catchers) predecessors_[catcher.target].push_back(at);
    }
    // The last jump back to a loop may be from the middle of an inner loop.
    for (int head = count - 1; head >= 0; --head) {
      for (int at = head + 1; at < loopEnds_[head]; ++at)
        loopEnds_[head] = std::max(loopEnds_[head], loopEnds_[at]);
    }
  }

  Statements run() { return sequence(0, static_cast<int>(blocks_.size()), kNowhere, 0); }

 private:
  struct OpenLoop {
    int head;
    int exit;
    Label* nextTurn;
  };

  /// Whether only the blocks from `first` to before `end` lead to those after `first`.
  bool hasOneEntrance(int first, int end) const {
    for (int at = first + 1; at < end; ++at) {
      for (const int from : predecessors_[at]) {
        if (from < first || from >= end) return false;
      }
    }
    return true;
  }

  Goto* jumpTo(int target) const {
    const auto open = std::ranges::find(loops_, target, &OpenLoop::head);
    return Goto::make(arena_, open == loops_.end() ? labels_[target] : open->nextTurn);
  }

  /// Goes to `target` from a place that would otherwise go to `follow`.
  void jump(int target, int follow, Statements& out) const {
    if (target == follow || target == kNowhere) return;
    if (!loops_.empty() && target == loops_.back().exit) return out.push_back(Break::make(arena_));
    if (!loops_.empty() && target == loops_.back().head)
      return out.push_back(Continue::make(arena_));
    out.push_back(jumpTo(target));
  }

  /// The blocks from `first` to before `end`, for a place that goes on to `follow` and lies in the
  /// first `tries` of their catchers.
  Statements sequence(int first, int end, int follow, std::size_t tries) {
    Statements out;
    const auto placeOf = [&](int at) { return at < end ? at : follow; };
    for (int at = first; at < end;) {
      const bool isOpen = !loops_.empty() && loops_.back().head == at;
      if (!isOpen && placed_.insert(at).second) out.push_back(labels_[at]);
      const int loopEnd =
          !isOpen && loopEnds_[at] <= end && hasOneEntrance(at, loopEnds_[at]) ? loopEnds_[at] : 0;
      const int tryEnd = endOfTry(at, end, tries);
      if (tryEnd > at && tryEnd >= loopEnd) {
        const auto& [caught, target] = blocks_[at].catchers[tries];
        Block* body = b_.block(sequence(at, tryEnd, placeOf(tryEnd), tries + 1));
        out.push_back(JavaTry::make(arena_, caught, body, b_.block({jumpTo(target)})));
        at = tryEnd;
      } else if (loopEnd > at) {
        jump(addLoop(at, tries, out), placeOf(loopEnd), out);
        at = loopEnd;
      } else {
        at = addBlock(at, end, follow, tries, out);
      }
    }
    return out;
  }

  int endOfTry(int first, int end, std::size_t tries) const {
    const auto isCovered = [&](int at) {
      return blocks_[at].catchers.size() > tries &&
             blocks_[at].catchers[tries] == blocks_[first].catchers[tries];
    };
    int last = first;
    while (last < end && isCovered(last)) ++last;
    while (!hasOneEntrance(first, last)) --last;
    return last;
  }

  /// Returns the block that the loop goes on to.
  int addLoop(int head, std::size_t tries, Statements& out) {
    const int end = loopEnds_[head];
    const int leaving = blocks_[head].taken;
    const bool leavesAtTop = leaving != kNowhere && (leaving < head || leaving >= end);
    const int exit = leavesAtTop ? leaving : end < std::ssize(blocks_) ? end : kNowhere;
    loops_.push_back({head, exit, Label::make(arena_, "again_" + labels_[head]->name())});
    Statements body = sequence(head, end, head, tries);
    body.push_back(loops_.back().nextTurn);
    loops_.pop_back();
    Loop* loop = Loop::make(arena_, nullptr, b_.block(body));
    const SourceRange& source = blocks_[head].source;
    loop->setSource({source.file, source.line, source.column});
    annotate(loop,
             JavaLoopSite::make(arena_, source.begin, blocks_[end - 1].source.end,
                                exit == kNowhere ? -1 : std::int64_t{blocks_[exit].source.begin}));
    out.push_back(loop);
    return exit;
  }

  /// Returns the first block that it has not added.
  int addBlock(int at, int end, int follow, std::size_t tries, Statements& out) {
    const BasicBlock& block = blocks_[at];
    const auto placeOf = [&](int position) { return position < end ? position : follow; };
    out.insert(out.end(), block.statements.begin(), block.statements.end());
    if (block.selector != nullptr) {
      out.push_back(switchOf(block));
      return at + 1;
    }
    if (block.condition == nullptr) return jump(block.next, placeOf(at + 1), out), at + 1;

    // Where a target stands among the blocks that are left.
    const auto positionOf = [&](int target) {
      return target > at && target < end ? target : target == follow ? end : kNowhere;
    };
    const auto isStatement = [&](int first, int last) {
      return first < last && hasOneEntrance(first, last) &&
             std::ranges::all_of(
                 predecessors_[first],
                 [&](int from) { return from == at || (from >= first && from < last); });
    };
    const int thenEnd = positionOf(block.taken);
    if (!isStatement(at + 1, thenEnd)) {
      const bool isLast = thenEnd == at + 1;
      Statements away;
      jump(isLast ? block.next : block.taken, placeOf(at + 1), away);
      out.push_back(b_.when(isLast ? negated(block.condition) : block.condition, away));
      if (!isLast) jump(block.next, placeOf(at + 1), out);
      return at + 1;
    }
    int elseEnd = thenEnd;
    for (int last = thenEnd - 1; last > at && elseEnd == thenEnd; --last) {
      for (const int target : successorsOf(blocks_[last])) {
        if (isStatement(thenEnd, positionOf(target))) elseEnd = positionOf(target);
      }
    }
    const Statements whenTrue = sequence(at + 1, thenEnd, placeOf(elseEnd), tries);
    const Statements whenFalse = sequence(thenEnd, elseEnd, placeOf(elseEnd), tries);
    out.push_back(b_.when(negated(block.condition), whenTrue, whenFalse));
    return elseEnd;
  }

  Switch* switchOf(const BasicBlock& block) const {
    Statements arms;
    const auto addArm = [&](Expr* key, int target) {
      arms.insert(arms.end(),
                  {Case::make(arena_, key, nullptr), jumpTo(target), Break::make(arena_)});
    };
    for (const auto& [key, target] : block.cases) {
      if (target != block.next) addArm(Value(key).typed(block.selector->type()), target);
    }
    addArm(nullptr, block.next);
    return Switch::make(arena_, block.selector, b_.block(arms));
  }

  std::vector<BasicBlock> blocks_;
  Arena& arena_;
  Builder b_;
  std::vector<std::vector<int>> predecessors_;
  /// For the head of a loop, the block after its last. Otherwise 0.
  std::vector<int> loopEnds_;
  std::vector<Label*> labels_;
  std::set<int> placed_;
  std::vector<OpenLoop> loops_;
};

}  // namespace

Expr* negated(Expr* condition) {
  if (const auto* negation = as<Unary>(condition); negation && negation->op() == UnaryOp::Not)
    return negation->operand();
  const auto* test = as<Binary>(condition);
  if (test == nullptr || test->op() < BinaryOp::Equal) return logicalNot(condition);
  const bool isLogical = !isComparison(test->op());
  const BinaryOp op = !isLogical                    ? opposite(test->op())
                      : test->op() == BinaryOp::And ? BinaryOp::Or
                                                    : BinaryOp::And;
  return Binary::make(test->arena(), test->type(), op,
                      isLogical ? negated(test->left()) : test->left(),
                      isLogical ? negated(test->right()) : test->right());
}

Statements structured(std::vector<BasicBlock> blocks, Arena& arena) {
  return Structurer(withWholeConditions(std::move(blocks)), arena).run();
}

}  // namespace weft::java
