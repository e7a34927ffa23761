#include <ranges>

#include "analysis/summary/ranges.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/nest/nest.h"
#include "transform/scalar/avoid_branches.h"

namespace weft {
namespace {

/// The row types below a pointer or array, outermost first.
std::vector<ArrayType*> rowsOf(const Type* type) {
  std::vector<ArrayType*> rows;
  for (type = elementOf(type); is<ArrayType>(type); type = elementOf(type))
    rows.push_back(as<ArrayType>(type));
  return rows;
}

Value lengthOf(const ArrayType* row) {
  if (row->extent() == nullptr) return Builder(row).integer(row->length());
  Expr* value = row->extent()->isHidden() ? onlyValueOf(row->extent()) : nullptr;
  return is<IntConstant>(value) ? toIndex(value) : toIndex(row->extent());
}

Expr* inCallersShape(const Index* use, std::vector<Expr*>& required) {
  const Expr* pointer = use->base();
  while (is<Convert>(pointer) && is<PointerType>(pointer->type()))
    pointer = as<Convert>(pointer)->operand();
  const auto* first = is<AddressOf>(pointer) ? as<Index>(as<AddressOf>(pointer)->place()) : nullptr;
  if (first == nullptr || pointer == use->base() || is<ArrayType>(first->type())) return nullptr;
  const std::vector<ArrayType*> own = rowsOf(use->base()->type());
  const std::vector<ArrayType*> outer = rowsOf(first->base()->type());
  if (own.empty() || own.size() > outer.size() || use->subscripts().size() != own.size() + 1 ||
      unqualified(use->type()) != unqualified(first->type()))
    return nullptr;
  const std::size_t skipped = outer.size() - own.size();
  Value differs = Builder(use).truth(false);
  for (std::size_t at = 0; at < own.size(); ++at)
    differs = either(differs, unequal(lengthOf(own[at]), lengthOf(outer[skipped + at])));
  if (isConstant(differs, 1)) return nullptr;
  if (!isConstant(differs, 0) && std::ranges::none_of(required, [&](const Expr* known) {
        return equalTrees(known, differs);
      })) {
    required.push_back(clone(differs.get()));
    enclosing<Stmt>(use)->insertBefore(avoidBranch(
        differs,
        {{"a procedure that it calls sees an array in another shape", "", positionOf(use)}, true}));
  }
  Value place = first->base();
  for (std::size_t at = 0; at <= outer.size(); ++at) {
    const Value start = toIndex(first->subscripts()[at]);
    place = place[at < skipped ? start : start + toIndex(use->subscripts()[at - skipped])];
  }
  return place;
}

}  // namespace

int matchShapes(Block* root) {
  std::vector<Expr*> required;
  int count = 0;

  // Inner uses go first, since a callee's view can be built on that of its caller.
  const std::vector<Index*> uses = collect<Index>(root);
  for (Index* use : std::views::reverse(uses)) {
    Expr* place = inCallersShape(use, required);
    if (place == nullptr) continue;
    use->replaceWith(place);
    ++count;
  }
  return count;
}

}  // namespace weft
