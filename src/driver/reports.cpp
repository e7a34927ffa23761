#include "driver/reports.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

using Json = nlohmann::ordered_json;

std::string lineOf(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(withoutByteOrderMark(text), '\n'))
    lines.emplace_back(line.begin(), std::ranges::find(line, '\r'));
  return lines;
}

}  // namespace

std::string statisticsLine(const std::string& path, const Unit* unit, const Report& report) {
  std::int64_t loops = 0;
  std::int64_t modelled = 0;
  for (const Function* function : unit ? definedFunctions(unit) : std::vector<Function*>()) {
    walk(function, [&](Node* node) {
      if (const auto* opaque = as<OpaqueStmt>(node)) loops += opaque->hiddenLoops();
      if (is<Loop, For>(node) && !findNote(as<Stmt>(node), kOnceNote)) {
        ++loops;
        modelled += holds<OpaqueStmt, OpaqueExpr, Assembly>(node) ? 0 : 1;
      }
      // A fast version is a copy.
      return !is<Versioned>(node->parent()) || as<Versioned>(node->parent())->fast() != node;
    });
  }
  return lineOf(
      {{"file", path},
       {"loops", loops},
       {"modelled", modelled},
       {"parallel", std::ranges::count(sortedVerdicts(report), true, &Verdict::isParallel)},
       {"retreats", report.retreats.size()},
       {"changes", report.changes}});
}

std::vector<Verdict> sortedVerdicts(const Report& report) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(report.verdicts.size());
  for (const auto& [loop, verdict] : report.verdicts) verdicts.push_back(verdict);
  std::ranges::sort(verdicts, {}, [](const Verdict& verdict) {
    return std::tie(verdict.position.file, verdict.position.line, verdict.position.column,
                    verdict.actions, verdict.obstacle.reason);
  });
  return verdicts;
}

std::string explanationAsText(const Unit* unit, const Report& report) {
  const std::vector<std::string_view> lines = linesOf(unit->contents());
  const auto quoted = [&](const Position& where) {
    const bool isHere =
        where.file == unit->path() && where.line > 0 && where.line <= std::ssize(lines);
    return isHere ? fmt::format("{:5} | {}\n", where.line, lines[where.line - 1]) : "";
  };
  std::string text;
  for (const Note* note : unit->notes())
    text += diagnostic(positionOf(note), "note", note->value()) + "\n";
  for (const auto& [position, isParallel, actions, obstacle] : sortedVerdicts(report)) {
    std::vector<std::string> parts = actions;
    if (!obstacle.reason.empty()) parts.push_back(obstacle.reason);
    text +=
        diagnostic(position, "remark",
                   fmt::format("{}: {}", isParallel ? "parallel" : "serial", join(parts, "; ")));
    text += "\n" + quoted(position);
    const Position& culprit = obstacle.culprit;
    if (culprit.line > 0 && culprit.line != position.line) {
      text += diagnostic(culprit, "note", "here") + "\n" + quoted(culprit);
    }
    if (!obstacle.remedy.empty()) text += diagnostic(position, "note", obstacle.remedy) + "\n";
  }
  return text;
}

std::string explanationAsJson(const Report& report) {
  std::string text;
  for (const auto& [position, isParallel, actions, obstacle] : sortedVerdicts(report)) {
    Json loop = {{"file", position.file},
                 {"line", position.line},
                 {"column", position.column},
                 {"parallel", isParallel},
                 {"actions", actions}};
    if (!obstacle.reason.empty()) {
      const Position& culprit = obstacle.culprit.line > 0 ? obstacle.culprit : position;
      loop["obstacle"] = {{"reason", obstacle.reason},
                          {"remedy", obstacle.remedy},
                          {"file", culprit.file},
                          {"line", culprit.line}};
    }
    text += lineOf(loop);
  }
  return text;
}

}  // namespace weft
