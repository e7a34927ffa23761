// The one header that a simple plug-in needs. docs/tutorial.md starts from here.
#pragma once

#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/visit.h"
#include "pass/interface.h"
#include "pass/registry.h"

/// Heads the function that adds a plug-in's passes, extension and lowerings to `registry`.
#define WEFT_PLUGIN(registry)                                                                  \
  extern "C" [[gnu::visibility("default")]] const char weftPluginInterface[] = WEFT_INTERFACE; \
  extern "C" [[gnu::visibility("default")]] void weftPluginEntry(::weft::Registry&(registry))
