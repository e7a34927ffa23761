#include "ir/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "ir/constants.h"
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
  if (const auto* member = as<Member>(node)) {
    require(is<RecordType>(member->base()->type()) && is<Record>(member->field()->parent()), node,
            "it selects from something that is not a record");
  } else if (const auto* call = as<Call>(node)) {
    const auto* type = as<FunctionType>(elementOf(call->callee()->type()));
    require(!type || !type->hasPrototype() || call->arguments().size() >= type->parameters().size(),
            node, "it has too few arguments");
  } else if (const auto* large = as<LargeConstant>(node)) {
    require(exactValueOf(large).has_value(), node, "it is not an integer");
  } else if (const auto* use = as<VariableRef>(node)) {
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

void checkOwnValues(const Node* type) {
  constexpr std::int64_t kWidest = 128;
  require(!is<IntegerType, FloatType>(type) ||
              (bitsOf(as<Type>(type)) > 0 && bitsOf(as<Type>(type)) <= kWidest),
          type, "its width is out of range");
}

/// Such as "main.body.statements[2].condition".
std::string pathTo(const Node* node) {
  constexpr int kMostSteps = 40;
  std::string path;
  for (int steps = 0; node->parent() && !is<Function>(node) && steps < kMostSteps;
       node = node->parent(), ++steps) {
    const FieldInfo& field = node->owningField();
    const auto siblings = node->parent()->nodesAt(&field - node->parent()->kind().fields.data());
    const auto at = std::ranges::find(siblings, node) - siblings.begin();
    path.insert(0, field.form == Form::List ? fmt::format(".{}[{}]", field.name, at)
                                            : fmt::format(".{}", field.name));
  }
  return std::string(is<Function>(node) ? as<Function>(node)->name() : node->kind().name) + path;
}

/// The second walk, which may take every field to be present.
class MeaningChecker {
 public:
  void visit(const Node* node) {
    checkTypes(node);
    if (node->kind().sharing == Sharing::Unique) checkPlacement(node);
    if (const auto* variable = as<Variable>(node)) {
      visible_.insert(variable);
      order_.push_back(variable);
    }
    if (const Variable* used = variableOf(node)) {
      if (!is<FileSet>(used->parent()) && !visible_.contains(used))
        throw Fault{node, fmt::format("'{}' is not in scope", used->name())};
    }
    const std::size_t outer = order_.size();
    forEachChild(node, [&](Node* child) { visit(child); });
    if (order_.size() == outer ||
        !(is<Block, Loop, For, WithScratch, Function>(node) || isForeign(node)))
      return;
    for (; order_.size() > outer; order_.pop_back()) visible_.erase(order_.back());
  }

 private:
  std::unordered_set<const Variable*> visible_;
  std::vector<const Variable*> order_;
};

}  // namespace

std::optional<InputError> findFault(const Node* root) try {
  std::unordered_set<const Node*> types;
  const Node* user = nullptr;
  const std::function<void(Node*)> checkTarget = [&](Node* target) {
    if (target->kind().sharing != Sharing::Shared) {
      require(!is<FileSet>(root) || isWithin(target, root), user,
              "it refers to a node that has no place in the file set");
    } else if (types.insert(target).second) {
      checkOwnFields(target);
      checkOwnValues(target);
      forEachReference(target, checkTarget);
    }
  };
  walk(root, [&](Node* node) {
    user = node;
    checkOwnFields(node);
    forEachReference(node, checkTarget);
  });

  MeaningChecker().visit(root);
  return std::nullopt;
} catch (const Fault& fault) {
  return InputError(positionOf(fault.node),
                    fmt::format("invalid {} at {}: {}", fault.node->kind().name, pathTo(fault.node),
                                fault.message));
}

}  // namespace weft
