#include "emit/whole_program.h"

#include "emit/c_printer.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

bool needsNoDeclaration(const Function* function) {
  return startsWithOneOf(function->name(), {"__builtin_", "__sync_", "__atomic_"}) ||
         findNote(function, "runtime") != nullptr;
}

}  // namespace

std::string printUnitAsC(const Unit* unit, const std::string& recordPrefix) {
  if (!unit->omission().empty()) {
    throw InputError({unit->path()}, "Weft cannot print this as C: " + unit->omission());
  }
  CPrinter printer(CPrinter::Setting::Alone, recordPrefix);
  std::set<const Variable*> inInitializers;
  for (const Symbol* symbol : unit->symbols()) {
    printer.reserve(symbol->name());
    if (!is<Variable>(symbol)) continue;
    for (const VariableRef* use : collect<VariableRef>(symbol))
      inInitializers.insert(use->variable());
  }

  std::string declarations;
  std::string data;
  for (const Symbol* symbol : unit->symbols()) {
    if (const auto* function = as<Function>(symbol)) {
      if (!needsNoDeclaration(function)) declarations += printer.prototype(function);
      continue;
    }
    const auto* variable = cast<Variable>(symbol);
    const bool isAlias = variable->attributes().find("alias(") != std::string::npos;
    const bool isDefined = variable->home() == unit && !isAlias;
    if (!isDefined || inInitializers.contains(variable)) {
      declarations += variable->linkage() == Linkage::External ? "extern " : "";
      declarations += printer.declaration(variable, nullptr) + ";\n";
    }
    if (isDefined) data += printer.declaration(variable, variable->initializer()) + ";\n";
  }
  std::string code;
  for (const Function* function : definedFunctions(unit))
    code += "\n" + printer.definition(function);
  return printer.supportingDefinitions() + declarations + data + code;
}

}  // namespace weft
