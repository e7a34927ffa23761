// What Weft knows of the host compiler under one set of flags.
#pragma once

#include <map>

#include "driver/command_line.h"
#include "ir/nodes.h"

namespace weft {

class Host {
 public:
  /// Asks the host for its macros and include folders.
  explicit Host(const CommandLine& command);

  /// Why Weft cannot keep its contract with these flags or this target, or "".
  std::string objection() const;

  Machine* describeMachine(Arena& arena) const;

  /// Parses a C file as the host would see it, and adds it to `files`.
  Unit* import(const std::string& path, FileSet* files, bool isWholeProgram) const;

  /// The flags that give generated C the arithmetic and the ABI of the user's code.
  Words flagsForGeneratedCode() const;

  /// The optimization flags for the unit of kernels, whatever the user's level.
  Words levelForKernels() const;

 private:
  bool defines(const std::string& macro) const { return values_.contains(macro); }
  Outcome preprocess(const Words& flags, std::string_view text) const;
  void readIncludeFolders(const std::string& log);

  const CommandLine& command_;
  std::string macros_;
  std::map<std::string, std::string> values_;
  Words includeFlags_;
  std::string ownHeaders_;
};

}  // namespace weft
