// The calculator's grammar. Each rule works out its value as it reads.
#include <fmt/core.h>

#include <ranges>

#include "calculator/calculator.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr int kDeepestNesting = 200;
constexpr std::size_t kLongestLine = 10000;
constexpr std::size_t kMostNames = 40;
constexpr std::size_t kMostConstraints = 500;
constexpr std::size_t kMostDigits = 2000;
constexpr std::int64_t kStepsPerLine = 200000;

constexpr std::string_view kKeywords =
    "and bounds by depend false feasible help in integers into off on over positive quit reals "
    "steps "
    "transform where within without";

constexpr std::string_view kHelp =
    R"(A = { 0 <= i < n, i <= j <= 2*i + 1 }   name a system; a system alone prints it
A and { j = 3 }                         both
A where n = 10                          put in a value
A without j, i [over reals]             project
A transform i, j by [1 1; 0 1] into u, v   apply a unimodular matrix
feasible A [over reals]                 is there a solution?
bounds A in i, j                        loops that visit its integer points
depend [i+1, j] -> [i, j+1] within A in i, j   when do two subscripts meet?
positive b, n                           these symbols are integers above zero
steps on | off                          show each elimination
)";

bool startsWithDigit(Scanner& in) {
  return std::isdigit(static_cast<unsigned char>(in.peek())) != 0;
}

std::string name(Scanner& in) {
  if (startsWithDigit(in)) in.fail("expected a name");
  const Position where = in.position();
  std::string word = in.word();
  if (contains(split(kKeywords, ' '), word))
    throw InputError(where, fmt::format("expected a name, and '{}' is a keyword", word));
  return word;
}

Names names(Scanner& in) {
  Names all;
  do {
    const std::string next = name(in);
    if (contains(all, next)) in.fail(fmt::format("'{}' is given twice", next));
    if (all.size() == kMostNames) in.fail("there are too many names");
    all.push_back(next);
  } while (in.accept(","));
  return all;
}

Integer number(Scanner& in) {
  const Position where = in.position();
  const auto value = startsWithDigit(in) ? Integer::parse(in.word()) : std::nullopt;
  if (!value) throw InputError(where, "expected an integer; a product is written 2*i");
  return *value;
}

Formula sum(Scanner& in, int depth = 0);

Formula factor(Scanner& in, int depth) {
  if (depth > kDeepestNesting) in.fail("the nesting is too deep");
  if (in.accept("-")) return 0 - factor(in, depth + 1);
  if (!in.accept("(")) return startsWithDigit(in) ? number(in) : Formula::named(name(in));
  Formula inside = sum(in, depth + 1);
  in.expect(")");
  return inside;
}

Formula product(Scanner& in, int depth) {
  Formula result = factor(in, depth);
  while (in.accept("*")) result = result * factor(in, depth);
  return result;
}

Formula sum(Scanner& in, int depth) {
  Formula result = product(in, depth);
  while (in.accept("+") || in.peek() == '-') result = result + product(in, depth);
  return result;
}

/// Such as `0 <= i < n`.
void addChain(Scanner& in, SymbolicSystem& system) {
  const Formula gap = Formula::named(kGap);
  Formula left = sum(in);
  for (bool isFirst = true;; isFirst = false) {
    constexpr std::string_view kRelations[] = {"<=", ">=", "<", ">", "==", "="};
    const auto* relation =
        std::ranges::find_if(kRelations, [&](auto each) { return in.accept(each); });
    if (relation == std::end(kRelations))
      return isFirst ? in.fail("expected <, <=, =, >= or >") : void();
    const Formula right = sum(in);
    const Formula excess = relation->front() == '<' ? right - left : left - right;
    if (relation->front() == '=') {
      system.equalities.push_back(excess);
    } else {
      system.inequalities.push_back(relation->size() == 1 ? excess - gap : excess);
    }
    left = right;
  }
}

std::vector<Formula> subscripts(Scanner& in) {
  std::vector<Formula> all;
  in.expect("[");
  do {
    all.push_back(sum(in));
  } while (in.accept(","));
  in.expect("]");
  return all;
}

Matrix matrix(Scanner& in, std::size_t size) {
  Matrix result(size, size);
  in.expect("[");
  for (std::size_t row = 0; row < size; ++row) {
    for (Integer& entry : result[row]) entry = in.accept("-") ? -number(in) : number(in);
    in.expect(row + 1 < size ? ";" : "]");
  }
  return result;
}

Numbers numbers(Scanner& in) {
  if (!in.accept("over") || in.accept("integers")) return Numbers::Integral;
  if (!in.accept("reals")) in.fail("expected 'integers' or 'reals'");
  return Numbers::Real;
}

