#include "commands/program.h"

#include <iostream>

#include "commands/compile_commands.h"
#include "driver/fortran_host.h"
#include "driver/host.h"
#include "driver/limits.h"
#include "driver/pipeline.h"
#include "frontend/java/import.h"
#include "ir/files.h"
#include "ir/link.h"
#include "java/plan.h"

namespace weft {

SourceFile sourceFileFor(const std::string& path, const Reading& reading) {
  const Words recorded = reading.database.empty() ? Words() : recordedFlags(reading.database, path);
  const std::string language = languageOf(path).empty() ? "c" : languageOf(path);
  const char* host = isFortran(language) ? "gfortran" : language == "c" ? "gcc" : "g++";
  return {CommandLine(Words{"-O2"} + recorded + reading.flags, host), path, language};
}

Program::Program(Registry registry) : registry_(std::move(registry)) {
  if (registry_.catalog().find(java::JavaClass::kKind.name) == nullptr)
    java::addExtension(registry_);
}

void Program::add(const std::string& path, const Reading& reading) {
  const std::string contents = readFile(path == "-" ? "/dev/stdin" : path);
  if (path.ends_with(".class") || path.ends_with(".jar"))
    return addClasses(path, contents, reading);
  if (path.ends_with(".java"))
    throw InputError({path}, "Weft reads class files and jars; run javac first");
  const bool isStored = path == "-" || path.ends_with(".wir") || isStoredForm(contents);
  isStored ? addStored(path, contents) : addSource(path, reading);
}

void Program::addStored(const std::string& name, std::string_view contents) {
  link(readStoredForm(arena_, registry_.catalog(), name, contents));
}

void Program::addClasses(const std::string& path, std::string_view contents,
                         const Reading& reading) {
  if (files_ == nullptr) {
    const SourceFile kernels = java::kernelSourceFor(reading.flags);
    files_ = FileSet::make(arena_, Host(kernels).describeMachine(arena_));
  }
  if (path.ends_with(".class")) return void(java::importClass({path, contents}, files_));
  for (const java::ClassFile& file : java::classesIn(path, java::readJar(path)))
    java::importClass(file, files_);
}

void Program::link(FileSet* added) {
  files_ == nullptr ? void(files_ = added) : weft::link(files_, added);
}

void Program::addSource(const std::string& path, const Reading& reading) {
  SourceFile file = sourceFileFor(path, reading);
  const bool isC = !isFortran(file.language);
  CommandLine& command = file.command;
  command.weft.keepsLayout = true;
  // Module files go where they do no harm.
  for (Argument& argument : command.arguments) {
    if (const auto folder = argument.valueOf("-J")) argument.words = {"-I", *folder};
  }
  if (!isC && !modules_) modules_.emplace();
  if (!isC) command.arguments.push_back({Purpose::Preprocessing, {"-J", modules_->path()}});
  checkLimits(file);
  const Host host(file);
  if (!host.objection().empty())
    throw InputError({path}, "Weft cannot help, since " + host.objection());

  // Without this, a function that Clang cannot parse would merely be opaque.
  const Outcome checked =
      Process(command.weft.host + command.wordsFor({Purpose::Preprocessing, Purpose::Code}) +
              Words{"-w", "-fsyntax-only"} + file.asInput())
          .finish();
  if (checked.status != 0) {
    std::cerr << checked.errors;
    throw InputError({path}, "the host compiler rejects this file");
  }
  auto* added = FileSet::make(arena_, host.describeMachine(arena_));
  const TemporaryFolder workplace;
  host.import(added, isC ? reading.takesAllOfC : reading.takesAllOfFortran, workplace.path());
  publishModules(command, workplace.path());
  link(added);
}

void Program::run(const std::vector<Pass>& passes, const PassSettings& settings,
                  const PassObserver& observer) {
  std::vector<Unit*> units = files_->units();
  // Java's loops are parallelized as kernels beside their methods, which stay as they are.
  if (passes.size() == 1 && passes[0].name == "parallelize") {
    for (auto& [unit, report] : java::planKernels(files_, passes[0], settings).reports) {
      reports_[unit] = std::move(report);
      std::erase(units, unit);
    }
  }
  std::vector<Report> reports = runPasses(passes, units, settings, observer);
  for (std::size_t at = 0; at < units.size(); ++at) reports_[units[at]] = std::move(reports[at]);
}

std::string Program::contentsFor(const std::string& path) const {
  return path.ends_with(".c")     ? asC()
         : path.ends_with(".wir") ? writeBinaryForm(files_)
                                  : writeTextForm(files_);
}

std::string Program::asC() const {
  if (files_->units().size() != 1) throw InputError("C output takes one source file at a time");
  const std::unique_ptr<Program> lowered = copy();
  lowered->lowerExtensions();
  return generateWholeProgram(lowered->files_->units()[0], false);
}

std::unique_ptr<Program> Program::copy() const {
  auto result = std::make_unique<Program>(registry_);
  result->addStored("the program", writeBinaryForm(files_));
  return result;
}

}  // namespace weft
