// Places in memory, described as a root variable and a path of subscripts.
#pragma once

#include "analysis/polynomial.h"

namespace weft {

/// The way from a variable to a place. `s[i].row[j]` has the steps `[i]`, `.row` and `[j]`.
struct Path {
  struct Step {
    Expr* subscript = nullptr;  // null for a member
    Field* field = nullptr;
    /// The array or pointer that is subscripted.
    Type* container = nullptr;
  };

  /// Null if the place is not reached from a variable.
  Variable* root = nullptr;
  std::vector<Step> steps;
  /// Where the last pointer that the path loads takes over, or 0 if it loads none.
  std::size_t lastLoad = 0;
  /// The shape of the steps before that.
  std::string table;

  /// Paths in different arrays meet only if pointers overlap.
  bool isSameArray(const Path& other) const { return root == other.root && table == other.table; }
  /// The steps that tell elements apart. Members of a union and bit-fields share memory.
  std::size_t distinctSteps() const;
};

Path pathOf(const Expr* place);

/// Whether the two paths in one array differ in a member or a constant subscript.
bool areEvidentlyApart(const Path& left, const Path& right);

/// The Fortran subscript for `position`, given that dimension's entry of `Variable::lowerBounds`.
/// With false, the bound is a variable that has yet to be added.
std::pair<Expr*, bool> withLowerBound(const Expr* position, const std::string& lower);

/// Whether it is a base class or a private member of the C++ library, which users never name.
inline bool isLibraryPart(const Field* field) { return field->name().starts_with("_M_"); }

/// How `place` reads in a message, such as "a[i][j - 1]".
std::string spell(const Expr* place);
std::string spell(const Polynomial& sum);

}  // namespace weft
