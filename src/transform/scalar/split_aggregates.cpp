#include <map>

#include "analysis/dependence/access.h"
#include "analysis/effects/effects.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

constexpr std::int64_t kMostBytesCopied = 256;
constexpr std::size_t kMostMembers = 100;

/// The types of the members or elements. Empty if they overlap, or are too many.
std::vector<Type*> partsOf(const Type* type) {
  if (const auto* array = as<ArrayType>(type)) {
    const bool isSmall = array->length() > 0 && std::cmp_less_equal(array->length(), kMostMembers);
    return std::vector<Type*>(isSmall ? array->length() : 0, array->element());
  }
  const Record* record = is<RecordType>(type) ? as<RecordType>(type)->record() : nullptr;
  std::vector<Type*> parts;
  for (const Field* field : record ? record->fields() : std::vector<Field*>()) {
    if (record->isUnion() || field->bitWidth() >= 0) return {};
    parts.push_back(field->type());
  }
  return parts;
}

/// One member or element of a value. Null if that cannot be said.
Expr* partOf(Expr* whole, Type* type, std::size_t position) {
  Arena& arena = whole->arena();
  if (const auto* temporary = as<Temporary>(whole))
    return partOf(temporary->value(), type, position);
  if (const auto* literal = as<Aggregate>(whole)) {
    for (const Initializer* part : literal->initializers()) {
      if (std::cmp_equal(part->position(), position)) return clone(part->value());
    }
    return isScalar(type) ? convert(type, Builder(arena).truth(false)).get()
                          : Aggregate::make(arena, type, {});
  }
  if (const auto* select = as<Select>(whole); select && select->whenTrue()) {
    Expr* yes = partOf(select->whenTrue(), type, position);
    Expr* no = partOf(select->whenFalse(), type, position);
    return yes && no && !is<ArrayType>(type) ? choose(clone(select->condition()), yes, no).get()
                                             : nullptr;
  }
  if (pathOf(whole).root == nullptr) return nullptr;
  if (is<ArrayType>(whole->type())) return Value(clone(whole))[position];
  Field* field = cast<RecordType>(whole->type())->record()->fields()[position];
  return Member::make(arena, field->type(), clone(whole), field);
}

using Copies = std::vector<std::pair<Expr*, Expr*>>;

bool addCopies(Expr* target, Expr* value, Copies& out) {
  if (isScalar(target->type())) return out.emplace_back(target, value), isScalar(value->type());
  const std::vector<Type*> parts = partsOf(target->type());
  for (std::size_t at = 0; at < parts.size(); ++at) {
    Expr* to = partOf(target, parts[at], at);
    Expr* from = partOf(value, parts[at], at);
    if (!to || !from || !addCopies(to, from, out)) return false;
  }
  return !parts.empty();
}

bool splitCopy(Stmt* stmt, const Block* root) {
  auto* declare = as<Declare>(stmt);
  const Assign* assign = assignmentOf(stmt);
  Expr* value = declare ? declare->value() : assign ? assign->value() : nullptr;
  if (value == nullptr || isScalar(value->type())) return false;
  Expr* target = declare ? Value(declare->variable()).get() : assign->target();
  const std::int64_t bytes = bytesOf(target->type()).value_or(INT64_MAX);
  Copies copies;
  if (bytes > kMostBytesCopied || !addCopies(target, value, copies)) return false;
  std::int64_t copied = 0;
  for (const auto& copy : copies) copied += bytesOf(copy.first->type()).value();
  // The program may look at the padding in its own memory.
  const bool isLocal =
      isWithin(pathOf(target).root, root) && !is<PointerType>(pathOf(target).root->type());
  if (copied != bytes && !isLocal) return false;

  const Builder b(stmt);
  Statements steps;
  Statements stores;
  for (const auto& [to, from] : copies)
    stores.push_back(b.assign(to, declare
                                      ? convert(to->type(), from)
                                      : Value(b.let(steps, "member", convert(to->type(), from)))));
  if (declare) declare->setValue(nullptr), steps.push_back(declare);
  steps.insert(steps.end(), stores.begin(), stores.end());
  for (Stmt* step : steps) step->setSource(stmt->source());
  replaceWithAll(stmt, steps);
  return true;
}

/// The bit at which `place` starts within its variable, if that is always the same.
std::optional<std::int64_t> offsetOf(const Expr* place) {
  const Path path = pathOf(place);
  if (path.distinctSteps() < path.steps.size()) return std::nullopt;
  std::int64_t bits = 0;
  for (const Path::Step& step : path.steps) {
    const auto* array = as<ArrayType>(step.container);
    const std::int64_t position = array ? constantOf(step.subscript).value_or(-1) : -1;
    if (!step.field && (position < 0 || position >= array->length())) return std::nullopt;
    bits += step.field ? step.field->bitOffset() : 8 * position * bytesOf(array->element()).value();
  }
  return bits;
}

bool splitVariable(Declare* declare) {
  const Variable* whole = declare->variable();
  if (isScalar(whole->type()) || declare->value() || !bytesOf(whole->type())) return false;
  std::map<std::int64_t, std::vector<Expr*>> uses;
  for (Expr* use : collect<VariableRef>(declare->parent())) {
    if (variableOf(use) != whole) continue;
    while (!isScalar(use->type()) && is<Index, Member>(use->parent()))
      use = as<Expr>(use->parent());
    const auto offset =
        isScalar(use->type()) && roleOf(use) != Role::Located ? offsetOf(use) : std::nullopt;
    if (!offset) return false;
    uses[*offset].push_back(use);
  }
  if (uses.size() > kMostMembers) return false;
  const Builder b(declare);
  for (const auto& [offset, places] : uses) {
    Variable* member = b.variable(whole->name(), places[0]->type());
    declare->insertBefore(b.declare(member));
    for (Expr* place : places) place->replaceWith(Value(member));
  }
  declare->detach();
  return true;
}

}  // namespace

int splitAggregates(Block* root) {
  const auto copies =
      std::ranges::count_if(collect<Stmt>(root), [&](Stmt* stmt) { return splitCopy(stmt, root); });
  return static_cast<int>(copies + std::ranges::count_if(collect<Declare>(root), splitVariable));
}

}  // namespace weft
