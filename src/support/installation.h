#pragma once

#include "support/files.h"

namespace weft {

/// A folder that comes with Weft, wherever it is built or installed.
inline fs::path bundledFolder(std::string_view name) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/weft" / name;
}

}  // namespace weft
