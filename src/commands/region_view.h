// `weft regions`: the regions of a program, as one page or as statistics.
#pragma once

#include "commands/program.h"
#include "transform/region/regions.h"

namespace weft {

class RegionView {
 public:
  RegionView(const profile::Profile& profile, const Words& plugins, bool isAggressive);

  /// Forms the regions of a program of one file, as the drop-ins would.
  void add(Program& program);

  std::string statistics() const;
  std::string page() const;

 private:
  RegionOptions options_;
  std::vector<RegionMap> maps_;
  RegionStatistics sums_;
};

}  // namespace weft
