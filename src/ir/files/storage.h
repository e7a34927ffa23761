// What the binary form and the text form have in common.
#pragma once

#include "ir/files.h"

namespace weft {

constexpr std::string_view kBinaryMagic = "\x89WIR\r\n\x1a\n";

/// What a tree refers to.
struct Inventory {
  explicit Inventory(const Node* root);

  /// 0 if nothing refers to it.
  std::size_t numberOf(const Node* node) const {
    if (node->kind().sharing == Sharing::Value && !refersToValues_) return 0;
    const auto found = numbers.find(node);
    return found == numbers.end() ? 0 : found->second;
  }

  /// From 1, in the order of first use.
  std::unordered_map<const Node*, std::size_t> numbers;
  /// Each after those that it refers to.
  std::vector<const Node*> shared;
  std::vector<const Extension*> extensions;

 private:
  void add(const Node* node);

  /// Most nodes are expressions, to which the core never refers.
  bool refersToValues_ = false;
};

/// Builds nodes from what a file says, trusting none of it.
class Loader {
 public:
  Loader(Arena& arena, Catalog& catalog) : arena_(arena), catalog_(catalog) {}
  virtual ~Loader() = default;

 protected:
  /// Throws InputError at the current place.
  [[noreturn]] virtual void fail(const std::string& message) = 0;

  void checkDepth(int depth);
  const Kind& kindNamed(std::string_view name);
  std::size_t slotNamed(const Kind& kind, std::string_view name);
  std::int64_t choiceNamed(std::span<const std::string_view> choices, std::string_view name);
  void connect(Node* node, std::size_t slot, Node* target);
  /// Interns a finished shared node.
  Node* share(Node* node);

  Arena& arena_;
  Catalog& catalog_;

 private:
  std::unordered_map<const Node*, int> depthOfShared_;
};

FileSet* readBinaryForm(Arena& arena, Catalog& catalog, const std::string& file,
                        std::string_view bytes);
FileSet* readTextForm(Arena& arena, Catalog& catalog, const std::string& file,
                      std::string_view text);

}  // namespace weft
