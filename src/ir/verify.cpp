#include "ir/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

struct Fault {
  const Node* node;
  std::string message;
};

void require(bool holds, const Node* node, std::string_view message) {
  if (!holds) throw Fault{node, std::string(message)};
}

void checkOwnFields(const Node* node) {
  for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
    const FieldInfo& field = node->kind().fields[slot];
    if (field.form == Form::Single && !field.isOptional && node->nodeAt(slot) == nullptr) {
      throw Fault{node, fmt::format("'{}' is missing", field.name)};
    }
    for (const Node* target : node->nodesAt(slot)) {
      require(target->kind().refines(*field.kind), target, "it is in a field of another kind");
      require(!field.owns || target->parent() == node, target, "it has two owners");
    }
  }
}

bool sameType(Type* left, Type* right) { return unqualified(left) == unqualified(right); }

/// C lets compatible pointer and record types differ, so only numbers must match exactly.
bool agree(Type* left, Type* right) {
  return sameType(left, right) || !is<IntegerType, FloatType>(left) ||
         !is<IntegerType, FloatType>(right) ||
         (&left->kind() == &right->kind() && bitsOf(left) == bitsOf(right) &&
          isSignedInteger(left) == isSignedInteger(right));
}

void checkBinary(const Binary* binary) {
  using enum BinaryOp;
  const BinaryOp op = binary->op();
  require(op != None, binary, "it has no operator");
  if (op == Comma || op == And || op == Or) return;
  if (op != ShiftLeft && op != ShiftRight) {
    require(agree(binary->left()->type(), binary->right()->type()), binary,
            "its operands differ in type");
  }
  require(isComparison(op) || agree(binary->type(), binary->left()->type()), binary,
          "its type is not that of its operands");
}

void checkIndex(const Index* index) {
  Type* type = index->base()->type();
  require(!index->subscripts().empty(), index, "it has no subscript");
  for (const Expr* subscript : index->subscripts()) {
    require(is<IntegerType>(subscript->type()), subscript, "a subscript must be an integer");
    type = elementOf(type);
    require(type != nullptr, index, "it has too many subscripts");
  }
  require(agree(type, index->type()), index, "its type is not that of the element");
}

void checkTypes(const Node* node) {
  if (const auto* binary = as<Binary>(node)) checkBinary(binary);
  if (const auto* index = as<Index>(node)) checkIndex(index);
  if (const auto* use = as<VariableRef>(node)) {
    require(agree(use->type(), use->variable()->type()), node, "its type is not the variable's");
  } else if (const auto* assign = as<Assign>(node)) {
    require(is<VariableRef, Index, Member, Lanes, Unary, Temporary, OpaqueExpr>(assign->target()),
            node, "its target is not a place");
    require(assign->op() == BinaryOp::None
                ? agree(assign->target()->type(), assign->value()->type())
                : assign->operationType() != nullptr,
            node, "its value has the wrong type");
  } else if (const auto* declare = as<Declare>(node)) {
    require(!declare->value() || agree(declare->variable()->type(), declare->value()->type()), node,
            "its value has the wrong type");
  } else if (const auto* loop = as<For>(node)) {
    for (Type* type : {loop->index()->type(), loop->lower()->type(), loop->upper()->type()}) {
      require(sameType(type, indexType(node->arena())), node, "it must count in the index type");
    }
    require(loop->step() > 0, node, "its step must be positive");
  } else if (is<Splat, Lanes>(node)) {
    require(is<VectorType>(as<Expr>(node)->type()), node, "its type must be a vector");
  }
}

void checkPlacement(const Node* node) {
  const bool inLoop = is<Break, Continue>(node) && (enclosing<Loop>(node) || enclosing<For>(node));
  if (is<Continue>(node)) require(inLoop, node, "it is outside a loop");
  if (is<Break>(node)) require(inLoop || enclosing<Switch>(node), node, "it has nothing to leave");
  if (is<Case>(node)) require(enclosing<Switch>(node), node, "it is outside a switch");
  if (is<Require, WithScratch>(node)) {
    require(enclosing<Versioned>(node), node, "it has no original to fall back on");
  }
  if (is<Await, Advance>(node)) {
    require(std::ranges::count(loopsAround(node), Schedule::Pipeline, &For::schedule) == 1, node,
            "it is outside a pipeline");
  }
  if (const auto* jump = as<Goto>(node)) {
    require(enclosing<Function>(jump->label()) == enclosing<Function>(node), node,
            "its label is not in this function");
  }
}

class ScopeChecker {
 public:
  void visit(const Node* node) {
    if (const auto* variable = as<Variable>(node)) {
      visible_.insert(variable);
      order_.push_back(variable);
    }
    if (const Variable* used = variableOf(node)) {
      require(is<FileSet>(used->parent()) || visible_.contains(used), node,
              fmt::format("'{}' is not in scope", used->name()));
    }
    const std::size_t outer = order_.size();
    forEachChild(node, [&](Node* child) { visit(child); });
    if (!is<Block, Loop, For, WithScratch, Function>(node)) return;
    for (; order_.size() > outer; order_.pop_back()) visible_.erase(order_.back());
  }

 private:
  std::unordered_set<const Variable*> visible_;
  std::vector<const Variable*> order_;
};

}  // namespace

std::optional<std::string> findFault(const Node* root) try {
  std::unordered_set<const Node*> types;
  const std::function<void(Node*)> checkTarget = [&](Node* target) {
    if (!is<Type>(target) || !types.insert(target).second) return;
    checkOwnFields(target);
    forEachReference(target, checkTarget);
  };
  walk(root, [&](Node* node) {
    checkOwnFields(node);
    forEachReference(node, checkTarget);
  });
  walk(root, [](Node* node) {
    checkTypes(node);
    checkPlacement(node);
  });
  ScopeChecker().visit(root);
  return std::nullopt;
} catch (const Fault& fault) {
  return diagnostic(positionOf(fault.node), fmt::format("invalid {}", fault.node->kind().name),
                    fault.message);
}

}  // namespace weft
