#include <fmt/core.h>

#include <cctype>

#include "schema/schema.h"
#include "support/scanner.h"
#include "support/text.h"

namespace weft::schema {
namespace {

constexpr std::string_view kCore =
#include "schema/core.inc"
    ;
constexpr std::size_t kMostKinds = 1000;

/// Names become C++, and accessors stand beside those of Node.
bool isReserved(std::string_view name) {
  constexpr std::string_view kWords =
      " alignas alignof and arena asm auto bool break case catch char class concept const constexpr"
      " continue decltype default delete detach do double else enum explicit export extern false"
      " float for friend goto if inline int isChanged kind long made make mutable namespace new"
      " noexcept not nullptr operator or parent private protected public register requires return"
      " short signed sizeof source static struct switch template this throw true try typedef"
      " typename union unsigned using virtual void volatile while xor Arena Kind Node ";
  return kWords.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

template <class Item>
const Item* findNamed(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

class Parser {
 public:
  Parser(const std::string& file, std::string_view text) : in_(file, text), text_(text) {}

  Schema run() {
    if (in_.accept("extension")) {
      schema_ = parse("core.schema", kCore);
      schema_.inheritedEnums = schema_.enums.size();
      schema_.inheritedKinds = schema_.kinds.size();
      schema_.extension = identifier();
      in_.expect(";");
    }
    schema_.text = replaceAll(std::string(withoutByteOrderMark(text_)), "\r", "");
    while (!in_.atEnd()) {
      const std::string comment = in_.comment();
      if (in_.accept("enum")) {
        parseEnum(comment);
      } else {
        parseKind(comment);
      }
    }
    for (const Kind& kind : schema_.ownKinds()) {
      for (const Field& field : kind.fields) checkField(kind, field);
      for (const Field& group : kind.groups) checkField(kind, group);
    }
    return schema_;
  }

 private:
  std::string identifier() {
    const Position where = in_.position();
    std::string name = in_.word();
    if (isReserved(name) || std::isdigit(static_cast<unsigned char>(name[0])) != 0)
      throw InputError(where, fmt::format("'{}' cannot be a name", name));
    return name;
  }

  std::string newName() {
    if (schema_.kinds.size() + schema_.enums.size() > kMostKinds) in_.fail("it declares too much");
    std::string name = identifier();
    if (schema_.findEnum(name) || schema_.findKind(name)) {
      in_.fail(fmt::format("'{}' is declared twice", name));
    }
    return name;
  }

  std::string acceptOneOf(std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
      if (in_.accept(word)) return std::string(word);
    }
    return "";
  }

  void parseEnum(const std::string& comment) {
    Enum result{newName(), comment, {}};
    in_.expect("{");
    do {
      const std::string value = identifier();
      if (contains(result.values, value)) in_.fail("the value is declared twice");
      result.values.push_back(value);
    } while (in_.accept(","));
    in_.expect("}");
    schema_.enums.push_back(result);
  }

  void parseKind(const std::string& comment) {
    const bool isAbstract = in_.accept("abstract");
    const std::string sharing = acceptOneOf({"value", "shared"});
    in_.expect("node");
    const std::string name = newName();
    Kind kind;
    if (in_.accept(":")) {
      const Kind* base = schema_.findKind(in_.word());
      if (base == nullptr) in_.fail("the base must be declared first");
      if (!sharing.empty() && !schema_.extension.empty())
        in_.fail("a kind is shared or copied as its base is");
      kind = *base;
      kind.base = base->name;
    }
    kind.name = name;
    kind.comment = comment;
    kind.isAbstract = isAbstract;
    if (!sharing.empty()) kind.sharing = sharing;
    kind.inheritedFields = kind.fields.size();
    kind.inheritedGroups = kind.groups.size();
    in_.expect("{");
    while (!in_.accept("}")) parseMember(kind);
    schema_.kinds.push_back(kind);
  }

  void parseMember(Kind& kind) {
    if (in_.accept("effects")) {
      do {
        kind.effects.push_back(acceptOneOf({"declares", "jumps", "calls", "unknown"}));
        if (kind.effects.back().empty()) in_.fail("expected declares, jumps, calls or unknown");
      } while (in_.accept(","));
    } else if (in_.accept("children")) {
      kind.groups.push_back(parseField(kind));
    } else {
      kind.fields.push_back(parseField(kind));
    }
    in_.expect(";");
  }

  Field parseField(const Kind& kind) {
    Field field;
    field.comment = in_.comment();
    field.position = in_.position();
    field.name = identifier();
    if (findNamed(kind.fields, field.name) || findNamed(kind.groups, field.name))
      in_.fail("the field is declared twice");
    if (kind.fields.size() == kMostFields) in_.fail("a kind has too many fields");
    in_.expect(":");
    field.edge = acceptOneOf({"own", "ref"});
    field.type = in_.word();
    field.isOptional = in_.accept("?");
    field.isList = in_.accept("[]");
    field.role = acceptOneOf({"written", "located"});
    if (in_.accept("in")) field.group = in_.word();
    if (!in_.accept("=")) return field;
    if (field.type == "text") {
      field.defaultValue = quote(in_.quoted());
    } else {
      field.defaultValue = field.type == "int" ? std::to_string(in_.integer()) : in_.word();
    }
    return field;
  }

  void checkField(const Kind& kind, const Field& field) const {
    const auto require = [&](bool holds, std::string_view message) {
      if (!holds) throw InputError(field.position, fmt::format("'{}' {}", field.name, message));
    };
    const std::string& given = field.defaultValue;
    const Enum* choices = schema_.findEnum(field.type);
    if (field.edge.empty()) {
      require(choices || isOneOf(field.type, {"int", "bool", "text"}), "has an unknown type");
      require(!field.isList && !field.isOptional, "needs 'own' or 'ref' to be a list or optional");
    } else {
      require(schema_.findKind(field.type), "names an unknown node kind");
      require(field.edge == "ref" ||
                  (kind.sharing != "shared" && schema_.findKind(field.type)->sharing != "shared"),
              "must be 'ref', since shared nodes neither own nor are owned");
      require(given.empty() || field.isList || field.isOptional,
              "must be optional to have a default");
      require(given.empty() || given == "none", "can only default to 'none'");
    }
    require(!choices || given.empty() || contains(choices->values, given), "has a wrong default");
    require(field.type != "bool" || isOneOf(given, {"", "true", "false"}), "has a wrong default");
    require(field.role.empty() || field.edge == "own", "must be 'own' to have a role");
    if (field.group.empty()) return;
    const Field* group = findNamed(kind.groups, field.group);
    require(group, "is in an unknown list");
    const Kind* member = schema_.findKind(field.type);
    while (member && member->name != group->type) member = schema_.findKind(member->base);
    require(member && field.edge == "own", "does not fit its list");
  }

  Scanner in_;
  std::string_view text_;
  Schema schema_;
};

}  // namespace

const Enum* Schema::findEnum(const std::string& name) const { return findNamed(enums, name); }
const Kind* Schema::findKind(const std::string& name) const { return findNamed(kinds, name); }

Schema parse(const std::string& file, std::string_view text) { return Parser(file, text).run(); }

}  // namespace weft::schema
