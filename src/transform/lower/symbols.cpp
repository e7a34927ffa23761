#include "transform/lower/symbols.h"

namespace weft {

void addToUnit(Unit* unit, Symbol* symbol) {
  cast<FileSet>(unit->parent())->addToSymbols(symbol);
  unit->addToSymbols(symbol);
}

Function* libraryFunction(Unit* unit, const std::string& name, Type* result,
                          const std::vector<Type*>& parameters) {
  for (Symbol* known : unit->symbols()) {
    if (is<Function>(known) && known->name() == name) return as<Function>(known);
  }
  Arena& arena = unit->arena();
  auto* function =
      Function::make(arena, name, FunctionType::make(arena, result, parameters, false, true));
  function->setLinkage(Linkage::External);
  function->setIsLibrary(true);
  addToUnit(unit, function);
  return function;
}

}  // namespace weft
