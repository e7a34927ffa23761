// Gives temporaries storage that outlives an iteration, so that their loop can be distributed.
#pragma once

#include "analysis/dependence/dependences.h"

namespace weft {

/// The heap memory that the transformed code in `region` needs.
class Scratch {
 public:
  explicit Scratch(const Block* region) : region_(region) {}

  /// A pointer to `count` elements. The count must mention only parameters.
  Variable* allocate(std::string_view name, Type* element, const Value& count);
  /// The same for each thread. Returns the pointer to the running thread's part.
  Value allocatePerWorker(std::string_view name, Type* element, const Value& count);

  const Block* region() const { return region_; }

  std::vector<Buffer*> buffers;
  /// What must run before the buffers' sizes and types are known.
  Statements preparation;

 private:
  const Block* region_;
};

/// Lets a scalar live in the element that it is stored to in the end, if nothing else uses that
/// element meanwhile. This turns `s = 0; for (k) s += x; c[i] = s;` into updates of `c[i]`.
bool coalesceWithDestination(Declare* declare, For* root, DependenceSolver& solver);

/// Replaces a local variable by an array with an element for each iteration of the loops around it,
/// up to `root`. Returns false if their ranges are not known.
bool expand(Declare* declare, For* root, Scratch& scratch);

/// Replaces a scalar that is assigned once by its value, if that is the same wherever it is used.
bool substituteForward(Declare* declare);

}  // namespace weft
