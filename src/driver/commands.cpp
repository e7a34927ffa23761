// The subcommands of `weft` and their options.
#include "driver/commands.h"

#include <CLI/CLI.hpp>
#include <iostream>

#include "driver/actions.h"
#include "support/error.h"

namespace weft {
namespace {

CLI::App* addCommand(CLI::App& app, Request& request, const std::string& name,
                     const std::string& summary, const std::string& example) {
  CLI::App* command = app.add_subcommand(name, summary);
  command->add_option("files", request.files, "C or Fortran sources, or .wir files");
  command->add_option("-o,--output", request.output, "Where to write; standard output by default");
  command->add_option("--compile-commands", request.database,
                      "A folder with a compile_commands.json that has each file's flags");
  command->add_option_function<std::string>(
      "-p,--passes",
      [&](const std::string& names) { request.passes = CLI::detail::split(names, ','); },
      "Passes, separated by commas, or 'none'");
  command->footer("Compiler flags go after --. For example:\n  " + example);
  return command;
}

}  // namespace

int runCommand(const Words& words) {
  Request request;
  const auto divider = std::ranges::find(words, "--");
  if (divider != words.end()) request.flags.assign(divider + 1, words.end());

  CLI::App app("Weft, a parallelizing compiler. To build programs with it, use weftcc or weftfc.",
               "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.require_subcommand(1);
  void (*action)(const Request&) = nullptr;
  const auto choose = [&](auto chosen) { return [&action, chosen] { action = chosen; }; };

  addCommand(app, request, "explain", "Say what happens to each loop, and why",
             "weft explain solver.c -- -O3 -ffast-math")
      ->callback(choose(explain))
      ->add_option("--format", request.format, "The form of the report")
      ->check(CLI::IsMember({"text", "json", "html"}));
  addCommand(app, request, "translate", "Write the source back with optimized loops, as OpenMP",
             "weft translate solver.c -o solver_omp.c -- -Iinclude")
      ->callback(choose(translate))
      ->add_flag("--tuned", request.isTuned, "Write what weftcc compiles, for this target");
  addCommand(app, request, "opt", "Run passes and write a .wir file, or C if the name ends in .c",
             "weft opt solver.c -p fold,parallelize -o solver.wir")
      ->callback(choose(optimize))
      ->add_flag("--list-passes", request.listsPasses, "List the passes");
  addCommand(app, request, "print", "Show a program as IR, C, Fortran or dependences",
             "weft print solver.c --as=deps")
      ->callback(choose(print))
      ->add_option("--as", request.format, "The view")
      ->check(CLI::IsMember({"ir", "c", "fortran", "deps"}));
  try {
    Words reversed(std::make_reverse_iterator(divider), words.rend());
    app.parse(reversed);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }

  // The isolated process answers with an error message, if any.
  const Outcome outcome = runIsolated([&]() -> std::string {
    try {
      action(request);
      return "";
    } catch (const InputError& error) {
      return error.what();
    } catch (const std::exception& error) {
      return diagnostic({}, "internal error", error.what());
    }
  });
  std::cerr << outcome.errors << outcome.output << (outcome.output.empty() ? "" : "\n");
  if (outcome.status != 0)
    std::cerr << "weft: internal error: crashed with status " << outcome.status << '\n';
  return outcome.status == 0 && outcome.output.empty() ? 0 : 1;
}

}  // namespace weft
