#include "driver/native.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <ranges>

#include "analysis/profile/counts.nodes.h"
#include "backend/stored/quadruples.h"
#include "emit/runtime.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"
#include "transform/lower/outline.h"
#include "transform/lower/plain_storage.h"
#include "transform/memory/prefetch.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

constexpr std::string_view kNarrowRuntime =
#include "runtime/narrow.inc"
    ;

}  // namespace

void addCodeGeneration(Registry& registry) {
  registry.add(profile::kExtension);
  registry.add(stored::kExtension);
  registry.add({"prefetch",
                "Fetch ahead what locality analysis expects to miss the cache",
                insertPrefetches,
                {{"latency", "Of memory, in cycles", "400", 1, 100000}},
                true});
  const auto lower = [](FileSet* files, const Pass& pass) {
    const quads::Target& target = targetFor(pass.text("target"));
    int count = 0;
    for (Unit* unit : files->units()) prepareForLowering(unit, target);
    for (Unit* unit : files->units()) count += lowerInPlace(unit, pass.text("target"));
    return count;
  };
  registry.add(
      {.name = "lower",
       .summary = "Replace each function's body by a list of quadruples",
       .options = {{"target", "The machine that the sources were read for", "x86_64-linux-gnu"}},
       .runOnFiles = lower});
}

NativeOptions nativeOptionsFor(const CommandLine& command, const Host& host) {
  return {!isOneOf(command.last({"-O"}), {"", "-O0"}), host.buildsSharedCode()};
}

void prepareForLowering(Unit* unit, const quads::Target& target) {
  if (holds<stored::Quadruples>(unit->parent())) return;
  for (Versioned* versioned : collect<Versioned>(unit->parent())) {
    // The loop passes give a pointer eight bytes.
    const auto isPointerInTable = [](Node* node) {
      return is<Index>(node) && is<PointerType>(as<Index>(node)->type());
    };
    if (target.wordBytes() < 8 && findNode(versioned->fast(), isPointerInTable))
      versioned->replaceWith(versioned->original());
  }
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
  if (isFortran(unit)) makeStoragePlain(unit, target.wordBytes());
}

std::string generateAssembly(Unit* unit, const std::string& triple,
                             const Compilation& compilation) {
  prepareForLowering(unit, targetFor(triple));
  return compileToAssembly(unit, targetFor(triple), compilation);
}

std::vector<QuadPass> quadPassesIn(const Words& plugins) {
  std::vector<QuadPass> passes;
  for (const std::string& path : plugins) {
    if (void* pass = dlsym(dlopen(fs::absolute(path).c_str(), RTLD_LAZY), "weftQuadPass"))
      passes.push_back(reinterpret_cast<QuadPass>(pass));
  }
  return passes;
}

const RegionPolicy& regionPolicyIn(const Words& plugins) {
  static const RegionPolicy standard;
  const RegionPolicy* policy = &standard;
  for (const std::string& path : plugins) {
    if (void* get = dlsym(dlopen(fs::absolute(path).c_str(), RTLD_LAZY), "weftRegionPolicy"))
      policy = reinterpret_cast<const RegionPolicy* (*)()>(get)();
  }
  return *policy;
}

std::string runtimeLibraryFor(const std::string& assembly, const std::string& triple) {
  std::set<std::string> names;
  for (std::size_t at = 0; (at = assembly.find("weft_", at)) != std::string::npos; ++at) {
    const auto* start = assembly.data() + at;
    names.emplace(start, std::find_if_not(start, &assembly.back(), isIdentifierCharacter));
  }
  std::string code = runtimeFor(join({names.begin(), names.end()}, "(\n") + "(");
  for (const auto& [bits, type] :
       {std::pair(8, "char"), {16, "short"}, {32, "int"}, {64, "long"}}) {
    if (!names.contains(fmt::format("weft_add_{}", bits))) continue;
    code += fmt::format(
        "static void weft_add_{0}({1} *p, {1} v) {{ __atomic_fetch_add(p, v, __ATOMIC_RELAXED); "
        "}}\n",
        bits, type);
  }
  if (code.empty()) return "";
  return (targetFor(triple).wordBytes() < 8 ? std::string(kNarrowRuntime) : "") +
         "#define static __attribute__((weak, visibility(\"hidden\")))\n#define __inline__\n" +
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
