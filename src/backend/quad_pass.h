// The one header that a pass over quadruples needs. docs/backend.md starts from here.
#pragma once

#include "backend/quads.h"
#include "pass/interface.h"

namespace weft {
class Registry;
}  // namespace weft

/// Heads the function that is run on each procedure, after lowering and before the optimizer.
#define WEFT_QUAD_PASS(procedure)                                                              \
  extern "C" [[gnu::visibility("default")]] const char weftPluginInterface[] = WEFT_INTERFACE; \
  extern "C" [[gnu::visibility("default")]] void weftPluginEntry(::weft::Registry&) {}         \
  extern "C" [[gnu::visibility("default")]] void weftQuadPass(::weft::quads::Procedure&(procedure))
