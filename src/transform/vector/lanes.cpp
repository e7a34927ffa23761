#include "transform/vector/lanes.h"

#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"
#include "transform/vector/lane_expressions.h"

namespace weft {
namespace {

constexpr std::int64_t kMostVectorsInFlight = 4;

class Vectorizer {
 public:
  Vectorizer(const For* loop, std::vector<const Stmt*> serial)
      : b_(loop), loop_(loop), divergence_(loop), serial_(std::move(serial)) {}

  /// The widest type that is computed in lanes.
  Type* widestType() const {
    Type* widest = intType(loop_->arena());
    walk(loop_->body(), [&](Node* node) {
      const auto* expr = as<Expr>(node);
      if (expr == nullptr) return true;
      if (is<For>(expr->parent()) || divergence_.gapOf(expr)) return false;

      if (bitsOf(expr->type()) == 64 && divergence_.varies(expr))
        widest = indexType(loop_->arena());
      return !isMemoryAccess(expr) && !divergence_.progressionOf(expr);
    });
    return widest;
  }

  /// Several vectors at once hide the latency of a recurrence, as long as they fit the registers.
  std::int64_t vectorsInFlight(const Machine* machine) const {
    // A long body has enough to do meanwhile, and copies of it are slow to compile.
    constexpr std::size_t kLongBody = 700;
    if (collect<Expr>(loop_).size() > kLongBody) return 1;
    std::int64_t live = 1;
    for (const Stmt* inner : collect<Stmt>(loop_->body())) {
      if (!is<For, Loop>(inner)) continue;
      live = std::max<std::int64_t>(
          live, 1 + std::ranges::count_if(freeVariables(inner), [&](const Variable* variable) {
                  return variable != loop_->index() && isScalar(variable->type()) &&
                         divergence_.varies(variable);
                }));
    }
    return std::clamp<std::int64_t>(machine->vectorRegisters() * 7 / 8 / live, 1,
                                    kMostVectorsInFlight);
  }

  /// The code for `copies` vectors from iteration `first`. With `isLast`, those may overrun the
  /// loop.
  Statements run(const Value& first, Type* widest, std::int64_t copies, bool isLast,
                 bool mathSetsErrno) {
    const std::int64_t lanes = cast<VectorType>(widest)->lanes();
    first_ = first;
    width_ = lanes * copies;
    copies_.clear();
    Statements out;
    Masks masks(copies);
    for (std::int64_t copy = 0; copy < copies; ++copy) {
      copies_.emplace_back(loop_, divergence_, first + copy * lanes, widest, mathSetsErrno);
      if (!isLast) continue;
      Variable* end = b_.let(out, "end", loop_->upper());
      masks[copy] = b_.let(out, "mask",
                           copies_[copy].condition(less(loop_->index(), end), std::nullopt, out));
    }
    std::ranges::copy(block(loop_->body(), masks), std::back_inserter(out));
    return out;
  }

 private:
  using Masks = std::vector<Mask>;

  Statements block(const Block* body, const Masks& masks) {
    Statements out;
    for (Stmt* stmt : body->statements()) add(stmt, masks, out);
    for (const Stmt* stmt : out) {
      for (VariableRef* use : collect<VariableRef>(stmt)) {
        if (uniform_.contains(use->variable()))
          use->setVariable(cast<Variable>(uniform_[use->variable()]));
      }
    }
    return out;
  }

  void add(Stmt* stmt, const Masks& masks, Statements& out) {
    const auto* declare = as<Declare>(stmt);
    const Assign* assign = assignmentOf(stmt);
    if (contains(serial_, stmt)) {
      for (std::size_t at = 0; at < copies_.size(); ++at)
        out.push_back(copies_[at].laneByLane(stmt, masks[at]));
    } else if (declare && divergence_.varies(declare->variable())) {
      for (LaneExpressions& copy : copies_)
        std::ranges::copy(copy.declareWide(declare->variable()), std::back_inserter(out));
      if (declare->value())
        addAssignment(Value(declare->variable()), declare->value(), masks, false, out);
    } else if (assign && divergence_.varies(assign->target())) {
      const bool keepsOtherLanes =
          divergence_.maskOf(stmt) != divergence_.maskOf(pathOf(assign->target()).root);
      addAssignment(assign->target(), assign->value(), masks, keepsOtherLanes, out);
    } else if (const auto* nested = as<Block>(stmt)) {
      out.push_back(b_.block(block(nested, masks)));
    } else if (!divergence_.diverges(stmt)) {
      for (const Variable* local : collect<Variable>(stmt)) uniform_.erase(local);
      auto* copy = cast<Stmt>(cloneNode(stmt, uniform_));
      for (Block* inner : stmt->blocks())
        as<Block>(uniform_[inner])->setStatements(block(inner, masks));
      out.push_back(copy);
    } else if (const auto* branch = as<If>(stmt)) {
      addBranch(branch, masks, out);
    } else if (const auto* inner = as<For>(stmt)) {
      addSlidingLoop(inner, masks, out);
    } else {
      addLoop(cast<Loop>(stmt), masks, out);
    }
  }

  void addAssignment(Expr* target, Expr* value, const Masks& masks, bool keepsOtherLanes,
                     Statements& out) {
    for (std::size_t at = 0; at < copies_.size(); ++at)
      copies_[at].assign(target, value, masks[at], keepsOtherLanes, out);
  }

  Value anyOf(const Masks& masks) const {
    Value all = masks[0].value();
    for (const Mask& mask : std::span(masks).subspan(1))
      all = binary(BinaryOp::BitOr, all, mask.value());
    return copies_[0].any(all);
  }

