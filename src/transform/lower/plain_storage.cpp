#include "transform/lower/plain_storage.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

Value placeInStorage(const Variable* variable, Variable* storage) {
  const Value bytes = convert(pointerTo(elementOf(storage->type())), storage);
  return convert(pointerTo(variable->type()), bytes + variable->storageOffset())[0];
}

void makeStoragePlain(Unit* unit) {
  for (Function* function : definedFunctions(unit)) {
    function->setSpellings({});
    rewrite<VariableRef>(function, [](const VariableRef* use) -> Expr* {
      Variable* variable = use->variable();
      if (variable->storage() != nullptr) return placeInStorage(variable, variable->storage());
      if (!variable->isByReference()) return nullptr;
      return Value(VariableRef::make(use->arena(), passedType(variable), variable))[0];
    });
    for (Variable* parameter : function->parameters()) {
      parameter->setType(passedType(parameter));
      parameter->setIsByReference(false);
    }
  }
  std::vector<Symbol*> symbols = unit->symbols();
  std::erase_if(symbols, [](const Symbol* symbol) {
    return is<Variable>(symbol) && as<Variable>(symbol)->storage();
  });
  unit->setSymbols(symbols);
  for (Symbol*& symbol : symbols) {
    if (startsWithOneOf(symbol->name(), {"__builtin_", "weft_"})) continue;
    if (symbol->linkage() == Linkage::Internal) symbol->setAssemblerName("");
    symbol->setName(fmt::format("{}_{}",
                                replaceAll(replaceAll(symbol->name(), " ", "_"), "**", "power"),
                                &symbol - symbols.data()));
  }
}

}  // namespace weft
