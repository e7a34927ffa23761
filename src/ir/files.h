// The two forms in which a file set is stored. docs/ir.md describes them.
#pragma once

#include "ir/catalog.h"

namespace weft {

std::string writeBinaryForm(const FileSet* files);

/// Only the form of a whole file set reads back.
std::string writeTextForm(const Node* root);

/// Whether `contents` begins as one of the forms does.
bool isStoredForm(std::string_view contents);

/// Reads either form and verifies it. `file` is for messages.
FileSet* readStoredForm(Arena& arena, Catalog& catalog, const std::string& file,
                        std::string_view contents);

}  // namespace weft
