#include "ir/catalog.h"

#include <fmt/core.h>

#include "schema/schema.h"
#include "support/scanner.h"

namespace weft {

/// The tables that the generator would have compiled, built from the schema's text.
struct Catalog::Described {
  explicit Described(schema::Schema parsed) : source(std::move(parsed)) {
    for (const schema::Kind& kind : source.ownKinds())
      pointers.push_back(&kinds.emplace_back(Kind{.name = kind.name}));
    extension = {source.extension, source.text, pointers};
    for (std::size_t at = 0; at < kinds.size(); ++at) describe(source.ownKinds()[at], kinds[at]);
  }

  const Kind* kindNamed(const std::string& name) const {
    const schema::Kind* found = source.findKind(name);
    if (found == nullptr) return nullptr;
    const std::size_t at = found - source.kinds.data();
    return at < source.inheritedKinds ? kCore.kinds[at] : pointers[at - source.inheritedKinds];
  }

  void describe(const schema::Kind& from, Kind& kind) {
    std::vector<FieldInfo>& own = fields.emplace_back();
    for (const schema::Field& field : from.fields) own.push_back(describe(field));
    kind.base = kindNamed(from.base);
    kind.fields = own;
    kind.sharing = from.sharing.empty()      ? Sharing::Unique
                   : from.sharing == "value" ? Sharing::Value
                                             : Sharing::Shared;
    for (const std::string& effect : from.effects) {
      kind.effects |= effect == "declares" ? Kind::kDeclares
                      : effect == "jumps"  ? Kind::kJumps
                      : effect == "calls"  ? Kind::kCalls
                                           : Kind::kUnknown;
    }
    kind.construct = from.isAbstract ? nullptr : construct<Node>;
    kind.extension = &extension;
  }

  FieldInfo describe(const schema::Field& from) {
    FieldInfo field{.name = from.name, .isOptional = from.isOptional, .group = from.group};
    const std::string& given = from.defaultValue;
    if (!from.edge.empty()) {
      field.form = from.isList ? Form::List : Form::Single;
      field.kind = kindNamed(from.type);
      field.owns = from.edge == "own";
      field.role = from.role.empty()        ? Role::Read
                   : from.role == "written" ? Role::Written
                                            : Role::Located;
    } else if (const schema::Enum* choice = source.findEnum(from.type)) {
      field.form = Form::Choice;
      field.choices = choices.emplace_back(choice->values.begin(), choice->values.end());
      if (!given.empty())
        field.defaultInteger = std::ranges::find(field.choices, given) - field.choices.begin();
    } else if (from.type == "text") {
      field.form = Form::Text;
      if (!given.empty()) field.defaultText = texts.emplace_back(Scanner("", given).quoted());
    } else if (from.type == "bool") {
      field.form = Form::Boolean;
      field.defaultInteger = given == "true" ? 1 : 0;
    } else if (!given.empty()) {
      field.defaultInteger = std::stoll(given);
    }
    return field;
  }

  schema::Schema source;
  Extension extension;
  std::deque<Kind> kinds;
  std::vector<const Kind*> pointers;
  std::deque<std::vector<FieldInfo>> fields;
  std::deque<std::vector<std::string_view>> choices;
  std::deque<std::string> texts;
};

void Catalog::add(const Extension& extension) {
  if (extensions_.contains(extension.name))
    throw InputError(fmt::format("two extensions are named '{}'", extension.name));
  for (const Kind* kind : extension.kinds) {
    if (kinds_.contains(kind->name))
      throw InputError(fmt::format("two extensions declare the node kind '{}'", kind->name));
  }
  extensions_[extension.name] = &extension;
  for (const Kind* kind : extension.kinds) kinds_[kind->name] = kind;
}

void Catalog::addDescribed(const std::string& file, std::string_view schema) {
  schema::Schema parsed = schema::parse(file + " (its schema)", schema);
  if (parsed.extension.empty()) throw InputError({file}, "a schema in it names no extension");
  for (const auto& earlier : described_) {
    if (earlier->source.extension == parsed.extension && earlier->source.text != parsed.text) {
      throw InputError({file}, fmt::format("another file has another version of the extension "
                                           "'{}'; load its plug-in",
                                           parsed.extension));
    }
  }
  if (extensions_.contains(parsed.extension)) return;
  add(described_.emplace_back(std::make_shared<Described>(std::move(parsed)))->extension);
}

const Kind* Catalog::find(std::string_view name) const {
  const auto found = kinds_.find(name);
  return found == kinds_.end() ? nullptr : found->second;
}

}  // namespace weft
