// What the passes did, and why they did no more.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/nodes.h"

namespace weft {

/// Why a loop was left alone. Analyses and transformations throw it to give up on a nest.
struct Obstacle {
  std::string reason;
  /// What the user could change, if anything.
  std::string remedy = {};
  /// The construct at fault, if it is not the loop as a whole.
  Position culprit = {};
};

struct Verdict {
  Position position;
  bool isParallel = false;
  std::vector<std::string> actions;
  Obstacle obstacle;
};

struct Report {
  /// By loop of the source program.
  std::unordered_map<const Node*, Verdict> verdicts;
  std::map<std::string, int> changes;
  /// One message for each function or nest that was left to the host after all.
  std::vector<std::string> retreats;
};

}  // namespace weft
