#include "analysis/effects/store.h"

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using Reach = Touch::Reach;

Touch behind(const Expr* pointer);

Touch within(const Expr* place) {
  if (Variable* variable = variableOf(place)) return {Reach::Variable, variable};
  const Expr* base = is<Index, Member, Unary, Lanes>(place) ? place->operands()[0] : nullptr;
  if (base == nullptr) return {Reach::Memory};
  return is<Index>(place) && is<PointerType>(base->type()) ? behind(base) : within(base);
}

Touch behind(const Expr* pointer) {
  if (is<ArrayType>(pointer->type())) return within(pointer);
  if (const auto* address = as<AddressOf>(pointer)) return within(address->place());
  if (Variable* variable = variableOf(pointer); variable && is<PointerType>(variable->type()))
    return {Reach::Pointee, variable};
  const bool staysInObject = is<PointerType>(pointer->type()) &&
                             (is<Convert>(pointer) || asBinary(pointer, BinaryOp::Add) ||
                              asBinary(pointer, BinaryOp::Subtract));
  return staysInObject ? behind(pointer->operands()[0]) : Touch{Reach::Memory};
}

Touch doneBy(Touch touch, Node* site, bool isWrite) {
  touch.site = site;
  touch.isWrite = isWrite;
  return touch;
}

bool isUnaliasedArray(const Variable* variable) { return !variable->lowerBounds().empty(); }

const Variable* storageOf(const Variable* variable) {
  return variable->storage() ? storageOf(variable->storage()) : variable;
}

bool isFresh(const Variable* pointer) {
  const Expr* value =
      is<Declare>(pointer->parent()) ? as<Declare>(pointer->parent())->value() : nullptr;
  while (is<Convert>(value)) value = as<Convert>(value)->operand();
  return isLibraryCall(value, {"malloc", "calloc", "aligned_alloc", "__builtin_malloc"});
}

/// Calls that can only set errno to one and the same value may run in any order.
bool setErrnoAlike(const Touch& left, const Touch& right) {
  const auto errorsOf = [](const Touch& touch) {
    return mathFunctionOf(cast<Call>(touch.site))
        .value_or(MathFunction{"", MathFunction::Errors::Several})
        .errors;
  };
  return errorsOf(left) == errorsOf(right) && errorsOf(left) != MathFunction::Errors::Several;
}

}  // namespace

std::string Touch::spelling() const {
  if (isDirect && is<Expr>(site) && pathOf(as<Expr>(site)).root) return spell(as<Expr>(site));
  switch (reach) {
    case Reach::Variable: return variable->name();
    case Reach::Pointee: return "*" + variable->name();
    case Reach::Memory: return "memory";
    case Reach::Errno: return "errno";
    case Reach::Rounding: return "the floating-point environment";
    default: return "anything";
  }
}

const std::vector<Touch>& CallEffects::of(const Function* callee) {
  // A recursive call finds this.
  const auto [entry, isNew] =
      known_.try_emplace(callee, std::vector{Touch{Reach::Everything, nullptr, true}});
  if (!isNew || !callee || !callee->body() || callee->isReplaceable() ||
      findNote(callee, kNoInliningNote))
    return entry->second;
  const VariableSet changed = changedVariables(callee->body());
  const Store store(callee, *this);
  std::vector<Touch> summary;
  for (Touch touch : store.touchesOf(callee->body())) {
    const Variable* variable = touch.variable;
    const bool isParameter = variable && variable->parent() == callee;
    if (touch.reach == Reach::Variable && !variable->isStatic() && !variable->isByReference())
      continue;
    if (touch.reach == Reach::Pointee &&
        (!isParameter || changed.contains(variable) || store.escapes().hasAddressTaken(variable)))
      touch = {Reach::Memory, nullptr, touch.isWrite};
    const auto isSame = [&](const Touch& other) {
      return other.reach == touch.reach && other.variable == touch.variable &&
             other.isWrite == touch.isWrite;
    };
    if (std::ranges::none_of(summary, isSame))
      summary.push_back({touch.reach, touch.variable, touch.isWrite});
  }
  // What is said of single variables adds nothing to this.
  if (std::ranges::count(summary, Reach::Everything, &Touch::reach) == 0) known_[callee] = summary;
  return known_[callee];
}

