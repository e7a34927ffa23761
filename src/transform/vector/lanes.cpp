#include "transform/vector/lanes.h"

#include "analysis/effects/library.h"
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
constexpr std::int64_t kLargestLocalArray = 1024;

const Stmt* topLevelOf(const Node* node, const For* loop) {
  while (node != nullptr && node->parent() != loop->body()) node = node->parent();
  return as<Stmt>(node);
}

/// The top-level statements that must run lane by lane. Nothing if even that is not enough.
std::optional<std::vector<const Stmt*>> serialStatements(const For* loop,
                                                         Dependences& dependences) {
  std::vector<const Stmt*> serial;
  for (const Dependence& dependence : dependences.all()) {
    if (!dependence.isCarriedByRoot()) continue;
    const Stmt* from = topLevelOf(dependence.source->statement, loop);
    const Stmt* to = topLevelOf(dependence.sink->statement, loop);
    if (from == to ? holds<For, Loop, Declare>(from) : dependence.source > dependence.sink)
      return std::nullopt;
    if (from == to && !contains(serial, from)) serial.push_back(from);
  }
  return serial;
}

bool isWidenable(const Type* type) {
  if (bytesOf(type).value_or(INT64_MAX) > kLargestLocalArray) return false;
  while (is<ArrayType>(type)) type = elementOf(type);
  return bitsOf(type) == 32 || bitsOf(type) == 64;
}

bool isSupported(const Node* node, const For* loop, const Divergence& divergence) {
  if (const auto* inner = as<For>(node);
      inner && (divergence.varies(inner->lower()) || divergence.varies(inner->upper())))
    return false;
  if (const auto* variable = as<Variable>(node)) {
    const auto* declare = as<Declare>(variable->parent());
    const bool isInitializedArray = declare && declare->value() && !isScalar(variable->type());
    return !divergence.varies(variable) || (isWidenable(variable->type()) && !isInitializedArray);
  }
  const auto* expr = as<Expr>(node);
  if (expr != nullptr && !divergence.varies(expr) && !is<Assign>(expr)) return true;
  if (expr != nullptr && !LaneExpressions::supports(expr)) return false;
  if (isMemoryAccess(node)) {
    // Addresses are worked out one lane at a time, except within a local array.
    const Path path = pathOf(expr);
    return !isWithin(path.root, loop) ||
           std::ranges::none_of(path.steps, [&](const Path::Step& step) {
             return step.field || divergence.varies(step.subscript);
           });
  }
  if (const auto* assign = as<Assign>(node);
      assign && variableOf(assign->target()) && !isWithin(variableOf(assign->target()), loop))
    return false;
  bool all = true;
  forEachChild(node, [&](Node* child) {
    all = all && ((is<Call>(node) && child == as<Call>(node)->callee()) ||
                  isSupported(child, loop, divergence));
  });
  return all;
}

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
      if (bitsOf(expr->type()) == 64 && divergence_.varies(expr))
        widest = indexType(loop_->arena());
      return !isMemoryAccess(expr) && !polynomialOf(expr);
    });
    return widest;
  }

  /// Several vectors at once hide the latency of a recurrence, as long as they fit the registers.
  std::int64_t vectorsInFlight(const Machine* machine) const {
    std::int64_t live = 1;
    for (const Stmt* inner : collect<Stmt>(loop_->body())) {
      if (!is<For, Loop>(inner)) continue;
      live = std::max<std::int64_t>(
          live, 1 + std::ranges::count_if(freeVariables(inner), [&](const Variable* variable) {
                  return variable != loop_->index() && divergence_.varies(variable);
                }));
    }
    return std::clamp<std::int64_t>(machine->vectorRegisters() * 7 / 8 / live, 1,
                                    kMostVectorsInFlight);
  }

  Statements run(const Value& first, Type* widest, std::int64_t copies, bool mathSetsErrno) {
    for (std::int64_t copy = 0; copy < copies; ++copy) {
      copies_.emplace_back(loop_, divergence_, first + copy * cast<VectorType>(widest)->lanes(),
                           widest, mathSetsErrno);
    }
    const Block* body = b_.block(block(loop_->body(), Masks(copies)));
    for (VariableRef* use : collect<VariableRef>(body)) {
      if (uniform_.contains(use->variable()))
        use->setVariable(cast<Variable>(uniform_[use->variable()]));
    }
    return body->statements();
  }

 private:
  using Masks = std::vector<Mask>;

  Statements block(const Block* body, const Masks& masks) {
    Statements out;
    for (Stmt* stmt : body->statements()) add(stmt, masks, out);
    return out;
  }

  void add(Stmt* stmt, const Masks& masks, Statements& out) {
    const auto* declare = as<Declare>(stmt);
    const Assign* assign = assignmentOf(stmt);
    if (contains(serial_, stmt)) {
      for (LaneExpressions& copy : copies_) out.push_back(copy.laneByLane(stmt, std::nullopt));
    } else if (declare && divergence_.varies(declare->variable())) {
      for (LaneExpressions& copy : copies_) out.push_back(copy.declareWide(declare->variable()));
      if (declare->value())
        addAssignment(Value(declare->variable()), declare->value(), masks, false, out);
    } else if (assign && divergence_.varies(assign->target())) {
      const bool keepsOtherLanes =
          divergence_.maskOf(stmt) != divergence_.maskOf(pathOf(assign->target()).root);
      addAssignment(assign->target(), assign->value(), masks, keepsOtherLanes, out);
    } else if (!divergence_.diverges(stmt)) {
      auto* copy = cast<Stmt>(cloneNode(stmt, uniform_));
      for (Block* inner : stmt->blocks())
        as<Block>(uniform_[inner])->setStatements(block(inner, masks));
      out.push_back(copy);
    } else if (const auto* branch = as<If>(stmt)) {
      addBranch(branch, masks, out);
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
  /// The copies of the variables and loops that all lanes share.
  Remapping uniform_;
};

}  // namespace

