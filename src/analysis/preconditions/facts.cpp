#include "analysis/preconditions/facts.h"

#include <fmt/core.h>

#include "analysis/dependence/access.h"
#include "ir/types.h"
#include "support/text.h"

namespace weft {
namespace {

// The oldest facts give way, so that each step takes bounded time.
constexpr std::size_t kMostFacts = 40;
constexpr std::int64_t kLargestCoefficient = 1 << 16;
constexpr std::int64_t kLargestConstant = std::int64_t{1} << 40;

Polynomial linearPartOf(const Polynomial& fact) { return fact - fact.constantTerm(); }

/// The facts that share a variable with `claims`, or with such a fact.
Constraints relevantTo(Constraints claims, Constraints facts) {
  for (std::size_t done = 0; done < claims.size();) {
    const std::vector<Variable*> variables = claims[done++].variables();
    std::erase_if(facts, [&](const Polynomial& fact) {
      const bool isLinked =
          std::ranges::any_of(variables, [&](Variable* v) { return fact.mentions(v); });
      if (isLinked) claims.push_back(fact);
      return isLinked;
    });
  }
  return claims;
}

}  // namespace

Facts Facts::impossible() {
  Facts facts;
  facts.isImpossible_ = true;
  return facts;
}

void Facts::add(const Polynomial& fact) {
  if (const auto value = fact.asConstant(); value && *value < 0) *this = impossible();
  const bool isModest = std::ranges::all_of(fact.terms(), [](const Polynomial::Term& term) {
    return std::abs(term.coefficient) <=
           (term.factors.empty() ? kLargestConstant : kLargestCoefficient);
  });
  if (isImpossible_ || fact.asConstant() || !fact.isAffine() || !isModest) return;
  for (Polynomial& known : constraints_) {
    if (linearPartOf(known) != linearPartOf(fact)) continue;
    if (fact.constantTerm() < known.constantTerm()) known = fact;
    return;
  }
  if (constraints_.size() == kMostFacts) constraints_.erase(constraints_.begin());
  constraints_.push_back(fact);
}

void Facts::addEquality(const Polynomial& left, const Polynomial& right) {
  add(left - right);
  add(right - left);
}

void Facts::forget(Variable* variable) {
  Constraints lower;
  Constraints upper;
  keepIf([&](const Polynomial& fact) {
    if (fact.mentions(variable)) (fact.slopeOf(variable) > 0 ? lower : upper).push_back(fact);
    return !fact.mentions(variable);
  });
  // One step of Fourier-Motzkin elimination. An equality says all that the other pairs would.
  const auto equality = std::ranges::find_if(
      lower, [&](const Polynomial& fact) { return contains(upper, fact * -1); });
  for (const Polynomial& low : lower) {
    for (const Polynomial& high : upper) {
      if (equality != lower.end() ? low == *equality || high * -1 == *equality
                                  : lower.size() * upper.size() <= 4)
        add(low * -high.slopeOf(variable) + high * low.slopeOf(variable));
    }
  }
}

Polynomial Facts::withConstants(Polynomial polynomial) const {
  for (const Polynomial& fact : constraints_) {
    const std::vector<Variable*> variables = fact.variables();
    if (variables.size() == 1 && fact.slopeOf(variables[0]) == 1 &&
        polynomial.mentions(variables[0]) && contains(constraints_, fact * -1))
      polynomial = polynomial.with(variables[0], -fact.constantTerm());
  }
  return polynomial;
}

void Facts::assign(Variable* variable, const Polynomial& value) try {
  const Polynomial known = withConstants(value);
  if (known.isAffine() && known.slopeOf(variable) == 1) {
    const Polynomial before = Polynomial(variable) * 2 - known;
    for (const Polynomial& fact : std::exchange(constraints_, {})) add(fact.with(variable, before));
    return;
  }
  forget(variable);
  if (!known.mentions(variable)) addEquality(variable, known);
} catch (const WorkLimit&) {
  *this = {};
}

void Facts::keepIf(const std::function<bool(const Polynomial&)>& isKept) {
  std::erase_if(constraints_, std::not_fn(isKept));
}

bool Facts::allow(const Constraints& claims) const {
  if (isImpossible_) return false;
  Constraints all = relevantTo(claims, constraints_);
  VariableSet seen;
  for (const Polynomial& fact : Constraints(all)) {
    for (Variable* variable : fact.variables()) {
      if (!seen.insert(variable).second) continue;
      const bool isSigned = isSignedInteger(variable->type());
      const std::int64_t bits = bitsOf(variable->type()) - (isSigned ? 1 : 0);
      if (!isSigned) all.emplace_back(variable);
      if (bits > 32) continue;
      all.push_back((std::int64_t{1} << bits) - 1 - Polynomial(variable));
      if (isSigned) all.push_back(variable + Polynomial(std::int64_t{1} << bits));
    }
  }
  return canHold(all);
}

Facts join(const Facts& left, const Facts& right) {
  if (left.isImpossible_ || right.isImpossible_) return left.isImpossible_ ? right : left;
  Facts both;
  for (const auto& [one, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    for (const Polynomial& fact : one->constraints_) {
      const auto parallel =
          std::ranges::find(other->constraints_, linearPartOf(fact), linearPartOf);
      if (parallel != other->constraints_.end()) {
        both.add(fact.constantTerm() > parallel->constantTerm() ? fact : *parallel);
      } else if (relevantTo({fact}, other->constraints_).size() > 1 && other->imply(fact)) {
        both.add(fact);
      }
    }
  }
  return both;
}

std::string Facts::toString() const {
  if (isImpossible_) return "P() {0==-1}";
  std::vector<std::string> names;
  std::vector<std::string> relations;
  for (auto fact = constraints_.begin(); fact != constraints_.end(); ++fact) {
    const auto twin = std::ranges::find(constraints_, *fact * -1);
    const std::vector<Variable*> variables = fact->variables();
    if (twin < fact) continue;
    for (const Variable* variable : variables) {
      if (!contains(names, variable->name())) names.push_back(variable->name());
    }
    // The first variable stands alone on the left.
    const std::int64_t slope = fact->slopeOf(variables[0]);
    const auto side = [&](const Polynomial& sum) { return replaceAll(spell(sum), " ", ""); };
    relations.push_back(side(Polynomial(variables[0]) * std::abs(slope)) +
                        (twin != constraints_.end() ? "=="
                         : slope > 0                ? ">="
                                                    : "<=") +
                        side(fact->with(variables[0], 0) * (slope > 0 ? -1 : 1)));
  }
  return fmt::format("P({}) {{{}}}", weft::join(names, ","), weft::join(relations, ", "));
}

}  // namespace weft
