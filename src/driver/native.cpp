#include "driver/native.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <ranges>

#include "analysis/profile/counts.nodes.h"
#include "emit/runtime.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"
#include "transform/lower/outline.h"
#include "transform/lower/plain_storage.h"
#include "transform/scalar/scalar.h"

namespace weft {

void addCodeGeneration(Registry& registry) { registry.add(profile::kExtension); }

NativeOptions nativeOptionsFor(const CommandLine& command, const Host& host) {
  return {!isOneOf(command.last({"-O"}), {"", "-O0"}), host.buildsSharedCode()};
}

std::string generateAssembly(Unit* unit, const std::string& triple,
                             const Compilation& compilation) {
  const quads::Target& target = targetFor(triple);
  // The front end lays out lengths and libgfortran's parameter blocks for 64 bits.
  if (isFortran(unit) && target.wordBytes() < 8)
    throw InputError({unit->path()},
                     "Weft's own back end cannot compile Fortran for a 32-bit target");
  // A register block counts on its loops being unrolled, and its accumulators becoming registers.
  for (const Versioned* versioned : collect<Versioned>(unit->parent())) {
    const std::vector<For*> loops = collect<For>(versioned->fast());
    for (For* loop : std::views::reverse(loops)) {
      if (loop->schedule() == Schedule::Unrolled && constantOf(tripsOf(clone(loop))))
        unrollFully(loop);
    }
    splitAggregates(versioned->fast());
  }
  outlineFastVersions(unit, unit, {.attributes = "__attribute__((noinline))"});
  if (isFortran(unit)) makeStoragePlain(unit);
  return compileToAssembly(unit, target, compilation);
}

std::vector<QuadPass> quadPassesIn(const Words& plugins) {
  std::vector<QuadPass> passes;
  for (const std::string& path : plugins) {
    if (void* pass = dlsym(dlopen(fs::absolute(path).c_str(), RTLD_LAZY), "weftQuadPass"))
      passes.push_back(reinterpret_cast<QuadPass>(pass));
  }
  return passes;
}

std::string runtimeLibraryFor(const std::string& assembly) {
  std::string calls;
  for (std::size_t at = 0; (at = assembly.find("call weft_", at)) != std::string::npos; ++at)
    calls += assembly.substr(at, assembly.find_first_of("@\n", at) - at) + "(\n";
  std::string code = runtimeFor(calls);
  for (const int bits : {8, 16, 32, 64}) {
    if (calls.find(fmt::format("weft_add_{}(", bits)) == std::string::npos) continue;
    code += fmt::format(
        "static void weft_add_{0}(__UINT{0}_TYPE__ *p, __UINT{0}_TYPE__ v) {{ "
        "__atomic_fetch_add(p, v, __ATOMIC_RELAXED); }}\n",
        bits);
  }
  return code.empty() ? ""
                      : "#define static __attribute__((weak, visibility(\"hidden\")))\n#define "
                        "__inline__\n" +
                            code;
}

void requireToolchain(const std::string& host) try {
  if (host.find("-linux-gnu-") != std::string::npos) Process({host, "--version"}).finish();
} catch (const InputError&) {
  const std::size_t dash = host.rfind('-');
  throw InputError(fmt::format("'{}' is missing; install the package {}-{}", host,
                               host.substr(dash + 1), replaceAll(host.substr(0, dash), "_", "-")));
}

}  // namespace weft
