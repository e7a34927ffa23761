#include "ir/files/storage.h"

#include <fmt/core.h>

#include "ir/reflect.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "support/scanner.h"
#include "support/text.h"

namespace weft {

Inventory::Inventory(const Node* root) {
  walk(root, [&](const Node* node) { add(node); });
  for (const auto& [target, number] : numbers) {
    check(!is<FileSet>(root) || target->kind().sharing == Sharing::Shared || isWithin(target, root),
          "a node is referred to that has no place in the file set");
  }
}

void Inventory::add(const Node* node) {
  const Extension* extension = node->kind().extension;
  if (extension != nullptr && !contains(extensions, extension)) extensions.push_back(extension);
  forEachReference(node, [&](const Node* target) {
    if (numbers.contains(target)) return;
    if (target->kind().sharing == Sharing::Shared) {
      add(target);
      shared.push_back(target);
    }
    refersToValues_ |= target->kind().sharing == Sharing::Value;
    numbers.emplace(target, numbers.size() + 1);
  });
}

void Loader::checkDepth(int depth) {
  constexpr int kDeepestNesting = 50000;
  if (depth > kDeepestNesting) fail("the nesting is too deep");
}

const Kind& Loader::kindNamed(std::string_view name) {
  const Kind* kind = catalog_.find(name);
  if (kind == nullptr || kind->construct == nullptr)
    fail(fmt::format("unknown node kind '{}'", name));
  return *kind;
}

std::size_t Loader::slotNamed(const Kind& kind, std::string_view name) {
  const auto slot = slotOf(kind, name);
  if (!slot) {
    fail(fmt::format("{} has no '{}'", kind.name, name) +
         (kind.extension
              ? fmt::format(" in this version of the extension '{}'", kind.extension->name)
              : ""));
  }
  return *slot;
}

std::int64_t Loader::choiceNamed(std::span<const std::string_view> choices, std::string_view name) {
  const auto found = std::ranges::find(choices, name);
  if (found == choices.end()) fail(fmt::format("'{}' is not a value of this field", name));
  return found - choices.begin();
}

void Loader::connect(Node* node, std::size_t slot, Node* target) {
  const FieldInfo& field = node->kind().fields[slot];
  if (!target->kind().refines(*field.kind))
    fail(fmt::format("'{}' must be a {}", field.name, field.kind->name));
  field.form == Form::List ? node->appendAt(slot, target) : node->setNodeAt(slot, target);
}

Node* Loader::share(Node* node) {
  int depth = 0;
  forEachReference(
      node, [&](const Node* target) { depth = std::max(depth, depthOfShared_[target] + 1); });
  checkDepth(depth);
  node = arena_.intern(node);
  depthOfShared_[node] = depth;
  return node;
}

bool isStoredForm(std::string_view contents) {
  if (contents.starts_with(kBinaryMagic.substr(0, 4))) return true;
  Scanner in("", contents.substr(0, contents.find('\n')));
  return in.accept("wir") && std::isdigit(static_cast<unsigned char>(in.peek())) != 0;
}

FileSet* readStoredForm(Arena& arena, Catalog& catalog, const std::string& file,
                        std::string_view contents) {
  FileSet* files = contents.starts_with(kBinaryMagic[0])
                       ? readBinaryForm(arena, catalog, file, contents)
                       : readTextForm(arena, catalog, file, contents);
  if (const auto fault = findFault(files)) throw fault->at({file});
  return files;
}

}  // namespace weft
