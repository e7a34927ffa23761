#include "backend/compile.h"

#include "backend/lower/lowerer.h"
#include "backend/machine/code.h"
#include "backend/stored/quadruples.h"

namespace weft {
namespace {

std::string generateCode(quads::Procedure& procedure, const quads::Target& target, int number,
                         bool optimizes) {
  simplifyControl(procedure);
  if (optimizes && foldAddresses(procedure, target.traits) > 0) removeDeadCode(procedure);
  quads::Code code{.name = procedure.name, .prefix = Module::labelPrefixOf(number)};
  quads::Selector selector(procedure, target, code);
  selector.selectAll();
  allocateRegisters(code, selector, target, procedure.returnsTwice);
  if (optimizes) schedule(code, target);
  const std::string text = assemblyOf(code, procedure, target, optimizes);
  return code.data.empty() ? text : text + "\t.section .rodata\n" + code.data;
}

}  // namespace

const quads::Target& targetFor(const std::string& triple) {
  if (triple == "x86_64-linux-gnu") return quads::x86Target();
  if (triple == "mipsel-linux-gnu") return quads::mipsTarget();
  if (triple == "alpha-linux-gnu") return quads::alphaTarget();
  throw InputError("Weft's own back end has no target '" + triple +
                   "'; there are x86_64-linux-gnu, mipsel-linux-gnu and alpha-linux-gnu");
}

std::string compileToAssembly(const Unit* unit, const quads::Target& target,
                              const Compilation& compilation) {
  Module module(unit, target, compilation.options);
  std::string text = target.fileHeader;
  for (int number = 0; const Function* function = module.nextFunction(); ++number) {
    const auto* stored = quadruplesOf(function);
    quads::Procedure procedure;
    const auto lowerBody = [&] {
      procedure = stored ? procedureFrom(stored, module, number) : lower(function, module, number);
      if (compilation.lendBody) module.forgetLocals();
    };
    compilation.lendBody ? compilation.lendBody(function, lowerBody) : lowerBody();
    // Without its detours, the first view has one quadruple for each operator.
    simplifyControl(procedure);
    removeDetours(procedure);
    if (compilation.observer) compilation.observer("lowering", procedure);
    for (const QuadPass pass : compilation.passes) {
      pass(procedure);
      procedure.compact();
      if (compilation.observer) compilation.observer("the plug-in", procedure);
    }
    if (compilation.options.optimizes) optimize(procedure, target.traits, compilation.observer);
    text += "\t.text\n" + module.headerOf(function) +
            generateCode(procedure, target, number, compilation.options.optimizes);
  }
  return text + module.finish();
}

}  // namespace weft
