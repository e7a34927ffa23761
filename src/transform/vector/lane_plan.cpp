#include "transform/vector/lane_plan.h"

#include "analysis/effects/library.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/vector/lane_expressions.h"

namespace weft {
namespace {

const Stmt* topLevelOf(const Node* node, const For* loop) {
  while (node != nullptr && node->parent() != loop->body()) node = node->parent();
  return as<Stmt>(node);
}

/// The top-level statements that must run lane by lane. Nothing if even that is not enough.
std::optional<std::vector<const Stmt*>> serialStatements(const For* loop,
                                                         Dependences& dependences) {
  std::vector<const Stmt*> serial;
  for (const Dependence& dependence : dependences.carried()) {
    const Stmt* from = topLevelOf(dependence.source->statement, loop);
    const Stmt* to = topLevelOf(dependence.sink->statement, loop);
    if (from == to ? holds<For, Loop, Declare>(from) : dependence.source > dependence.sink)
      return std::nullopt;
    if (from == to && !contains(serial, from)) serial.push_back(from);
  }
  return serial;
}

bool fitsLane(const Type* type) { return is<IntegerType, FloatType>(type) && bitsOf(type) <= 64; }

bool isSupported(const Node* node, const For* loop, const Divergence& divergence) {
  if (is<For>(node) && divergence.diverges(node) && !slidingBoundsOf(as<For>(node), loop))
    return false;
  if (const auto* variable = as<Variable>(node)) {
    const auto* declare = as<Declare>(variable->parent());
    const Type* type = variable->type();
    if (declare && declare->value() && !isScalar(type)) return !divergence.varies(variable);
    while (is<ArrayType>(type)) type = elementOf(type);
    return !divergence.varies(variable) || fitsLane(type);
  }
  if (const auto* expr = as<Expr>(node)) {
    if (!divergence.varies(expr) && !is<Assign>(expr)) return true;
    const bool isKnown = is<VariableRef, Index, Member, Convert, Call, Assign, Binary>(expr) ||
                         (is<Select>(expr) && as<Select>(expr)->whenTrue()) ||
                         (is<Unary>(expr) && as<Unary>(expr)->op() <= UnaryOp::Protect);
    if (!isKnown || !fitsLane(expr->type()) || asBinary(expr, BinaryOp::Comma)) return false;
    // Addresses are worked out one lane at a time.
    if (isMemoryAccess(expr)) return pathOf(expr).root != nullptr;
    const Variable* assigned = is<Assign>(expr) ? variableOf(as<Assign>(expr)->target()) : nullptr;
    if (assigned && !isWithin(assigned, loop)) return false;
    // At most one lane makes such a store, or there would be a dependence.
    if (is<Assign>(expr) && divergence.varies(expr) &&
        !divergence.varies(as<Assign>(expr)->target()))
      return false;
  }
  bool all = true;
  forEachChild(node, [&](Node* child) {
    all = all && ((is<Call>(node) && child == as<Call>(node)->callee()) ||
                  isSupported(child, loop, divergence));
  });
  return all;
}

class CostCounter {
 public:
  CostCounter(const For* loop, const Divergence& divergence, LanePlan& plan)
      : loop_(loop), divergence_(divergence), plan_(plan) {}

  void add(const Block* body, double runs) {
    constexpr std::int64_t kTypicalTrips = 32;
    constexpr double kTripsWithinBranch = 2;
    plan_.operations += runs * static_cast<double>(operationsIn(body));
    walk(body, [&](Node* node) {
      if (const auto* inner = as<For>(node)) {
        add(inner->body(),
            runs * static_cast<double>(constantOf(tripsOf(inner)).value_or(kTypicalTrips)));
      } else if (const auto* general = as<Loop>(node)) {
        const double total =
            runs * (is<If>(node->parent()->parent()) ? kTripsWithinBranch : kTypicalTrips);
        plan_.operations += total * static_cast<double>(operationsIn(general->condition()));
        for (const Expr* part : collect<Expr>(general->condition())) addLaneByLane(part, total);
        add(general->body(), total);
      } else if (is<Expr>(node)) {
        addLaneByLane(as<Expr>(node), runs);
      }
      return !is<For, Loop>(node);
    });
  }

 private:
  void addLaneByLane(const Expr* expr, double runs) {
    constexpr double kDivision = 8;
    constexpr double kGather = 2;
    if (!divergence_.varies(expr)) return;
    if (const auto* call = as<Call>(expr); call && !LaneExpressions::hasVectorForm(call))
      plan_.calls += runs * 2 * (mathFunctionOf(call).value().cycles + 1);
    const bool isMasked = divergence_.maskOf(expr) != nullptr;
    if (const auto* quotient = as<Binary>(expr);
        quotient && is<IntegerType>(expr->type()) &&
        (quotient->op() == BinaryOp::Divide || quotient->op() == BinaryOp::Remainder) &&
        !is<IntConstant>(quotient->right()) &&
        (isMasked || bitsOf(expr->type()) > 32 || divergence_.varies(quotient->right())))
      plan_.calls += runs * (kDivision + 2);
    if (!isMemoryAccess(expr)) return;
    const Path path = pathOf(expr);
    const bool needsExtracting = std::ranges::any_of(path.steps, [&](const Path::Step& step) {
      return step.subscript &&
             std::ranges::any_of(freeVariables(step.subscript), [&](const Variable* variable) {
               return (variable != loop_->index() || isWithin(path.root, loop_)) &&
                      divergence_.varies(variable);
             });
    });
    if (isWithin(path.root, loop_) ? !needsExtracting
                                   : LaneExpressions::isContiguous(expr, loop_->index(), isMasked))
      return;
    // Only the ends of a loop with sliding bounds run under a mask.
    const bool isInBranch = isMasked && !is<For>(divergence_.maskOf(expr));
    if (!isWithin(path.root, loop_) &&
        LaneExpressions::isReversed(expr, loop_->index(), isInBranch))
      return;
    if (!isWithin(path.root, loop_) && LaneExpressions::asTableLookUp(expr, divergence_)) {
      plan_.scattered += runs * kGather;
      return;
    }
    // Each lane works out its own address, after taking its subscript out of a vector.
    const auto addressing = static_cast<double>(operationsIn(expr) - 1);
    plan_.operations -= runs * addressing;
    plan_.scattered += runs * (1 + addressing + (needsExtracting ? 2 : 0) + (isMasked ? 1 : 0));
  }

  const For* loop_;
  const Divergence& divergence_;
  LanePlan& plan_;
};

}  // namespace

std::optional<Constraints> slidingBoundsOf(const For* inner, const For* loop) {
  Constraints bounds;
  const bool slides = AffineScope(loop).addBounds(inner, bounds) &&
                      std::ranges::all_of(bounds, [&](const Polynomial& bound) {
                        return std::abs(bound.slopeOf(loop->index())) <= 2;
                      });
  return slides ? std::optional(bounds) : std::nullopt;
}

std::optional<LanePlan> planLanes(const For* loop, Dependences& dependences) {
  const auto serial = serialStatements(loop, dependences);
  if (!serial) return std::nullopt;
  const Divergence divergence(loop);
  if (!std::ranges::all_of(loop->body()->statements(), [&](const Stmt* stmt) {
        return contains(*serial, stmt) || isSupported(stmt, loop, divergence);
      })) {
    return std::nullopt;
  }
  LanePlan plan{*serial};
  CostCounter(loop, divergence, plan).add(loop->body(), 1);
  for (const Stmt* stmt : *serial) plan.operations -= static_cast<double>(operationsIn(stmt));
  return plan;
}

}  // namespace weft
