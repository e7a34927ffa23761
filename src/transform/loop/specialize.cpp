#include "transform/loop/specialize.h"

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"
#include "transform/loop/simplify.h"

namespace weft {
namespace {

constexpr std::size_t kMostCopies = 3;
constexpr std::int64_t kLargestConstant = 4;
constexpr std::int64_t kWidestBorder = 32;

bool multipliesAnIndex(const Variable* parameter, const For* loop) {
  return findNode(loop, [&](Node* node) {
           const Binary* product = asBinary(as<Expr>(node), BinaryOp::Multiply);
           const auto value = product ? polynomialOf(product) : std::nullopt;
           return value && std::ranges::any_of(
                               value->coefficientOf(parameter).variables(),
                               [](const Variable* factor) { return is<For>(factor->parent()); });
         }) != nullptr;
}

std::optional<std::int64_t> smallConstant(const Expr* argument) {
  const auto sum = polynomialOf(argument);
  const auto value = sum ? sum->asConstant() : std::nullopt;
  return value && std::abs(*value) <= kLargestConstant ? value : std::nullopt;
}

/// For a subscript that wraps around the ends of the loop, the two inequalities that say it does
/// not.
Constraints withinPeriod(const Expr* expr, const For* loop, const AffineScope& scope) {
  const auto residue = asResidue(expr);
  const auto trips = scope.affine(tripsOf(loop));
  const auto first = scope.affine(loop->lower());
  if (!residue || !trips || !first || !scope.affine(as<Binary>(expr)->left())) return {};
  const auto& [value, period] = *residue;
  if (std::abs((period - *trips).asConstant().value_or(kWidestBorder)) >= kWidestBorder) return {};
  for (const int turns : {0, 1}) {
    const Polynomial rest = value - period * turns;
    const Polynomial offset = rest.with(loop->index(), *first);
    const bool isNear =
        offset.asConstant()
            ? std::abs(offset.constantTerm()) < kWidestBorder
            : std::ranges::all_of(
                  offset.variables(),
                  [](const Variable* variable) { return is<For>(variable->parent()); });
    if (isNear) return {rest, period - 1 - rest};
  }
  return {};
}

}  // namespace

CallSites::CallSites(const Unit* unit) {
  for (const Function* function : definedFunctions(unit)) {
    for (const Call* call : collect<Call>(function)) calls_[calleeOf(call)].push_back(call);
  }
}

std::vector<const Call*> CallSites::of(const Function* function) const {
  const auto found = calls_.find(function);
  return found == calls_.end() ? std::vector<const Call*>() : found->second;
}

bool CallSites::runsOnce(const Node* node) const {
  constexpr int kLongestChain = 8;
  for (int depth = 0; depth < kLongestChain && !enclosing<Loop>(node); ++depth) {
    const Function* function = enclosing<Function>(node);
    if (function->name() == "main" || linkNameOf(function) == "MAIN__")
      return !holds<Goto>(function);
    const std::vector<const Call*> calls = of(function);
    if (calls.size() != 1 || function->linkage() == Linkage::External) break;
    node = calls[0];
  }
  return false;
}

std::vector<For*> specializeForCallers(For* loop, const Function* function,
                                       const CallSites& sites) {
  using Values = std::vector<std::pair<Variable*, std::int64_t>>;
  const std::vector<Variable*> parameters = function->parameters();
  std::vector<Values> cases;
  for (const Call* call : sites.of(function)) {
    Values values;
    const std::vector<Expr*> arguments = call->arguments();
    for (std::size_t at = 0; at < std::min(arguments.size(), parameters.size()); ++at) {
      const auto value = smallConstant(arguments[at]);
      if (value && multipliesAnIndex(parameters[at], loop))
        values.emplace_back(parameters[at], *value);
    }
    if (!values.empty() && !contains(cases, values) && cases.size() < kMostCopies)
      cases.push_back(values);
  }
  const Builder b(loop);
  std::vector<For*> loops = {loop};
  for (const Values& values : cases) {
    For* copy = loops.emplace_back(clone(loop));
    Value applies = b.truth(true);
    for (const auto& [parameter, value] : values) {
      applies = both(applies, equal(parameter, value));
      substitute(copy, parameter, value);
    }
    If* choice = b.when(applies, {copy});
    loop->replaceWith(choice);
    choice->whenFalse()->addToStatements(loop);
    simplifyWithin(copy);
  }
  return loops;
}

For* peelBorders(For* loop) {
  const AffineScope scope(loop);
  Variable* index = loop->index();
  Constraints interior;
  for (const Binary* test : collect<Binary>(loop->body())) {
    Constraints cases;
    for (const Polynomial& usual : withinPeriod(test, loop, scope)) cases.push_back(-1 - usual);
    if (const auto holds = scope.inequalityOf(test)) cases = {*holds, -1 - *holds};
    if (cases.empty() || std::abs(cases[0].slopeOf(index)) != 1) continue;
    // A border lies at one end of the loop, within a distance that does not grow with the loop.
    const Domain domain = scope.domainOf(enclosing<Stmt>(test));
    const Constraints own = scope.domainOf(loop->body()).constraints;
    for (const Polynomial& rare : cases) {
      const Constraints inner(domain.constraints.begin() + std::ssize(own),
                              domain.constraints.end());
      const auto when = projectOut(inner + Constraints{rare},
                                   indicesOf({domain.loops.begin() + 1, domain.loops.end()}));
      for (const Polynomial& edge : when.value_or(Constraints())) {
        const bool isAtEnd =
            std::abs(edge.slopeOf(index)) == 1 &&
            std::ranges::any_of(own, [&](const Polynomial& end) {
              const Polynomial width = edge + end;
              return !width.mentions(index) &&
                     std::ranges::none_of(own,
                                          [&](const Polynomial& other) {
                                            return std::ranges::any_of(
                                                other.variables(), [&](const Variable* size) {
                                                  return width.mentions(size);
                                                });
                                          }) &&
                     width.constantTerm() < kWidestBorder;
            });
        if (isAtEnd && !contains(interior, -1 - edge)) interior.push_back(-1 - edge);
      }
    }
  }
  Constraints own;
  if (interior.empty() || !scope.addBounds(loop, own)) return nullptr;
  const Interval middle = boundsOf(index, own + interior).value();
  const auto part = [&](const Value& lower, const Value& upper) {
    return loopLike(loop, clone(lower.get()), clone(upper.get()),
                    clone(loop->body())->statements());
  };
  For* inside = part(middle.lower, middle.upper);
  replaceWithAll(loop, {part(loop->lower(), minimum(middle.lower, loop->upper())), inside,
                        part(maximum(middle.lower, middle.upper), loop->upper())});
  simplifyWithin(inside);
  return inside;
}

}  // namespace weft
