// Traversals, driven by the schema, so they also cover kinds that they have never heard of.
#pragma once

#include <type_traits>

#include "ir/node.h"

namespace weft {

/// Visits the owned children in field order. The visitor may replace the child it is given.
template <class Visit>
void forEachChild(const Node* node, const Visit& visit) {
  for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
    if (!node->kind().fields[slot].owns) continue;
    for (std::size_t at = 0; at < node->nodesAt(slot).size(); ++at) visit(node->nodesAt(slot)[at]);
  }
}

template <class Visit>
void forEachReference(const Node* node, const Visit& visit) {
  for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
    if (node->kind().fields[slot].owns) continue;
    for (Node* target : node->nodesAt(slot)) visit(target);
  }
}

/// Visits parents before children. A visitor that returns false skips the node's children.
template <class Visit>
void walk(const Node* root, const Visit& visit) {
  auto* node = const_cast<Node*>(root);
  if constexpr (std::is_void_v<decltype(visit(node))>) {
    visit(node);
  } else if (!visit(node)) {
    return;
  }
  forEachChild(node, [&](Node* child) { walk(child, visit); });
}

/// Every T in the tree, parents first.
template <class T>
std::vector<T*> collect(const Node* root) {
  std::vector<T*> found;
  walk(root, [&](Node* node) {
    if (T* match = as<T>(node)) found.push_back(match);
  });
  return found;
}

/// The Ts below `root` that are inside no other T below `root`.
template <class T>
std::vector<T*> outermost(const Node* root) {
  std::vector<T*> found;
  walk(root, [&](Node* node) {
    if (node == root || !is<T>(node)) return true;
    found.push_back(as<T>(node));
    return false;
  });
  return found;
}

/// The first node in the tree that passes `test`, or null.
template <class Test>
Node* findNode(const Node* root, const Test& test) {
  Node* found = nullptr;
  walk(root, [&](Node* node) {
    if (found == nullptr && test(node)) found = node;
    return found == nullptr;
  });
  return found;
}

template <class... Ts>
bool holds(const Node* root) {
  return findNode(root, is<Ts...>) != nullptr;
}

/// Offers each T below `root` to `change`, children first. It returns a replacement or null.
/// Returns how many were replaced.
template <class T, class Change>
int rewrite(Node* root, const Change& change) {
  int count = 0;
  forEachChild(root, [&](Node* child) {
    count += rewrite<T>(child, change);
    Node* replacement = is<T>(child) ? change(as<T>(child)) : nullptr;
    if (replacement == nullptr || replacement == child) return;
    child->replaceWith(replacement);
    ++count;
  });
  return count;
}

/// The nearest T above `node`, or null.
template <class T>
T* enclosing(const Node* node) {
  Node* above = node->parent();
  while (above != nullptr && !is<T>(above)) above = above->parent();
  return as<T>(above);
}

/// Whether `node` is `root` or lies below it.
inline bool isWithin(const Node* node, const Node* root) {
  while (node != nullptr && node != root) node = node->parent();
  return node != nullptr;
}

/// Where `node` came from, or failing that its nearest ancestor.
inline Position positionOf(const Node* node) {
  while (node->source().file == nullptr && node->parent() != nullptr) node = node->parent();
  return node->source().position();
}

}  // namespace weft
