#include "commands/tour.h"

#include <fmt/core.h>

#include <regex>

#include "commands/html_report.h"
#include "driver/native.h"
#include "support/text.h"

namespace weft {
namespace {

struct Stop {
  std::string title;
  std::string text;
};

/// Without the lines that come from included files.
std::string preprocessed(const SourceFile& file) {
  const CommandLine& command = file.command;
  const Words flags = command.wordsFor({Purpose::Preprocessing, Purpose::Code});
  const Words asked = isFortran(file.language) ? Words{"-cpp", "-E"} : Words{"-E"};
  const Outcome outcome = Process(command.weft.host + flags + asked + file.asInput()).finish();
  std::string text;
  std::string ownName;
  bool isOwn = true;
  for (const std::string& line : split(outcome.output, '\n')) {
    if (line.starts_with("# ") && line.find('"') != std::string::npos) {
      const std::string name = line.substr(line.find('"'), line.rfind('"') - line.find('"'));
      if (ownName.empty()) ownName = name;
      isOwn = name == ownName;
    } else if (isOwn && line.find_first_not_of(" \t\r") != std::string::npos) {
      text += line + "\n";
    }
  }
  return text;
}

std::string tokensOf(const std::string& text, bool isFortranText) {
  const std::string literal = R"("(\\.|[^"])*"|'(\\.|[^'])*'|\.?\d([eEpP][-+]|[\w.])*|\w+)";
  const std::regex token(
      isFortranText ? R"(!.*|\.[a-zA-Z]+\.|)" + literal + R"(|\*\*|//|::|=>|[<>=/]=|\S)"
                    : literal + R"(|\.\.\.|->|\+\+|--|&&|\|\||(<<|>>|[-+*/%&|^<>=!])=?|\S)");
  std::string tokens;
  for (const std::string& line : split(text, '\n')) {
    Words found;
    for (std::sregex_iterator at(line.begin(), line.end(), token), end; at != end; ++at)
      found.push_back("[" + at->str() + "]");
    if (!found.empty()) tokens += join(found, " ") + "\n";
  }
  return tokens;
}

std::string difference(const std::string& before, const std::string& after) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "before", before);
  const std::string text =
      Process({"diff", "-U2", folder.path() / "before", "-"}, after).finish().output;
  return text.substr(std::min(text.find("@@"), text.size()));
}

}  // namespace

std::string tourOf(Program& program, const std::string& path, const Reading& reading,
                   const Words& plugins, const View& view) {
  const SourceFile file = sourceFileFor(path, reading);
  const std::string text = preprocessed(file);
  std::vector<Stop> stops = {
      {"Preprocessed text", text},
      {"Tokens", tokensOf(text, isFortran(file.language))},
      {"Tree", textOf(program, {.name = "tree", .function = view.function}, "text")}};
  std::string last;
  const auto observe = [&](std::string_view pass, const quads::Procedure& procedure) {
    if (!view.function.empty() && !isOneOf(procedure.name, {view.function, view.function + "_"}))
      return;
    const std::string now = toString(procedure);
    if (pass == "lowering")
      stops.push_back({fmt::format("Quadruples of {}", procedure.name), now});
    else if (now != last)
      stops.push_back(
          {fmt::format("What {} changed in {}", pass, procedure.name), difference(last, now)});
    last = now;
  };
  const Host host(file);
  program.lowerExtensions();
  const std::string assembly =
      generateAssembly(program.files()->units()[0], host.triple(),
                       {nativeOptionsFor(file.command, host), quadPassesIn(plugins), observe});
  stops.push_back({"Assembly for " + host.triple(), assembly});

  const bool isPage =
      view.format == "html" || (view.format.empty() && view.output.ends_with(".html"));
  std::string tour = isPage ? fmt::format("<h1>{}</h1>\n", escapedForHtml(path)) : "";
  for (const Stop& stop : stops) {
    tour += isPage
                ? fmt::format("<details open><summary><b>{}</b></summary><pre>{}</pre></details>\n",
                              escapedForHtml(stop.title), escapedForHtml(stop.text))
                : fmt::format("==== {}\n{}\n", stop.title, stop.text);
  }
  return isPage ? htmlPage(tour) : tour;
}

}  // namespace weft
