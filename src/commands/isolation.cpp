#include "commands/isolation.h"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "commands/terminal.h"
#include "driver/limits.h"
#include "ir/files.h"
#include "support/text.h"

namespace weft {
namespace {

// The isolated process answers with one of these letters and a message, or with nothing.
constexpr char kMistake = 'M';
constexpr char kBug = 'B';

Outcome attempt(void (*action)(const Request&), const Request& request) {
  return runIsolated([&]() -> std::string {
    try {
      capResources();
      action(request);
      return "";
    } catch (const InputError& error) {
      return kMistake + std::string(error.what());
    } catch (const fs::filesystem_error& error) {
      return kMistake + diagnostic({error.path1()}, "error", error.code().message());
    } catch (const std::exception& error) {
      return kBug + diagnostic({}, "internal error", error.what());
    }
  });
}

/// Runs again, saving before each stage, so that only a failure pays for that.
std::string reproduce(void (*action)(const Request&), Request request,
                      const std::string& subcommand) {
  const TemporaryFolder folder;
  const fs::path passes = folder.path() / "passes";
  request.onStage = [&](const Program& program, std::span<const Pass> left) {
    Words spellings;
    for (const Pass& pass : left) spellings.push_back(spellingOf(pass));
    writeFile(passes, join(spellings, ","));
    if (left.empty()) _exit(0);
    writeFile(folder.path() / "program", writeBinaryForm(program.files()));
    // What a plug-in prints has been seen once.
    close(STDOUT_FILENO);
  };
  attempt(action, request);
  if (!fs::exists(passes) || readFile(passes).empty() || !fs::exists(folder.path() / "program"))
    return "";
  return saveReproducer(readFile(folder.path() / "program"),
                        subcommand + (request.isTuned ? " --tuned" : ""), request.plugins,
                        readFile(passes));
}

}  // namespace

std::string saveReproducer(const std::string& binaryForm, const std::string& subcommand,
                           const Words& plugins, const std::string& passes) {
  const fs::path path = fs::temp_directory_path() / fmt::format("weft-reproducer-{}.wir", getpid());
  writeFile(path, binaryForm);
  std::string command =
      fmt::format("weft {} {} -p {}", subcommand, shellQuoted(path.string()), shellQuoted(passes));
  for (const std::string& plugin : plugins)
    command.append(" --plugin ").append(shellQuoted(plugin));
  return diagnostic({}, "note", "to reproduce: " + command) + "\n";
}

int runSafely(void (*action)(const Request&), Request request, const std::string& subcommand) {
  request.onStage = [](const Program&, std::span<const Pass>) {};
  request.showsProgress = isatty(STDERR_FILENO) != 0;
  const Outcome outcome = attempt(action, request);
  if (const std::string cap =
          exceededCap(outcome.status, outcome.status == 0 ? outcome.output : outcome.errors);
      !cap.empty())
    throw InputError("Weft gives up: " + cap);
  std::cerr << colouredFor(STDERR_FILENO, outcome.errors);
  if (outcome.status == 0 && outcome.output.empty()) return 0;
  std::cerr << (outcome.status == 0
                    ? colouredFor(STDERR_FILENO, outcome.output.substr(1))
                    : diagnostic({}, "internal error",
                                 fmt::format("crashed with status {}", outcome.status)))
            << '\n';
  if (!outcome.output.starts_with(kMistake)) std::cerr << reproduce(action, request, subcommand);
  return 1;
}

}  // namespace weft
