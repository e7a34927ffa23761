#pragma once

#include "support/process.h"

namespace weft {

/// The flags that `folder`/compile_commands.json gives for `source`, usable from any folder.
Words recordedFlags(const fs::path& folder, const fs::path& source);

}  // namespace weft
