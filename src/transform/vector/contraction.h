// Statements that pair every row with every column, like a matrix product.
#pragma once

#include "analysis/dependence/domain.h"

namespace weft {

/// `C[i][j] = f(C[i][j], row operands, column operands)`, repeated over the `sums` loops. A row
/// operand does not depend on j, nor a column operand on i. `f` is any tree of vector operations,
/// so this covers (+, *), (min, +), distances and several products at once.
struct Contraction {
  Assign* update;
  For* row;
  For* column;
  std::vector<For*> sums;
  /// The other loops, which only select a different product.
  std::vector<For*> batches;
  std::vector<Expr*> rowOperands;
  std::vector<Expr*> columnOperands;
};

/// Looks at the shape of `stmt` within `loops`, not at its dependences.
std::optional<Contraction> contractionOf(const Stmt* stmt, const std::vector<For*>& loops);

/// `a < b ? a : b` as Min, and likewise Max, when that is exact.
std::optional<std::tuple<BinaryOp, Expr*, Expr*>> asExtreme(const Expr* expr);

}  // namespace weft
