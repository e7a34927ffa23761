#pragma once

#include "driver/other_files.h"

namespace weft {

struct Job {
  SourceFile source;
  /// A new folder to work in.
  fs::path workplace;
  /// An object, or with `-S` assembly.
  fs::path product;
  /// There is an object already, which is only worth replacing for what other files bring.
  bool isRepeat = false;
};

/// Optimizes and compiles one source of `program`. Returns the exit status, or nothing if the file
/// is left to the host: because nothing gained, or because something failed on the way.
std::optional<int> compileSource(const Job& job, const std::vector<SourceFile>& program);

}  // namespace weft
