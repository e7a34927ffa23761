#include "transform/inline/call_order.h"

#include "analysis/dependence/access.h"
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// What a call can store to, beyond its own locals.
struct Stores {
  /// The variables, in the caller's terms, that it stores to or through.
  VariableSet roots;
  bool isUnknown = false;

  bool areAny() const { return isUnknown || !roots.empty(); }
};

bool holdsPointers(const Type* type) {
  if (const auto* named = as<RecordType>(type))
    return std::ranges::any_of(named->record()->fields(), holdsPointers, &Field::type);
  return is<ArrayType>(type) ? holdsPointers(elementOf(type)) : is<PointerType>(type);
}

Stores storesOf(const Call* call, std::vector<const Function*> active) {
  const Function* callee = calleeOf(call);
  if (mathFunctionOf(call)) return {};
  if (callee == nullptr || callee->body() == nullptr || contains(active, callee) ||
      active.size() > 8)
    return {{}, true};
  active.push_back(callee);
  const std::vector<Variable*> parameters = callee->parameters();
  const std::vector<Expr*> arguments = call->arguments();
  const VariableSet changed = changedVariables(callee->body());
  Stores stores;
  const auto add = [&](const Variable* root, bool isThroughPointer) {
    if (root && isWithin(root, callee) && !root->isStatic() && !root->isByReference() &&
        is<RecordType>(root->type()) && !holdsPointers(root->type()))
      return;
    const std::size_t position = std::ranges::find(parameters, root) - parameters.begin();
    if (root && !isThroughPointer && !root->isByReference()) {
      if (root->isStatic()) stores.roots.insert(root);
    } else if (root && position < std::min(arguments.size(), parameters.size()) &&
               (root->isByReference() || !changed.contains(root))) {
      for (const Variable* variable : freeVariables(arguments[position])) {
        if (!is<IntegerType>(variable->type()) || holds<AddressOf>(arguments[position]))
          stores.roots.insert(variable);
      }
    } else {
      stores.isUnknown = true;
    }
  };
  for (const Assign* store : collect<Assign>(callee->body())) {
    const Path path = pathOf(store->target());
    add(path.root, std::ranges::any_of(path.steps, is<PointerType>, &Path::Step::container));
  }
  for (const Call* inner : collect<Call>(callee->body())) {
    if (stores.isUnknown) break;
    const Stores nested = storesOf(inner, active);
    stores.isUnknown |= nested.isUnknown;
    for (const Variable* root : nested.roots)
      add(root,
          is<PointerType>(root->type()) || (is<RecordType>(root->type()) && !root->isStatic()));
  }
  return stores;
}

}  // namespace

bool orderMatters(const Call* call, const Escapes& escapes) {
  const Expr* whole = call;
  while (is<Expr, Initializer>(whole->parent())) whole = enclosing<Expr>(whole);
  const Stores stores = whole == call ? Stores() : storesOf(call, {});
  if (!stores.areAny()) return false;
  const bool reachesStatics =
      stores.isUnknown || std::ranges::any_of(stores.roots, &Variable::isStatic);
  // The place that the whole expression stores to is touched after the call.
  const Expr* target = is<Assign>(whole) ? as<Assign>(whole)->target() : nullptr;
  const Variable* stored = target ? pathOf(target).root : nullptr;
  return findNode(whole, [&](Node* node) {
           if (isWithin(node, call) || isWithin(call, node) || node == target) return false;
           if (const auto* other = as<Call>(node))
             return !mathFunctionOf(other) && (reachesStatics || storesOf(other, {}).areAny());
           const Variable* variable = variableOf(node);
           if (variable == nullptr) return stores.isUnknown && isLoad(node);
           if (variable == stored && isWithin(node, target) && !variable->isStatic() &&
               !escapes.hasAddressTaken(variable))
             return false;
           if (!isScalar(variable->type()))
             return stores.roots.contains(variable) && !isWithin(node, target);
           return stores.roots.contains(variable) || escapes.hasAddressTaken(variable) ||
                  (stores.isUnknown && (variable->isStatic() || variable->isByReference()));
         }) != nullptr;
}

}  // namespace weft
