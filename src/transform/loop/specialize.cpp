#include "transform/loop/specialize.h"

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

constexpr std::size_t kMostCopies = 3;
constexpr std::int64_t kLargestConstant = 4;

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

/// The one inequality that an ordering of affine integers amounts to.
std::optional<Polynomial> inequalityOf(const Binary* test, const AffineScope& scope) {
  Constraints found;
  const bool isOrdering = test->op() >= BinaryOp::Less && test->op() <= BinaryOp::GreaterEqual;
  if (!isOrdering || !scope.addCondition(test, true, found) || found.size() != 1)
    return std::nullopt;
  return found[0];
}

/// Folds the comparisons that the loops around them decide, and what follows from that.
void simplifyWithin(For* loop) {
  for (Expr* expr : outermost<Expr>(loop->body())) expr->replaceWith(normalized(expr));
  const std::vector<For*> outer = loopsAround(loop);
  const AffineScope scope(outer.empty() ? loop : outer.front());
  rewrite<Binary>(loop->body(), [&](const Binary* test) -> Expr* {
    const auto holds = inequalityOf(test, scope);
    if (!holds) return nullptr;
    const Constraints known = scope.domainOf(test).constraints;
    if (implies(known, *holds)) return Builder(loop).truth(true);
    return implies(known, -1 - *holds) ? Builder(loop).truth(false).get() : nullptr;
  });
  foldConstants(loop->body());
  for (Block* block : collect<Block>(loop->body())) {
    if (is<Block>(block->parent())) replaceWithAll(block, block->statements());
  }
  simplifyScalars(loop->body(), Overlap::RuledOut);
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
    const auto holds = inequalityOf(test, scope);
    if (!holds || std::abs(holds->slopeOf(index)) != 1) continue;
    // A border lies at one end of the loop, within a distance that does not grow with the loop.
    const Domain domain = scope.domainOf(enclosing<Stmt>(test));
    const Constraints own = scope.domainOf(loop->body()).constraints;
    for (const Polynomial& rare : {*holds, -1 - *holds}) {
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
                     width.constantTerm() < 32;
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