  void addBranch(const If* branch, const Masks& masks, Statements& out) {
    Masks yes;
    Masks no;
    for (std::size_t at = 0; at < copies_.size(); ++at) {
      const Value chosen =
          b_.let(out, "mask", copies_[at].condition(branch->condition(), masks[at], out));
      yes.emplace_back(chosen);
      no.emplace_back(
          b_.let(out, "mask",
                 binary(BinaryOp::BitXor, masks[at].value_or(copies_[at].allLanes()), chosen)));
    }
    for (const auto& [side, lanes] :
         {std::pair(branch->whenTrue(), yes), std::pair(branch->whenFalse(), no)}) {
      if (!side->statements().empty()) out.push_back(b_.when(anyOf(lanes), block(side, lanes)));
    }
  }

  /// The iterations that all lanes have need no mask. Those before and after them do.
  void addSlidingLoop(const For* inner, const Masks& masks, Statements& out) {
    const Constraints bounds = slidingBoundsOf(inner, loop_).value();
    Variable* index = loop_->index();
    const auto across = [&](bool isCommon) {
      Constraints corner = bounds;
      for (Polynomial& bound : corner) {
        const bool isFirst = (bound.slopeOf(index) > 0) == isCommon;
        bound = bound.with(index, Polynomial(index) + (isFirst ? 0 : width_ - 1));
      }
      const Interval range = boundsOf(inner->index(), corner).value();
      return Interval{substituted(range.lower, index, first_),
                      substituted(range.upper, index, first_)};
    };
    const Interval common = across(true);
    const Interval all = across(false);
    const auto addPart = [&](const Value& lower, const Value& upper, bool isMasked) {
      For* part = b_.loop(b_.variable(inner->index()->name()), lower, upper, {});
      uniform_[inner->index()] = part->index();
      Statements body;
      Masks active = masks;
      for (std::size_t at = 0; isMasked && at < copies_.size(); ++at)
        active[at] = b_.let(
            body, "mask", copies_[at].condition(allHold(bounds, index->arena()), masks[at], body));
      const Statements work = block(inner->body(), active);
      if (isMasked) body.push_back(b_.when(anyOf(active), work));
      part->body()->setStatements(isMasked ? body : work);
      substitute(part, inner->index(), part->index());
      out.push_back(part);
    };
    if (divergence_.varies(inner->lower()))
      addPart(all.lower, minimum(common.lower, all.upper), true);
    addPart(common.lower, common.upper, false);
    if (divergence_.varies(inner->upper()))
      addPart(maximum(common.lower, common.upper), all.upper, true);
  }

  void addLoop(const Loop* loop, const Masks& masks, Statements& out) {
    Masks running;
    for (std::size_t at = 0; at < copies_.size(); ++at) {
      running.emplace_back(b_.let(out, "running", masks[at].value_or(copies_[at].allLanes())));
    }
    Statements test;
    for (std::size_t at = 0; at < copies_.size(); ++at) {
      const Value goesOn = copies_[at].condition(loop->condition(), running[at], test);
      test.push_back(b_.assign(running[at].value(), goesOn));
    }
    test.push_back(b_.when(logicalNot(anyOf(running)), {Break::make(loop->arena())}));
    Statements body = block(loop->body(), running);
    body.insert(loop->testsFirst() ? body.begin() : body.end(), test.begin(), test.end());
    out.push_back(Loop::make(loop->arena(), nullptr, b_.block(body)));
  }

  Builder b_;
  const For* loop_;
  Divergence divergence_;
  std::vector<const Stmt*> serial_;
  std::vector<LaneExpressions> copies_;
  Value first_ = 0;
  std::int64_t width_ = 0;
  /// The copies of the variables and loops that all lanes share.
  Remapping uniform_;
};

}  // namespace

For* vectorizeLanes(For* loop, const LanePlan& plan, const Machine* machine, bool mathSetsErrno) {
  Vectorizer vectorizer(loop, plan.serial);
  Type* element = vectorizer.widestType();
  const std::int64_t lanes = machine->vectorBytes() * 8 / bitsOf(element);
  const bool isScattered = 20 * plan.scattered > plan.operations;
  // Two threads should each get a strip of an outermost loop.
  const std::int64_t room =
      constantOf(tripsOf(loop)).value_or(INT64_MAX) / (enclosing<For>(loop) ? lanes : 2 * lanes);
  const std::int64_t copies =
      std::max<std::int64_t>(std::min({vectorizer.vectorsInFlight(machine),
                                       isScattered ? 8 / lanes : kMostVectorsInFlight, room}),
                             1);
  const auto vectors = [&](const Value& first, std::int64_t count, bool isLast) {
    return vectorizer.run(first, vectorOf(element, lanes), count, isLast, mathSetsErrno);
  };
  const auto whole = [&](const Value& first) { return vectors(first, copies, false); };
  // Iterations with loops of their own are too long to leave the last few without vectors.
  if (depthOf(loop) == 1 || !isHarmless(loop->upper()))
    return inWholeStrips(loop, lanes * copies, whole);
  return inWholeStrips(loop, lanes * copies, whole, [&](const Value& first) {
    const Builder b(loop);
    const Value left = Value(loop->upper()) - first;
    Stmt* masked = b.loop("vector", 0, ceilDivide(left, lanes), [&](const Value& number) {
      return vectors(first + number * lanes, 1, true);
    });
    if (constantOf(tripsOf(loop))) return Statements{masked};
    // But one is quicker alone, and a loop over channels or the like may have no more.
    For* single = loopLike(loop, first, first + 1, clone(loop->body())->statements());
    return Statements{b.when(equal(left, 1), {single}, {masked})};
  });
}

}  // namespace weft
