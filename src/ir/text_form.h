// The text form of the IR, which `.wir` files hold. docs/ir.md describes it.
#pragma once

#include "ir/nodes.h"

namespace weft {

std::string writeTextForm(const FileSet* files);

/// Reads and verifies. `file` is for messages.
FileSet* readTextForm(Arena& arena, const std::string& file, std::string_view text);

}  // namespace weft
