#include "commands/html_report.h"

#include <fmt/core.h>

#include <sstream>

#include "driver/reports.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>Weft</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark }
body { font: 15px/1.4 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em }
.line { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; padding-left: 5em; text-indent: -5em }
.line::before { content: attr(data-line); display: inline-block; width: 4em; margin-right: 1em;
  text-align: right; text-indent: 0; opacity: .5 }
.line:target { background: #fc04 }
.verdict { margin: .2em 0 .4em 4.4em; padding: .3em .7em; border-left: 4px solid #c60; background: #c601 }
.verdict.parallel { border-color: #193; background: #1931 }
nav a { margin-right: .6em; color: #c60 } nav a.parallel { color: #193 }
</style>
)";

std::string describe(const Verdict& verdict, const std::string& anchor) {
  const char* kind = verdict.isParallel ? "parallel" : "serial";
  std::vector<std::string> parts = verdict.actions;
  const Obstacle& obstacle = verdict.obstacle;
  if (!obstacle.reason.empty()) parts.push_back(obstacle.reason);
  std::string html = fmt::format(R"(<div class="verdict {0}"><b>{0}:</b> {1})", kind,
                                 escapedForHtml(join(parts, "; ")));
  if (obstacle.culprit.file == verdict.position.file) {
    html += fmt::format(R"( (<a href="#{0}{1}">line {1}</a>))", anchor, obstacle.culprit.line);
  }
  if (!obstacle.remedy.empty())
    html += fmt::format("<br><i>{}</i>", escapedForHtml(obstacle.remedy));
  return html + "</div>\n";
}

}  // namespace

std::string explanationAsHtml(const Unit* unit, const Report& report) {
  const std::string anchor =
      fmt::format("f{:x}-", std::hash<std::string>()(unit->path()) & 0xffffff);
  std::multimap<int, Verdict> byLine;
  std::string index;
  int parallel = 0;
  for (const Verdict& verdict : sortedVerdicts(report)) {
    if (verdict.position.file != unit->path()) continue;
    byLine.emplace(verdict.position.line, verdict);
    parallel += verdict.isParallel ? 1 : 0;
    index += fmt::format(R"(<a class="{0}" href="#{1}{2}">{2}</a> )",
                         verdict.isParallel ? "parallel" : "serial", anchor, verdict.position.line);
  }
  std::string html =
      fmt::format("<h2>{}</h2>\n<nav>{} of {} loops are parallel. Lines: {}</nav><hr>\n",
                  escapedForHtml(unit->path()), parallel, byLine.size(), index);
  std::istringstream lines(
      replaceAll(std::string(withoutByteOrderMark(unit->contents())), "\r\n", "\n"));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    html += fmt::format("<div class=\"line\" id=\"{0}{1}\" data-line=\"{1}\">{2}</div>\n", anchor,
                        number, escapedForHtml(line));
    for (auto [at, end] = byLine.equal_range(number); at != end; ++at)
      html += describe(at->second, anchor);
  }
  return html;
}

std::string escapedForHtml(std::string_view text) {
  return replaceAll(replaceAll(replaceAll(std::string(text), "&", "&amp;"), "<", "&lt;"), ">",
                    "&gt;");
}

std::string htmlPage(const std::string& sections) {
  return std::string(kHead) + sections + "</html>\n";
}

}  // namespace weft
