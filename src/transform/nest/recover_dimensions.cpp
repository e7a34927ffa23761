#include <fmt/core.h>

#include "analysis/dependence/dependences.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "transform/nest/nest.h"

namespace weft {
namespace {

using Term = Polynomial::Term;

Term leadingTerm(const Polynomial& polynomial) {
  return *std::ranges::max_element(polynomial.terms(), {},
                                   [](const Term& term) { return term.factors.size(); });
}

/// `term / divisor`, if that is whole.
std::optional<Term> dividedBy(Term term, const Term& divisor) {
  for (const Variable* factor : divisor.factors) {
    const auto found = std::ranges::find(term.factors, factor);
    if (found == term.factors.end()) return std::nullopt;
    term.factors.erase(found);
  }
  term.coefficient /= divisor.coefficient;
  return term.coefficient != 0 ? std::optional(term) : std::nullopt;
}

/// Leaves the remainder in `rest`.
Polynomial divide(Polynomial& rest, const Polynomial& divisor) {
  constexpr int kMostSteps = 50;
  Polynomial quotient;
  for (int step = 0; step < kMostSteps; ++step) {
    std::optional<Term> next;
    for (const Term& term : rest.terms()) {
      if (!next) next = dividedBy(term, leadingTerm(divisor));
    }
    if (!next) break;
    quotient = quotient + Polynomial(*next);
    rest = rest - Polynomial(*next) * divisor;
  }
  return quotient;
}

/// One flat subscript on its way to becoming several.
struct Use {
  Index* place;
  Polynomial outer;
  std::vector<Polynomial> inner = {};
};

/// The shortest of the strides that are not constants.
std::optional<Polynomial> rowLength(const std::vector<Use>& uses, const AffineScope& scope) {
  std::optional<Polynomial> best;
  const auto size = [](const Polynomial& stride) {
    return std::pair(leadingTerm(stride).factors.size(), std::abs(leadingTerm(stride).coefficient));
  };
  for (const Use& use : uses) {
    for (const Variable* index : use.outer.variables()) {
      const Polynomial stride = use.outer.coefficientOf(index);
      const auto isParameter = [&](const Variable* variable) {
        return scope.isParameter(variable);
      };
      if (isParameter(index) || stride.asConstant() ||
          !std::ranges::all_of(stride.variables(), isParameter))
        continue;
      if (!best || size(stride) < size(*best))
        best = stride * (leadingTerm(stride).coefficient > 0 ? 1 : -1);
    }
  }
  return best;
}

class Reshaper {
 public:
  explicit Reshaper(Nest& nest) : nest_(nest), arena_(nest.block->arena()), scope_(nest.loop) {}

  void reshape(Variable* root) {
    std::vector<Use> uses;
    for (const VariableRef* name : collect<VariableRef>(nest_.loop)) {
      if (name->variable() != root) continue;
      auto* place = as<Index>(name->parent());
      const auto flat = place ? scope_.polynomial(place->subscripts()[0]) : std::nullopt;
      if (!flat) return;
      uses.push_back({place, *flat});
    }
    std::vector<Polynomial> lengths;
    for (std::optional<Polynomial> length;
         lengths.size() < 6 && (length = rowLength(uses, scope_));) {
      for (Use& use : uses) {
        if (!splitOff(use, *length)) return;
      }
      lengths.push_back(*length);
    }
    if (lengths.empty()) return;

    Type* row = elementOf(root->type());
    for (const Polynomial& length : lengths) {
      Variable* extent = nest_.parameter("row", length.toValue(arena_));
      nest_.require(atLeast(extent, 1));
      row = ArrayType::make(arena_, row, -1, extent);
    }
    const Value view =
        Builder(arena_).let(nest_.views, root->name(), convert(pointerTo(row), root));
    for (const Use& use : uses) {
      Value place = view[use.outer.toValue(arena_)];
      for (std::size_t level = lengths.size(); level-- > 0;) {
        nest_.requireIn(scope_.domainOf(use.place), use.inner[level]);
        nest_.requireIn(scope_.domainOf(use.place), lengths[level] - 1 - use.inner[level]);
        place = place[use.inner[level].toValue(arena_)];
      }
      const std::vector<Expr*> subscripts = use.place->subscripts();
      for (Expr* subscript : std::span(subscripts).subspan(1)) place = place[subscript];
      use.place->replaceWith(place);
    }
  }

