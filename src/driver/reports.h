// A unit's Report, in the forms that people and scripts read.
#pragma once

#include "pass/report.h"

namespace weft {

/// One line of JSON with the counts of `--weft-stats`. `unit` is null if the file was not read.
std::string statisticsLine(const std::string& path, const Unit* unit, const Report& report);

struct RegionStatistics;

/// That line, or "{}", with "regions" added. It includes the peak memory of this process.
std::string withRegionStatistics(const std::string& line, const RegionStatistics& statistics);

/// A remark for each loop, in the form of compiler diagnostics. Under a profile, the loops with the
/// greatest share of the time come first.
std::string explanationAsText(const Unit* unit, const Report& report);

/// One JSON object for each loop, a line each.
std::string explanationAsJson(const Report& report);

/// The verdicts in that order, or else in that of the source.
std::vector<Verdict> sortedVerdicts(const Report& report);

}  // namespace weft
