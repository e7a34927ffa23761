#include <fmt/core.h>

#include "schema.h"
#include "support/scanner.h"
#include "support/text.h"

namespace weft::schema {
namespace {

template <class Item>
const Item* findNamed(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

class Parser {
 public:
  Parser(const std::string& file, std::string_view text) : in_(file, text) {}

  Schema run() {
    while (!in_.atEnd()) {
      const std::string comment = in_.comment();
      if (in_.accept("enum")) {
        parseEnum(comment);
      } else {
        parseKind(comment);
      }
    }
    for (const Kind& kind : schema_.kinds) {
      for (const Field& field : kind.fields) checkField(kind, field);
      for (const Field& group : kind.groups) checkField(kind, group);
    }
    return schema_;
  }

 private:
  std::string newName() {
    std::string name = in_.word();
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
      result.values.push_back(in_.word());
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
    field.name = in_.word();
    if (findNamed(kind.fields, field.name)) in_.fail("the field is declared twice");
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
      require(given.empty() || given == "none", "can only default to 'none'");
    }
    require(!choices || given.empty() || contains(choices->values, given), "has a wrong default");
    require(field.type != "bool" || isOneOf(given, {"", "true", "false"}), "has a wrong default");
    require(field.group.empty() || findNamed(kind.groups, field.group), "is in an unknown list");
  }

  Scanner in_;
  Schema schema_;
};

}  // namespace

const Enum* Schema::findEnum(const std::string& name) const { return findNamed(enums, name); }
const Kind* Schema::findKind(const std::string& name) const { return findNamed(kinds, name); }

Schema parse(const std::string& file, std::string_view text) { return Parser(file, text).run(); }

}  // namespace weft::schema
