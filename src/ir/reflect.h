// The fields of any node, by name and as text. `Kind::fields` lists them.
#pragma once

#include <optional>

#include "ir/node.h"

namespace weft {

/// The position of a field in `kind.fields`, for `Node::integerAt` and its like.
std::optional<std::size_t> slotOf(const Kind& kind, std::string_view field);

/// Whether the field is empty, or has its default. A choice never counts as such.
bool isUnset(const Node* node, std::size_t slot);

/// A field that is no edge, as the text form writes it.
std::string plainValueOf(const Node* node, std::size_t slot);

}  // namespace weft
