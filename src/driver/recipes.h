// Under -flto an object remembers how it was made, so that the link can compile its source again
// beside the other files of the program.
#pragma once

#include "driver/other_files.h"

namespace weft {

/// Writes the recipe after the end of `object`, where other tools ignore it.
void attachRecipe(const SourceFile& source, const fs::path& object);

/// The source of `object`, with the Weft options of `link`. Nothing if it has no recipe, or the
/// source or a header has changed since.
std::optional<SourceFile> sourceOfObject(const fs::path& object, const CommandLine& link);

}  // namespace weft
