// The kernel of the IR. A node is a row of slots described by its Kind; the typed classes that
// the schema generator writes add only accessors. All changes go through the functions here,
// which keep parent links right and remember what no longer matches the user's text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "support/error.h"

namespace weft {

class Arena;
class Node;
struct Kind;

enum class Form : std::uint8_t { Integer, Boolean, Choice, Text, Single, List };

/// What a node does with a child that names a place in memory.
enum class Role : std::uint8_t { Read, Written, Located };

/// What happens when a node that has an owner is given to another: a unique node moves, and a
/// value is copied. Shared nodes are interned and have no owner.
enum class Sharing : std::uint8_t { Unique, Value, Shared };

struct FieldInfo {
  std::string_view name;
  Form form = Form::Integer;
  const Kind* kind = nullptr;
  bool owns = false;
  bool isOptional = false;
  Role role = Role::Read;
  std::string_view group = {};
  std::span<const std::string_view> choices = {};
  std::int64_t defaultInteger = 0;
  std::string_view defaultText = {};
};

/// The kinds that one schema declares.
struct Extension {
  std::string_view name;
  /// Files carry this text, so that a tool without the plug-in can keep the nodes.
  std::string_view schema;
  std::span<const Kind* const> kinds;
};

struct Kind {
  static constexpr unsigned kDeclares = 1, kJumps = 2, kCalls = 4, kUnknown = 8;

  std::string_view name;
  const Kind* base;
  std::span<const FieldInfo> fields;
  Sharing sharing;
  unsigned effects;
  Node* (*construct)(void* memory);  // null for an abstract kind
  const Extension* extension;        // null in the core

  bool refines(const Kind& other) const {
    const Kind* kind = this;
    while (kind != nullptr && kind != &other) kind = kind->base;
    return kind != nullptr;
  }
};

struct SourceRange {
  const std::string* file = nullptr;
  int line = 0;
  int column = 0;
  // Byte offsets in the unit's text. Equal where no piece of the text is exactly this node.
  unsigned begin = 0;
  unsigned end = 0;

  bool hasText() const { return begin < end; }
  Position position() const { return {file ? *file : "", line, column}; }
};

class Node {
 public:
  const Kind& kind() const { return *kind_; }
  Arena& arena() const { return *arena_; }
  Node* parent() const { return parent_; }

  const SourceRange& source() const { return source_; }
  void setSource(const SourceRange& source) { source_ = source; }

  /// Whether this node's own fields differ from the text at its source range.
  bool isChanged() const { return isChanged_; }
  void setChanged(bool isChanged) { isChanged_ = isChanged; }

  // Reflection, by position in `kind().fields`.
  std::int64_t integerAt(std::size_t slot) const { return std::get<std::int64_t>(slots_[slot]); }
  const std::string& textAt(std::size_t slot) const {
    return *std::get<const std::string*>(slots_[slot]);
  }
  Node* nodeAt(std::size_t slot) const { return std::get<Node*>(slots_[slot]); }
  /// The nodes in a slot of any form. Valid until the slot changes.
  std::span<Node* const> nodesAt(std::size_t slot) const {
    if (const auto* single = std::get_if<Node*>(&slots_[slot])) return {single, *single ? 1U : 0U};
    const auto* list = std::get_if<std::vector<Node*>*>(&slots_[slot]);
    if (list != nullptr && *list != nullptr) return **list;
    return {};
  }

  void setIntegerAt(std::size_t slot, std::int64_t value);
  void setTextAt(std::size_t slot, std::string_view value);
  void setNodeAt(std::size_t slot, Node* value);
  void setListAt(std::size_t slot, const std::vector<Node*>& values);
  void appendAt(std::size_t slot, Node* value);

  /// Puts `other`, which may be a descendant, where this node stands. Returns what was put there.
  Node* replaceWith(Node* other);
  void insertBefore(Node* sibling);
  void insertAfter(Node* sibling);
  void detach();

  /// The field of the parent that owns this node.
  const FieldInfo& owningField() const { return parent_->kind_->fields[parentSlot_]; }

 protected:
  template <class T>
  std::vector<T*> listOf(std::size_t slot) const {
    std::vector<T*> typed;
    typed.reserve(nodesAt(slot).size());
    for (Node* node : nodesAt(slot)) typed.push_back(static_cast<T*>(node));
    return typed;
  }

