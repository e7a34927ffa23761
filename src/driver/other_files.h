// Brings in the functions that a file's loops call, from the files that it is linked with.
#pragma once

#include "driver/source_file.h"
#include "ir/nodes.h"

namespace weft {

/// Links into the set of `unit`, which was read from `own`, those of `program` that define what its
/// loops call. Only files that are compiled to the same rules count.
void importCallees(Unit* unit, const SourceFile& own, const std::vector<SourceFile>& program);

/// Whether a fast version in `unit` holds code from another unit.
bool usesOtherFiles(const Unit* unit);

}  // namespace weft
