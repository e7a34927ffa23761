#include "analysis/effects/names.h"

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

bool declares(const Node* node, const std::string& name) {
  const auto* variable = is<Declare>(node) ? as<Declare>(node)->variable() : as<Variable>(node);
  if (variable != nullptr) return variable->name() == name && !variable->isHidden();
  return is<DeclareType>(node) && contains(namesDeclaredBy(as<Stmt>(node)), name);
}

/// The last of the children of `scope` up to `end` that declares `name`.
Node* lookIn(const Node* scope, const Node* end, const std::string& name) {
  Node* found = nullptr;
  // A loop's annotations stand for its header, which comes after its setup.
  if (is<Annotation>(end) && is<Block>(scope)) return nullptr;
  bool isPast = false;
  forEachChild(scope, [&](Node* child) {
    if (!isPast && declares(child, name)) found = child;
    isPast |= child == end && !is<Annotation>(end);
  });
  return found;
}

/// The type of `node` needs the extents in it, and to look into a record takes its definition.
void addUsesByType(Node* node, const Type* type, std::vector<NameUse>& out) {
  for (const Variable* extent : is<Expr>(node) ? std::vector<Variable*>() : extentsOf(type))
    out.push_back({extent->name(), node, declarationOf(extent)});
  while (elementOf(type) != nullptr) type = elementOf(type);
  if (!is<RecordType>(type)) return;
  const std::string tag = "tag " + as<RecordType>(type)->record()->name();
  if (Node* declaration = lookUp(tag, node)) out.push_back({tag, node, declaration});
}

}  // namespace

std::vector<std::string> namesDeclaredBy(const Stmt* stmt) {
  if (const auto* declare = as<Declare>(stmt)) return {declare->variable()->name()};
  const auto* type = as<DeclareType>(stmt);
  return type ? split(type->otherNames() + type->name(), '\n') : std::vector<std::string>();
}

Node* lookUp(const std::string& name, const Node* site) {
  for (; site->parent() != nullptr && !is<Function>(site); site = site->parent()) {
    if (!is<Block, Loop, Function>(site->parent())) continue;
    if (Node* found = lookIn(site->parent(), site, name)) return found;
  }
  return nullptr;
}

Node* declarationOf(const Variable* variable) {
  if (is<FileSet>(variable->parent())) return nullptr;
  return is<Function>(variable->parent()) ? const_cast<Variable*>(variable) : variable->parent();
}

std::vector<NameUse> namesUsedIn(const Node* tree) {
  std::vector<NameUse> uses;
  const auto add = [&](const std::string& name, Node* site) {
    uses.push_back({name, site, lookUp(name, site)});
  };
  const auto addVariable = [&](const Variable* variable, Node* site) {
    if (declarationOf(variable) == nullptr) return add(variable->name(), site);
    uses.push_back({variable->name(), site, declarationOf(variable)});
  };
  walk(tree, [&](Node* node) {
    if (const auto* mention = as<Mention>(node)) {
      add(mention->name(), node);
      // In `T T;` the type is the outer one.
      Node* own = uses.back().declaration;
      if (own == node->parent() && own->parent() != nullptr) {
        const std::vector<Stmt*> before = is<Block>(own->parent())
                                              ? as<Block>(own->parent())->statements()
                                              : std::vector<Stmt*>();
        const auto at = std::ranges::find(before, own);
        uses.push_back({mention->name(), node,
                        lookUp(mention->name(), at == before.begin() ? own->parent() : at[-1])});
      }
    }
    if (const auto* use = as<FunctionRef>(node)) add(use->function()->name(), node);
    if (is<Member, Index>(node)) addUsesByType(node, as<Expr>(node)->operands()[0]->type(), uses);
    if (is<Declare>(node)) addUsesByType(node, as<Declare>(node)->variable()->type(), uses);
    if (is<DeclareType>(node)) addUsesByType(node, as<DeclareType>(node)->type(), uses);
    forEachReference(node, [&](Node* target) {
      if (is<Variable>(target)) addVariable(as<Variable>(target), node);
    });
  });
  return uses;
}

bool areNamesSound(const Function* function) {
  return !findNode(function->body(), [](Node* node) {
    // Fast versions are printed from the IR, under fresh names.
    if (is<Mention, VariableRef>(node) && enclosing<Versioned>(node)) return false;
    if (const auto* mention = as<Mention>(node))
      return mention->isLocal() && lookUp(mention->name(), node) == nullptr;
    const Variable* variable = variableOf(node);
    if (variable == nullptr || variable->isHidden()) return false;
    const Node* found = lookUp(variable->name(), node);
    return found != declarationOf(variable) &&
           !(is<DeclareType>(found) && declarationOf(variable) == nullptr);
  });
}

}  // namespace weft
