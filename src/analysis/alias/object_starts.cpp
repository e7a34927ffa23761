#include "analysis/alias/object_starts.h"

#include "analysis/effects/library.h"
#include "cxx/cxx.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

bool allocates(const Node* node) {
  return isLibraryCall(node,
                       {"malloc", "calloc", "realloc", "aligned_alloc", "memalign", "valloc"});
}

bool isShared(const Symbol* symbol) {
  const bool isAlone =
      symbol->home() && symbol->home()->isWholeProgram() && symbol->name() != "main";
  return symbol->linkage() == Linkage::External && !isAlone;
}

bool isCalledFromOutside(const Function* function) {
  return isShared(function) || function->body() == nullptr ||
         findNote(function, "hidden uses") != nullptr || !function->attributes().empty() ||
         !function->type()->hasPrototype();
}

/// The variable or member that `place` is. All elements of one type share a cell, which is that
/// type.
const Node* cellOf(const Expr* place) {
  if (const auto* member = as<Member>(place)) return member->field();
  if (is<Index>(place)) return unqualified(place->type());
  return variableOf(place);
}

}  // namespace

ObjectStarts::ObjectStarts(const Unit* unit)
    : escapes_(unit->parent()), isPartial_(is<cxx::Source>(unit)) {
  walk(unit->parent(), [&](Node* node) { record(node); });
  unknown_.erase(nullptr);
}

void ObjectStarts::expose(const Type* type) {
  if (const auto* function = as<FunctionType>(type)) {
    expose(function->result());
    for (const Type* parameter : function->parameters()) expose(parameter);
  } else if (const auto* named = as<RecordType>(type);
             named && unknown_.insert(named->record()).second) {
    for (const Field* field : named->record()->fields()) expose(field->type());
  } else if (elementOf(type) != nullptr) {
    unknown_.insert(unqualified(elementOf(type)));
    expose(elementOf(type));
  }
}

void ObjectStarts::record(const Node* node) {
  if (const auto* assign = as<Assign>(node)) {
    values_[cellOf(assign->target())].push_back(assign->value());
    if (assign->op() != BinaryOp::None) unknown_.insert(cellOf(assign->target()));
  } else if (const auto* address = as<AddressOf>(node)) {
    // It can now be reached as an element too.
    if (!is<Index>(address->place()))
      unknown_.insert({cellOf(address->place()), unqualified(address->place()->type())});
  } else if (const auto* result = as<Return>(node); result && result->value()) {
    values_[enclosing<Function>(node)].push_back(result->value());
  } else if (const auto* part = as<Initializer>(node);
             part && is<RecordType>(as<Expr>(node->parent())->type())) {
    const Record* owner = as<RecordType>(as<Expr>(node->parent())->type())->record();
    values_[owner->fields().at(part->position())].push_back(part->value());
  } else if (const auto* element = as<Initializer>(node)) {
    values_[unqualified(element->value()->type())].push_back(element->value());
  } else if (const auto* call = as<Call>(node)) {
    recordCall(call);
  } else if (const auto* conversion = as<Convert>(node)) {
    recordConversion(conversion);
  } else if (const auto* use = as<FunctionRef>(node);
             use && !(is<Call>(node->parent()) && as<Call>(node->parent())->callee() == use)) {
    unknown_.insert(use->function());
    expose(use->function()->type());
  } else if (const auto* function = as<Function>(node); function && isCalledFromOutside(function)) {
    unknown_.insert(function);
    expose(function->type());
  } else if (const auto* variable = as<Variable>(node);
             variable && (isShared(variable) || findNote(variable, kDescribedNote))) {
    unknown_.insert(variable);
    expose(variable->type());
  } else if (const auto* shared = as<Record>(node); shared && shared->isUnion()) {
    expose(RecordType::make(node->arena(), const_cast<Record*>(shared)));
  } else if ((node->kind().effects & Kind::kUnknown) != 0) {
    for (const Variable* mentioned : freeVariables(node)) expose(mentioned->type());
  }
}

void ObjectStarts::recordCall(const Call* call) {
  const Function* callee = calleeOf(call);
  const std::vector<Variable*> parameters =
      callee ? callee->parameters() : std::vector<Variable*>();
  std::size_t position = 0;
  for (const Expr* argument : call->arguments()) {
    if (position < parameters.size()) {
      values_[parameters[position++]].push_back(argument);
    } else {
      expose(argument->type());
    }
  }
}

