// Copying and comparing trees, for every kind at once.
#include <algorithm>

#include "ir/walk.h"

namespace weft {
namespace {

Node* copyTree(const Node* node, Remapping& remapping) {
  Node* copy = copyFields(node);
  if (node->kind().sharing == Sharing::Unique) remapping[node] = copy;
  for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
    const FieldInfo& field = node->kind().fields[slot];
    if (!field.owns) continue;
    for (const Node* child : node->nodesAt(slot)) {
      Node* childCopy = copyTree(child, remapping);
      field.form == Form::List ? copy->appendAt(slot, childCopy) : copy->setNodeAt(slot, childCopy);
    }
  }
  return copy;
}

Node* redirected(Node* target, Remapping& remapping);

void redirectReferences(Node* node, Remapping& remapping) {
  for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
    const FieldInfo& field = node->kind().fields[slot];
    if (field.owns || node->nodesAt(slot).empty()) continue;
    if (field.form == Form::Single) {
      node->setNodeAt(slot, redirected(node->nodeAt(slot), remapping));
      continue;
    }
    std::vector<Node*> targets;
    for (Node* target : node->nodesAt(slot)) targets.push_back(redirected(target, remapping));
    if (!std::ranges::equal(targets, node->nodesAt(slot))) node->setListAt(slot, targets);
  }
}

bool leadsToRemapped(const Node* target, const Remapping& remapping) {
  if (remapping.contains(target)) return true;
  bool leads = false;
  if (target->kind().sharing == Sharing::Shared) {
    forEachReference(target, [&](Node* next) { leads |= leadsToRemapped(next, remapping); });
  }
  return leads;
}

/// A shared node, such as the type of a variable-length array, can itself refer to a copied node.
Node* redirected(Node* target, Remapping& remapping) {
  if (const auto found = remapping.find(target); found != remapping.end()) return found->second;
  if (!leadsToRemapped(target, remapping)) return target;
  Node* variant = copyFields(target);
  redirectReferences(variant, remapping);
  return remapping[target] = intern(variant);
}

}  // namespace

Node* copyFields(const Node* node) {
  Node* copy = node->arena().create(node->kind());
  const SourceRange& source = node->source();
  copy->setSource({source.file, source.line, source.column});
  for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
    const FieldInfo& field = node->kind().fields[slot];
    if (field.owns) continue;
    switch (field.form) {
      case Form::Text: copy->setTextAt(slot, node->textAt(slot)); break;
      case Form::Single: copy->setNodeAt(slot, node->nodeAt(slot)); break;
      case Form::List:
        for (Node* target : node->nodesAt(slot)) copy->appendAt(slot, target);
        break;
      default: copy->setIntegerAt(slot, node->integerAt(slot));
    }
  }
  return copy;
}

void redirectAll(Node* tree, Remapping& remapping) {
  if (remapping.empty()) return;
  walk(tree, [&](Node* part) {
    // Its text still means the same.
    const bool wasChanged = part->isChanged();
    redirectReferences(part, remapping);
    part->setChanged(wasChanged);
  });
}

Node* cloneNode(const Node* node, Remapping& remapping) {
  Node* copy = copyTree(node, remapping);
  redirectAll(copy, remapping);
  return copy;
}

bool equalTrees(const Node* left, const Node* right) {
  return &left->kind() == &right->kind() &&
         hasSameValues(left, right, [&](const Node* one, const Node* other) {
           return one == other || (one->parent() == left && equalTrees(one, other));
         });
}

}  // namespace weft
