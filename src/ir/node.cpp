#include "ir/node.h"

#include <algorithm>

namespace weft {

std::vector<Node*>& Node::listAt(std::size_t slot) {
  auto& list = std::get<std::vector<Node*>*>(slots_[slot]);
  if (list != nullptr) return *list;
  Arena::Pool& pool = arena_->poolFor(isTransient_);
  pool.bytes += sizeof(std::vector<Node*>);
  return *(list = &pool.lists.emplace_back());
}

Node* Node::adopt(std::size_t slot, Node* child) {
  if (child == nullptr || !kind_->fields[slot].owns) return child;
  if (child->parent_ != nullptr && child->kind_->sharing == Sharing::Value) child = clone(child);
  child->detach();
  child->parent_ = this;
  child->parentSlot_ = slot;
  return child;
}

void Node::setIntegerAt(std::size_t slot, std::int64_t value) {
  slots_[slot] = value;
  isChanged_ = true;
}

void Node::setTextAt(std::size_t slot, std::string_view value) {
  slots_[slot] = arena_->intern(value);
  isChanged_ = true;
}

void Node::setNodeAt(std::size_t slot, Node* value) {
  Node* old = nodeAt(slot);
  if (old == value) return;
  if (old != nullptr && kind_->fields[slot].owns) old->parent_ = nullptr;
  slots_[slot] = adopt(slot, value);
  isChanged_ = true;
}

void Node::setListAt(std::size_t slot, const std::vector<Node*>& values) {
  if (!nodesAt(slot).empty()) {
    if (kind_->fields[slot].owns) {
      for (Node* old : nodesAt(slot)) old->parent_ = nullptr;
    }
    listAt(slot).clear();
  }
  for (Node* value : values) appendAt(slot, value);
  isChanged_ = true;
}

void Node::appendAt(std::size_t slot, Node* value) {
  check(value != nullptr, "a list cannot hold a null node");
  value = adopt(slot, value);
  listAt(slot).push_back(value);
  isChanged_ = true;
}

Node* Node::replaceWith(Node* other) {
  check(parent_ != nullptr, "only an owned node can be replaced");
  if (other == this) return this;
  Node* owner = parent_;
  other = owner->adopt(parentSlot_, other);
  if (owningField().form == Form::List) {
    *std::ranges::find(owner->listAt(parentSlot_), this) = other;
  } else {
    owner->slots_[parentSlot_] = other;
  }
  parent_ = nullptr;
  // The newcomer answers for this piece of text, so its owner's text stays good.
  if (source_.file != nullptr || other->source_.hasText()) other->source_ = source_;
  other->isChanged_ = true;
  return other;
}

void Node::insertSibling(Node* sibling, int offset) {
  check(parent_ != nullptr && owningField().form == Form::List, "only lists have siblings");
  sibling = parent_->adopt(parentSlot_, sibling);
  std::vector<Node*>& list = parent_->listAt(parentSlot_);
  list.insert(std::ranges::find(list, this) + offset, sibling);
  parent_->isChanged_ = true;
}

void Node::insertBefore(Node* sibling) { insertSibling(sibling, 0); }
void Node::insertAfter(Node* sibling) { insertSibling(sibling, 1); }

void Node::detach() {
  if (parent_ == nullptr) return;
  if (owningField().form == Form::List) {
    std::erase(parent_->listAt(parentSlot_), this);
  } else {
    parent_->slots_[parentSlot_] = static_cast<Node*>(nullptr);
  }
  parent_->isChanged_ = true;
  parent_ = nullptr;
}

Node* Arena::create(const Kind& kind) { return create(kind, makesTransient); }

Node* Arena::create(const Kind& kind, bool isTransient) {
  check(kind.construct != nullptr, "an abstract kind has no nodes");
  Pool& pool = poolFor(isTransient);
  pool.bytes += sizeof(Node) + kind.fields.size() * sizeof(Node::Slot);
  std::pmr::polymorphic_allocator<> allocator(&pool.memory);
  Node* node = kind.construct(allocator.allocate_object<Node>());
  node->kind_ = &kind;
  node->arena_ = this;
  node->isTransient_ = isTransient;
  node->slots_ = allocator.allocate_object<Node::Slot>(kind.fields.size());
  Node::Slot* slot = node->slots_;
  for (const FieldInfo& field : kind.fields) {
    switch (field.form) {
      case Form::Text: std::construct_at(slot++, intern(field.defaultText)); break;
      case Form::Single: std::construct_at(slot++, std::in_place_type<Node*>); break;
      case Form::List: std::construct_at(slot++, std::in_place_type<std::vector<Node*>*>); break;
      default: std::construct_at(slot++, field.defaultInteger);
    }
  }
  return node;
}

const std::string* Arena::intern(std::string_view text) {
  const auto known = texts_.find(text);
  return &*(known != texts_.end() ? known : texts_.emplace(text).first);
}

Node* Arena::intern(Node* node) {
  std::string key;
  const auto add = [&](auto value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof(std::int64_t));
  };
  add(node->kind_);
  for (std::size_t slot = 0; slot < node->kind_->fields.size(); ++slot) {
    if (node->kind_->fields[slot].kind == nullptr) {
      std::visit(add, node->slots_[slot]);
      continue;
    }
    add(node->nodesAt(slot).size());
    for (const Node* target : node->nodesAt(slot)) add(target);
  }
  const auto [entry, isNew] = shared_.try_emplace(std::move(key), node);
  if (!isNew || !node->isTransient_) return entry->second;
  const bool wasTransient = std::exchange(makesTransient, false);
  entry->second = copyFields(node);
  makesTransient = wasTransient;
  return entry->second;
}

void Arena::releaseTransient() {
  peakBytes_ = peakBytes();
  transient_.lists.clear();
  transient_.memory.release();
  transient_.bytes = 0;
}

}  // namespace weft
