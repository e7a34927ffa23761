// What the calculator's commands do, through the mathematics library and the dependence solver.
#include <fmt/core.h>

#include <ranges>

#include "analysis/dependence/solver.h"
#include "calculator/calculator.h"
#include "support/text.h"

namespace weft {
namespace {

std::string comparison(const Formula& formula, bool isEquality) {
  const Formula closed = formula.with(kGap, 0);
  const Formula greater = closed.positivePart();
  return fmt::format("{} {} {}", (greater - closed).toString(),
                     isEquality               ? "="
                     : formula.mentions(kGap) ? "<"
                                              : "<=",
                     greater.toString());
}

bool isConstant(const Formula& formula) { return formula == formula.constantTerm(); }

/// Decides what only says how wide the gap may be.
SymbolicSystem withGapSettled(SymbolicSystem system) {
  for (const Formula& formula : system.inequalities) {
    const Formula closed = formula.with(kGap, 0);
    if (isConstant(closed) && closed.constantTerm() < (formula.mentions(kGap) ? 1 : 0))
      return SymbolicSystem::contradiction();
  }
  std::erase_if(system.inequalities,
                [](const Formula& formula) { return isConstant(formula.with(kGap, 0)); });
  return system;
}

/// The tightest of the bounds that `rows` put on one side of `index`.
std::string boundOf(const std::vector<Formula>& rows, const std::string& index, int side,
                    const std::set<std::string>& positive) {
  std::string text;
  for (const Formula& row : rows) {
    const Formula slope = row.coefficientOf(index) * side;
    if (signOf(slope, positive) <= 0) continue;
    std::string bound = (row.with(index, 0) * -side).toString();
    if (slope != 1)
      bound = fmt::format("{}({}, {})", side > 0 ? "ceild" : "floord", bound, slope.toString());
    text = text.empty() ? bound : fmt::format("{}({}, {})", side > 0 ? "max" : "min", text, bound);
  }
  if (text.empty())
    throw InputError(fmt::format("'{}' has no {} bound", index, side > 0 ? "lower" : "upper"));
  return text;
}

}  // namespace

std::string toString(const SymbolicSystem& system) {
  if (contains(system.inequalities, -1)) return "{ false }";
  Names parts;
  for (const Formula& formula : system.equalities) parts.push_back(comparison(formula, true));
  for (const Formula& formula : system.inequalities) parts.push_back(comparison(formula, false));
  return parts.empty() ? "{ }" : fmt::format("{{ {} }}", join(parts, ", "));
}

SymbolicSystem transformed(SymbolicSystem system, const Names& before, const Matrix& matrix,
                           const Names& after) {
  if (after.size() != before.size()) throw InputError("it takes as many new names as old ones");
  const std::optional<Matrix> back = inverse(matrix);
  if (!back) {
    throw InputError(fmt::format("the matrix is not unimodular: its determinant is {}",
                                 determinant(matrix).toString()));
  }
  for (const std::string& name : after) {
    if (contains(system.names(), name) && !contains(before, name))
      throw InputError(fmt::format("'{}' is in the system already", name));
  }
  // The new names may be the old ones in another order.
  for (const std::string& name : before) system = system.with(name, Formula::named(name + "'"));
  for (std::size_t row = 0; row < before.size(); ++row) {
    Formula value;
    for (std::size_t column = 0; column < after.size(); ++column)
      value = value + Formula::named(after[column]) * (*back)[row][column];
    system = system.with(before[row] + "'", value);
  }
  return system;
}

void Calculator::showStep(const std::string& what, const SymbolicSystem& system) {
  if (showsSteps_) out_ += fmt::format("# {}: {}\n", what, toString(system));
}

void Calculator::checkCoefficients(const SymbolicSystem& system, const std::string& unknown) const {
  for (const Formula& formula : system.asInequalities()) {
    const Formula slope = formula.coefficientOf(unknown);
    if (slope.mentions(unknown))
      throw InputError(fmt::format("the system is not linear in '{}'", unknown));
    if (slope == 0 || signOf(slope, positive_) != 0) continue;
    throw InputError(
        fmt::format("'{}' is multiplied by {}, whose sign is unknown; declare symbols 'positive'",
                    unknown, slope.toString()));
  }
}

SymbolicSystem Calculator::withAssumptions(SymbolicSystem system) const {
  for (const std::string& name : system.names()) {
    if (positive_.contains(name)) system.inequalities.push_back(Formula::named(name) - 1);
  }
  return system;
}

SymbolicSystem Calculator::linearOverIntegers(const SymbolicSystem& system) const {
  if (!system.isLinear())
    throw InputError("this needs numbers for coefficients; give them with 'where'");
  return withAssumptions(system).with(kGap, 1);
}

SymbolicSystem Calculator::eliminateOne(const SymbolicSystem& given, const std::string& unknown,
                                        Numbers numbers) {
  SymbolicSystem system = given;
  if (positive_.contains(unknown)) system.inequalities.push_back(Formula::named(unknown) - 1);
  checkCoefficients(system, unknown);
  if (system.isLinear()) {
    const Names unknowns = system.names({unknown});
    std::optional<System> shadow = eliminate(system.toSystem(unknowns), 0, numbers, budget_);
    if (shadow && numbers == Numbers::Integral) {
      shadow = weft::isFeasible(*shadow, numbers, budget_)
                   ? std::optional(withoutRedundancy(*shadow, {unknowns.size()}, budget_))
                   : std::nullopt;
    }
    system = shadow ? SymbolicSystem::from(*shadow, unknowns) : SymbolicSystem::contradiction();
  } else {
    system = eliminate(system, unknown, positive_, budget_);
  }
  system = withGapSettled(system);
  showStep("without " + unknown, system);
  return system;
}

SymbolicSystem Calculator::project(SymbolicSystem system, const Names& unknowns, Numbers numbers) {
  if (numbers == Numbers::Integral) system = system.with(kGap, 1);
  bool isExact = true;
  for (const std::string& unknown : unknowns) {
    isExact &= system.isLinear() && eliminatesExactly(system.toSystem(system.names({unknown})), 0);
    system = eliminateOne(system, unknown, numbers);
  }
  if (numbers == Numbers::Integral && !isExact && !contains(system.inequalities, -1))
    out_ += "# the shadow may hold points that no integer solution casts\n";
  return system;
}

bool Calculator::isFeasible(const SymbolicSystem& given, Numbers numbers) {
  const SymbolicSystem integral = linearOverIntegers(given);
  if (numbers == Numbers::Real) {
    SymbolicSystem system = withAssumptions(given);
    for (const std::string& unknown : system.names()) {
      if (unknown != kGap) system = eliminateOne(system, unknown, numbers);
    }
    return withGapSettled({{}, system.asInequalities()}).inequalities.empty();
  }
  const Names unknowns = integral.names();
  const auto show = [&](Step step, std::size_t unknown, const System& system) {
    // Solving equalities leaves fewer unknowns, which are new ones.
    Names names = unknowns;
    for (std::size_t at = 0; system.unknowns != unknowns.size() && at < names.size(); ++at)
      names[at] = fmt::format("t{}", at + 1);
    constexpr const char* kSteps[] = {"equalities solved", "without {}", "real shadow of {}",
                                      "dark shadow of {}", "splinter of {}"};
    showStep(fmt::format(fmt::runtime(kSteps[static_cast<int>(step)]),
                         names.empty() ? "" : names[unknown]),
             SymbolicSystem::from(system, names));
  };
  Budget budget = budget_;
  if (showsSteps_) budget.observer = show;
  return weft::isFeasible(integral.toSystem(unknowns), numbers, budget);
}

void Calculator::printLoops(const SymbolicSystem& given, const Names& indices) {
  SymbolicSystem system = given.with(kGap, 1);
  Names lines;
  for (const std::string& index : std::views::reverse(indices)) {
    if (positive_.contains(index))
      throw InputError(fmt::format("'{}' is a symbol, not an index", index));
    SymbolicSystem outer = eliminateOne(system, index, Numbers::Integral);
    if (contains(outer.inequalities, -1)) {
      out_ += "// no points\n";
      return;
    }
    std::vector<Formula> rows = system.asInequalities();
    std::erase_if(rows, [&](const Formula& row) { return !row.mentions(index); });
    if (system.isLinear()) {
      const Names unknowns = system.names();
      const System needed = withoutRedundancy(SymbolicSystem{{}, rows}.toSystem(unknowns),
                                              withAssumptions(outer).toSystem(unknowns), budget_);
      rows = SymbolicSystem::from(needed, unknowns).inequalities;
    }
    lines.push_back(fmt::format("for ({0} = {1}; {0} <= {2}; {0}++)", index,
                                boundOf(rows, index, 1, positive_),
                                boundOf(rows, index, -1, positive_)));
    system = outer;
  }
  Names conditions;
  for (const Formula& formula : system.asInequalities()) {
    if (!isNeverBelowZero(formula, positive_)) conditions.push_back(comparison(formula, false));
  }
  if (!conditions.empty()) lines.push_back(fmt::format("if ({})", join(conditions, " && ")));
  for (std::size_t depth = 0; depth < lines.size(); ++depth)
    out_ += fmt::format("{:{}}{}\n", "", 2 * depth, lines[lines.size() - 1 - depth]);
}

void Calculator::printDependences(const std::vector<Formula>& source,
                                  const std::vector<Formula>& sink, const SymbolicSystem& domain,
                                  const Names& indices) {
  Names unknowns;
  SymbolicSystem later = {sink, domain.asInequalities()};
  for (const std::string& index : indices) {
    unknowns.insert(unknowns.end(), {index, index + "'"});
    later = later.with(index, Formula::named(unknowns.back()));
  }
  SymbolicSystem both = domain;
  std::ranges::copy(later.inequalities, std::back_inserter(both.inequalities));
  for (std::size_t at = 0; at < source.size(); ++at)
    both.equalities.push_back(source[at] - later.equalities[at]);
  both = linearOverIntegers(both);
  showStep("the two meet if", both);
  // The solver answers "dependent" past its limit, which this reports instead.
  const std::vector<DirectionVector> vectors =
      isFeasible(both, Numbers::Integral)
          ? DependenceSolver().directions(both.toSystem(both.names(unknowns)), indices.size(), true)
          : std::vector<DirectionVector>();
  for (const DirectionVector& vector : vectors) out_ += toString(vector) + "\n";
  if (vectors.empty()) out_ += "independent\n";
}

}  // namespace weft
