#include "driver/drop_in.h"

#include <fmt/core.h>

#include <iostream>

#include "driver/linking.h"
#include "driver/pipeline.h"
#include "driver/source_compilation.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::string_view kHelp =
    R"(weftcc is gcc, with loops that run on threads, tiles and vectors from -O2 up.

  weftcc -O3 -march=native solver.c -o solver

  --weft-host=CC           the host compiler (gcc); Clang works too
  --weft-backend=host|c    splice into the source (default), or print all of it from the IR
  --weft-passes=A,B        run these passes in place of the standard pipeline
  --weft-explain           say what happens to each loop
  --weft-strict            make Weft's own failures errors, where it would fall back on the host
  --weft-stats=FILE        append a line of JSON counts for each source file
  --weft-schedule=reverse  for testing: run independent iterations backwards on one thread

All other options are the host's:

)";

bool asksForOptimization(const CommandLine& command) {
  const std::string level = command.last({"-O"});
  return command.weft.printsWholeProgram || command.weft.passes ||
         !isOneOf(level, {"", "-O", "-O0", "-O1", "-Og", "-Os", "-Oz"});
}

int runHost(const CommandLine& command) {
  const bool links = command.wordsFor({Purpose::Stage}).empty();
  return run(command.weft.host + command.wordsExcept({}) +
             (links ? threadLibraryFlags(command) : Words()));
}

/// Compiles each C source that Weft can improve, then gives the host whatever is left to do.
int compile(const CommandLine& command) {
  const bool stops = command.has("-c") || command.has("-S");
  const TemporaryFolder folder;
  CommandLine rest = command;
  rest.arguments.clear();
  int status = 0;
  std::string language = "none";
  for (const Argument& argument : command.arguments) {
    language = argument.valueOf("-x").value_or(language);
    if (!argument.isCSource || !fs::is_regular_file(argument.words[0])) {
      rest.arguments.push_back(argument);
      continue;
    }
    const fs::path source = argument.words[0];
    const fs::path workplace = folder.path() / std::to_string(&argument - command.arguments.data());
    const fs::path usual = source.filename().replace_extension(command.has("-S") ? ".s" : ".o");
    const fs::path product =
        stops ? command.output().value_or(usual) : (workplace / usual).string();
    const std::optional<int> result = compileSource(command, source, workplace, product);
    status = std::max(status, result.value_or(0));
    if (!result) {
      rest.arguments.push_back(argument);
    } else if (!stops) {
      rest.arguments.push_back({Purpose::Language, {"-x", "none"}});
      rest.arguments.push_back({Purpose::Input, {product}});
      if (language != "none") rest.arguments.push_back({Purpose::Language, {"-x", language}});
    }
  }
  if (rest.wordsFor({Purpose::Input}).empty() || (status != 0 && !stops)) return status;
  while (rest.arguments.back().purpose == Purpose::Language) rest.arguments.pop_back();
  return std::max(status, runHost(rest));
}

}  // namespace

int runDropIn(const Words& words) try {
  const CommandLine command(words);
  selectPasses(command.weft.passes);
  if (command.has("--help")) std::cout << kHelp << std::flush;
  const Words stages = command.wordsFor({Purpose::Stage});
  const Words inputs = command.wordsFor({Purpose::Input});
  const bool makesCode =
      std::ranges::all_of(stages, [](auto& flag) { return flag == "-c" || flag == "-S"; });
  const std::optional<std::string> output = command.output();
  // The host has its own words for these mistakes.
  const bool isMistaken =
      output && ((!stages.empty() && inputs.size() > 1) || contains(inputs, *output));
  const bool hasSource = std::ranges::any_of(command.arguments, &Argument::isCSource);
  if (!makesCode || isMistaken || !hasSource || !asksForOptimization(command))
    return runHost(command);
  return compile(command);
} catch (const InputError& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const fs::filesystem_error& error) {
  std::cerr << InputError(error.what()).what() << '\n';
  return 1;
}

}  // namespace weft
