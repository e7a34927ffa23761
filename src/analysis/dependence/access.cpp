#include "analysis/dependence/access.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "support/text.h"

namespace weft {

std::string spell(const Polynomial& sum) {
  std::string text;
  for (auto [coefficient, factors] : sum.terms()) {
    for (const Variable* factor : factors) coefficient *= findNote(factor, kNegatedNote) ? -1 : 1;
    text += text.empty() ? (coefficient < 0 ? "-" : "") : coefficient < 0 ? " - " : " + ";
    std::string product =
        std::abs(coefficient) == 1 && !factors.empty() ? "" : std::to_string(std::abs(coefficient));
    for (const Variable* factor : factors)
      product += (product.empty() ? "" : " * ") + factor->name();
    text += product;
  }
  return text.empty() ? "0" : text;
}

std::size_t Path::distinctSteps() const {
  const auto shared = std::ranges::find_if(
      steps.begin() + static_cast<std::ptrdiff_t>(lastLoad), steps.end(), [](const Step& step) {
        return step.field &&
               (step.field->bitWidth() >= 0 || cast<Record>(step.field->parent())->isUnion());
      });
  return shared - steps.begin();
}

Path pathOf(const Expr* place) {
  if (Variable* variable = variableOf(place)) return {variable};
  if (const auto* member = as<Member>(place)) {
    Path path = pathOf(member->base());
    path.steps.push_back({.field = member->field()});
    return path;
  }
  const auto* index = as<Index>(place);
  if (index == nullptr) return {};
  Path path = pathOf(index->base());
  Type* container = index->base()->type();
  if (is<PointerType>(container) && !path.steps.empty()) {
    for (; path.lastLoad < path.steps.size(); ++path.lastLoad) {
      const Field* field = path.steps[path.lastLoad].field;
      path.table += field ? "." + field->name() : "[]";
    }
    path.table += '*';
  }
  for (Expr* subscript : index->subscripts()) {
    path.steps.push_back({.subscript = subscript, .container = container});
    container = elementOf(container);
  }
  return path;
}

bool areEvidentlyApart(const Path& left, const Path& right) {
  for (std::size_t at = 0; at < std::min(left.distinctSteps(), right.distinctSteps()); ++at) {
    const Path::Step& a = left.steps[at];
    const Path::Step& b = right.steps[at];
    if (a.field != b.field) return true;
    const auto first = a.field ? std::nullopt : constantOf(a.subscript);
    if (first && constantOf(b.subscript).value_or(*first) != *first) return true;
  }
  return false;
}

std::pair<Expr*, bool> withLowerBound(const Expr* position, const std::string& lower) {
  const Builder b(position);
  const bool isNumber = !lower.empty() && (lower[0] == '-' ||
                                           std::isdigit(static_cast<unsigned char>(lower[0])) != 0);
  std::optional<Value> bound = isNumber ? std::optional(b.integer(std::stol(lower))) : std::nullopt;
  for (Variable* variable : freeVariables(position)) {
    if (variable->name() == lower) bound = variable;
  }
  Expr* copy = clone(position);
  if (!bound) return {copy, false};
  const Binary* difference = asBinary(copy, BinaryOp::Subtract);
  return {difference && equalTrees(difference->right(), *bound)
              ? normalized(difference->left())
              : normalized(toIndex(copy) + *bound),
          true};
}

std::string spell(const Expr* place) {
  if (const auto sum = polynomialOf(place)) return spell(*sum);
  if (const auto* conversion = as<Convert>(place)) return spell(conversion->operand());
  if (const auto* sum = as<Binary>(place); sum && sum->op() <= BinaryOp::Remainder) {
    const auto side = [](const Expr* part) {
      return is<Binary>(part) ? "(" + spell(part) + ")" : spell(part);
    };
    return fmt::format("{} {} {}", side(sum->left()), " +-*/%"[static_cast<int>(sum->op())],
                       side(sum->right()));
  }
  const Path path = pathOf(place);
  if (path.root == nullptr) return "...";
  std::string text = path.root->name();
  if (const std::vector<std::string> lowers = split(path.root->lowerBounds(), ' ');
      !lowers.empty() && lowers.size() <= path.steps.size()) {
    std::vector<std::string> subscripts;
    for (std::size_t at = 0; at < lowers.size(); ++at) {
      const Expr* position = path.steps[lowers.size() - 1 - at].subscript;
      subscripts.push_back(spell(withLowerBound(position, lowers[at]).first));
    }
    text += "(" + join(subscripts, ", ") + ")";
    for (const Path::Step& step : std::span(path.steps).subspan(lowers.size()))
      text += step.field ? "%" + step.field->name() : "";
    return text;
  }
  for (const Path::Step& step : path.steps) {
    if (step.field == nullptr) {
      text += fmt::format("[{}]", spell(step.subscript));
    } else if (isLibraryPart(step.field)) {
      if (&step == path.steps.data() + 1 && text.ends_with("[0]")) text.resize(text.size() - 3);
    } else if (text.ends_with("[0]")) {
      text.replace(text.size() - 3, 3, "->" + step.field->name());
    } else {
      text += "." + step.field->name();
    }
  }
  return text;
}

}  // namespace weft
