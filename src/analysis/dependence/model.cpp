#include "analysis/dependence/model.h"

#include <ranges>

#include "analysis/dataflow/liveness.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

constexpr std::size_t kMostTouches = 1500;

/// A bound as an index. One that does not fit is left for the tests to ignore.
Value asIndex(const Expr* bound) {
  const auto* conversion = as<Convert>(bound);
  const bool isSmall = conversion && constantOf(conversion->operand()) >= 0;
  const bool isLarge =
      bitsOf(bound->type()) == 64 && !isSignedInteger(bound->type()) && is<VariableRef>(bound);
  Expr* copy = clone(isSmall ? conversion->operand() : bound);
  return isLarge ? convertExactly(indexType(bound->arena()), copy) : toIndex(copy);
}

}  // namespace

bool isDeadAfter(const Stmt* stmt, const Variable* variable, const Escapes& escapes) {
  const bool isPrivate =
      escapes.isPrivateScalar(variable) ||
      (variable->isUnaliased() && !variable->isStatic() && !variable->isByReference());
  return (isWithin(variable, stmt) && !variable->isStatic()) ||
         (isPrivate && !isLiveAfter(stmt, variable));
}

std::optional<Touch> disturbanceOf(const CountedLoop& counted, const Store& store) {
  const Touch counter{Touch::Reach::Variable, counted.counter, true, counted.loop->step()};
  if (store.mayChange({counter}, counted.first) || store.mayChange({counter}, counted.bound))
    return counter;
  for (const Touch& touch : store.touchesOf(counted.loop->body())) {
    const bool readsByName = touch.isDirect && variableOf(touch.site) == counted.counter;
    if ((!readsByName && store.mayOverlap(touch, counter)) ||
        store.mayChange({touch}, counted.first) || store.mayChange({touch}, counted.bound))
      return touch;
  }
  return std::nullopt;
}

Model::Model(const Stmt* code, const Store& store, const Facts& facts, DependenceSolver& solver)
    : store_(store), facts_(facts.isImpossible() ? Facts() : facts) {
  if (store.touchesOf(code).size() > kMostTouches) throw WorkLimit("it is too large");
  Remapping copies;
  root_ = Builder(code).block({cast<Stmt>(cloneNode(code, copies))});
  for (const auto& [original, copy] : copies) {
    if (is<Stmt>(original)) originals_[copy] = as<Stmt>(original);
  }
  const std::vector<Loop*> loops = collect<Loop>(code);
  for (const Loop* loop : std::views::reverse(loops)) {
    if (!holds<Label, Case>(loop) || !findNode(loop, [&](Node* node) {
          return is<Label>(node) || (is<Case>(node) && !isWithin(enclosing<Switch>(node), loop));
        }))
      convert(loop, copies);
  }

  touches_ = store.touchesOf(root_);
  std::erase_if(touches_, [](const Touch& touch) {
    return touch.variable && is<For>(touch.variable->parent());
  });
  VariableSet unsteady = changedVariables(code);
  for (Variable* variable : freeVariables(root_)) {
    if (isScalar(variable->type()) && store.mayChange(touches_, Value(variable)))
      unsteady.insert(variable);
  }
  facts_.keepIf([&](const Polynomial& fact) {
    return std::ranges::none_of(fact.variables(),
                                [&](const Variable* each) { return unsteady.contains(each); });
  });
  dependences_.emplace(root_, solver, unsteady, facts_.constraints());
  dropNeedlessWrapping();
  dependences_.emplace(root_, solver, unsteady, facts_.constraints());
  for (const Access& access : dependences_->accesses()) {
    const Variable* root = access.path.root;
    const bool isSteady = root && (!is<PointerType>(root->type()) || access.path.steps.empty() ||
                                   dependences_->scope().isParameter(root));
    if (isSteady && access.path.lastLoad == 0 && staysInRows(access))
      accesses_[access.place->parent() ? static_cast<Node*>(access.place) : access.statement] =
          &access;
  }
}

