// From one source file to the code that the host is given in its place.
#pragma once

#include "driver/host.h"
#include "driver/pipeline.h"
#include "driver/source_compilation.h"

namespace weft {

struct Optimized {
  /// Without a header, the source is all of the file, as C or as assembly.
  GeneratedFiles files;
  bool hasStrictAliasing = true;
  bool mayDefineModules = false;
  /// For standard error.
  std::string remarks;
  std::string statistics;
  std::vector<std::string> retreats;
};

/// Nothing if the job is a repeat that gains nothing. Throws InputError if the file is refused.
std::optional<Optimized> optimizeSource(const Job& job, const std::vector<SourceFile>& program,
                                        const Host& host);

}  // namespace weft
