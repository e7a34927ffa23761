// Ties the IR of a function to its text closely enough for emit/ to rewrite that piece by piece.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

#include <unordered_map>

#include "frontend/c/observations.h"
#include "ir/nodes.h"

namespace weft {

/// What the nodes of one function were made from.
struct Origins {
  /// The statements of the IR, both ways.
  std::unordered_map<const clang::Stmt*, Node*> nodes;
  std::unordered_map<const Node*, const clang::Stmt*> sources;
  std::unordered_map<const clang::Decl*, Stmt*> declarations;
  std::vector<std::pair<Block*, const clang::Stmt*>> blocks;
  /// Inner ones first. One node may stand for several, such as a variable and its load.
  std::vector<std::pair<Expr*, const clang::Expr*>> expressions;
};

/// The statement whose last token ends `source`.
const clang::Stmt* lastPart(const clang::Stmt* source);

/// The piece of the main file that is exactly these tokens, which may be in a macro's argument.
/// Only the offsets are set, and not even those if there is none.
SourceRange exactText(clang::SourceRange tokens, const clang::ASTContext& context,
                      const Observations& seen);

/// Gives expressions, declarations and labels their text. Returns the lines for `Unit::gaps`.
std::string recordLayout(Function* function, const clang::FunctionDecl* definition,
                         const Origins& origins, const Observations& seen);

/// Adds a Mention for each name in the text that the IR does not show.
void recordMentions(const clang::FunctionDecl* definition, const Origins& origins,
                    const Observations& seen);

}  // namespace weft
