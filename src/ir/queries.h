// Small questions about the shape of the IR.
#pragma once

#include <optional>

#include "ir/nodes.h"
#include "ir/notes.h"

namespace weft {

std::optional<std::int64_t> constantOf(const Expr* expr);
inline bool isConstant(const Expr* expr, std::int64_t value) { return constantOf(expr) == value; }

/// The variable that `node` names, or null if it is anything but a variable reference.
Variable* variableOf(const Node* node);

/// `expr` as a binary operation `op`, or null.
Binary* asBinary(const Expr* expr, BinaryOp op);

bool isBitField(const Node* node);

bool isComparison(BinaryOp op);
/// The comparison with its operands exchanged: `<` for `>`.
BinaryOp mirrored(BinaryOp comparison);
/// The comparison that holds for integers when this one does not: `>=` for `<`.
BinaryOp opposite(BinaryOp comparison);

/// The plain assignment that `stmt` consists of, or null.
Assign* assignmentOf(const Stmt* stmt);

/// Whether `tree` refers to `variable`.
bool mentions(const Node* tree, const Variable* variable);

/// The variables that `tree` refers to but does not declare, in order of first use.
/// The extents of their types come before them.
std::vector<Variable*> freeVariables(const Node* tree);

/// The counted loops around `node`, outermost first, up to and including `root` if given.
std::vector<For*> loopsAround(const Node* node, const Node* root = nullptr);

/// `loop`, and each loop that is the only statement of the one before.
std::vector<For*> perfectNest(For* loop);

/// Whether threads share the loop's iterations.
bool isThreaded(const For* loop);

inline bool isFortran(const Unit* unit) { return unit->language() != Language::C; }

inline const std::string& linkNameOf(const Symbol* symbol) {
  return symbol->assemblerName().empty() ? symbol->name() : symbol->assemblerName();
}

/// Whether `node` lies in a pure procedure or in a DO CONCURRENT.
bool isInPureCode(const Node* node);

/// How the text of `function` names `variable`, or null.
Spelling* spellingOf(const Variable* variable, const Function* function);

std::vector<Function*> definedFunctions(const Unit* unit);

/// Whether `node` is a statement or expression of an extension that refines no concrete kind of
/// the core. Passes know only its children and its declared effects.
bool isForeign(const Node* node);

/// The first annotation of kind T on `node`, or null.
template <class T>
T* annotationOf(const Annotated* node) {
  for (Annotation* annotation : node->annotations()) {
    if (is<T>(annotation)) return as<T>(annotation);
  }
  return nullptr;
}

/// Adds an annotation, which leaves the node's source text as good as it was.
void annotate(Annotated* node, Annotation* annotation);

/// The note of this name on `node`, or null.
Note* findNote(const Annotated* node, std::string_view name);

}  // namespace weft