void ObjectStarts::recordConversion(const Convert* conversion) {
  const Expr* operand = conversion->operand();
  const Type* from = elementOf(operand->type());
  const Type* to = elementOf(conversion->type());
  const bool keepsType =
      from && to && unqualified(const_cast<Type*>(from)) == unqualified(const_cast<Type*>(to));
  const bool isNull =
      findNode(operand, [](Node* part) { return !is<Convert, IntConstant>(part); }) == nullptr;
  if (keepsType || isNull || allocates(operand) ||
      isLibraryCall(conversion->parent(), {"free", "realloc"}))
    return;
  expose(operand->type());
  expose(conversion->type());
}

bool ObjectStarts::isReachable(const Variable* variable) const {
  return isShared(variable) || variable->isByReference() || variable->storage() ||
         findNote(variable, kDescribedNote) || escapes_.hasAddressTaken(variable);
}

std::optional<std::int64_t> ObjectStarts::constantIn(const Variable* variable, int depth) const {
  constexpr int kLongestChain = 8;
  if (variable == nullptr || depth > kLongestChain || !is<IntegerType>(variable->type()) ||
      variable->type()->isVolatile() || variable->isSpecial() || isReachable(variable) ||
      unknown_.contains(variable) || unknown_.contains(variable->parent()) ||
      is<For>(variable->parent()))
    return std::nullopt;
  const auto stored = values_.find(variable);
  std::vector<const Expr*> values;
  if (stored != values_.end()) values = stored->second;
  if (variable->isStatic()) {
    if (variable->initializer() == nullptr) return std::nullopt;
    values.push_back(variable->initializer());
  } else if (const auto* declare = as<Declare>(variable->parent()); declare && declare->value()) {
    values.push_back(declare->value());
  }
  std::optional<std::int64_t> common;
  for (const Expr* value : values) {
    while (is<Convert>(value) && is<IntegerType>(value->type()) && !isBoolean(value->type()))
      value = as<Convert>(value)->operand();
    const auto each =
        is<IntConstant>(value) ? constantOf(value) : constantIn(variableOf(value), depth + 1);
    // No conversion changes a number this small.
    if (!each || *each < 0 || *each > kLargestConstant || each != common.value_or(*each))
      return std::nullopt;
    common = each;
  }
  return common;
}

bool ObjectStarts::isStart(const Expr* pointer) const {
  std::unordered_set<const Node*> assumed;
  return isStart(pointer, assumed);
}

bool ObjectStarts::isStart(const Expr* pointer, std::unordered_set<const Node*>& assumed) const {
  const auto holds = [&](const Expr* value) { return value == nullptr || isStart(value, assumed); };
  if (isConstant(pointer, 0) || allocates(pointer)) return true;
  if (is<ArrayType>(pointer->type())) return is<VariableRef>(pointer);
  if (const auto* conversion = as<Convert>(pointer)) return holds(conversion->operand());
  if (const auto* address = as<AddressOf>(pointer)) return is<VariableRef>(address->place());
  if (const auto* select = as<Select>(pointer))
    return select->whenTrue() && holds(select->whenTrue()) && holds(select->whenFalse());
  if (const auto* assign = as<Assign>(pointer))
    return assign->op() == BinaryOp::None && holds(assign->value());

  const Node* cell = is<Call>(pointer) ? calleeOf(as<Call>(pointer)) : cellOf(pointer);
  if (cell == nullptr || !is<PointerType>(pointer->type())) return false;
  if (isPartial_ && !is<Variable>(cell))
    return is<Field>(cell) && annotationOf<cxx::OwnsBlock>(as<Field>(cell));
  if (!assumed.insert(cell).second) return true;
  if (const auto* function = as<Function>(cell)) {
    if (function->body() == nullptr || function->isReplaceable()) return false;
  } else if (unknown_.contains(cell) || unknown_.contains(cell->parent())) {
    return false;
  }
  if (const auto* variable = as<Variable>(cell)) {
    const auto* declare = as<Declare>(variable->parent());
    if (isReachable(variable) || !holds(variable->initializer()) ||
        (declare && !holds(declare->value())))
      return false;
  }
  const auto stored = values_.find(cell);
  return stored == values_.end() || std::ranges::all_of(stored->second, holds);
}

}  // namespace weft
