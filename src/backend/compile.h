// The back end, from a unit of the IR to assembly.
#pragma once

#include "backend/lower/module.h"
#include "ir/lazy_file.h"

namespace weft {

/// For a triple such as "mipsel-linux-gnu". Throws InputError if there is none.
const quads::Target& targetFor(const std::string& triple);

using QuadPass = void (*)(quads::Procedure&);

struct Compilation {
  NativeOptions options;
  /// Run on each procedure before the optimizer.
  std::vector<QuadPass> passes = {};
  /// Is shown each procedure once it is lowered, and after each pass that changes it.
  quads::Observer observer = nullptr;
  /// For a unit whose bodies are stored.
  BodyLender lendBody = nullptr;
};

/// Fast versions must have been outlined. Throws InputError at what the target cannot do.
std::string compileToAssembly(const Unit* unit, const quads::Target& target,
                              const Compilation& compilation);

}  // namespace weft
