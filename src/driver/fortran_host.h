// What Weft knows of gfortran: its flags, its preprocessor and its module files.
#pragma once

#include "driver/source_file.h"
#include "frontend/fortran/source.h"

namespace weft {

/// Whether Weft could not keep its contract for Fortran under `flag`.
bool changesFortran(std::string_view flag);

/// A quick look at the text, which errs towards true.
bool mayDefineModules(std::string_view text);

/// How the host reads `file`. The interfaces of its modules will be left in `workplace`.
FortranSource describeFortran(const SourceFile& file, const fs::path& workplace);

/// The flags that make a copy of `file`, after preprocessing, mean what the original does.
Words flagsForCopy(const SourceFile& file, const fs::path& workplace);

/// Stores each interface in `workplace` beside the `.mod` file that the host has now written.
void publishModules(const CommandLine& command, const fs::path& workplace);

}  // namespace weft
