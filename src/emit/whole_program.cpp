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

std::string printUnitAsC(const Unit* unit, const std::string& recordPrefix,
                         const BodyLender& lendBody) {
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

  // Lending one body can add more functions.
  std::string code;
  for (std::size_t done = 0, known = 0; done < (known = definedFunctions(unit).size());
       done = known) {
    const std::vector<Function*> functions = definedFunctions(unit);
    for (const Function* function : std::span(functions).subspan(done)) {
      const auto print = [&] { code += "\n" + printer.definition(function); };
      lendBody ? lendBody(function, print) : print();
    }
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
  return printer.supportingDefinitions() + declarations + data + code;
}

}  // namespace weft
