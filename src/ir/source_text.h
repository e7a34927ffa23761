// How statements stand to the user's text, for passes whose results are written back into it.
#pragma once

#include "ir/builder.h"

namespace weft {

/// A deep copy that can still be printed from the text of the original.
Node* cloneNodeWithText(const Node* node, Remapping& remapping);

template <class T>
T* cloneWithText(const T* node, Remapping remapping = {}) {
  return static_cast<T*>(cloneNodeWithText(node, remapping));
}

/// The statements in runs that one piece of text stands for, such as an array and its hidden
/// extent, or all that a macro expands to. They move or go together. The last holds the text.
std::vector<Statements> phrasesOf(const Statements& statements);

/// The first statement of the phrase that `stmt` ends.
Stmt* startOfPhrase(Stmt* stmt);

Unit* unitOf(const Node* node);

/// Empty if `node` has no text.
std::string_view textOf(const Node* node, const Unit* unit);

/// Whether some line of `text` after the first is for the preprocessor, other than Weft's pragmas.
bool hasDirectives(std::string_view text);

/// The start of the line that holds `offset`.
std::size_t startOfLine(std::string_view text, std::size_t offset);

/// The values of the notes of one name.
std::vector<std::string> notesOn(const Annotated* node, std::string_view name);

}  // namespace weft
