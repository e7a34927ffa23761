#include "ir/queries.h"

#include <algorithm>

#include "ir/types.h"
#include "ir/walk.h"

namespace weft {

std::optional<std::int64_t> constantOf(const Expr* expr) {
  const auto* constant = as<IntConstant>(expr);
  return constant ? std::optional(constant->value()) : std::nullopt;
}

Variable* variableOf(const Node* node) {
  const auto* reference = as<VariableRef>(node);
  return reference ? reference->variable() : nullptr;
}

Binary* asBinary(const Expr* expr, BinaryOp op) {
  auto* binary = as<Binary>(expr);
  return binary && binary->op() == op ? binary : nullptr;
}

bool isBitField(const Node* node) {
  return is<Member>(node) && as<Member>(node)->field()->bitWidth() >= 0;
}

bool isComparison(BinaryOp op) { return op >= BinaryOp::Less && op <= BinaryOp::NotEqual; }

BinaryOp mirrored(BinaryOp comparison) {
  using enum BinaryOp;
  switch (comparison) {
    case Less: return Greater;
    case LessEqual: return GreaterEqual;
    case Greater: return Less;
    case GreaterEqual: return LessEqual;
    default: return comparison;
  }
}

BinaryOp opposite(BinaryOp comparison) {
  using enum BinaryOp;
  switch (comparison) {
    case Less: return GreaterEqual;
    case LessEqual: return Greater;
    case Greater: return LessEqual;
    case GreaterEqual: return Less;
    case Equal: return NotEqual;
    default: return Equal;
  }
}

Assign* assignmentOf(const Stmt* stmt) {
  const auto* evaluate = as<Evaluate>(stmt);
  auto* assign = evaluate ? as<Assign>(evaluate->expression()) : nullptr;
  return assign && assign->op() == BinaryOp::None ? assign : nullptr;
}

bool mentions(const Node* tree, const Variable* variable) {
  return findNode(tree, [&](Node* node) { return variableOf(node) == variable; }) != nullptr;
}

std::vector<Variable*> freeVariables(const Node* tree) {
  std::unordered_set<const Variable*> seen;
  for (const Variable* declared : collect<Variable>(tree)) seen.insert(declared);
  std::vector<Variable*> free;
  const auto add = [&](Variable* variable) {
    if (seen.insert(variable).second) free.push_back(variable);
  };
  walk(tree, [&](Node* node) {
    forEachReference(node, [&](Node* target) {
      if (is<Type>(target)) std::ranges::for_each(extentsOf(as<Type>(target)), add);
      if (is<Variable>(target)) add(as<Variable>(target));
    });
  });
  return free;
}

std::vector<For*> loopsAround(const Node* node, const Node* root) {
  std::vector<For*> loops;
  for (; node != root && node->parent() != nullptr; node = node->parent()) {
    auto* loop = as<For>(node->parent());
    if (loop != nullptr && loop->body() == node) loops.push_back(loop);
  }
  std::ranges::reverse(loops);
  return loops;
}

std::vector<For*> perfectNest(For* loop) {
  std::vector<For*> nest;
  while (loop != nullptr) {
    nest.push_back(loop);
    const std::vector<Stmt*> body = loop->body()->statements();
    loop = body.size() == 1 ? as<For>(body[0]) : nullptr;
  }
  return nest;
}

bool isThreaded(const For* loop) {
  return loop->schedule() == Schedule::Parallel || loop->schedule() == Schedule::Pipeline;
}

bool isInPureCode(const Node* node) {
  const auto* above = as<Annotated>(node->parent());
  return above != nullptr && (findNote(above, kPureNote) != nullptr || isInPureCode(above));
}

Spelling* spellingOf(const Variable* variable, const Function* function) {
  const std::vector<Spelling*> all = function->spellings();
  const auto found = std::ranges::find(all, variable, &Spelling::variable);
  return found == all.end() ? nullptr : *found;
}

std::vector<Function*> definedFunctions(const Unit* unit) {
  std::vector<Function*> functions;
  for (Symbol* symbol : unit->symbols()) {
    auto* function = as<Function>(symbol);
    if (function && function->body() && function->home() == unit) functions.push_back(function);
  }
  return functions;
}

bool isForeign(const Node* node) {
  const Kind* kind = &node->kind();
  while (kind != nullptr && kind->extension != nullptr) kind = kind->base;
  return kind == &Stmt::kKind || kind == &Expr::kKind;
}

void annotate(Annotated* node, Annotation* annotation) {
  const bool wasChanged = node->isChanged();
  node->addToAnnotations(annotation);
  node->setChanged(wasChanged);
  walk(annotation, [](Node* part) { part->setChanged(false); });
}

Note* findNote(const Annotated* node, std::string_view name) {
  for (Annotation* annotation : node->annotations()) {
    auto* note = as<Note>(annotation);
    if (note != nullptr && note->name() == name) return note;
  }
  return nullptr;
}

}  // namespace weft
