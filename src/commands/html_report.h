#pragma once

#include "pass/report.h"

namespace weft {

/// The unit's source, with each loop's verdict under its first line.
std::string explanationAsHtml(const Unit* unit, const Report& report);

std::string escapedForHtml(std::string_view text);

/// A page around such sections that needs no other file.
std::string htmlPage(const std::string& sections);

}  // namespace weft
