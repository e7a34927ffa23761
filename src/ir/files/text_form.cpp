#include <fmt/core.h>

#include "ir/files/storage.h"
#include "ir/reflect.h"
#include "support/scanner.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr int kTextVersion = 1;
constexpr int kDeepestIndentation = 100;

class TextWriter {
 public:
  explicit TextWriter(const Node* root) : root_(root), inventory_(root) {}

  std::string run() {
    out_ = fmt::format("wir {}\n", kTextVersion);
    for (const Extension* extension : inventory_.extensions)
      out_ += fmt::format("schema {}\n", quote(extension->schema));
    for (const Node* shared : inventory_.shared) {
      write(shared, 0);
      out_ += '\n';
    }
    write(root_, 0);
    return std::move(out_) + '\n';
  }

 private:
  void write(const Node* node, int depth) {
    if (const std::size_t number = inventory_.numberOf(node)) out_ += fmt::format("%{} = ", number);
    out_.append(node->kind().name) += '(';
    const std::size_t start = out_.size();
    for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
      if (isUnset(node, slot)) continue;
      out_.append(out_.size() > start ? ", " : "").append(node->kind().fields[slot].name) += ": ";
      writeField(node, slot, depth);
    }
    out_ += ')';
    writeSource(node);
  }

  void writeField(const Node* node, std::size_t slot, int depth) {
    const FieldInfo& field = node->kind().fields[slot];
    if (field.form == Form::Single) return writeEdge(field, node->nodeAt(slot), depth);
    if (field.form != Form::List) {
      out_ += plainValueOf(node, slot);
      return;
    }
    const bool onePerLine = field.owns && field.kind->sharing == Sharing::Unique;
    out_ += '[';
    for (const Node* element : node->nodesAt(slot)) {
      if (out_.back() != '[') out_ += onePerLine ? "," : ", ";
      if (onePerLine) out_.append("\n").append(2 * std::min(depth + 1, kDeepestIndentation), ' ');
      writeEdge(field, element, depth + 1);
    }
    out_ += ']';
  }

  void writeEdge(const FieldInfo& field, const Node* target, int depth) {
    if (field.owns) {
      write(target, depth);
    } else {
      out_.append("%").append(std::to_string(inventory_.numberOf(target)));
    }
  }

  void writeSource(const Node* node) {
    const SourceRange& source = node->source();
    if (source.file != nullptr) {
      out_ += " @" + (source.file == lastFile_ ? "" : quote(*source.file));
      out_ += fmt::format("{}:{}", source.line, source.column);
      if (source.hasText()) out_ += fmt::format("<{},{}>", source.begin, source.end);
      lastFile_ = source.file;
    }
    if (node->isChanged() && node->kind().sharing != Sharing::Shared) out_ += '*';
  }

  const Node* root_;
  Inventory inventory_;
  const std::string* lastFile_ = nullptr;
  std::string out_;
};

class TextReader : Loader {
 public:
  TextReader(Arena& arena, Catalog& catalog, const std::string& file, std::string_view text)
      : Loader(arena, catalog), file_(file), in_(file, text) {}

  FileSet* run() {
    if (!in_.accept("wir")) fail("this is not a .wir file");
    if (const std::int64_t version = in_.integer(); version != kTextVersion)
      fail(fmt::format("format {} is unknown; this Weft reads text of {}", version, kTextVersion));
    while (in_.accept("schema")) catalog_.addDescribed(file_, in_.quoted());
    std::vector<std::pair<Node*, std::size_t>> shared;
    Node* last = readNode(0);
    for (; last->kind().sharing == Sharing::Shared; last = readNode(0))
      shared.emplace_back(last, references_.size());
    if (!is<FileSet>(last) || !in_.atEnd()) fail("expected types, then one FileSet");
    // A type is complete only now, since it may refer to a record.
    std::size_t next = 0;
    for (const auto& [type, end] : shared) {
      while (next < end) resolve(references_[next++]);
      interned_[type] = share(type);
    }
    while (next < references_.size()) resolve(references_[next++]);
    return as<FileSet>(last);
  }

