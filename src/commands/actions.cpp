#include "commands/actions.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

#include "analysis/profile/attach.h"
#include "commands/html_report.h"
#include "commands/region_view.h"
#include "commands/terminal.h"
#include "commands/tour.h"
#include "driver/command_line.h"
#include "driver/pipeline.h"
#include "driver/reports.h"
#include "ir/files.h"
#include "ir/queries.h"
#include "support/text.h"

namespace weft {
namespace {

/// Adds up the time of each phase, and reports at its own end.
class Timer {
 public:
  explicit Timer(bool reports) : reports_(reports) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() {
    if (!reports_) return;
    for (const auto& [phase, seconds] : phases_)
      std::cerr << fmt::format("{:9.3f} s  {}\n", seconds, phase);
  }

  void add(const std::string& phase, double seconds) {
    const auto known = std::ranges::find(phases_, phase, &decltype(phases_)::value_type::first);
    (known == phases_.end() ? phases_.emplace_back(phase, 0) : *known).second += seconds;
  }

  void time(const std::string& phase, const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    add(phase, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }

 private:
  bool reports_;
  std::vector<std::pair<std::string, double>> phases_;
};

/// Reads the files of a request and puts them through its passes. Then `finish` writes the result.
void process(const Request& request, const Reading& reading, const Words& defaultPasses,
             PassSettings settings, const std::function<void(Program&)>& finish) {
  if (request.files.empty()) throw InputError("no input files");
  Program program(registryWith(request.plugins));
  const std::vector<Pass> passes =
      program.registry().select(request.passes.value_or(defaultPasses));
  for (const std::string& name : request.printsAfter) {
    if (name != "all") program.registry().select(name);
  }
  Timer timer(request.showsTimes);
  Progress progress(request.showsProgress);
  for (const std::string& path : request.files) {
    progress.show("reading " + path);
    timer.time("reading", [&] { program.add(path, reading); });
  }
  const std::string profilePath =
      request.profile.empty() ? CommandLine(reading.flags).weft.profileToRead : request.profile;
  if (!profilePath.empty())
    std::cerr << profile::attach(profile::Profile(profilePath), program.files()->units());
  settings.verifiesEachPass = request.verifiesEachPass;
  settings.reversesSchedule = CommandLine(reading.flags).weft.reversesSchedule;
  const auto afterPass = [&](const Pass& pass, const Node* subject, double seconds) {
    timer.add(pass.name, seconds);
    progress.show(pass.name + (is<Function>(subject) ? ": " + as<Function>(subject)->name() : ""));
    if (contains(request.printsAfter, pass.name) || contains(request.printsAfter, "all"))
      std::cerr << "# after " << pass.name << '\n' << writeTextForm(subject);
  };
  program.run(passes, settings,
              {[&](std::span<const Pass> left) { request.onStage(program, left); }, afterPass});
  request.onStage(program, {});
  progress.clear();
  timer.time("writing", [&] { finish(program); });
}

Reading readingForLoops(const Request& request) {
  return {request.reading.flags, request.reading.database, false};
}

Reading readingForBackEnd(const Request& request) {
  return {request.reading.flags + Words{"--weft-backend=native"}, request.reading.database, true,
          true};
}

std::string targetOf(const Request& request) {
  std::string target = View().target;
  for (const std::string& flag : request.reading.flags) {
    if (flag.starts_with("--target=")) target = flag.substr(flag.find('=') + 1);
  }
  return target;
}

void writeTranslation(const Request& request, Program& program) {
  const std::string& output = request.view.output;
  const std::vector<Unit*> units = program.files()->units();
  const bool intoFolder = units.size() > 1 || fs::is_directory(output);
  if (intoFolder && output == "-") throw InputError("several files need a folder: -o FOLDER");
  program.lowerExtensions();
  std::map<fs::path, std::string> outputs;
  for (Unit* unit : units) {
    Report& report = program.reportOn(unit);
    const fs::path path =
        intoFolder ? output / fs::path(unit->path()).filename() : fs::path(output);
    if (outputs.contains(path)) throw InputError({path}, "two inputs have this name");
    if (isFortran(unit) && request.isTuned) {
      const GeneratedFiles files = generateForDropIn(unit, report);
      outputs[path] = files.source.empty() ? unit->contents() : files.source;
      if (path == "-") throw InputError("tuned Fortran is two files: give the first with -o");
      outputs[fs::path(path).replace_extension(".kernels.c")] = files.kernels;
    } else {
      outputs[path] = generateTranslation(unit, request.isTuned, report);
    }
    for (const std::string& reason : report.retreats)
      std::cerr << replaceAll(reason, ": error: ", ": note: left as it was: ") << '\n';
  }
  if (intoFolder) fs::create_directories(output);
  for (const auto& [path, text] : outputs) writeFile(path, text);
}

}  // namespace

void explain(const Request& request) {
  process(request, readingForLoops(request), kStandardPipeline, {}, [&](Program& program) {
    const std::string& format = request.view.format;
    std::string text;
    for (const Unit* unit : program.files()->units()) {
      const Report& report = program.reportOn(unit);
      text += format == "json"   ? explanationAsJson(report)
              : format == "html" ? explanationAsHtml(unit, report)
                                 : explanationAsText(unit, report);
    }
    if (request.view.output == "-" && isOneOf(format, {"", "text"}))
      text = colouredFor(STDOUT_FILENO, text);
    writeFile(request.view.output, format == "html" ? htmlPage(text) : text);
  });
}

void translate(const Request& request) {
  process(request, readingForLoops(request), kStandardPipeline, {.isPortable = !request.isTuned},
          [&](Program& program) { writeTranslation(request, program); });
}

void optimize(const Request& request) {
  const std::string& output = request.view.output;
  if (request.listsPasses) {
    const Registry registry = registryWith(request.plugins);
    std::string text;
    for (const Pass& pass : registry.passes()) text += helpFor(pass);
    return writeFile(output, text);
  }
  Reading reading = request.reading;
  reading.takesAllOfFortran = output.ends_with(".c");
  Request own = request;
  for (std::string& pass : own.passes ? std::span(*own.passes) : std::span<std::string>()) {
    if (pass == "lower") pass += ":target=" + targetOf(request);
    if (pass.starts_with("lower:")) reading = readingForBackEnd(request);
  }
  process(own, reading, {}, {},
          [&](Program& program) { writeFile(output, program.contentsFor(output)); });
}

void print(const Request& request) {
  Reading reading = request.reading;
  reading.takesAllOfFortran = request.view.name == "c";
  if (isOneOf(request.view.name, {"quads", "assembly"})) reading = readingForBackEnd(request);
  View view = request.view;
  view.target = targetOf(request);
  process(request, reading, {}, {.isPortable = request.view.name == "fortran"},
          [&](Program& program) { show(program, view); });
}

void regions(const Request& request) {
  const std::string& output = request.view.output;
  if (request.files.empty()) throw InputError("no input files");
  const profile::Profile counts(request.profile);
  const bool isJson =
      request.view.format == "json" || (request.view.format.empty() && !output.ends_with(".html"));
  Reading reading = request.reading;
  reading.takesAllOfFortran = true;
  RegionView view(counts, request.plugins, CommandLine(reading.flags).weft.regions == "aggressive");
  for (const std::string& path : request.files) {
    Program program(registryWith(request.plugins));
    program.add(path, reading);
    view.add(program);
  }
  writeFile(output, isJson ? view.statistics() : view.page());
}

void tour(const Request& request) {
  if (request.files.size() != 1 || request.files[0] == "-" || request.files[0].ends_with(".wir"))
    throw InputError("the tour takes one C or Fortran source file");
  const Reading reading = readingForBackEnd(request);
  process(request, reading, {}, {}, [&](Program& program) {
    writeFile(request.view.output,
              tourOf(program, request.files[0], reading, request.plugins, request.view));
  });
}

}  // namespace weft
