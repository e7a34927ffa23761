// Array regions: the box of elements that a piece of code may read or write in each array.
#pragma once

#include "analysis/dependence/model.h"

namespace weft {

struct Region {
  /// Both ends are included, and mention only values from before the code.
  struct Side {
    Polynomial first;
    Polynomial last;
  };

  /// An array, or a pointer that the code does not change.
  Variable* array;
  /// Outermost first. Nothing where the subscript could be any.
  std::vector<std::optional<Side>> box;
  bool isRead = false;
  bool isWritten = false;
  /// Whether the code reaches both ends of each side, as long as `conditions` hold.
  bool isTight = true;
  /// Whether it then reaches every element.
  bool isFull = true;
  Constraints conditions = {};

  /// Such as "a[0..n - 1][*]", or "a(1:n)" in Fortran.
  std::string toString() const;
};

/// For the arrays from outside that the code subscripts. With `apart`, reads and writes have a
/// region each.
std::vector<Region> regionsOf(Model& model, bool apart);

}  // namespace weft
