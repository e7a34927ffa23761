#include "ir/text_form.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/verify.h"
#include "ir/walk.h"
#include "support/scanner.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr int kFormatVersion = 1;
constexpr int kDeepestNesting = 5000;

class Writer {
 public:
  std::string run(const FileSet* files) {
    walk(files, [&](Node* node) { numberTargets(node); });
    out_ = fmt::format("wir {}\n", kFormatVersion);
    for (const Node* shared : shared_) {
      write(shared, 0);
      out_ += '\n';
    }
    write(files, 0);
    return out_ + '\n';
  }

 private:
  void numberTargets(const Node* node) {
    forEachReference(node, [&](Node* target) {
      if (numbers_.contains(target)) return;
      if (target->kind().sharing == Sharing::Shared) {
        numberTargets(target);
        shared_.push_back(target);
      }
      numbers_.emplace(target, numbers_.size() + 1);
    });
  }

  void write(const Node* node, int depth) {
    if (numbers_.contains(node)) out_ += fmt::format("%{} = ", numbers_[node]);
    out_ += fmt::format("{}(", node->kind().name);
    const std::size_t start = out_.size();
    for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot) {
      if (hasDefault(node, slot)) continue;
      out_ +=
          fmt::format("{}{}: ", out_.size() > start ? ", " : "", node->kind().fields[slot].name);
      writeField(node, slot, depth);
    }
    out_ += ')';
    writeSource(node);
  }

  static bool hasDefault(const Node* node, std::size_t slot) {
    const FieldInfo& field = node->kind().fields[slot];
    if (field.kind != nullptr) return node->nodesAt(slot).empty();
    if (field.form == Form::Text) return node->textAt(slot) == field.defaultText;
    return field.form != Form::Choice && node->integerAt(slot) == field.defaultInteger;
  }

  void writeField(const Node* node, std::size_t slot, int depth) {
    const FieldInfo& field = node->kind().fields[slot];
    switch (field.form) {
      case Form::Integer: out_ += std::to_string(node->integerAt(slot)); return;
      case Form::Boolean: out_ += node->integerAt(slot) != 0 ? "true" : "false"; return;
      case Form::Choice: out_ += field.choices[node->integerAt(slot)]; return;
      case Form::Text: out_ += quote(node->textAt(slot)); return;
      case Form::Single: writeEdge(field, node->nodeAt(slot), depth); return;
      case Form::List: break;
    }
    const bool onePerLine = field.owns && field.kind->sharing == Sharing::Unique;
    out_ += '[';
    for (const Node* element : node->nodesAt(slot)) {
      if (out_.back() != '[') out_ += onePerLine ? "," : ", ";
      if (onePerLine) out_ += fmt::format("\n{:{}}", "", 2 * (depth + 1));
      writeEdge(field, element, depth + 1);
    }
    out_ += ']';
  }

  void writeEdge(const FieldInfo& field, const Node* target, int depth) {
    if (field.owns) {
      write(target, depth);
    } else {
      out_ += fmt::format("%{}", numbers_[target]);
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

  std::unordered_map<const Node*, std::size_t> numbers_;
  std::vector<const Node*> shared_;
  const std::string* lastFile_ = nullptr;
  std::string out_;
};

class Reader {
 public:
  Reader(Arena& arena, const std::string& file, std::string_view text)
      : arena_(arena), in_(file, text) {
    for (const Kind* kind : coreKinds()) kinds_[kind->name] = kind;
  }

  FileSet* run() {
    if (!in_.accept("wir")) in_.fail("this is not a .wir file");
    const std::int64_t version = in_.integer();
    if (version != kFormatVersion) {
      in_.fail(fmt::format("format {} is unknown; this Weft reads {}", version, kFormatVersion));
    }
    std::vector<Node*> types;
    Node* last = readNode(0);
    for (; is<Type>(last); last = readNode(0)) types.push_back(last);
    if (!is<FileSet>(last) || !in_.atEnd()) in_.fail("expected types, then one FileSet");
    for (const Reference& reference : references_) resolve(reference);
    for (Node* type : types) {
      if (arena_.intern(type) != type) in_.fail("a type is given twice");
    }
    return as<FileSet>(last);
  }

 private:
  struct Reference {
    Node* from;
    std::size_t slot;
    std::int64_t number;
    Position position;
    bool wasDefined;
  };

  Node* readNode(int depth) {
    if (depth > kDeepestNesting) in_.fail("the nesting is too deep");
    const std::optional<std::int64_t> number = readDefinition();
    const std::string name = in_.word();
    const auto kind = kinds_.find(name);
    if (kind == kinds_.end() || kind->second->construct == nullptr) {
      in_.fail(fmt::format("unknown node kind '{}'", name));
    }
    Node* node = arena_.create(*kind->second);
    in_.expect("(");
    for (bool first = true; !in_.accept(")"); first = false) {
      if (!first) in_.expect(",");
      readField(node, depth);
    }
    if (number && !numbered_.emplace(*number, node).second) in_.fail("a number is used twice");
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

  void readField(Node* node, int depth) {
    const std::string name = in_.word();
    const auto fields = node->kind().fields;
    const auto field = std::ranges::find(fields, name, &FieldInfo::name);
    if (field == fields.end()) in_.fail(fmt::format("{} has no '{}'", node->kind().name, name));
    const std::size_t slot = field - fields.begin();
    in_.expect(":");
    constexpr std::string_view kTruths[] = {"false", "true"};
    switch (field->form) {
      case Form::Integer: node->setIntegerAt(slot, in_.integer()); return;
      case Form::Boolean: node->setIntegerAt(slot, readChoice(kTruths)); return;
      case Form::Choice: node->setIntegerAt(slot, readChoice(field->choices)); return;
      case Form::Text: node->setTextAt(slot, in_.quoted()); return;
      case Form::Single: readEdge(node, slot, depth); return;
      case Form::List: break;
    }
    in_.expect("[");
    for (bool first = true; !in_.accept("]"); first = false) {
      if (!first) in_.expect(",");
      readEdge(node, slot, depth);
    }
  }

  std::int64_t readChoice(std::span<const std::string_view> choices) {
    const std::string word = in_.word();
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) in_.fail(fmt::format("'{}' is not a value of this field", word));
    return found - choices.begin();
  }

  void readEdge(Node* node, std::size_t slot, int depth) {
    const Position position = in_.position();
    if (node->kind().fields[slot].owns) {
      link(node, slot, readNode(depth + 1), position);
      return;
    }
    in_.expect("%");
    const std::int64_t number = in_.integer();
    references_.push_back({node, slot, number, position, numbered_.contains(number)});
  }

  void resolve(const Reference& reference) {
    const auto target = numbered_.find(reference.number);
    // Types come in dependence order, so none can contain itself.
    if (target == numbered_.end() || (is<Type>(target->second) && !reference.wasDefined)) {
      throw InputError(reference.position, fmt::format("%{} is not defined", reference.number));
    }
    const bool wasChanged = reference.from->isChanged();
    link(reference.from, reference.slot, target->second, reference.position);
    reference.from->setChanged(wasChanged);
  }

  static void link(Node* node, std::size_t slot, Node* target, const Position& position) {
    const FieldInfo& field = node->kind().fields[slot];
    if (!target->kind().refines(*field.kind)) {
      throw InputError(position, fmt::format("'{}' must be a {}", field.name, field.kind->name));
    }
    field.form == Form::List ? node->appendAt(slot, target) : node->setNodeAt(slot, target);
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

  Arena& arena_;
  Scanner in_;
  std::unordered_map<std::string_view, const Kind*> kinds_;
  std::unordered_map<std::int64_t, Node*> numbered_;
  std::vector<Reference> references_;
  const std::string* lastFile_ = nullptr;
};

}  // namespace

std::string writeTextForm(const FileSet* files) { return Writer().run(files); }

FileSet* readTextForm(Arena& arena, const std::string& file, std::string_view text) {
  FileSet* files = Reader(arena, file, text).run();
  if (const auto fault = findFault(files)) throw InputError({file}, *fault);
  return files;
}

}  // namespace weft
