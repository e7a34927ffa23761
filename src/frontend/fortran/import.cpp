#include "frontend/fortran/import.h"

#include <fmt/core.h>

#include "frontend/fortran/flang/read.h"
#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {
namespace {

void addMentions(const std::vector<Statement>& statements, std::set<const Entity*>& out) {
  for (const Statement& statement : statements) {
    out.insert(statement.mentions.begin(), statement.mentions.end());
    for (const std::vector<Statement>& block : statement.blocks) addMentions(block, out);
  }
}

void addNames(const Term& term, std::set<const Entity*>& out) {
  if (term.entity != nullptr) out.insert(term.entity);
  for (const Term& operand : term.operands) addNames(operand, out);
}

}  // namespace

Lowering::Lowering(const Program& program, const FortranSource& source, FileSet* files)
    : program_(program),
      source_(source),
      files_(files),
      arena_(files->arena()),
      b_(arena_),
      unit_(Unit::make(arena_, source.path, source.text)),
      byte_(integerType(arena_, 8, false)) {}

Unit* Lowering::run() {
  files_->addToUnits(unit_);
  unit_->setLanguage(source_.isFixedForm ? Language::FixedFortran : Language::FreeFortran);
  unit_->setMathSetsErrno(false);
  for (const auto& [where, name, reason] : program_.omissions) {
    if (source_.isWholeProgram) throw InputError(rangeOf(where).position(), reason);
    Note* note =
        Note::make(arena_, "omitted", fmt::format("Weft leaves {} to the host: {}", name, reason));
    note->setSource(rangeOf(where));
    unit_->addToNotes(note);
  }
  findHostVariables();
  for (const Entity& entity : program_.entities) {
    const bool isDefinedHere = entity.storage || (!entity.owner && !entity.linkName.empty());
    if (source_.isWholeProgram && entity.kind == Entity::Kind::Variable && isDefinedHere)
      variablesOf({&entity});
  }
  std::vector<Context> contexts;
  for (const Procedure& procedure : program_.procedures) {
    define(procedure, procedure.entity);
    contexts.push_back(std::move(here_));
    // The text can only be spliced once.
    for (const Entity* entry :
         source_.isWholeProgram ? procedure.entries : std::vector<const Entity*>()) {
      define(procedure, entry);
      contexts.push_back(std::move(here_));
    }
  }
  for (const Context& context : contexts) addSpellings(context);
  walk(files_, [](Node* node) { node->setChanged(false); });
  return unit_;
}

void Lowering::findHostVariables() {
  for (const Procedure& procedure : program_.procedures) {
    std::set<const Entity*> used;
    addMentions(procedure.body, used);
    for (const Entity& entity : program_.entities) {
      if (procedure.host == nullptr) break;
      if (entity.owner != &procedure) continue;
      for (const Term* term : {&entity.length, &entity.initial}) addNames(*term, used);
      for (const auto& [lower, upper] : entity.bounds) addNames(lower, used), addNames(upper, used);
    }
    for (const Entity* entity : used) {
      if (entity->owner != &procedure) hostVariables_.insert(entity);
    }
  }
}

SourceRange Lowering::rangeOf(const Location& location, bool withText) const {
  if (location.file.empty()) return {};
  return {arena_.intern(location.file), location.line, location.column,
          withText ? location.begin : 0, withText ? location.end : 0};
}

void Lowering::addGlobal(Symbol* symbol, Linkage linkage) {
  symbol->setLinkage(linkage);
  files_->addToSymbols(symbol);
  unit_->addToSymbols(symbol);
}

void Lowering::addSpellings(const Context& context) {
  std::set<const Variable*> done;
  for (const std::map<std::string, Object>* objects : {&context.locals, &std::as_const(shared_)}) {
    for (const auto& [key, object] : *objects) {
      const auto name = context.names.find(object.root);
      if (name == context.names.end()) continue;
      const std::string conditions = replaceAll(join(object.conditions, "\n"), "@", name->second);
      for (const auto& [variable, text] : object.spellings) {
        if (!done.insert(variable).second) continue;
        Spelling* spelling = Spelling::make(arena_, variable, replaceAll(text, "@", name->second));
        spelling->setConditions(conditions);
        context.function->addToSpellings(spelling);
      }
    }
  }
}

}  // namespace weft::fortran

namespace weft {

Unit* weftImportFortran(const FortranSource& source, FileSet* files) {
  fortran::Program program;
  fortran::readProgram(source, program);
  for (const auto& [name, interface] : program.modules) source.keepModule(name, interface);
  return fortran::Lowering(program, source, files).run();
}

}  // namespace weft
