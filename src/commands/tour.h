#pragma once

#include "commands/program.h"
#include "commands/view.h"

namespace weft {

/// Each form that the source at `path` takes on its way to assembly, as text or as an HTML page.
/// `program` holds that source alone, and is changed.
std::string tourOf(Program& program, const std::string& path, const Reading& reading,
                   const Words& plugins, const View& view);

}  // namespace weft
