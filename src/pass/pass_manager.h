// Runs passes in stages. Function passes that follow each other form one stage, which takes each
// function through all of them while it is in the cache.
#pragma once

#include "pass/pass.h"

namespace weft {

struct PassObserver {
  /// Is given the passes that are still to run.
  std::function<void(std::span<const Pass>)> beforeStage = nullptr;
  /// Is given the function or file set, and the seconds taken.
  std::function<void(const Pass&, const Node*, double)> afterPass = nullptr;
};

/// Runs function passes on `units` only, which are of one file set. Returns a report for each.
std::vector<Report> runPasses(std::span<const Pass> passes, const std::vector<Unit*>& units,
                              const PassSettings& settings, const PassObserver& observer = {});

}  // namespace weft
