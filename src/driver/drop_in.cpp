#include "driver/drop_in.h"

#include <fmt/core.h>

#include <iostream>

#include "driver/linking.h"
#include "driver/native.h"
#include "driver/pipeline.h"
#include "driver/recipes.h"
#include "driver/source_compilation.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::string_view kHelp =
    R"({0} is {1}, with loops that run on threads, tiles and vectors from -O2 up.

  {0} -O3 -march=native solver.{2} -o solver

  --weft-explain                say what happens to each loop
  --weft-host=CC                the host compiler ({1}); for C and C++, Clang works too
  --weft-backend=host|c         splice into the source (default), or print all of it from the IR
  --weft-backend=native         use Weft's own code generator, for this machine or --target=TRIPLE
  --weft-passes=A,B             run these passes in place of the standard pipeline
  --weft-plugin=LIBRARY         load more passes to choose from
  --weft-profile-generate=FILE  have the program add its counts to a profile
  --weft-profile-use=FILE       choose loops by it; the back ends c and native also form regions
  --weft-regions=HOW            demand (default), aggressive or none
  --weft-strict                 make Weft's own failures errors, where it would fall back on the host
  --weft-stats=FILE             append a line of JSON counts for each source file
  --weft-schedule=reverse       for testing: run independent iterations backwards on one thread

All other options are the host's:

)";

bool asksForOptimization(const CommandLine& command) {
  return command.weft.printsWholeProgram || command.weft.passes ||
         !command.weft.profileToWrite.empty() || command.asksForLoopOptimization();
}

int runHost(const CommandLine& command) {
  const bool links = command.wordsFor({Purpose::Stage}).empty();
  return run(command.weft.host + command.wordsExcept({}) +
             (links ? threadLibraryFlags(command) : Words()));
}

/// A job for each source, and at a link for each object that has a recipe.
std::map<const Argument*, Job> jobsOf(const CommandLine& command, const fs::path& folder) {
  const bool links = command.wordsFor({Purpose::Stage}).empty();
  std::map<const Argument*, Job> jobs;
  for (const Argument& argument : command.arguments) {
    const fs::path path = argument.words[0];
    if (argument.purpose != Purpose::Input || !fs::is_regular_file(path)) continue;
    const fs::path workplace = folder / std::to_string(jobs.size());
    const fs::path usual = path.filename().replace_extension(command.has("-S") ? ".s" : ".o");
    const fs::path product = links ? workplace / usual : fs::path(command.output().value_or(usual));
    if (argument.isSource()) {
      if (asksForOptimization(command))
        jobs.emplace(&argument, Job{{command, path, argument.language}, workplace, product});
    } else if (links && command.asksForLinkTimeOptimization() && path.extension() == ".o") {
      if (const auto source = sourceOfObject(path, command))
        jobs.emplace(&argument, Job{*source, workplace, product, true});
    }
  }
  return jobs;
}

/// Compiles each source that Weft can improve, then gives the host whatever is left to do.
int compile(const CommandLine& command) {
  const bool stops = command.has("-c") || command.has("-S");
  const TemporaryFolder folder;
  const std::map<const Argument*, Job> jobs = jobsOf(command, folder.path());
  std::vector<SourceFile> program;
  for (const auto& [argument, job] : jobs) {
    if (command.linksPlainly()) program.push_back(job.source);
  }
  CommandLine rest = command;
  rest.arguments.clear();
  int status = 0;
  std::string language = "none";
  for (const Argument& argument : command.arguments) {
    language = argument.valueOf("-x").value_or(language);
    const auto job = jobs.find(&argument);
    const auto result = job == jobs.end() ? std::nullopt : compileSource(job->second, program);
    status = std::max(status, result.value_or(0));
    if (!result) {
      rest.arguments.push_back(argument);
    } else if (!stops) {
      rest.arguments.push_back({Purpose::Language, {"-x", "none"}});
      rest.arguments.push_back({Purpose::Input, {job->second.product}});
      if (language != "none") rest.arguments.push_back({Purpose::Language, {"-x", language}});
    }
  }
  if (!rest.wordsFor({Purpose::Input}).empty() && (status == 0 || stops)) {
    while (rest.arguments.back().purpose == Purpose::Language) rest.arguments.pop_back();
    status = std::max(status, runHost(rest));
  }
  if (status == 0 && command.has("-c") && command.asksForLinkTimeOptimization()) {
    for (const auto& [argument, job] : jobs) attachRecipe(job.source, job.product);
  }
  return status;
}

}  // namespace

int runDropIn(const Words& words, const std::string& host) try {
  const CommandLine command(words, host);
  registryWith(command.weft.plugins).select(command.weft.passes.value_or(Words()));
  if (!command.weft.isNative && !quadPassesIn(command.weft.plugins).empty())
    throw InputError("a pass over quadruples needs --weft-backend=native");
  requireToolchain(command.weft.host[0]);
  const char* name = host == "gcc" ? "weftcc" : host == "g++" ? "weftc++" : "weftfc";
  const char* ending = host == "gcc" ? "c" : host == "g++" ? "cpp" : "f90";
  if (command.has("--help")) std::cout << fmt::format(kHelp, name, host, ending) << std::flush;
  if (command.has("--version")) {
    // Build systems read the host's lines.
    const int status = runHost(command);
    std::cout << name << " (Weft) " WEFT_VERSION "\n";
    return status;
  }
  const Words stages = command.wordsFor({Purpose::Stage});
  const Words inputs = command.wordsFor({Purpose::Input});
  const bool makesCode =
      std::ranges::all_of(stages, [](auto& flag) { return flag == "-c" || flag == "-S"; });
  const std::optional<std::string> output = command.output();
  // The host has its own words for these mistakes.
  const bool isMistaken =
      output && ((!stages.empty() && inputs.size() > 1) || contains(inputs, *output));
  const bool hasSource = std::ranges::any_of(command.arguments, &Argument::isSource);
  const bool mayGain = (hasSource && asksForOptimization(command)) ||
                       (!inputs.empty() && command.asksForLinkTimeOptimization());
  if (!makesCode || isMistaken || !mayGain) return runHost(command);
  return compile(command);
} catch (const InputError& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const fs::filesystem_error& error) {
  std::cerr << InputError(error.what()).what() << '\n';
  return 1;
}

}  // namespace weft
