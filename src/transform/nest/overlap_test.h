#pragma once

#include "analysis/alias/object_starts.h"
#include "transform/nest/nest.h"

namespace weft {

struct OverlapTest {
  /// Give up the fast version unless no array that the nest writes overlaps another.
  Statements steps;
  /// Its own cost in cycles, which the nest must be well worth.
  Value work;
};

/// Throws Obstacle if that can be neither proved nor tested. A portable test needs no scratch
/// memory.
OverlapTest overlapTestFor(const Nest& nest, const ObjectStarts& objects, bool isPortable);

}  // namespace weft
