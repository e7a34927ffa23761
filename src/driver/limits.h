// The sizes past which Weft does not try. They lie far above what real programs need.
#pragma once

#include "driver/source_file.h"

namespace weft {

/// Looks at the text only, and throws InputError where it first goes past a limit.
void checkLimits(const SourceFile& file);

/// Caps the memory and the processor time of this process, for what the text does not show.
void capResources();

/// If a process that ended with `status` was stopped by those caps, the reason. Otherwise "".
std::string exceededCap(int status, std::string_view errors);

}  // namespace weft
