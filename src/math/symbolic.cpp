#include "math/symbolic.h"

#include <algorithm>
#include <ranges>

#include "support/error.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::size_t kMostTerms = 400;
constexpr std::size_t kHighestDegree = 12;

}  // namespace

Formula::Formula(const Integer& constant) { add({}, constant); }

Formula Formula::named(const std::string& name) {
  Formula result;
  result.add({name}, 1);
  return result;
}

void Formula::add(Names factors, const Integer& coefficient) {
  if (terms_.size() > kMostTerms || factors.size() > kHighestDegree)
    throw WorkLimit("a polynomial is too large");
  std::ranges::sort(factors);
  Integer& total = terms_[factors];
  total += coefficient;
  if (total == 0) terms_.erase(factors);
}

Formula operator+(Formula a, const Formula& b) {
  for (const auto& [factors, coefficient] : b.terms_) a.add(factors, coefficient);
  return a;
}

Formula operator*(const Formula& a, const Formula& b) {
  Formula product;
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      Names factors = left;
      factors.insert(factors.end(), right.begin(), right.end());
      product.add(factors, x * y);
    }
  }
  return product;
}

bool Formula::mentions(const std::string& name) const {
  return std::ranges::any_of(terms_, [&](const auto& term) { return contains(term.first, name); });
}

bool Formula::isLinear() const {
  return std::ranges::all_of(terms_, [](const auto& term) { return term.first.size() <= 1; });
}

Integer Formula::constantTerm() const { return terms_.contains({}) ? terms_.at({}) : 0; }

Formula Formula::coefficientOf(const std::string& name) const {
  Formula result;
  for (const auto& [factors, coefficient] : terms_) {
    Names rest = factors;
    const auto found = std::ranges::find(rest, name);
    if (found == rest.end()) continue;
    rest.erase(found);
    result.add(rest, coefficient);
  }
  return result;
}

Formula Formula::with(const std::string& name, const Formula& value) const {
  if (!mentions(name)) return *this;
  Formula rest = *this;
  std::erase_if(rest.terms_, [&](const auto& term) { return contains(term.first, name); });
  return rest + coefficientOf(name).with(name, value) * value;
}

Formula Formula::positivePart() const {
  Formula part = *this;
  std::erase_if(part.terms_, [](const auto& term) { return term.second < 0; });
  return part;
}

Formula Formula::reduced(const std::set<std::string>& positive) const {
  Integer common;
  for (const Integer& coefficient : std::views::values(terms_)) common = gcd(common, coefficient);
  Formula result = *this;
  for (Integer& coefficient : std::views::values(result.terms_))
    coefficient = floorDivide(coefficient, common);
  for (const std::string& name : positive) {
    while (result.mentions(name) && result.with(name, 0) == 0) result = result.coefficientOf(name);
  }
  return result;
}

std::string Formula::toString() const {
  std::vector<std::pair<Names, Integer>> ordered(terms_.begin(), terms_.end());
  std::ranges::stable_sort(
      ordered, {}, [](const auto& term) { return std::pair(term.first.empty(), term.second < 0); });
  std::string text;
  for (auto& [factors, coefficient] : ordered) {
    if (factors.empty() || abs(coefficient) != 1)
      factors.insert(factors.begin(), abs(coefficient).toString());
    text += coefficient < 0 ? (text.empty() ? "-" : " - ") : text.empty() ? "" : " + ";
    text += join(factors, "*");
  }
  return text.empty() ? "0" : text;
}

SymbolicSystem SymbolicSystem::from(const System& system, const Names& unknowns) {
  const auto formulas = [&](const std::vector<Vector>& rows) {
    std::vector<Formula> result;
    for (const Vector& row : rows) {
      Formula& sum = result.emplace_back(row.back());
      for (std::size_t at = 0; at < system.unknowns; ++at)
        sum = sum + Formula::named(unknowns[at]) * row[at];
    }
    return result;
  };
  return {formulas(system.equalities), formulas(system.inequalities)};
}

bool SymbolicSystem::isLinear() const {
  return std::ranges::all_of(equalities, &Formula::isLinear) &&
         std::ranges::all_of(inequalities, &Formula::isLinear);
}

Names SymbolicSystem::names(Names first) const {
  for (const Formula& formula : asInequalities()) {
    for (const std::string& name : std::views::join(std::views::keys(formula.terms()))) {
      if (!contains(first, name)) first.push_back(name);
    }
  }
  return first;
}

SymbolicSystem SymbolicSystem::with(const std::string& name, const Formula& value) const {
  SymbolicSystem result = *this;
  for (auto* formulas : {&result.equalities, &result.inequalities}) {
    for (Formula& formula : *formulas) formula = formula.with(name, value);
  }
  return result;
}

System SymbolicSystem::toSystem(const Names& unknowns) const {
  const auto rows = [&](const std::vector<Formula>& formulas) {
    std::vector<Vector> result;
    for (const Formula& formula : formulas) {
      Vector& row = result.emplace_back(unknowns.size() + 1);
      for (const auto& [factors, coefficient] : formula.terms())
        row[(factors.empty() ? unknowns.end() : std::ranges::find(unknowns, factors[0])) -
            unknowns.begin()] = coefficient;
    }
    return result;
  };
  return {unknowns.size(), rows(equalities), rows(inequalities)};
}

std::vector<Formula> SymbolicSystem::asInequalities() const {
  std::vector<Formula> all = inequalities;
  for (const Formula& formula : equalities) all.insert(all.end(), {formula, 0 - formula});
  return all;
}

bool isNeverBelowZero(Formula formula, const std::set<std::string>& positive) {
  // Each name now stands for its excess over one, which is at least zero.
  for (const std::string& name : positive) formula = formula.with(name, Formula::named(name) + 1);
  return std::ranges::all_of(formula.terms(), [&](const auto& term) {
    return term.second > 0 && std::ranges::all_of(term.first, [&](const std::string& name) {
             return positive.contains(name);
           });
  });
}

int signOf(const Formula& formula, const std::set<std::string>& positive) {
  return isNeverBelowZero(formula - 1, positive)    ? 1
         : isNeverBelowZero(-1 - formula, positive) ? -1
                                                    : 0;
}

SymbolicSystem eliminate(const SymbolicSystem& system, const std::string& unknown,
                         const std::set<std::string>& positive, Budget& budget) {
  const std::vector<Formula> all = system.asInequalities();
  std::vector<Formula> shadow;
  std::vector<Formula> lowers;
  std::vector<Formula> uppers;
  for (const Formula& formula : all) {
    const int sign = signOf(formula.coefficientOf(unknown), positive);
    (sign > 0 ? lowers : sign < 0 ? uppers : shadow).push_back(formula);
  }
  for (const Formula& lower : lowers) {
    for (const Formula& upper : uppers) {
      budget.spend((lower.terms().size() * upper.terms().size()) + shadow.size());
      shadow.push_back(upper * lower.coefficientOf(unknown) - lower * upper.coefficientOf(unknown));
    }
  }
  SymbolicSystem result;
  for (const Formula& given : shadow) {
    const Formula formula = given.reduced(positive);
    if (signOf(formula, positive) < 0) return SymbolicSystem::contradiction();
    if (!isNeverBelowZero(formula, positive) && !contains(result.inequalities, formula))
      result.inequalities.push_back(formula);
  }
  return result;
}

}  // namespace weft
