// The entry point of the Fortran front end, which is loaded on demand.
#pragma once

#include "frontend/fortran/source.h"
#include "ir/nodes.h"

namespace weft {

/// Adds a unit to `files`. It has a Note named "omitted" for each part that could not be read.
extern "C" [[gnu::visibility("default")]] Unit* weftImportFortran(const FortranSource& source,
                                                                  FileSet* files);

}  // namespace weft
