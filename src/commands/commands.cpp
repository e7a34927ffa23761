// The subcommands of `weft` and their options.
#include "commands/commands.h"

#include <CLI/CLI.hpp>
#include <iostream>

#include "calculator/calculator.h"
#include "commands/dialogue.h"
#include "commands/isolation.h"
#include "commands/shell.h"
#include "driver/pipeline.h"
#include "java/compile_jar.h"
#include "support/text.h"

namespace weft {
namespace {

void addPlugins(CLI::App* command, Request& request) {
  command->add_option("--plugin", request.plugins, "Load passes and node kinds from a library")
      ->allow_extra_args(false);
}

CLI::App* addCommand(CLI::App& app, Request& request, const std::string& name,
                     const std::string& summary, const std::string& example) {
  CLI::App* command = app.add_subcommand(name, summary);
  command->add_option("files", request.files,
                      "Sources, class files, jars, or stored IR; - reads IR from standard input");
  command->add_option("-o,--output", request.view.output,
                      "Where to write; standard output by default");
  command->add_option("--compile-commands", request.reading.database,
                      "A folder with a compile_commands.json that has each file's flags");
  command
      ->add_option_function<std::string>(
          "-p,--passes", [&](const std::string& names) { request.passes = split(names, ','); },
          "Passes, such as fold,tile:size=16, or 'none'. With --help, describes them")
      ->trigger_on_parse();
  addPlugins(command, request);
  command->add_flag("--time", request.showsTimes, "Report the seconds that each pass takes");
  command
      ->add_option("--print-after", request.printsAfter,
                   "Print the IR after these passes, or 'all'")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_flag("--verify-each,!--no-verify-each", request.verifiesEachPass,
                    "Verify what each pass changes (the default)");
  command->footer("Compiler flags go after --. For example:\n  " + example);
  return command;
}

void describeCommands(CLI::App& app, Request& request, std::string& script) {
  CLI::App* verdicts = addCommand(app, request, "explain", "Say what happens to each loop, and why",
                                  "weft explain solver.c -- -O3 -ffast-math");
  verdicts->add_option("--format", request.view.format, "The form of the report")
      ->check(CLI::IsMember({"text", "json", "html"}));
  verdicts->add_option("--profile", request.profile,
                       "Rank the loops by their share of the time in this profile");
  CLI::App* formation = addCommand(app, request, "regions", "Show the regions that a profile gives",
                                   "weft regions solver.c --profile solver.profile -o view.html");
  formation
      ->add_option("--profile", request.profile, "From a run built with --weft-profile-generate")
      ->required();
  formation
      ->add_option("--format", request.view.format,
                   "A page, or statistics; by default, as the output's name says")
      ->check(CLI::IsMember({"html", "json"}));
  addCommand(app, request, "translate", "Write the source back with optimized loops, as OpenMP",
             "weft translate solver.c -o solver_omp.c -- -Iinclude")
      ->add_flag("--tuned", request.isTuned, "Write what weftcc compiles, for this target");
  addCommand(app, request, "opt",
             "Link, run passes, and write a .wir file, a .c file, or IR as text",
             "weft opt solver.c -p fold,tile:size=16 -o solver.wir")
      ->add_flag("--list-passes", request.listsPasses, "List the passes and their options");
  CLI::App* views = addCommand(app, request, "print", "Show a program as text or as a graph",
                               "weft print solver.c --as=cfg --function main -o main.svg");
  views->add_option("--as", request.view.name, "The view")->check(CLI::IsMember(kViews));
  views
      ->add_option("--format", request.view.format,
                   "The form of a graph; by default, as the output's name says")
      ->check(CLI::IsMember(kGraphFormats));
  views->add_option("--function", request.view.function, "Show only this function");

  CLI::App* stages =
      addCommand(app, request, "tour", "Follow a file from its text down to assembly",
                 "weft tour solver.c -o solver.html -- --target=mipsel-linux-gnu");
  stages->add_option("--format", request.view.format, "By default, as the output's name says")
      ->check(CLI::IsMember({"text", "html"}));
  stages->add_option("--function", request.view.function,
                     "Show only this function's tree and quadruples");

  CLI::App* jar = app.add_subcommand("java", "Compile the hot loops of a jar to native code");
  jar->add_option("jar", request.files, "The jar to read")->required()->expected(1);
  jar->add_option("-o,--output", request.view.output,
                  "The jar to write, or a .c file for its native code")
      ->required();
  jar->footer(
      "Flags go after --. For example:\n  weft java in.jar -o out.jar -- -march=x86-64-v3 "
      "--weft-explain");

  CLI::App* shell = app.add_subcommand("shell", "Load, transform, print and save, step by step");
  addPlugins(shell, request);
  for (CLI::App* command :
       {shell, app.add_subcommand("lic", "Calculate with linear inequalities")}) {
    command->add_option("script", script, "A file of commands; standard input by default");
    command->footer("Type 'help' in it for its commands.");
  }
}

int runCalculator(const std::string& script) {
  Calculator calculator;
  return runDialogue({"lic", [&] { return calculator.vocabulary(); },
                      [&](const Position& where, const std::string& line) {
                        writeFile("-", calculator.execute(where, line));
                      }},
                     script);
}

void compileJar(const Request& request) {
  java::compileJar(request.files[0], request.view.output, request.reading.flags);
}

int runParsed(const std::string& command, const Request& request, const std::string& script) {
  if (command == "shell") return runShell(script, request.plugins);
  if (command == "lic") return runCalculator(script);
  const std::map<std::string, void (*)(const Request&)> actions = {
      {"explain", explain}, {"translate", translate}, {"opt", optimize},   {"print", print},
      {"regions", regions}, {"tour", tour},           {"java", compileJar}};
  return runSafely(actions.at(command), request, command);
}

}  // namespace

int runCommand(const Words& words) try {
  Request request;
  std::string script;
  const auto divider = std::ranges::find(words, "--");
  if (divider != words.end()) request.reading.flags.assign(divider + 1, words.end());

  CLI::App app(
      "Weft, a parallelizing compiler. To build programs with it, use weftcc, weftc++ or weftfc.",
      "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.require_subcommand(1);
  describeCommands(app, request, script);
  try {
    Words reversed(std::make_reverse_iterator(divider), words.rend());
    app.parse(reversed);
  } catch (const CLI::CallForHelp& call) {
    if (!request.passes) return app.exit(call);
    const Words plugins = app.get_subcommands()[0]->get_option("--plugin")->results();
    for (const Pass& pass : registryWith(plugins).select(*request.passes))
      std::cout << helpFor(pass);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  return runParsed(app.get_subcommands()[0]->get_name(), request, script);
} catch (const InputError& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace weft