Store::Store(const Function* function, CallEffects& calls)
    : function_(function), calls_(calls), escapes_(function) {
  for (const VariableRef* use : collect<VariableRef>(function)) {
    if (roleOf(use) != Role::Read) assigned_.insert(use->variable());
  }
}

std::vector<Touch> Store::touchesOf(const Node* tree) const {
  std::vector<Touch> touches;
  addTouches(const_cast<Node*>(tree), touches);
  return touches;
}

void Store::addTouches(Node* node, std::vector<Touch>& out) const {
  if (const auto* assign = as<Assign>(node)) {
    addTouches(assign->value(), out);
    addTouches(assign->target(), out);
  } else if (!is<Variable>(node)) {
    forEachChild(node, [&](Node* child) { addTouches(child, out); });
  }
  const auto* expr = as<Expr>(node);
  const auto* declare = as<Declare>(node);
  if (auto* call = as<Call>(node)) addCall(call, out);
  if (declare && !declare->variable()->isStatic())
    out.push_back({Reach::Variable, declare->variable(), true, node, true});
  if (is<Binary, Convert, Assign>(node) &&
      std::ranges::any_of(expr->operands(), [&](Expr* operand) {
        return (is<FloatType, ComplexType>(operand->type()) || is<FloatType>(expr->type())) &&
               (!is<Assign>(node) || as<Assign>(node)->op() != BinaryOp::None);
      }))
    out.push_back({Reach::Rounding, nullptr, false, node});

  const Variable* named = declare ? declare->variable() : variableOf(node);
  const bool isUnknown =
      (node->kind().effects & Kind::kUnknown) != 0 || (named && named->isSpecial());
  if (isUnknown || (expr && (expr->type()->isVolatile() || expr->type()->isAtomic())))
    out.push_back({Reach::Everything, nullptr, true, node});
  if (is<OpaqueExpr, OpaqueStmt>(node)) {
    forEachReference(node, [&](Node* target) {
      if (is<Variable>(target)) out.push_back({Reach::Variable, as<Variable>(target), true, node});
    });
  }
  if (expr == nullptr) return;
  const Role role = roleOf(expr);
  const bool isScalarName = named && isScalar(expr->type());
  // Fortran lends a variable to one statement by taking its address.
  if (role == Role::Located && named && (named->isUnaliased() || isUnaliasedArray(named))) {
    for (const bool isWrite : {false, true}) out.push_back(doneBy(within(expr), node, isWrite));
  }
  const bool isPart = is<Unary>(node) && as<Unary>(node)->op() >= UnaryOp::Real;
  if (role == Role::Located || !(isScalarName || isMemoryAccess(node) || isPart)) return;
  Touch touch = within(expr);
  touch.isDirect = !isPart;
  const auto* update = as<Assign>(node->parent());
  if (role == Role::Written && update && update->op() != BinaryOp::None)
    out.push_back(doneBy(touch, node, false));
  out.push_back(doneBy(touch, node, role == Role::Written));
}

void Store::addCall(Call* call, std::vector<Touch>& out) const {
  if (const auto math = mathFunctionOf(call)) {
    out.push_back({Reach::Rounding, nullptr, false, call});
    if (math->errors != MathFunction::Errors::None && unit()->mathSetsErrno() && !isFortran(unit()))
      out.push_back({Reach::Errno, nullptr, true, call});
    return;
  }
  const Function* callee = calleeOf(call);
  const std::vector<Expr*> arguments = call->arguments();
  for (Touch touch : calls_.of(callee)) {
    const bool isWrite = touch.isWrite;
    if (touch.variable && touch.variable->parent() == callee) {
      const std::vector<Variable*> parameters = callee->parameters();
      const std::size_t at = std::ranges::find(parameters, touch.variable) - parameters.begin();
      touch = at < arguments.size() ? behind(arguments[at]) : Touch{Reach::Memory};
    }
    out.push_back(doneBy(touch, call, isWrite));
  }
}

