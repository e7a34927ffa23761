#include <fmt/core.h>
#include <zlib.h>

#include <bit>

#include "ir/files/storage.h"
#include "ir/lazy_file.h"
#include "ir/reflect.h"

namespace weft {
namespace {

constexpr std::uint64_t kBinaryVersion = 2;

// The low bits of a node's mask. One for each field that is set follows them.
enum : std::uint8_t { kChanged = 1, kHasPlace = 2, kHasNewFile = 4, kHasText = 8 };
constexpr int kFlagBits = 4;

std::uint64_t checksumOf(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Seven bits a byte, lowest first.
void put(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

/// Numbers things in the order of their first use.
template <class Item>
struct Table {
  std::size_t numberOf(const Item& item) {
    const auto [entry, isNew] = numbers.try_emplace(item, items.size());
    if (isNew) items.push_back(item);
    return entry->second;
  }

  std::vector<Item> items;
  std::unordered_map<Item, std::size_t> numbers;
};

class BinaryWriter {
 public:
  explicit BinaryWriter(const FileSet* files) : files_(files), inventory_(files) {}

  std::string run() {
    std::vector<const Node*> targets(inventory_.numbers.size());
    for (const auto& [node, number] : inventory_.numbers) targets[number - 1] = node;
    put(nodes_, targets.size());
    for (const Node* target : targets) put(nodes_, kinds_.numberOf(&target->kind()));
    for (const Node* shared : inventory_.shared) write(shared);
    write(files_);

    std::string schema;
    put(schema, inventory_.extensions.size());
    for (const Extension* extension : inventory_.extensions)
      put(schema, texts_.numberOf(extension->schema));
    put(schema, kinds_.items.size());
    for (const Kind* kind : kinds_.items) {
      put(schema, texts_.numberOf(kind->name));
      put(schema, kind->fields.size());
      for (const FieldInfo& field : kind->fields) {
        put(schema, texts_.numberOf(field.name));
        put(schema, formOf(field));
      }
    }
    std::string body;
    put(body, texts_.items.size());
    for (const std::string_view text : texts_.items) {
      put(body, text.size());
      body += text;
    }
    body.append(schema).append(nodes_);
    std::string head(kBinaryMagic);
    for (const std::uint64_t number : {kBinaryVersion, body.size(), checksumOf(body)})
      put(head, number);
    return head + body;
  }

  static std::uint64_t formOf(const FieldInfo& field) {
    return (2 * static_cast<std::uint64_t>(field.form)) + (field.owns ? 1 : 0);
  }

 private:
  void write(const Node* node) {
    const std::size_t number = inventory_.numberOf(node);
    put(nodes_, number == 0 ? 2 * kinds_.numberOf(&node->kind()) : (2 * number) - 1);
    const SourceRange& source = node->source();
    std::uint64_t mask =
        node->isChanged() && node->kind().sharing != Sharing::Shared ? kChanged : 0;
    if (source.file != nullptr)
      mask |= kHasPlace | (source.file != lastFile_ ? kHasNewFile : 0) |
              (source.hasText() ? kHasText : 0);
    for (std::size_t slot = 0; slot < node->kind().fields.size(); ++slot)
      mask |= isUnset(node, slot) ? 0 : std::uint64_t{1} << (slot + kFlagBits);
    put(nodes_, mask);
    if ((mask & kHasNewFile) != 0) put(nodes_, texts_.numberOf(*(lastFile_ = source.file)));
    if ((mask & kHasPlace) != 0) put(nodes_, source.line), put(nodes_, source.column);
    if ((mask & kHasText) != 0) put(nodes_, source.begin), put(nodes_, source.end - source.begin);
    for (mask >>= kFlagBits; mask != 0; mask &= mask - 1) writeField(node, std::countr_zero(mask));
  }

  void writeField(const Node* node, std::size_t slot) {
    const FieldInfo& field = node->kind().fields[slot];
    switch (field.form) {
      case Form::Integer:
      case Form::Boolean: return put(nodes_, node->integerAt(slot));
      case Form::Choice: return put(nodes_, texts_.numberOf(field.choices[node->integerAt(slot)]));
      case Form::Text: return put(nodes_, texts_.numberOf(node->textAt(slot)));
      case Form::List: put(nodes_, node->nodesAt(slot).size()); break;
      case Form::Single: break;
    }
    for (const Node* other : node->nodesAt(slot))
      field.owns ? write(other) : put(nodes_, inventory_.numbers.at(other) - 1);
  }

  const FileSet* files_;
  Inventory inventory_;
  Table<std::string_view> texts_;
  Table<const Kind*> kinds_;
  const std::string* lastFile_ = nullptr;
  std::string nodes_;
};

class BinaryReader : Loader, public LazyFile {
 public:
  BinaryReader(Arena& arena, Catalog& catalog, std::string file, std::string_view bytes,
               bool isLazy)
      : Loader(arena, catalog),
        file_(std::move(file)),
        bytes_(bytes),
        isLazy_(isLazy),
        files_(run()) {}

  FileSet* files() const override { return files_; }

  Block* bodyOf(const Function* function) override {
    const Body& body = bodies_.at(function);
    if (body.resident != nullptr) return clone(body.resident);
    at_ = body.at;
    lastFile_ = body.lastFile;
    auto* block = cast<Block>(readNode(0));
    for (Target* target : body.targets) *target = {target->kind};
    return block;
  }

 private:
  FileSet* run() {
    readHeader();
    texts_.resize(count());
    for (std::string_view& each : texts_) {
      const std::size_t length = count();
      each = bytes_.substr(std::exchange(at_, at_ + length), length);
    }
    for (std::size_t left = count(); left > 0; --left) catalog_.addDescribed(file_, text());
    kinds_.resize(count());
    for (StoredKind& kind : kinds_) readKind(kind);
    targets_.resize(count());
    for (Target& target : targets_) target.kind = &pick(kinds_, number());
    Node* root = readNode(0);
    while (root->kind().sharing == Sharing::Shared) root = readNode(0);
    if (!is<FileSet>(root) || at_ != bytes_.size()) fail("expected types, then one FileSet");
    if (!isLazy_ && !std::ranges::all_of(targets_, &Target::isRead))
      fail("a node that is referred to is missing");
    return as<FileSet>(root);
  }

  struct StoredField {
    std::string_view name;
    std::uint64_t form;
    /// A field that this Weft lacks matters only once a node sets it.
    std::optional<std::size_t> slot;
  };
  struct StoredKind {
    const Kind* kind;
    std::vector<StoredField> fields;
  };
  struct Target {
    const StoredKind* kind;
    Node* node = nullptr;
    bool isStarted = false;
    bool isRead = false;
  };
  struct Body {
    std::size_t at;
    const std::string* lastFile;
    /// Those that lie in it.
    std::vector<Target*> targets = {};
    /// One that is referred to from outside, as by the type of a variable-length array, is read
    /// once.
    Block* resident = nullptr;
  };

  Node* nodeOf(Target& target) {
    return target.node ? target.node : target.node = arena_.create(*target.kind->kind);
  }

  void skipNode(Body& body) {
    const std::uint64_t head = number();
    if (head % 2 == 1) body.targets.push_back(&pick(targets_, head / 2));
    const StoredKind& kind = head % 2 == 1 ? *body.targets.back()->kind : pick(kinds_, head / 2);
    const std::uint64_t mask = number();
    if ((mask & kHasPlace) != 0) readSource(mask);
    for (std::uint64_t rest = mask >> kFlagBits; rest != 0; rest &= rest - 1) {
      const std::uint64_t form = kind.fields.at(std::countr_zero(rest)).form;
      for (std::size_t left = static_cast<Form>(form / 2) == Form::List ? count() : 1; left > 0;
           --left)
        form % 2 == 1 ? skipNode(body) : void(number());
    }
  }

  void deferBody(Function* function) {
    Body body{at_, lastFile_};
    skipNode(body);
    if (std::ranges::any_of(body.targets,
                            [](const Target* each) { return each->node != nullptr; })) {
      at_ = body.at;
      lastFile_ = body.lastFile;
      body.resident = cast<Block>(readNode(0));
    }
    bodies_[function] = std::move(body);
    function->setBody(
        Block::make(arena_, {OpaqueStmt::make(arena_, "a body that is still stored", {})}));
  }

  [[noreturn]] void fail(const std::string& message) override {
    throw InputError({file_}, fmt::format("at byte {}: {}", at_, message));
  }

  void readHeader() {
    if (!bytes_.starts_with(kBinaryMagic))
      fail("the signature is damaged, as by a transfer in text mode");
    at_ = kBinaryMagic.size();
    if (const std::uint64_t version = number(); version != kBinaryVersion)
      fail(fmt::format("format {} is unknown; this Weft reads up to {}", version, kBinaryVersion));
    const std::uint64_t length = number();
    const std::uint64_t checksum = number();
    const std::string_view body = bytes_.substr(at_);
    if (body.size() < length) {
      at_ = bytes_.size();
      fail(fmt::format("the file is truncated by {} bytes", length - body.size()));
    }
    if (checksum != checksumOf(body))
      fail("the file is corrupt: what follows does not match its checksum");
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      if (at_ == bytes_.size()) fail("the file is truncated");
      const auto byte = static_cast<unsigned char>(bytes_[at_++]);
      value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    fail("a number is too long");
  }

  /// Of things that take a byte or more each.
  std::size_t count() {
    const std::uint64_t value = number();
    if (value > bytes_.size() - at_) fail("a count exceeds the file");
    return value;
  }

  template <class Item>
  Item& pick(std::vector<Item>& table, std::uint64_t position) {
    if (position >= table.size()) fail("a number is out of range");
    return table[position];
  }

  std::string_view text() { return pick(texts_, number()); }

  void readKind(StoredKind& stored) {
    stored.kind = &kindNamed(text());
    for (std::size_t left = count(); left > 0; --left) {
      const std::string_view name = text();
      if (std::ranges::count(stored.fields, name, &StoredField::name) > 0 ||
          stored.fields.size() > 64)
        fail("a kind's fields are wrong");
      stored.fields.push_back({name, number(), slotOf(*stored.kind, name)});
    }
  }

  Node* readNode(int depth) {
    checkDepth(depth);
    const std::uint64_t head = number();
    Target* target = head % 2 == 1 ? &pick(targets_, head / 2) : nullptr;
    if (target && std::exchange(target->isStarted, true)) fail("a node is given twice");
    const StoredKind& kind = target ? *target->kind : pick(kinds_, head / 2);
    const bool isShared = kind.kind->sharing == Sharing::Shared;
    Node* node = target ? nodeOf(*target) : arena_.create(*kind.kind);
    const std::uint64_t mask = number();
    if ((mask & kHasPlace) != 0) node->setSource(readSource(mask));
    for (std::uint64_t rest = mask >> kFlagBits; rest != 0; rest &= rest - 1) {
      const auto position = static_cast<std::size_t>(std::countr_zero(rest));
      if (position >= kind.fields.size()) fail("a node sets a field that its kind lacks");
      readField(node, kind.fields[position], depth);
    }
    node->setChanged((mask & kChanged) != 0);
    if (isShared) node = share(node);
    if (target) *target = {&kind, node, true, true};
    return node;
  }

  SourceRange readSource(std::uint64_t mask) {
    if ((mask & kHasNewFile) != 0) lastFile_ = arena_.intern(text());
    SourceRange source{lastFile_, static_cast<int>(number()), static_cast<int>(number())};
    if ((mask & kHasText) == 0) return source;
    source.begin = number();
    source.end = source.begin + number();
    return source;
  }

  void readField(Node* node, const StoredField& stored, int depth) {
    const std::size_t slot = stored.slot ? *stored.slot : slotNamed(node->kind(), stored.name);
    const FieldInfo& field = node->kind().fields[slot];
    if (stored.form != BinaryWriter::formOf(field))
      fail(fmt::format("'{}' of {} has another form here", field.name, node->kind().name));
    if (isLazy_ && is<Function>(node) && field.name == "body") return deferBody(as<Function>(node));
    switch (field.form) {
      case Form::Integer: return node->setIntegerAt(slot, static_cast<std::int64_t>(number()));
      case Form::Boolean: return node->setIntegerAt(slot, number() != 0 ? 1 : 0);
      case Form::Choice: return node->setIntegerAt(slot, choiceNamed(field.choices, text()));
      case Form::Text: return node->setTextAt(slot, text());
      default: break;
    }
    for (std::size_t left = field.form == Form::List ? count() : 1; left > 0; --left)
      connect(node, slot, field.owns ? readNode(depth + 1) : readReference());
  }

  Node* readReference() {
    Target& target = pick(targets_, number());
    // Types come in dependence order, so none can contain itself.
    if (target.kind->kind->sharing == Sharing::Shared && !target.isRead)
      fail("a type is used before it is given");
    return nodeOf(target);
  }

  std::string file_;
  std::string_view bytes_;
  std::size_t at_ = 0;
  std::vector<std::string_view> texts_;
  std::vector<StoredKind> kinds_;
  std::vector<Target> targets_;
  const std::string* lastFile_ = nullptr;
  std::unordered_map<const Function*, Body> bodies_;
  bool isLazy_;
  FileSet* files_;
};

}  // namespace

std::string writeBinaryForm(const FileSet* files) { return BinaryWriter(files).run(); }

FileSet* readBinaryForm(Arena& arena, Catalog& catalog, const std::string& file,
                        std::string_view bytes) {
  return BinaryReader(arena, catalog, file, bytes, false).files();
}

std::unique_ptr<LazyFile> openLazily(Arena& arena, Catalog& catalog, std::string_view bytes) {
  return std::make_unique<BinaryReader>(arena, catalog, "the program", bytes, true);
}

}  // namespace weft