 private:
  struct Reference {
    Node* from;
    std::size_t slot;
    std::int64_t number;
    int line;
    int column;
  };

  [[noreturn]] void fail(const std::string& message) override {
    if (resolving_ == nullptr) in_.fail(message);
    throw InputError({file_, resolving_->line, resolving_->column}, message);
  }

  Node* readNode(int depth) {
    checkDepth(depth);
    const std::optional<std::int64_t> number = readDefinition();
    Node* node = arena_.create(kindNamed(in_.word()));
    in_.expect("(");
    for (std::uint64_t given = 0; !in_.accept(")");) {
      if (given != 0) in_.expect(",");
      const std::size_t slot = slotNamed(node->kind(), in_.word());
      if ((given >> slot & 1) != 0) fail("a field is given twice");
      given |= std::uint64_t{1} << slot;
      in_.expect(":");
      readField(node, slot, depth);
    }
    if (number && !numbered_.emplace(*number, node).second) fail("a number is used twice");
    if (in_.accept("@")) node->setSource(readSource());
    node->setChanged(in_.accept("*"));
    return node;
  }

  std::optional<std::int64_t> readDefinition() {
    if (!in_.accept("%")) return std::nullopt;
    const std::int64_t number = in_.integer();
    in_.expect("=");
    return number;
  }

  void readField(Node* node, std::size_t slot, int depth) {
    constexpr std::string_view kTruths[] = {"false", "true"};
    const FieldInfo& field = node->kind().fields[slot];
    switch (field.form) {
      case Form::Integer: return node->setIntegerAt(slot, in_.integer());
      case Form::Boolean: return node->setIntegerAt(slot, choiceNamed(kTruths, in_.word()));
      case Form::Choice: return node->setIntegerAt(slot, choiceNamed(field.choices, in_.word()));
      case Form::Text: return node->setTextAt(slot, in_.quoted());
      case Form::Single: return readEdge(node, slot, depth);
      case Form::List: break;
    }
    in_.expect("[");
    for (bool first = true; !in_.accept("]"); first = false) {
      if (!first) in_.expect(",");
      readEdge(node, slot, depth);
    }
  }

  void readEdge(Node* node, std::size_t slot, int depth) {
    if (node->kind().fields[slot].owns) return connect(node, slot, readNode(depth + 1));
    const Position position = in_.position();
    in_.expect("%");
    references_.push_back({node, slot, in_.integer(), position.line, position.column});
  }

  void resolve(const Reference& reference) {
    resolving_ = &reference;
    const auto found = numbered_.find(reference.number);
    Node* target = found == numbered_.end() ? nullptr : found->second;
    // Types come in dependence order, so none can contain itself.
    if (target && target->kind().sharing == Sharing::Shared) target = interned_[target];
    if (target == nullptr) fail(fmt::format("%{} is not defined", reference.number));
    const bool wasChanged = reference.from->isChanged();
    connect(reference.from, reference.slot, target);
    reference.from->setChanged(wasChanged);
  }

  SourceRange readSource() {
    if (in_.peek() == '"') lastFile_ = arena_.intern(in_.quoted());
    SourceRange source{lastFile_, static_cast<int>(in_.integer())};
    in_.expect(":");
    source.column = static_cast<int>(in_.integer());
    if (!in_.accept("<")) return source;
    source.begin = in_.integer();
    in_.expect(",");
    source.end = in_.integer();
    in_.expect(">");
    return source;
  }

  const std::string& file_;
  Scanner in_;
  std::unordered_map<std::int64_t, Node*> numbered_;
  std::unordered_map<const Node*, Node*> interned_;
  std::vector<Reference> references_;
  const Reference* resolving_ = nullptr;
  const std::string* lastFile_ = nullptr;
};

}  // namespace

std::string writeTextForm(const Node* root) { return TextWriter(root).run(); }

FileSet* readTextForm(Arena& arena, Catalog& catalog, const std::string& file,
                      std::string_view text) {
  return TextReader(arena, catalog, file, text).run();
}

}  // namespace weft
