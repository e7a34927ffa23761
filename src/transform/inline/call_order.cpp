#include "transform/inline/call_order.h"

#include <functional>
#include <ranges>

#include "analysis/dependence/access.h"
#include "analysis/effects/library.h"
#include "cxx/cxx.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// How far from a variable a store lands: in it, where it points, or behind further pointers.
enum class Reach : std::uint8_t { Itself, Pointee, Beyond };

/// What a call can store to, beyond its own locals.
struct Stores {
  /// The variables, in the caller's terms, that it stores to or through.
  std::unordered_map<const Variable*, Reach> roots;
  bool isUnknown = false;

  bool areAny() const { return isUnknown || !roots.empty(); }
  void add(const Variable* root, Reach reach) { roots[root] = std::max(roots[root], reach); }
};

Reach reachOf(const Path& path) {
  if (path.lastLoad > 0) return Reach::Beyond;
  return std::ranges::any_of(path.steps, is<PointerType>, &Path::Step::container) ? Reach::Pointee
                                                                                  : Reach::Itself;
}

/// Adds a store through a parameter that was given `argument`.
void addThrough(const Expr* argument, Reach reach, Stores& stores) {
  while (is<Convert>(argument) && is<PointerType, ArrayType>(argument->operands()[0]->type()))
    argument = argument->operands()[0];
  const Expr* place = reach != Reach::Pointee           ? nullptr
                      : is<AddressOf>(argument)         ? as<AddressOf>(argument)->place()
                      : is<ArrayType>(argument->type()) ? argument
                                                        : nullptr;
  if (is<Temporary>(place)) return;
  if (const Path path = place ? pathOf(place) : Path(); path.root != nullptr)
    return stores.add(path.root, reachOf(path));
  for (const Variable* variable : freeVariables(argument)) {
    if (is<IntegerType>(variable->type()) && !holds<AddressOf>(argument)) continue;
    const bool mayLeadOn = is<PointerType, RecordType>(variable->type()) &&
                           !(is<RecordType>(variable->type()) && variable->isStatic());
    stores.add(variable, !mayLeadOn                         ? Reach::Itself
                         : variableOf(argument) == variable ? reach
                                                            : Reach::Beyond);
  }
}

/// The value of a local pointer that afterwards only steps along the same array, or null.
const Expr* originOf(const Variable* pointer, const Function* function) {
  const auto* declare = as<Declare>(pointer->parent());
  const bool isRedirected = findNode(function, [&](Node* use) {
    const auto* store = as<Assign>(use->parent());
    return variableOf(use) == pointer && roleOf(as<Expr>(use)) != Role::Read &&
           !(store && store->op() != BinaryOp::None);
  });
  return declare && is<PointerType>(pointer->type()) && !isRedirected && declare->value() &&
                 isPure(declare->value()) && !mentions(declare->value(), pointer)
             ? declare->value()
             : nullptr;
}

Stores storesOf(const Call* call, std::vector<const Function*> active) {
  const Function* callee = calleeOf(call);
  // What C++ allocates is only ever a scratch vector, which never gets out.
  if (mathFunctionOf(call) || (callee && annotationOf<cxx::OwnsBlock>(callee))) return {};
  // A nest that could get this far is not moved.
  if (callee && endsProgram(callee)) return {};
  if (callee == nullptr || callee->body() == nullptr || contains(active, callee) ||
      active.size() > 8)
    return {{}, true};
  active.push_back(callee);
  const std::vector<Variable*> parameters = callee->parameters();
  const std::vector<Expr*> arguments = call->arguments();
  const VariableSet changed = changedVariables(callee->body());
  Stores stores;
  const std::function<void(const Variable*, Reach)> add = [&](const Variable* root, Reach reach) {
    const std::size_t position = std::ranges::find(parameters, root) - parameters.begin();
    if (root && annotationOf<cxx::OwnsBlock>(root) && isWithin(root, callee)) return;
    if (root && reach == Reach::Itself && !root->isByReference()) {
      if (root->isStatic()) stores.add(root, reach);
    } else if (root && position < std::min(arguments.size(), parameters.size()) &&
               (root->isByReference() || !changed.contains(root))) {
      addThrough(arguments[position], root->isByReference() ? Reach::Beyond : reach, stores);
    } else if (const Expr* origin = root ? originOf(root, callee) : nullptr) {
      Stores earlier;
      addThrough(origin, reach, earlier);
      stores.isUnknown |= !earlier.areAny();
      for (const auto& [other, distance] : earlier.roots) add(other, distance);
    } else {
      stores.isUnknown = true;
    }
  };
  for (const Assign* store : collect<Assign>(callee->body())) {
    const Path path = pathOf(store->target());
    add(path.root, reachOf(path));
  }
  for (const Call* inner : collect<Call>(callee->body())) {
    if (stores.isUnknown) break;
    const Stores nested = storesOf(inner, active);
    stores.isUnknown |= nested.isUnknown;
    for (const auto& [root, reach] : nested.roots) add(root, reach);
  }
  return stores;
}

/// Whether only commas stand between `expr` and its statement, so that it has a turn of its own.
bool isStep(const Expr* expr) {
  const Node* user = expr->parent();
  return is<Stmt>(user) || (asBinary(as<Expr>(user), BinaryOp::Comma) && isStep(as<Expr>(user)));
}

}  // namespace

bool orderMatters(const Call* call, const Escapes& escapes) {
  const Expr* whole = call;
  while (is<Expr, Initializer>(whole->parent()) && !isStep(whole)) whole = enclosing<Expr>(whole);
  const Stores stores = whole == call ? Stores() : storesOf(call, {});
  if (!stores.areAny()) return false;
  const bool reachesStatics =
      stores.isUnknown || std::ranges::any_of(stores.roots | std::views::keys, &Variable::isStatic);
  // The place that the whole expression stores to is touched after the call.
  const Expr* target = is<Assign>(whole) ? as<Assign>(whole)->target() : nullptr;
  const Variable* stored = target ? pathOf(target).root : nullptr;
  const bool isTargetLast =
      target && annotationOf<cxx::ValueFirst>(whole) && !isWithin(call, target);
  return findNode(whole, [&](Node* node) {
           if (isTargetLast && isWithin(node, target)) return false;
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
