// Loops that count, in the form in which the user wrote them.
#pragma once

#include <optional>

#include "ir/builder.h"

namespace weft {

/// `for (counter = first; counter test bound; counter += step)`, where nothing else assigns the
/// counter by name and it cannot wrap. Whether `first` and `bound` stay the same is not known.
struct CountedLoop {
  Loop* loop;
  Variable* counter;
  Expr* first;
  /// One of the four orderings, which compares in the type of `bound`.
  BinaryOp test;
  Expr* bound;
  std::int64_t step;

  bool declaresCounter() const;
  bool isInclusive() const { return test == BinaryOp::LessEqual || test == BinaryOp::GreaterEqual; }
  std::int64_t direction() const { return step > 0 ? 1 : -1; }
  /// Whether the loop goes on with `value` in its counter.
  Value admits(const Value& value) const;
  /// The number of iterations, if `first` and `bound` are constants.
  std::optional<std::int64_t> trips() const;
};

std::optional<CountedLoop> asCounted(const Node* node);

}  // namespace weft
