#include "driver/actions.h"

#include <fmt/core.h>

#include <iostream>

#include "driver/compile_commands.h"
#include "driver/fortran_host.h"
#include "driver/host.h"
#include "driver/html_report.h"
#include "driver/pipeline.h"
#include "driver/reports.h"
#include "emit/dependence_view.h"
#include "emit/fortran_splice.h"
#include "ir/link.h"
#include "ir/queries.h"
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
    for (const std::string& path : request.files) {
      FileSet* added = read(request, path, isWholeProgram);
      files == nullptr ? void(files = added) : link(files, added);
    }
    settings.verifiesEachPass = true;
    settings.reversesSchedule = CommandLine(request.flags).weft.reversesSchedule;
    for (Unit* unit : files->units()) units.emplace_back(unit, runPasses(passes, unit, settings));
  }

  Arena arena;
  FileSet* files = nullptr;
  std::vector<std::pair<Unit*, Report>> units;

 private:
  FileSet* read(const Request& request, const std::string& path, bool isWholeProgram) {
    const std::string contents = readFile(path);
    if (path.ends_with(".wir")) {
      if (files != nullptr) throw InputError({path}, "a .wir file must be the first input");
      return readTextForm(arena, path, contents);
    }
    const Words recorded =
        request.database.empty() ? Words() : recordedFlags(request.database, path);
    const std::string language = isFortran(languageOf(path)) ? languageOf(path) : "c";
    SourceFile file{
        CommandLine(Words{"-O2"} + recorded + request.flags, language == "c" ? "gcc" : "gfortran"),
        path, language};
    CommandLine& command = file.command;
    // Module files go where they do no harm.
    for (Argument& argument : command.arguments) {
      if (const auto folder = argument.valueOf("-J")) argument.words = {"-I", *folder};
    }
    if (language != "c")
      command.arguments.push_back({Purpose::Preprocessing, {"-J", modules_.path()}});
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
    auto* added = FileSet::make(arena, host.describeMachine(arena));
    const TemporaryFolder workplace;
    host.import(added,
                isWholeProgram &&
                    (language == "c" || request.format == "c" || request.output.ends_with(".c")),
                workplace.path());
    publishModules(command, workplace.path());
    return added;
  }

  TemporaryFolder modules_;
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
    if (outputs.contains(path)) throw InputError({path}, "two inputs have this name");
    if (isFortran(unit) && request.isTuned) {
      const GeneratedFiles files = generateForDropIn(unit, report);
      outputs[path] = files.source.empty() ? unit->contents() : files.source;
      if (path == "-") throw InputError("tuned Fortran is two files: give the first with -o");
      outputs[fs::path(path).replace_extension(".kernels.c")] = files.kernels;
    } else {
      outputs[path] = generateTranslation(unit, request.isTuned, report);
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
  const Program program(request, request.format == "deps" ? Words{"normalize"} : Words(),
                        {.isPortable = request.format == "fortran"}, true);
  if (request.format == "fortran") {
    std::string text;
    for (const auto& [unit, report] : program.units) {
      if (!isFortran(unit))
        throw InputError({unit->path()}, "only Fortran can be printed as Fortran");
      text += printUnitAsFortran(unit);
    }
    return writeFile(request.output, text);
  }
  writeFile(request.output, request.format == "c"      ? asWholeProgram(program)
                            : request.format == "deps" ? viewDependences(program.files)
                                                       : writeTextForm(program.files));
}

}  // namespace weft
