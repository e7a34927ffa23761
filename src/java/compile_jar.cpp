#include "java/compile_jar.h"

#include <fmt/core.h>

#include <iostream>

#include "driver/pipeline.h"
#include "driver/reports.h"
#include "frontend/java/bytecode.h"
#include "ir/walk.h"
#include "java/glue.h"
#include "java/plan.h"
#include "java/rewrite_class.h"

namespace weft::java {
namespace {

/// JAVA_HOME, or else where `javac` leads.
fs::path findJdk() {
  std::vector<fs::path> homes;
  if (const char* home = std::getenv("JAVA_HOME")) homes.emplace_back(home);
  for (const fs::path folder : split(std::getenv("PATH") ? std::getenv("PATH") : "", ':')) {
    if (fs::exists(folder / "javac"))
      homes.push_back(fs::canonical(folder / "javac").parent_path().parent_path());
  }
  for (const fs::path& home : homes) {
    if (fs::exists(home / "bin/javac") && fs::exists(home / "include/jni.h")) return home;
  }
  throw InputError("'weft java' needs a JDK: install openjdk-17-jdk-headless, or set JAVA_HOME");
}

void checkChangeable(const std::string& path, const Entries& entries) {
  for (const auto& [name, contents] : entries) {
    if (name.starts_with("META-INF/") && name.ends_with(".SF"))
      throw InputError(
          {path},
          "this jar is signed, so its classes cannot be changed; sign it after 'weft java'");
    if (fs::path(name).filename().string().starts_with(kGlueClass))
      throw InputError({path},
                       "this jar has been through 'weft java' already; give it the original");
  }
}

/// The classes that are loaded from where they lie, whatever the version of Java.
std::map<std::string, ClassFile> plainClassesIn(const std::string& path, const Entries& entries) {
  std::set<std::string> replaced;
  constexpr std::string_view kVersions = "META-INF/versions/";
  for (const auto& [name, contents] : entries) {
    if (name.starts_with(kVersions))
      replaced.insert(name.substr(name.find('/', kVersions.size()) + 1));
  }
  std::map<std::string, ClassFile> classes;
  for (const ClassFile& file : classesIn(path, entries)) {
    const std::string entry = file.name() + ".class";
    if (file.path == fmt::format("{}!/{}", path, entry) && !replaced.contains(entry) &&
        file.version >= kOldestVersion)
      classes.emplace(file.name(), file);
  }
  return classes;
}

void requireSuccess(Process& process, const char* tool) {
  const Outcome outcome = process.finish();
  if (outcome.status != 0)
    throw InputError(fmt::format("{} rejects the generated code\n{}", tool, outcome.errors));
}

/// The class and the library, by their names in the jar.
Entries buildGlue(const std::vector<Kernel>& kernels, const std::string& name,
                  const SourceFile& source, const Host& host) {
  const fs::path jdk = findJdk();
  const TemporaryFolder folder;
  const fs::path java = folder.path() / fmt::format("{}.java", kGlueClass);
  const fs::path c = folder.path() / source.path;
  const fs::path library = folder.path() / "kernels.so";
  const bool takesAll = source.command.weft.reversesSchedule;
  writeFile(java, javaGlue(kernels, name.substr(name.rfind('/') + 1) + ".so", takesAll));
  writeFile(c, nativeSource(kernels, name, takesAll, host.fusesWhenForbidden()));
  Process javac({jdk / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-g:none",
                 "--release", "8", java});
  Process compiler(source.command.weft.host + host.flagsForGeneratedCode() +
                   host.levelForKernels() +
                   Words{"-fopenmp-simd", "-fvisibility=hidden", "-shared", "-s", "-I",
                         jdk / "include", "-I", jdk / "include/linux", c, "-o", library,
                         "-Wl,--no-as-needed,-z,nodelete", "-l:libgomp.so.1", "-lm"});
  requireSuccess(compiler, "the host");
  requireSuccess(javac, "javac");

  // The name of the user's package may not be one that Java source can spell.
  ClassFile glue(java, readFile(fs::path(java).replace_extension(".class")));
  glue.constants[glue.constant(glue.self).last()].bytes = name;
  return {{name + ".class", glue.toBytes()}, {name + ".so", readFile(library)}};
}

/// In a package that the jar has already, as a module demands, and unlike that of any other jar.
std::string nameForGlue(const std::string& input, const Words& flags, const Kernel& first) {
  const std::string& owner = first.method->owner();
  return fmt::format("{}{}{:016x}", owner.substr(0, owner.rfind('/') + 1), kGlueClass,
                     std::hash<std::string>()(readFile(input) + join(flags, " ")));
}

Entries rewrittenClasses(std::map<std::string, ClassFile>& classes,
                         const std::vector<Kernel>& kernels, const std::string& glue) {
  Entries changes;
  std::vector<Detour> detours;
  for (std::size_t at = 0; at < kernels.size(); ++at) {
    const JavaMethod* method = kernels[at].method;
    detours.push_back({&kernels[at], entryOf(kernels[at], at, glue)});
    if (at + 1 < kernels.size() && kernels[at + 1].method == method) continue;
    ClassFile& file = classes.at(method->owner());
    if (addDetours(file, std::exchange(detours, {}))) {
      changes[method->owner() + ".class"] = file.toBytes();
    } else {
      std::cerr << diagnostic(positionOf(method), "note",
                              fmt::format("'{}' stays as it is, since it is too long to grow",
                                          method->member()))
                << '\n';
    }
  }
  return changes;
}

void tell(const Plan& plan, const FileSet* files, const WeftOptions& options) {
  for (const Unit* unit : files->units()) {
    if (!plan.reports.contains(unit)) continue;
    const Report& report = plan.reports.at(unit);
    for (const std::string& failure : report.retreats) {
      if (options.isStrict) throw InternalError(failure);
      std::cerr << replaceAll(failure, ": error: ", ": note: left as bytecode: ") << '\n';
    }
    if (options.explains) std::cerr << explanationAsText(unit, report);
    if (!options.statisticsFile.empty())
      appendToFile(options.statisticsFile, statisticsLine(unit->path(), unit, report));
  }
}

}  // namespace

void compileJar(const std::string& input, const std::string& output, const Words& flags) {
  const SourceFile source = kernelSourceFor(flags);
  const WeftOptions& options = source.command.weft;
  const Entries entries = readJar(input);
  checkChangeable(input, entries);
  std::map<std::string, ClassFile> classes = plainClassesIn(input, entries);
  const Host host(source);
  if (!host.objection().empty() || !host.triple().starts_with("x86_64"))
    throw InputError("'weft java' compiles for 64-bit x86 Linux only");

  Arena arena;
  FileSet* files = FileSet::make(arena, host.describeMachine(arena));
  for (const auto& [name, file] : classes) importClass(file, files);
  const Registry registry = registryWith({});
  const Plan plan = planKernels(
      files, registry.select("parallelize"),
      {.reversesSchedule = options.reversesSchedule, .verifiesEachPass = options.isStrict});
  tell(plan, files, options);
  if (plan.kernels.empty()) {
    std::cerr << diagnostic({input}, "note",
                            "no loop gains from native code; 'weft explain' says why")
              << '\n';
    return writeFile(output, output.ends_with(".c") ? "" : readFile(input));
  }
  const std::string glue = nameForGlue(input, flags, plan.kernels[0]);
  if (output.ends_with(".c"))
    return writeFile(output, nativeSource(plan.kernels, glue, options.reversesSchedule,
                                          host.fusesWhenForbidden()));
  Entries changes = rewrittenClasses(classes, plan.kernels, glue);
  changes.merge(buildGlue(plan.kernels, glue, source, host));
  writeFile(output, changedJar(input, changes));
}

}  // namespace weft::java
