#include "driver/reports.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "analysis/profile/counts.nodes.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/region/regions.h"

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

struct RankedVerdict : Verdict {
  const profile::Trips* trips;

  double share() const {
    return trips ? static_cast<double>(trips->cycles()) /
                       static_cast<double>(trips->cyclesOfProgram() + 1)
                 : -1;
  }
};

std::vector<RankedVerdict> rankedVerdicts(const Report& report) {
  std::vector<RankedVerdict> verdicts;
  for (const auto& [loop, verdict] : report.verdicts)
    verdicts.push_back({verdict, annotationOf<profile::Trips>(cast<Annotated>(loop))});
  std::ranges::sort(verdicts, {}, [](const RankedVerdict& verdict) {
    return std::tuple_cat(
        std::tuple(-verdict.share()),
        std::tie(verdict.position.file, verdict.position.line, verdict.position.column,
                 verdict.actions, verdict.obstacle.reason));
  });
  return verdicts;
}

}  // namespace

std::string withRegionStatistics(const std::string& line, const RegionStatistics& statistics) {
  const auto ratio = [](std::int64_t part, std::int64_t whole) {
    return std::round(1000 * static_cast<double>(part) /
                      static_cast<double>(std::max<std::int64_t>(whole, 1))) /
           1000;
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  Json all = Json::parse(line);
  all["regions"] = {
      {"count", statistics.regions},
      {"mean_blocks", ratio(statistics.blocks, statistics.regions)},
      {"share_interprocedural", ratio(statistics.interprocedural, statistics.regions)},
      {"inlined_calls", statistics.inlined},
      {"partly_inlined_calls", statistics.partlyInlined},
      {"clones", statistics.cloned},
      {"code_growth", ratio(statistics.addedSize, statistics.originalSize)},
      {"peak_ir_bytes", statistics.peakBytes},
      {"peak_process_bytes", 1024 * usage.ru_maxrss}};
  return lineOf(all);
}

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
  const std::vector<RankedVerdict> ranked = rankedVerdicts(report);
  return {ranked.begin(), ranked.end()};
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
  for (const RankedVerdict& verdict : rankedVerdicts(report)) {
    const auto& [position, isParallel, actions, obstacle] = static_cast<const Verdict&>(verdict);
    std::vector<std::string> parts = actions;
    if (!obstacle.reason.empty()) parts.push_back(obstacle.reason);
    if (verdict.trips && verdict.trips->entries() > 0)
      parts.push_back(fmt::format("{:.1f}% of the time, {} iterations on average",
                                  100 * verdict.share(),
                                  verdict.trips->iterations() / verdict.trips->entries()));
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
  for (const RankedVerdict& verdict : rankedVerdicts(report)) {
    const auto& [position, isParallel, actions, obstacle] = static_cast<const Verdict&>(verdict);
    Json loop = {{"file", position.file},
                 {"line", position.line},
                 {"column", position.column},
                 {"parallel", isParallel},
                 {"actions", actions}};
    if (verdict.trips != nullptr)
      loop["profile"] = {{"share", verdict.share()},
                         {"entries", verdict.trips->entries()},
                         {"iterations", verdict.trips->iterations()}};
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