std::optional<LaneCosts> laneCostsOf(const For* loop, Dependences& dependences) {
  const auto serial = serialStatements(loop, dependences);
  const Divergence divergence(loop);
  if (!serial || !std::ranges::all_of(loop->body()->statements(), [&](const Stmt* stmt) {
        return contains(*serial, stmt) || isSupported(stmt, loop, divergence);
      })) {
    return std::nullopt;
  }
  LaneCosts costs;
  for (const Stmt* inner : collect<Stmt>(loop)) {
    if (!is<For, Loop>(inner) || depthOf(inner) > 1) continue;
    costs.operations += operationsIn(inner->blocks()[0]);
    walk(inner->blocks()[0], [&](Node* node) {
      if (!is<Expr>(node) || !divergence.varies(node)) return;
      const auto math = is<Call>(node) ? mathFunctionOf(as<Call>(node)) : std::nullopt;
      if (math && !isOneOf(math->name, {"sqrt", "fabs"})) costs.calls += 2 * math->cycles;
      const bool isScattered =
          isMemoryAccess(node) && !isWithin(pathOf(as<Expr>(node)).root, loop) &&
          !LaneExpressions::isContiguous(as<Expr>(node), loop->index(), divergence.maskOf(node));
      if (!isScattered) return;
      // Each lane works out its own address, after taking its subscript out of a vector.
      const std::int64_t addressing = operationsIn(node) - 1;
      const bool needsExtracting =
          std::ranges::any_of(freeVariables(node), [&](const Variable* variable) {
            return variable != loop->index() && divergence.varies(variable);
          });
      costs.operations -= addressing;
      costs.scattered += 1 + addressing + (needsExtracting ? 2 : 0);
    });
  }
  return costs;
}

For* vectorizeLanes(For* loop, DependenceSolver& solver, const Machine* machine,
                    bool mathSetsErrno) {
  Dependences dependences(loop, solver);
  const bool isScattered = laneCostsOf(loop, dependences).value().scattered > 0;
  Vectorizer vectorizer(loop, serialStatements(loop, dependences).value());
  Type* element = vectorizer.widestType();
  const std::int64_t lanes = machine->vectorBytes() * 8 / bitsOf(element);
  const std::int64_t copies =
      std::min(vectorizer.vectorsInFlight(machine),
               isScattered ? std::max<std::int64_t>(8 / lanes, 1) : kMostVectorsInFlight);
  return inWholeStrips(loop, lanes * copies, [&](const Value& first) {
    return vectorizer.run(first, vectorOf(element, lanes), copies, mathSetsErrno);
  });
}

}  // namespace weft
