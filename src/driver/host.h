// What Weft knows of the host compiler under one set of flags.
#pragma once

#include <map>

#include "driver/source_file.h"
#include "ir/nodes.h"

namespace weft {

class Host {
 public:
  /// Asks the host for its macros and include folders.
  explicit Host(const SourceFile& file);

  /// Why Weft cannot keep its contract with these flags or this target, or "".
  std::string objection() const;

  /// Such as "mipsel-linux-gnu", for the machines that Weft knows.
  std::string triple() const;
  bool buildsSharedCode() const { return defines("__PIC__") && !defines("__PIE__"); }

  /// Whether generated code needs `keepProductsUnfused`.
  bool fusesWhenForbidden() const;

  Machine* describeMachine(Arena& arena) const;

  /// Parses the file as the host would see it, and adds it to `files`. `workplace` is a folder of
  /// its own.
  Unit* import(FileSet* files, bool isWholeProgram, const fs::path& workplace) const;

  /// The flags that give generated C the arithmetic and the ABI of the user's code.
  Words flagsForGeneratedCode() const;

  /// The optimization flags for the unit of kernels, whatever the user's level.
  Words levelForKernels() const;

 private:
  bool defines(const std::string& macro) const { return values_.contains(macro); }
  Outcome preprocess(const Words& flags, std::string_view text) const;
  void readIncludeFolders(const std::string& log);

  Unit* importC(FileSet* files, bool isWholeProgram) const;
  Unit* importFortran(FileSet* files, bool isWholeProgram, const fs::path& workplace) const;
  bool isCxx() const { return file_.language == "c++"; }
  bool isInterposable() const;
  std::string defaultDialect() const;
  bool overflowWraps() const;
  bool mayReassociate() const;

  const SourceFile& file_;
  const CommandLine& command_;
  std::string macros_;
  std::map<std::string, std::string> values_;
  Words includeFlags_;
  std::string ownHeaders_;
};

}  // namespace weft
