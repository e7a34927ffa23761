// The way through Weft's own back end.
#pragma once

#include "backend/compile.h"
#include "driver/host.h"
#include "pass/registry.h"
#include "transform/region/policy.h"

namespace weft {

/// The node kinds and passes of profiles and of the back end.
void addCodeGeneration(Registry& registry);

NativeOptions nativeOptionsFor(const CommandLine& command, const Host& host);

/// Outlines the unit's fast versions, and makes its storage plain.
void prepareForLowering(Unit* unit, const quads::Target& target);

/// Does that first.
std::string generateAssembly(Unit* unit, const std::string& triple, const Compilation& compilation);

/// Those that WEFT_QUAD_PASS heads. A Registry must have loaded the plug-ins.
std::vector<QuadPass> quadPassesIn(const Words& plugins);

/// That of the last plug-in that has one, or else Weft's own.
const RegionPolicy& regionPolicyIn(const Words& plugins);

/// The C for the parts of the run time that `assembly` calls, or "".
std::string runtimeLibraryFor(const std::string& assembly, const std::string& triple);

/// Throws InputError, naming the package to install, if `host` is a cross compiler that is missing.
void requireToolchain(const std::string& host);

}  // namespace weft
