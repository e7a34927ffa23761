// Scalars that pass through a loop in a way that threads can share.
#pragma once

#include "analysis/effects/effects.h"
#include "ir/builder.h"

namespace weft {

struct CarriedScalar {
  enum class Use : std::uint8_t {
    /// `v = v op x`, for an operation that may be regrouped.
    Accumulated,
    /// `if (x op v) v = x`, for an ordering.
    Extreme,
    /// `v = fmax(v, x)` or `v = fmin(v, x)`.
    Bounded,
    /// Set along with an extreme, like the position of a maximum.
    Companion,
    /// Never read from an earlier iteration, but wanted after the loop.
    LastValue
  };

  Variable* variable;
  Use use;
  BinaryOp op = BinaryOp::None;
  /// The extreme that a companion follows.
  Variable* leader = nullptr;
};

/// An array whose elements from `first` on are only accumulated into.
struct ReducedArray {
  Variable* array;
  BinaryOp op;
  Value first;
  Value length;
  /// Room for `kArrayChunks` copies, of the accumulator type.
  Variable* copies;
  /// Other elements may be reached after all. They are integers, and are added to atomically.
  bool isGuess = false;
};

constexpr int kArrayChunks = 16;

/// On the copy of a scalar that one chunk or iteration works on, and that is merged afterwards.
constexpr std::string_view kPartialNote = "partial";

/// Whether the loop only ever assigns absolute values to `variable`.
bool takesOnlyMagnitudes(const For* loop, const Variable* variable);

/// Integers accumulate without a sign, since a part can overflow where the whole does not.
Type* accumulatorFor(Type* type);

/// Writes `v = x > v ? x : v` as an if, which is the form that is looked for.
void exposeExtremes(For* loop);

/// The scalars from outside that the loop assigns in one of these ways.
std::vector<CarriedScalar> carriedScalarsOf(const For* loop, bool mayReassociate);

/// The operation by which the loop accumulates into `variable`, whatever its type, or None.
BinaryOp accumulationOf(const For* loop, const Variable* variable);

/// Transforms the loop over one chunk, and returns how many iterations then run side by side.
using ChunkImprover = std::function<std::int64_t(For*)>;

/// Cuts the loop into a fixed number of chunks, each with its own copy of the scalars, and combines
/// the copies in order afterwards. Returns the loop over chunks, which carries nothing.
For* splitIntoChunks(For* loop, const std::vector<CarriedScalar>& scalars,
                     const std::vector<ReducedArray>& arrays,
                     const ChunkImprover& improve = nullptr);

}  // namespace weft