  /// A product of parameters that is left in a subscript becomes one parameter.
  void hoistProducts() {
    for (const Index* index : collect<Index>(nest_.loop)) {
      for (Expr* subscript : index->subscripts()) {
        const auto value = scope_.polynomial(subscript);
        if (!value || value->isAffine()) continue;
        Polynomial fixed = *value;
        for (const Variable* variable : value->variables()) {
          if (!scope_.isParameter(variable)) fixed = fixed.with(variable, 0);
        }
        fixed = fixed - fixed.constantTerm();
        if (fixed.isAffine() || !(*value - fixed).isAffine()) continue;
        subscript->replaceWith(
            (*value - fixed + nest_.parameter("offset", fixed.toValue(arena_))).toValue(arena_));
      }
    }
  }

 private:
  /// Division finds the row only up to a carry: `i * n + n - 1` is in row i, not row i + 1.
  bool splitOff(Use& use, const Polynomial& length) {
    Polynomial column = use.outer;
    const Polynomial row = divide(column, length);
    const Domain domain = scope_.domainOf(use.place);
    const Constraints& known = domain.constraints;
    for (const bool mustBeSure : {true, false}) {
      for (const int carry : {0, -1, 1}) {
        const Polynomial shifted = column - length * carry;
        const bool isSure = shifted.isAffine() && implies(known, shifted);
        if ((mustBeSure && !isSure) || !nest_.couldRequireIn(domain, shifted) ||
            !nest_.couldRequireIn(domain, length - 1 - shifted)) {
          continue;
        }
        // An offset by a parameter is more likely to stay in its row than to borrow from another.
        if (mustBeSure && carry != 0 && column.isAffine() && canHold(known + Constraints{column}))
          continue;
        use.outer = row + carry;
        use.inner.push_back(shifted);
        return true;
      }
    }
    return false;
  }

  Nest& nest_;
  Arena& arena_;
  AffineScope scope_;
};

/// C lets `a[0][k]` run on into later rows in practice, and the dependence test does not.
void requireWithinRows(Nest& nest, const Access& access, const AffineScope& scope) {
  for (const Path::Step& step : access.path.steps) {
    const auto* array = as<ArrayType>(step.container);
    const bool isOutermost = &step == access.path.steps.data();
    if (array == nullptr || isOutermost || (array->length() < 0 && !array->extent())) continue;
    const auto position = scope.polynomial(step.subscript);
    if (!position) continue;
    const Polynomial length = array->extent() ? Polynomial(array->extent()) : array->length();
    // A last member of a record stands for any length, if the record is not one of many.
    const bool isOpenEnded = &step - access.path.steps.data() == 2 && array->length() <= 1 &&
                             !array->extent() && access.path.steps[0].subscript &&
                             isConstant(access.path.steps[0].subscript, 0);
    if (isOpenEnded || (nest.requireIn(access.domain, *position) &&
                        nest.requireIn(access.domain, length - 1 - *position)))
      continue;
    throw Obstacle{fmt::format("'{}' runs past the end of its row", spell(access.place)), "",
                   positionOf(access.place)};
  }
}

}  // namespace

void recoverDimensions(Nest& nest) {
  const AffineScope scope(nest.loop);
  const std::vector<Access> accesses = accessesIn(nest.loop, scope);
  std::vector<Variable*> written;
  for (const Access& access : accesses) {
    Variable* root = access.path.root;
    if (root && access.isWrite && !access.path.steps.empty() &&
        std::ranges::count(written, root) == 0)
      written.push_back(root);
  }
  for (const Access& access : accesses) {
    if (std::ranges::count(written, access.path.root) > 0) requireWithinRows(nest, access, scope);
  }
  Reshaper reshaper(nest);
  for (Variable* root : written) {
    if (scope.isParameter(root) && is<PointerType, ArrayType>(root->type())) reshaper.reshape(root);
  }
  reshaper.hoistProducts();
}

}  // namespace weft
