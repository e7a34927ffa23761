#include "analysis/effects/effects.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

constexpr int kLargestValue = 80;

/// The expression that each variable is known to equal.
using Known = std::unordered_map<const Variable*, Expr*>;

/// The address of a variable holds as long as the variable lasts.
void forget(Known& known, const VariableSet& changed, bool areGone = false) {
  if (changed.empty()) return;
  std::erase_if(known, [&](const auto& entry) {
    const auto* address = as<AddressOf>(entry.second);
    const bool isLasting = !areGone && address && is<VariableRef>(address->place());
    return changed.contains(entry.first) || (!isLasting && !isInvariant(entry.second, changed));
  });
}

class Propagator {
 public:
  Propagator(Block* root, Overlap overlap) : escapes_(root) {
    movesPointerLoads_ = overlap == Overlap::RuledOut &&
                         findNode(root, [](Node* node) {
                           return isMemoryAccess(node) && !isLoad(node) &&
                                  !is<IntegerType, FloatType>(as<Expr>(node)->type());
                         }) == nullptr;
  }

  void visit(Stmt* stmt, Known& known) {
    if (auto* block = as<Block>(stmt)) {
      VariableSet local;
      for (Stmt* part : block->statements()) {
        visit(part, known);
        if (const auto* declare = as<Declare>(part)) local.insert(declare->variable());
      }
      forget(known, local, true);
    } else if (is<Label, Case>(stmt)) {
      known.clear();
    } else if (const auto* declare = as<Declare>(stmt)) {
      assign(declare->variable(), declare->value(), known);
    } else if (const Assign* store = assignmentOf(stmt); store && variableOf(store->target())) {
      assign(variableOf(store->target()), store->value(), known);
    } else if (auto* branch = as<If>(stmt)) {
      use(branch->condition(), known);
      Known other = known;
      visit(branch->whenTrue(), known);
      visit(branch->whenFalse(), other);
      std::erase_if(known, [&](const auto& entry) {
        return !other.contains(entry.first) || !equalTrees(entry.second, other[entry.first]);
      });
    } else {
      visitOther(stmt, known);
    }
  }

  int changes = 0;

 private:
  /// Only what holds all the way through a loop or a switch is used in it, or after it.
  void visitOther(Stmt* stmt, Known& known) {
    if (auto* loop = as<For>(stmt)) {
      use(loop->lower(), known);
      use(loop->upper(), known);
    }
    forget(known, changedVariables(stmt));
    if (holds<Label>(stmt) || (!is<Switch>(stmt) && holds<Case>(stmt))) known.clear();
    if (is<Assembly>(stmt)) return;
    forEachChild(stmt, [&](Node* child) {
      Known inside = known;
      if (is<Expr>(child)) use(as<Expr>(child), inside);
      if (is<Stmt>(child)) visit(as<Stmt>(child), inside);
    });
  }

  void assign(const Variable* variable, Expr* value, Known& known) {
    if (value != nullptr) value = use(value, known);
    forget(known, {variable});
    const bool isWorthKeeping = value && escapes_.isPrivateScalar(variable) &&
                                !findNote(variable, "parameter") && !mentions(value, variable) &&
                                isWorthPropagating(value);
    if (isWorthKeeping) known[variable] = clone(value);
  }

  Expr* use(Expr* expr, Known& known) {
    if (holds<Assign, BlockExpr>(expr)) forget(known, changedVariables(expr));
    if (holds<BlockExpr>(expr)) return expr;
    const auto replacement = [&](Expr* part) -> Expr* {
      const auto found = known.find(variableOf(part));
      if (found == known.end() || roleOf(part) != Role::Read) return nullptr;
      return convert(part->type(), clone(found->second));
    };
    changes += rewrite<VariableRef>(expr, replacement);
    Expr* whole = replacement(expr);
    changes += whole ? 1 : 0;
    return whole ? as<Expr>(expr->replaceWith(whole)) : expr;
  }

  /// Index arithmetic and addresses tell the dependence test something. Other values would only be
  /// computed twice.
  bool isWorthPropagating(const Expr* value) const {
    if (is<FloatConstant>(value)) return true;
    int size = 0;
    return !is<FloatType>(value->type()) &&
           findNode(value, [&](Node* node) {
             const auto* part = as<Expr>(node);
             if (++size > kLargestValue || part == nullptr || part->type()->isVolatile())
               return true;
             if (isLoad(part)) return !movesPointerLoads_ || !is<PointerType>(part->type());
             if (const Variable* variable = variableOf(part)) {
               return roleOf(part) == Role::Read &&
                      (is<FloatType>(part->type()) || !escapes_.isPrivateScalar(variable));
             }
             if (const auto* operation = as<Binary>(part)) {
               return operation->op() >= BinaryOp::BitAnd && operation->op() <= BinaryOp::Comma;
             }
             if (is<Convert, Unary>(part)) return is<FloatType>(part->type());
             return !is<IntConstant, AddressOf, Index, Member>(part);
           }) == nullptr;
  }

  Escapes escapes_;
  bool movesPointerLoads_;
};

}  // namespace

int propagateValues(Block* root, Overlap overlap) {
  Propagator propagator(root, overlap);
  Known known;
  propagator.visit(root, known);
  return propagator.changes;
}

}  // namespace weft