bool Store::isReachable(const Variable* variable) const {
  if (variable->isUnaliased()) return false;
  // A local of a copy is not among the function's.
  if (!variable->isStatic() && !isWithin(variable, function_)) {
    const Node* scope = variable->parent()->parent();
    return scope != nullptr && Escapes(scope).hasAddressTaken(variable);
  }
  return variable->isStatic() || variable->isByReference() || escapes_.hasAddressTaken(variable);
}

/// Whether what `pointer` leads to is apart from the variable `other`, or from what that leads to.
bool Store::areSeparate(const Variable* pointer, const Variable* other) const {
  const auto isFixed = [&](const Variable* variable) {
    return !assigned_.contains(variable) && !variable->isStatic() && isWithin(variable, function_);
  };
  const auto isOrigin = [&](const Variable* variable) {
    return !is<PointerType>(variable->type()) ||
           (isFixed(variable) && (is<Function>(variable->parent()) || isFresh(variable)));
  };
  if (pointer->isRestrict() && isFortran(unit())) return true;
  // Parameters and new memory are based on no other pointer of this function.
  const bool isExclusive =
      isFresh(pointer) || (pointer->isRestrict() && is<Function>(pointer->parent()));
  return isFixed(pointer) && isExclusive && isOrigin(other);
}

bool Store::typesMayAlias(const Touch& left, const Touch& right) const {
  const auto plainTypeOf = [&](const Touch& touch) -> const Type* {
    const auto* place = touch.isDirect ? as<Expr>(touch.site) : nullptr;
    const bool isPlain =
        place && isScalar(place->type()) &&
        !holds<Convert, Unary>(place->operands().empty() ? place : place->operands()[0]) &&
        pathOf(place).distinctSteps() == pathOf(place).steps.size();
    return isPlain && (is<PointerType>(place->type()) || bitsOf(place->type()) > 8) ? place->type()
                                                                                    : nullptr;
  };
  const Type* one = plainTypeOf(left);
  const Type* other = plainTypeOf(right);
  return !unit()->hasStrictAliasing() || !one || !other ||
         (&one->kind() == &other->kind() && bitsOf(one) == bitsOf(other));
}

bool Store::mayOverlap(const Touch& left, const Touch& right) const {
  if (left.reach > right.reach) return mayOverlap(right, left);
  const Variable* variable = left.variable;
  if (right.reach >= Reach::Errno) {
    if (left.reach == Reach::Errno && right.reach == Reach::Errno)
      return !setErrnoAlike(left, right);
    return left.reach == Reach::Everything;
  }
  if (right.reach == Reach::Everything)
    return left.reach != Reach::Variable || variable->isStatic() || isReachable(variable);
  if (right.reach == Reach::Variable) {
    const auto mayBe = [&](const Variable* dummy, const Variable* other) {
      return dummy->isByReference() && isReachable(dummy) && isReachable(other);
    };
    return storageOf(variable) == storageOf(right.variable) || mayBe(variable, right.variable) ||
           mayBe(right.variable, variable);
  }
  if (left.reach == Reach::Variable && !isReachable(variable)) return false;
  if (left.reach == Reach::Pointee && variable == right.variable) return true;
  if (right.reach == Reach::Pointee &&
      (left.reach == Reach::Variable
           ? areSeparate(right.variable, variable) && !is<PointerType>(variable->type())
           : areSeparate(right.variable, variable) || areSeparate(variable, right.variable)))
    return false;
  return typesMayAlias(left, right);
}

bool Store::mayChange(const std::vector<Touch>& touches, const Expr* expr) const {
  return std::ranges::any_of(touchesOf(expr), [&](const Touch& read) {
    return std::ranges::any_of(
        touches, [&](const Touch& touch) { return touch.isWrite && mayOverlap(touch, read); });
  });
}

}  // namespace weft
