#include "ir/reflect.h"

#include "support/text.h"

namespace weft {

std::optional<std::size_t> slotOf(const Kind& kind, std::string_view field) {
  const auto found = std::ranges::find(kind.fields, field, &FieldInfo::name);
  if (found == kind.fields.end()) return std::nullopt;
  return found - kind.fields.begin();
}

bool isUnset(const Node* node, std::size_t slot) {
  const FieldInfo& field = node->kind().fields[slot];
  if (field.kind != nullptr) return node->nodesAt(slot).empty();
  if (field.form == Form::Text) return node->textAt(slot) == field.defaultText;
  return field.form != Form::Choice && node->integerAt(slot) == field.defaultInteger;
}

std::string plainValueOf(const Node* node, std::size_t slot) {
  const FieldInfo& field = node->kind().fields[slot];
  switch (field.form) {
    case Form::Integer: return std::to_string(node->integerAt(slot));
    case Form::Boolean: return node->integerAt(slot) != 0 ? "true" : "false";
    case Form::Choice: return std::string(field.choices[node->integerAt(slot)]);
    case Form::Text: return quote(node->textAt(slot));
    default: internalError("an edge has no plain value");
  }
}

}  // namespace weft