void checkSize(Scanner& in, const SymbolicSystem& system) {
  const std::vector<Formula> all = system.asInequalities();
  const auto isLong = [](const Formula& formula) {
    return std::ranges::any_of(std::views::values(formula.terms()), [](const Integer& each) {
      return each.toString().size() > kMostDigits;
    });
  };
  if (all.size() > kMostConstraints || system.names().size() > kMostNames ||
      std::ranges::any_of(all, isLong))
    in.fail("the system is too large");
}

void expectEnd(Scanner& in) {
  if (!in.atEnd()) in.fail("expected the end of the line");
}

}  // namespace

SymbolicSystem Calculator::primary(Scanner& in, int depth) {
  if (depth > kDeepestNesting) in.fail("the nesting is too deep");
  SymbolicSystem result;
  if (in.accept("(")) {
    result = system(in, depth + 1);
    in.expect(")");
  } else if (in.accept("{")) {
    for (bool isFirst = true; !in.accept("}"); isFirst = false) {
      if (!isFirst && !in.accept(",")) in.fail("expected ',' or '}'");
      in.accept("false") ? result.inequalities.push_back(-1) : addChain(in, result);
    }
  } else {
    const Position where = in.position();
    const std::string word = name(in);
    if (!systems_.contains(word))
      throw InputError(where,
                       fmt::format("'{}' is neither a system nor a command; try 'help'", word));
    result = systems_[word];
  }
  return result;
}

SymbolicSystem Calculator::system(Scanner& in, int depth) {
  SymbolicSystem result = primary(in, depth);
  for (checkSize(in, result);; checkSize(in, result)) {
    if (in.accept("and")) {
      const SymbolicSystem other = primary(in, depth);
      std::ranges::copy(other.equalities, std::back_inserter(result.equalities));
      std::ranges::copy(other.inequalities, std::back_inserter(result.inequalities));
    } else if (in.accept("where")) {
      const std::string unknown = name(in);
      in.expect("=");
      result = result.with(unknown, sum(in));
    } else if (in.accept("without")) {
      const Names unknowns = names(in);
      result = project(result, unknowns, numbers(in));
    } else if (in.accept("transform")) {
      const Names before = names(in);
      in.expect("by");
      const Matrix by = matrix(in, before.size());
      in.expect("into");
      result = transformed(result, before, by, names(in));
    } else {
      return result;
    }
  }
}

void Calculator::command(Scanner& in) {
  if (in.atEnd()) return;
  if (in.accept("help")) {
    out_ = kHelp;
  } else if (in.accept("steps")) {
    const bool isOn = in.accept("on");
    if (!isOn && !in.accept("off")) in.fail("expected 'on' or 'off'");
    expectEnd(in);
    showsSteps_ = isOn;
  } else if (in.accept("positive")) {
    const Names symbols = names(in);
    expectEnd(in);
    positive_.insert(symbols.begin(), symbols.end());
  } else if (in.accept("feasible")) {
    const SymbolicSystem given = system(in);
    const bool answer = isFeasible(given, numbers(in));
    out_ += answer ? "yes\n" : "no\n";
  } else if (in.accept("bounds")) {
    const SymbolicSystem given = system(in);
    in.expect("in");
    printLoops(given, names(in));
  } else if (in.accept("depend")) {
    const std::vector<Formula> source = subscripts(in);
    in.expect("->");
    const std::vector<Formula> sink = subscripts(in);
    if (source.size() != sink.size())
      in.fail("the two accesses differ in their number of subscripts");
    in.expect("within");
    const SymbolicSystem domain = system(in);
    in.expect("in");
    printDependences(source, sink, domain, names(in));
  } else if (Scanner ahead = in;
             isIdentifierCharacter(ahead.peek()) && (ahead.word(), ahead.accept("="))) {
    const std::string target = name(in);
    in.expect("=");
    const SymbolicSystem value = system(in);
    expectEnd(in);
    systems_[target] = value;
  } else {
    const SymbolicSystem value = system(in);
    out_ += toString(value) + "\n";
  }
  expectEnd(in);
}

std::string Calculator::execute(const Position& where, std::string_view line) {
  Scanner in(where.file, line, where.line);
  if (line.size() > kLongestLine) in.fail("the line is too long");
  out_.clear();
  budget_ = Budget(kStepsPerLine);
  try {
    command(in);
  } catch (const WorkLimit& limit) {
    throw InputError(where, limit.what());
  } catch (const InputError& error) {
    throw error.at(where);
  }
  return out_;
}

Names Calculator::vocabulary() const {
  Names words = split(kKeywords, ' ');
  std::ranges::copy(std::views::keys(systems_), std::back_inserter(words));
  return words;
}

}  // namespace weft
