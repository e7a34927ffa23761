#include "ir/link.h"

#include <map>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// Whether the two types differ only in which of two equal records they name. `assumed` pairs the
/// records and fields that were taken to be equal on the way, which ends the recursion.
bool areAlike(const Node* left, Node* right, Remapping& assumed) {
  if (left == right) return true;
  if (&left->kind() != &right->kind()) return false;
  if (is<Record, Field>(left)) {
    const auto [entry, isNew] = assumed.emplace(left, right);
    if (!isNew) return entry->second == right;
  }
  return hasSameValues(left, right,
                       [&](const Node* one, Node* other) { return areAlike(one, other, assumed); });
}

void mergeRecords(const FileSet* into, const FileSet* from, Remapping& merged) {
  std::multimap<std::string, Record*> known;
  for (Symbol* symbol : into->symbols()) {
    if (is<Record>(symbol)) known.emplace(symbol->name(), as<Record>(symbol));
  }
  for (const Symbol* symbol : from->symbols()) {
    if (!is<Record>(symbol)) continue;
    for (auto [at, end] = known.equal_range(symbol->name()); at != end; ++at) {
      if (Remapping assumed; areAlike(symbol, at->second, assumed)) merged.merge(assumed);
    }
  }
}

/// Returns false if both have a body, and so must stay apart.
bool mergeFunction(Function* kept, Function* other) {
  if (other->body() == nullptr) return true;
  if (kept->body() != nullptr) {
    if (!kept->isInline() && !other->isInline()) kept->setIsReplaceable(true);
    return false;
  }
  kept->setType(other->type());
  kept->setParameters(other->parameters());
  kept->setBody(other->body());
  kept->setHome(other->home());
  kept->setSource(other->source());
  kept->setAnnotations(other->annotations());
  kept->setAttributes(other->attributes());
  kept->setIsInline(other->isInline());
  kept->setIsReplaceable(other->isReplaceable());
  kept->setIsLibrary(false);
  kept->setSpellings(other->spellings());
  return true;
}

/// Returns false if the files see its memory differently. Then neither view is safe to move.
bool mergeVariable(Variable* kept, Variable* other) {
  const auto shapeOf = [](Type* type) {
    return is<ArrayType>(type) ? arrayOf(elementOf(type), -1) : unqualified(type);
  };
  Remapping assumed;
  const bool agree = areAlike(shapeOf(other->type()), shapeOf(kept->type()), assumed) &&
                     !kept->isSpecial() && !other->isSpecial();
  kept->setIsSpecial(!agree);
  other->setIsSpecial(!agree);
  if (!agree || other->home() == nullptr || kept->home() != nullptr) return agree;
  kept->setHome(other->home());
  kept->setType(other->type());
  kept->setInitializer(other->initializer());
  return true;
}

bool merge(Symbol* kept, Symbol* other) {
  if (&kept->kind() != &other->kind()) return false;
  const bool isMerged = is<Function>(kept)
                            ? mergeFunction(as<Function>(kept), as<Function>(other))
                            : mergeVariable(cast<Variable>(kept), as<Variable>(other));
  if (!isMerged) return false;
  // One offset now serves several texts.
  const bool isVisible = kept->visibleFrom() >= 0 && other->visibleFrom() >= 0;
  kept->setVisibleFrom(isVisible ? std::max(kept->visibleFrom(), other->visibleFrom()) : -1);
  return true;
}

}  // namespace

void link(FileSet* into, FileSet* from) {
  Remapping merged;
  mergeRecords(into, from, merged);
  std::map<std::string, Symbol*> externals;
  for (Symbol* symbol : into->symbols()) {
    if (symbol->linkage() == Linkage::External) externals.emplace(linkNameOf(symbol), symbol);
  }
  const std::vector<Symbol*> added = from->symbols();
  from->setSymbols({});
  std::vector<Node*> touched;
  for (Symbol* symbol : added) {
    const auto known = externals.find(linkNameOf(symbol));
    if (symbol->linkage() == Linkage::External && known != externals.end() &&
        merge(known->second, symbol)) {
      touched.push_back(merged[symbol] = known->second);
    }
    if (merged.contains(symbol)) continue;
    into->addToSymbols(symbol);
    touched.push_back(symbol);
  }
  for (Unit* unit : from->units()) {
    into->addToUnits(unit);
    touched.push_back(unit);
  }
  for (Node* tree : touched) redirectAll(tree, merged);
}

}  // namespace weft