void Model::convert(const Loop* loop, Remapping& copies) {
  const Builder b(loop);
  auto* copy = cast<Loop>(copies.at(loop));
  const auto original = asCounted(loop);
  const auto counted = asCounted(copy);
  // The value that the outermost counter is left with is for each transformation to mind.
  if (!original || !counted || disturbanceOf(*original, store_) ||
      (copy->parent() != root_ && !isDeadAfter(loop, original->counter, store_.escapes())))
    return;
  for (Variable* scalar : freeVariables(loop->body())) {
    if (isWithin(scalar, loop) || !isScalar(scalar->type()) || scalar == original->counter ||
        !changedVariables(loop->body()).contains(scalar) ||
        !isDeadAfter(loop, scalar, store_.escapes()) || readsIncoming(loop->body(), scalar))
      continue;
    private_.emplace_back(loop, scalar);
    Variable* own = b.variable(scalar->name(), scalar->type());
    const auto* inCopy = copies.contains(scalar) ? cast<Variable>(copies.at(scalar)) : scalar;
    for (VariableRef* use : collect<VariableRef>(copy->body())) {
      if (use->variable() == inCopy) use->setVariable(own);
    }
    copy->body()->statements()[0]->insertBefore(b.declare(own));
  }

  const std::int64_t direction = counted->direction();
  Variable* index = b.variable(counted->counter->name());
  const Value first = asIndex(counted->first);
  Value lower = direction * first;
  Value upper = direction * asIndex(counted->bound) + (counted->isInclusive() ? 1 : 0);
  Value counter = direction * Value(index);
  if (const std::int64_t size = std::abs(counted->step); size > 1 && polynomialOf(first)) {
    upper = floorDivide(upper - lower + (size - 1), size);
    lower = b.integer(0);
    counter = first + counted->step * Value(index);
  }
  substitute(copy->body(), counted->counter, convertExactly(counted->counter->type(), counter));
  For* made = b.loop(index, lower, upper, copy->body()->statements());
  originals_[copy->replaceWith(made)] = as<Stmt>(loop);
}

/// Unsigned arithmetic in subscripts is exact where it stays in range, and addresses wrap as it
/// does at 64 bits.
void Model::dropNeedlessWrapping() {
  const AffineScope& scope = dependences_->scope();
  const std::vector<Expr*> all = collect<Expr>(root_);
  for (Expr* expr : std::views::reverse(all)) {
    auto* sum = as<Binary>(expr);
    auto* conversion = as<Convert>(expr);
    if (!is<IntegerType>(expr->type()) || bitsOf(expr->type()) < 32 || !enclosing<Index>(expr) ||
        !((sum && sum->wraps()) || (conversion && !polynomialOf(conversion))))
      continue;
    const auto setExact = [&](bool isExact) {
      sum ? sum->setWraps(!isExact) : conversion->setIsExact(isExact);
    };
    setExact(true);
    const auto value = scope.affine(expr);
    const Constraints domain = scope.domainOf(expr).constraints;
    const std::int64_t limit = isSignedInteger(expr->type()) ? INT32_MAX : UINT32_MAX;
    const Node* user = expr->parent();
    while (asBinary(as<Expr>(user), BinaryOp::Add) || asBinary(as<Expr>(user), BinaryOp::Subtract))
      user = user->parent();
    setExact(value && ((bitsOf(expr->type()) == 64 && is<Index>(user)) ||
                       (!facts_.allow(domain + Constraints{-1 - *value}) &&
                        !facts_.allow(domain + Constraints{*value - limit - 1}))));
  }
}

/// The language forbids a subscript to leave its row, but programs do walk a whole array from its
/// first row, and Fortran declares a last dimension as 1.
bool Model::staysInRows(const Access& access) const {
  for (std::size_t at = 1; at < access.subscripts.size(); ++at) {
    const auto* row = as<ArrayType>(access.path.steps[at].container);
    if (row == nullptr) continue;
    const auto& subscript = access.subscripts[at];
    const bool isInFixedRow = access.subscripts[at - 1] && access.subscripts[at - 1]->asConstant();
    if (!subscript) {
      if (isInFixedRow && !access.path.steps[at - 1].field) return false;
      continue;
    }
    const Polynomial length = row->extent() ? Polynomial(row->extent()) : Polynomial(row->length());
    for (const Polynomial& outside : {-1 - *subscript, *subscript - length}) {
      const Constraints& domain = access.domain.constraints;
      if (!facts_.allow(domain + Constraints{outside})) continue;
      // It is taken to stay inside if that depends on values which are not known here.
      const auto when =
          projectOut(domain + Constraints{outside}, indicesOf(access.domain.loops),
                     projectOut(domain, indicesOf(access.domain.loops)).value_or(Constraints()));
      const bool isEvident = when && std::ranges::all_of(*when, [&](const Polynomial& part) {
                               return facts_.imply(part);
                             });
      if ((isEvident && access.domain.isExact) ||
          (isInFixedRow && !access.path.steps[at - 1].field && row->length() >= 0))
        return false;
    }
  }
  return true;
}

Stmt* Model::originalOf(const Node* node) const {
  while (node != nullptr && !originals_.contains(node)) node = node->parent();
  return node ? originals_.at(node) : nullptr;
}

std::vector<Variable*> Model::privateTo(const Loop* loop) const {
  std::vector<Variable*> scalars;
  for (const auto& [owner, scalar] : private_) {
    if (owner == loop) scalars.push_back(scalar);
  }
  return scalars;
}

const Access* Model::accessOf(const Touch& touch) const {
  const auto found = accesses_.find(touch.site);
  return touch.isDirect && found != accesses_.end() ? found->second : nullptr;
}

}  // namespace weft