  template <class T>
  std::vector<T*> groupOf(std::string_view group) const {
    std::vector<T*> typed;
    for (std::size_t slot = 0; slot < kind_->fields.size(); ++slot) {
      if (kind_->fields[slot].group != group) continue;
      for (Node* node : nodesAt(slot)) typed.push_back(static_cast<T*>(node));
    }
    return typed;
  }

 private:
  friend class Arena;
  using Slot = std::variant<std::int64_t, const std::string*, Node*, std::vector<Node*>*>;

  Node* adopt(std::size_t slot, Node* child);
  std::vector<Node*>& listAt(std::size_t slot);
  void insertSibling(Node* sibling, int offset);

  const Kind* kind_ = nullptr;
  Arena* arena_ = nullptr;
  Node* parent_ = nullptr;
  Slot* slots_ = nullptr;
  SourceRange source_;
  std::uint16_t parentSlot_ = 0;
  bool isChanged_ = true;
  bool isTransient_ = false;
};

/// Owns nodes and their text, and frees them all at once.
class Arena {
 public:
  /// A node with default fields.
  Node* create(const Kind& kind);

  /// The one shared node equal to `node`, which must not change afterwards.
  Node* intern(Node* node);
  const std::string* intern(std::string_view text);

  /// While this is on, new nodes last only until `releaseTransient`. Interned ones always stay.
  bool makesTransient = false;
  /// No other node may still own or refer to one of them.
  void releaseTransient();

  /// The most memory that its nodes and their lists have taken at one time.
  std::size_t peakBytes() const { return std::max(peakBytes_, lasting_.bytes + transient_.bytes); }

 private:
  friend class Node;

  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  struct Pool {
    std::pmr::monotonic_buffer_resource memory;
    std::deque<std::vector<Node*>> lists;
    std::size_t bytes = 0;
  };

  Node* create(const Kind& kind, bool isTransient);
  Pool& poolFor(bool isTransient) { return isTransient ? transient_ : lasting_; }

  Pool lasting_;
  Pool transient_;
  std::size_t peakBytes_ = 0;
  std::unordered_set<std::string, TextHash, std::equal_to<>> texts_;
  std::unordered_map<std::string, Node*> shared_;
};

template <class T>
Node* construct(void* memory) {
  static_assert(sizeof(T) == sizeof(Node));
  return new (memory) T;
}

template <class T>
T* intern(T* node) {
  return static_cast<T*>(node->arena().intern(node));
}

template <class... Ts>
bool is(const Node* node) {
  return node != nullptr && (node->kind().refines(Ts::kKind) || ...);
}

/// `node` as a T, or null if it is something else.
template <class T>
T* as(const Node* node) {
  return is<T>(node) ? static_cast<T*>(const_cast<Node*>(node)) : nullptr;
}

template <class T>
T* cast(const Node* node, std::source_location where = std::source_location::current()) {
  if (!is<T>(node)) internalError("a node has an unexpected kind", where);
  return static_cast<T*>(const_cast<Node*>(node));
}

/// Maps the nodes that a copy should no longer refer to onto their replacements.
using Remapping = std::unordered_map<const Node*, Node*>;

/// A deep copy. References into the copied tree lead into the copy; `remapping` redirects others,
/// and learns the copy of each unique node.
Node* cloneNode(const Node* node, Remapping& remapping);

/// Makes the references in `tree` lead where `remapping` says.
void redirectAll(Node* tree, Remapping& remapping);

/// A new node with the same plain values and references, and no children.
Node* copyFields(const Node* node);

template <class T>
T* clone(const T* node, Remapping remapping = {}) {
  return static_cast<T*>(cloneNode(node, remapping));
}

/// Whether two nodes of one kind have the same plain values, and their children and references pass
/// `areSame` in pairs.
template <class Test>
bool hasSameValues(const Node* left, const Node* right, const Test& areSame) {
  for (std::size_t slot = 0; slot < left->kind().fields.size(); ++slot) {
    const FieldInfo& field = left->kind().fields[slot];
    const bool same = field.kind != nullptr
                          ? std::ranges::equal(left->nodesAt(slot), right->nodesAt(slot), areSame)
                      : field.form == Form::Text ? &left->textAt(slot) == &right->textAt(slot)
                                                 : left->integerAt(slot) == right->integerAt(slot);
    if (!same) return false;
  }
  return true;
}

/// Whether two trees have the same shape, values and references.
bool equalTrees(const Node* left, const Node* right);

}  // namespace weft
