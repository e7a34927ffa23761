// The bytes that a nest touches in each of its arrays.
#pragma once

#include "analysis/dependence/dependences.h"
#include "analysis/summary/ranges.h"
#include "transform/nest/nest.h"

namespace weft {

struct Footprint {
  /// The variable that it is reached from.
  Variable* root;
  /// Whether it lies within that variable, as opposed to behind a pointer.
  bool isDeclared;
  bool isWritten = false;
  /// What is read and written there, if that is all of one scalar type.
  Type* element = nullptr;
  /// Empty for a scalar that the nest keeps a copy of.
  std::vector<const Access*> accesses = {};
  Variable* scalarAddress = nullptr;
  Path scalarPath = {};

  /// Whether it consists of rows that are found through a table of pointers.
  bool hasRows() const { return !accesses.empty() && accesses[0]->path.lastLoad > 0; }
};

std::vector<Footprint> footprintsOf(const Nest& nest, const std::vector<Access>& accesses);

/// Addresses, as integers: from `lower` to just below `upper`. For rows, they mention `rowIndices`.
struct Extent {
  Interval bytes;
  std::vector<std::pair<Variable*, Range>> rowIndices = {};
  /// Must hold before a row's pointer is read.
  Value isSafe;
  /// The pointer or array that the bytes are counted from, unless they are a scalar's.
  Expr* base = nullptr;

  Value start() const;
};

/// Finds the range of a subscript at an access.
using SubscriptRanges = std::function<std::optional<Range>(const Expr*, const Access&)>;

/// Only the first byte of the array, or of each row.
std::optional<Extent> extentOfStarts(const Footprint& footprint, const SubscriptRanges& rangeAt);

/// Nothing if a subscript's range is not known.
std::optional<Extent> extentOf(const Footprint& footprint, const SubscriptRanges& rangeAt);

}  // namespace weft
