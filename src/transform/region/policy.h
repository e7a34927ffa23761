// The thresholds and heuristics of region formation. A plug-in can replace any of them.
#pragma once

#include "ir/nodes.h"

namespace weft {

/// One call, in one chain of inlined calls. Sizes count expressions.
struct CallFacts {
  const Call* call;
  const Function* callee;
  double count;
  /// Of what would be copied.
  std::int64_t size;
  /// The count for each unit of size at which the hottest calls would just use up the growth.
  double goingRate;
  /// Of the paths that the callee takes from here with those from elsewhere, from 0 to 1.
  double overlap;
  int depth;
  std::int64_t sizeOfCaller;
};

class RegionPolicy {
 public:
  virtual ~RegionPolicy() = default;

  /// Whether a block joins the region, coming from the current one.
  virtual bool isDesirable(double count, double current, double seed) const {
    return count >= current / 2 && count >= seed / 2;
  }

  /// How much may be added to a file of this size.
  virtual std::int64_t growthFor(std::int64_t size) const { return size / 2 + 5000; }

  /// Whether a part of a callee stays out of line.
  virtual bool isCold(double count, double calls) const { return count <= calls / 50; }

  virtual bool shouldInline(const CallFacts& facts) const {
    return facts.size <= 1500 && facts.depth <= 8 && facts.sizeOfCaller <= 30000 && pays(facts);
  }

  /// Is asked about the calls that are not inlined.
  virtual bool shouldClone(const CallFacts& facts) const { return isUnusual(facts) && pays(facts); }

 protected:
  static bool isUnusual(const CallFacts& facts) { return facts.overlap < 0.5; }

  /// A copy gains more where it can be laid out for other paths than the original.
  static bool pays(const CallFacts& facts) {
    return facts.count * (isUnusual(facts) ? 2 : 1) >=
           facts.goingRate * static_cast<double>(facts.size);
  }
};

}  // namespace weft

/// In a plug-in, makes a class that is derived from RegionPolicy the one to use.
#define WEFT_REGION_POLICY(Class)                                                            \
  extern "C" [[gnu::visibility("default")]] const ::weft::RegionPolicy* weftRegionPolicy() { \
    static const Class policy;                                                               \
    return &policy;                                                                          \
  }
