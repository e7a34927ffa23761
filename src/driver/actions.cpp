#include "driver/actions.h"

#include <fmt/core.h>

#include <iostream>

#include "driver/compile_commands.h"
#include "driver/host.h"
#include "driver/html_report.h"
#include "driver/pipeline.h"
#include "driver/reports.h"
#include "emit/dependence_view.h"
#include "ir/text_form.h"
#include "support/text.h"

namespace weft {
namespace {

/// The files of a request, read into one file set and put through its passes.
class Program {
 public:
  Program(const Request& request, const std::optional<Words>& defaultPasses, PassSettings settings,
          bool isWholeProgram) {
    if (request.files.empty()) throw InputError("no input files");
    const std::vector<Pass> passes = selectPasses(request.passes ? request.passes : defaultPasses);
    for (const std::string& path : request.files) read(request, path, isWholeProgram);
    settings.verifiesEachPass = true;
    settings.reversesSchedule = CommandLine(request.flags).weft.reversesSchedule;
    for (Unit* unit : files->units()) units.emplace_back(unit, runPasses(passes, unit, settings));
  }

  Arena arena;
  FileSet* files = nullptr;
  std::vector<std::pair<Unit*, Report>> units;

 private:
  void read(const Request& request, const std::string& path, bool isWholeProgram) {
    const std::string contents = readFile(path);
    if (path.ends_with(".wir")) {
      if (files != nullptr) throw InputError({path}, "a .wir file must be the first input");
      files = readTextForm(arena, path, contents);
      return;
    }
    const Words recorded =
        request.database.empty() ? Words() : recordedFlags(request.database, path);
    const CommandLine command(Words{"-O2"} + recorded + request.flags);
    const Host host(command);
    if (!host.objection().empty())
      throw InputError({path}, "Weft cannot help, since " + host.objection());
    if (files == nullptr) files = FileSet::make(arena, host.describeMachine(arena));
    // Without this, a function that Clang cannot parse would merely be opaque.
    const Outcome checked =
        Process(command.weft.host + command.wordsFor({Purpose::Preprocessing, Purpose::Code}) +
                Words{"-w", "-fsyntax-only", "-xc", path})
            .finish();
    if (checked.status != 0) {
      std::cerr << checked.errors;
      throw InputError({path}, "the host compiler rejects this file");
    }
    host.import(path, files, isWholeProgram);
  }
};

std::string asWholeProgram(const Program& program) {
  if (program.units.size() != 1) throw InputError("C output takes one source file at a time");
  return generateWholeProgram(program.units[0].first, false);
}

}  // namespace

void explain(const Request& request) {
  const Program program(request, std::nullopt, {}, false);
  std::string text;
  for (const auto& [unit, report] : program.units) {
    text += request.format == "json"   ? explanationAsJson(report)
            : request.format == "html" ? explanationAsHtml(unit, report)
                                       : explanationAsText(unit, report);
  }
  writeFile(request.output, request.format == "html" ? htmlPage(text) : text);
}

void translate(const Request& request) {
  Program program(request, std::nullopt, {.isPortable = !request.isTuned}, false);
  const bool intoFolder = program.units.size() > 1 || fs::is_directory(request.output);
  if (intoFolder && request.output == "-")
    throw InputError("several files need a folder: -o FOLDER");
  std::map<fs::path, std::string> outputs;
  for (auto& [unit, report] : program.units) {
    const fs::path path =
        intoFolder ? request.output / fs::path(unit->path()).filename() : fs::path(request.output);
    if (!outputs.emplace(path, generateTranslation(unit, request.isTuned, report)).second) {
      throw InputError({path}, "two inputs have this name");
    }
    for (const std::string& reason : report.retreats) {
      std::cerr << replaceAll(reason, ": error: ", ": note: left as it was: ") << '\n';
    }
  }
  if (intoFolder) fs::create_directories(request.output);
  for (const auto& [path, text] : outputs) writeFile(path, text);
}

void optimize(const Request& request) {
  if (request.listsPasses) {
    std::string text;
    for (const Pass& pass : allPasses()) text += fmt::format("{:<22}{}\n", pass.name, pass.summary);
    writeFile(request.output, text);
    return;
  }
  const Program program(request, Words(), {}, true);
  writeFile(request.output, request.output.ends_with(".c") ? asWholeProgram(program)
                                                           : writeTextForm(program.files));
}

void print(const Request& request) {
  const Program program(request, request.format == "deps" ? Words{"normalize"} : Words(), {}, true);
  writeFile(request.output, request.format == "c"      ? asWholeProgram(program)
                            : request.format == "deps" ? viewDependences(program.files)
                                                       : writeTextForm(program.files));
}

}  // namespace weft
