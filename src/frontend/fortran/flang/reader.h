// Copies Flang's checked parse tree into a Program.
#pragma once

#include <flang/Evaluate/expression.h>
#include <flang/Parser/parse-tree.h>
#include <flang/Semantics/semantics.h>

#include "frontend/fortran/flang/read.h"

namespace weft::fortran {

namespace evaluate = Fortran::evaluate;
namespace parser = Fortran::parser;
namespace semantics = Fortran::semantics;

inline parser::CharBlock spanning(parser::CharBlock first, parser::CharBlock last) {
  return {first.begin(), last.end()};
}

/// The words of a piece of Flang's normalized text. In fixed form, keywords stick to names.
std::vector<std::string> wordsIn(parser::CharBlock text);

/// Where `text` stands in the user's files. `copy` is the file that Flang read for `source`.
Location locate(const parser::AllCookedSources& sources, parser::CharBlock text,
                const FortranSource& source, const parser::SourceFile* copy);

/// Values for constant expressions, by where their text starts and ends in Flang's copy.
using Corrections =
    std::map<std::pair<std::size_t, std::size_t>, evaluate::Expr<evaluate::SomeType>>;

class Reader {
 public:
  Reader(semantics::SemanticsContext& context, const FortranSource& source,
         const parser::SourceFile* copy, Program& program)
      : context_(context), source_(source), copy_(copy), program_(program) {}

  // read_entities.cpp
  Procedure* declareProcedure(const semantics::Scope& scope);
  void addEntities(const semantics::Scope& scope);
  void addNames(const semantics::Scope& scope, Procedure& procedure);
  const Entity* entity(const semantics::Symbol& symbol);
  TypeSpec typeOf(const std::optional<evaluate::DynamicType>& type);
  std::vector<const Entity*> mentionedIn(parser::CharBlock text);

  // read_terms.cpp
  Term term(const evaluate::Expr<evaluate::SomeType>* expr);
  Term term(const evaluate::ProcedureRef& call);
  Term term(const semantics::Symbol* symbol);
  Term integerTerm(const std::optional<evaluate::Expr<evaluate::SubscriptInteger>>& expr);

  // inexact_constants.cpp
  /// Returns whether any has a name.
  bool findInexactConstants(const parser::Program& tree,
                            const std::set<std::string>& inexactModules);
  /// The source of a constant of these bytes in the current statement, if it is inexact.
  std::string inexactSpellingOf(const Term& constant);
  /// Whether the current statement has an inexact constant that no term has claimed.
  bool hasLostConstant() const;
  void startStatement(parser::CharBlock text);

  // read_statements.cpp
  void readBody(const parser::SpecificationPart& specification, const parser::Block& block,
                Procedure& procedure);

  Location locate(parser::CharBlock text) const {
    return fortran::locate(context_.allCookedSources(), text, source_, copy_);
  }
  semantics::SemanticsContext& context() const { return context_; }

 private:
  struct InexactConstant {
    parser::CharBlock text;
    const evaluate::Expr<evaluate::SomeType>* value;
    bool isClaimed = false;
  };

  void describeVariable(const semantics::Symbol& symbol, Entity& made);
  void describeProcedure(const semantics::Symbol& symbol, Entity& made);
  void describeType(const semantics::Symbol& symbol, Entity& made);
  void findStorage(const semantics::Symbol& symbol, Entity& made);

  semantics::SemanticsContext& context_;
  const FortranSource& source_;
  const parser::SourceFile* copy_;
  Program& program_;
  std::map<const semantics::Symbol*, Entity*> entities_;
  std::map<std::string, Entity*> storage_;
  std::map<const semantics::Scope*, Procedure*> procedures_;
  /// By the start of their text.
  std::map<const char*, InexactConstant> inexact_;
  std::vector<InexactConstant> inexactHere_;
};

// inexact_constants.cpp
/// Adds gfortran's value of each constant power or function that Flang has rounded otherwise.
/// Returns whether any was new. Tells `refuse` of those that it cannot check.
bool findCorrections(const parser::Program& tree, const char* text, Reader& reader,
                     Corrections& corrections,
                     const std::function<void(parser::CharBlock)>& refuse);
/// Gives them to a tree that is yet to be checked.
void applyCorrections(const parser::Program& tree, const char* text,
                      const Corrections& corrections);

}  // namespace weft::fortran
