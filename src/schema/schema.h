// The schema language, which declares the IR's node kinds. docs/ir.md has its grammar.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/error.h"

namespace weft::schema {

/// Files mark the fields that a node sets in one word.
constexpr std::size_t kMostFields = 56;

struct Enum {
  std::string name;
  std::string comment;
  std::vector<std::string> values;
};

struct Field {
  std::string name;
  std::string comment;
  Position position;
  std::string edge;  // "own", "ref", or empty for a plain value
  std::string type;  // "int", "bool", "text", an enum or a node kind
  bool isOptional = false;
  bool isList = false;
  std::string role;          // "written" or "located", for a child that is not simply read
  std::string group;         // the abstract child list that holds this field
  std::string defaultValue;  // empty where the maker of a node must give one
};

struct Kind {
  std::string name;
  std::string comment;
  std::string base;
  bool isAbstract = false;
  std::string sharing;  // "value", "shared", or empty; inherited
  std::vector<std::string> effects;
  std::vector<Field> fields;  // inherited ones first
  std::size_t inheritedFields = 0;
  std::vector<Field> groups;  // abstract child lists; inherited ones first
  std::size_t inheritedGroups = 0;
};

struct Schema {
  /// Empty for the core.
  std::string extension;
  std::string text;
  /// In an extension, the core's come first.
  std::vector<Enum> enums;
  std::size_t inheritedEnums = 0;
  std::vector<Kind> kinds;
  std::size_t inheritedKinds = 0;

  std::span<const Kind> ownKinds() const { return std::span(kinds).subspan(inheritedKinds); }

  const Enum* findEnum(const std::string& name) const;
  const Kind* findKind(const std::string& name) const;
};

Schema parse(const std::string& file, std::string_view text);

}  // namespace weft::schema
