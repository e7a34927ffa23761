#include "analysis/visibility.h"

#include <functional>

#include "cxx/cxx.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

std::vector<Variable*> unnameableVariables(const Node* code, const Stmt* site) {
  const Function* function = enclosing<Function>(site);
  const std::vector<Variable*> named = freeVariables(site);
  std::vector<Variable*> found = freeVariables(code);
  std::erase_if(found, [&](const Variable* variable) {
    if (variable->linkage() == Linkage::None) return true;
    if (isFortran(function->home())) return spellingOf(variable, function) != nullptr;
    if (variable->isHidden() && findNote(variable, kDescribedNote)) return false;
    if (contains(named, variable)) return true;
    return variable->visibleFrom() >= 0 && variable->visibleFrom() < site->source().begin &&
           contains(function->home()->symbols(), variable) &&
           !findNode(
               function,
               [&](Node* node) {
                 const auto* local = as<Variable>(node);
                 return local && !local->isHidden() && local->name() == variable->name();
               });
  });
  return found;
}

std::vector<Record*> closuresReadBy(const Node* code) {
  std::vector<Record*> closures;
  const std::function<void(Record*)> add = [&](Record* record) {
    const bool isEmpty = record->bytes() == 1 && !isScalar(record->fields().at(0)->type());
    if (annotationOf<cxx::Closure>(record) && !isEmpty && !contains(closures, record))
      closures.push_back(record);
    for (const Field* field : record->fields()) {
      const Type* type = field->type();
      while (is<ArrayType>(type)) type = elementOf(type);
      if (is<RecordType>(type)) add(as<RecordType>(type)->record());
    }
  };
  for (const Member* member : collect<Member>(code)) add(cast<Record>(member->field()->parent()));
  return closures;
}

bool isConstantTable(const Variable* variable) {
  const Type* element = variable->type();
  while (is<ArrayType>(element)) element = elementOf(element);
  return element->isConst() && !element->isVolatile() && variable->initializer() != nullptr &&
         !holds<VariableRef, FunctionRef, StringConstant, LabelAddress, Temporary, OpaqueExpr>(
             variable->initializer());
}

}  // namespace weft
