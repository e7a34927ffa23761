#pragma once

#include <optional>

#include "ir/builder.h"

namespace weft {

/// A scalar that gains `step`, in elements for a pointer, in each iteration of a loop.
struct Induction {
  Variable* variable;
  Value step;
  /// Otherwise the variable never leaves the range of its type.
  bool canWrap;

  /// Its value after `count` iterations from `start`.
  Value after(const Value& start, const Value& count) const;
};

std::optional<Induction> inductionOf(Variable* variable, const Block* body);

}  // namespace weft
