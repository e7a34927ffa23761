#include "ir/source_text.h"

#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

void copyText(const Node* original, Node* copy) {
  copy->setSource(original->source());
  copy->setChanged(original->isChanged());
  for (std::size_t slot = 0; slot < original->kind().fields.size(); ++slot) {
    if (!original->kind().fields[slot].owns) continue;
    for (std::size_t at = 0; at < original->nodesAt(slot).size(); ++at)
      copyText(original->nodesAt(slot)[at], copy->nodesAt(slot)[at]);
  }
}

}  // namespace

Node* cloneNodeWithText(const Node* node, Remapping& remapping) {
  Node* copy = cloneNode(node, remapping);
  copyText(node, copy);
  return copy;
}

std::vector<Statements> phrasesOf(const Statements& statements) {
  std::vector<Statements> phrases;
  for (Stmt* stmt : statements) {
    Statements phrase = {stmt};
    const Note* size = findNote(stmt, kPhraseNote);
    for (int left = size ? std::strtol(size->value().c_str(), nullptr, 10) : 0;
         left > 0 && !phrases.empty() && findNote(phrases.back().back(), kJoinedNote); --left) {
      phrase.insert(phrase.begin(), phrases.back().back());
      phrases.pop_back();
    }
    phrases.push_back(phrase);
  }
  return phrases;
}

Stmt* startOfPhrase(Stmt* stmt) {
  if (!findNote(stmt, kPhraseNote) || !is<Block>(stmt->parent())) return stmt;
  for (const Statements& phrase : phrasesOf(as<Block>(stmt->parent())->statements())) {
    if (phrase.back() == stmt) return phrase[0];
  }
  return stmt;
}

Unit* unitOf(const Node* node) {
  return (is<Function>(node) ? as<Function>(node) : enclosing<Function>(node))->home();
}

std::string_view textOf(const Node* node, const Unit* unit) {
  const SourceRange& range = node->source();
  if (!range.hasText() || range.end > unit->contents().size()) return {};
  return std::string_view(unit->contents()).substr(range.begin, range.end - range.begin);
}

bool hasDirectives(std::string_view text) {
  for (std::size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at + 1)) {
    const std::size_t start = startOfLine(text, at);
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    if (start > 0 && text.find_first_not_of(" \t", start) == at &&
        line.find("pragma weft ") == std::string::npos)
      return true;
  }
  return false;
}

std::size_t startOfLine(std::string_view text, std::size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::vector<std::string> notesOn(const Annotated* node, std::string_view name) {
  std::vector<std::string> values;
  for (const Annotation* annotation : node->annotations()) {
    const auto* note = as<Note>(annotation);
    if (note != nullptr && note->name() == name) values.push_back(note->value());
  }
  return values;
}

}  // namespace weft
