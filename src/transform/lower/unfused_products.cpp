#include "transform/lower/unfused_products.h"

#include "analysis/dependence/access.h"
#include "analysis/polynomial.h"
#include "ir/queries.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// Whether two stores write neighbouring elements or members.
bool areNeighbours(const Assign* left, const Assign* right) {
  const Path one = pathOf(left->target());
  const Path other = pathOf(right->target());
  if (!one.isSameArray(other) || one.steps.empty() || one.steps.size() != other.steps.size())
    return false;
  const Path::Step& a = one.steps.back();
  const Path::Step& b = other.steps.back();
  if (a.field || b.field) return a.field != b.field;
  const auto first = polynomialOf(a.subscript);
  const auto second = polynomialOf(b.subscript);
  return first && second && *first - *second == 1;
}

}  // namespace

void keepProductsUnfused(const Unit* unit) {
  for (const Function* function : definedFunctions(unit)) {
    for (const Versioned* versioned : collect<Versioned>(function)) {
      const std::vector<Assign*> stores = collect<Assign>(versioned->fast());
      const bool isAtRisk = std::ranges::any_of(stores, [&](const Assign* one) {
        return is<FloatType>(one->type()) && std::ranges::any_of(stores, [&](const Assign* other) {
                 return areNeighbours(one, other);
               });
      });
      if (!isAtRisk) continue;
      rewrite<Binary>(versioned->fast(), [](Binary* product) -> Expr* {
        const Binary* difference = asBinary(as<Expr>(product->parent()), BinaryOp::Subtract);
        const bool matters = product->op() == BinaryOp::Multiply &&
                             is<FloatType>(product->type()) && difference &&
                             difference->left() == product;
        return matters ? Unary::make(product->arena(), product->type(), UnaryOp::Protect, product)
                       : nullptr;
      });
    }
  }
}

}  // namespace weft
