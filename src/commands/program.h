// A file set in memory, as the subcommands and the shell work on it.
#pragma once

#include <optional>

#include "driver/source_file.h"
#include "pass/pass_manager.h"
#include "pass/registry.h"
#include "support/process.h"

namespace weft {

/// How sources are read.
struct Reading {
  Words flags = {};
  /// A folder with a compile_commands.json, or nothing.
  std::string database = {};
  /// C and Fortran that is to be printed as C needs all of a file, not just what loops reach.
  bool takesAllOfC = true;
  bool takesAllOfFortran = false;
};

SourceFile sourceFileFor(const std::string& path, const Reading& reading);

/// Its functions throw InputError at the user's mistakes.
class Program {
 public:
  explicit Program(Registry registry);

  /// Reads a source, a class, a jar or a stored file, and links it with those before.
  void add(const std::string& path, const Reading& reading);
  void addStored(const std::string& name, std::string_view contents);

  void run(const std::vector<Pass>& passes, const PassSettings& settings,
           const PassObserver& observer = {});
  void lowerExtensions() { registry_.lowerExtensions(files_); }

  /// The binary form if the name ends in .wir, C if it ends in .c, and otherwise the text form.
  std::string contentsFor(const std::string& path) const;
  std::string asC() const;
  /// For work that must leave this one as it is.
  std::unique_ptr<Program> copy() const;

  FileSet* files() const { return files_; }
  Report& reportOn(const Unit* unit) { return reports_[unit]; }
  const Registry& registry() const { return registry_; }

 private:
  void addSource(const std::string& path, const Reading& reading);
  void addClasses(const std::string& path, std::string_view contents, const Reading& reading);
  void link(FileSet* added);

  /// Its own copy, which also learns the kinds that only files describe.
  Registry registry_;
  Arena arena_;
  FileSet* files_ = nullptr;
  std::map<const Unit*, Report> reports_;
  std::optional<TemporaryFolder> modules_;
};

}  // namespace weft
