#include "math/matrix.h"

#include <algorithm>

namespace weft {
namespace {

void subtractRow(Hermite& state, std::size_t target, const Integer& times, std::size_t source) {
  if (times == 0) return;
  state.form[target] = combine(1, state.form[target], -times, state.form[source]);
  state.transform[target] = combine(1, state.transform[target], -times, state.transform[source]);
}

/// Euclid's algorithm on whole rows, which leaves the column's gcd in the pivot row.
void clearBelow(Hermite& state, std::size_t pivot, std::size_t column) {
  for (std::size_t row = pivot + 1; row < state.form.rows(); ++row) {
    while (state.form[row][column] != 0) {
      subtractRow(state, pivot, floorDivide(state.form[pivot][column], state.form[row][column]),
                  row);
      std::swap(state.form[pivot], state.form[row]);
      std::swap(state.transform[pivot], state.transform[row]);
      state.transformDeterminant *= -1;
    }
  }
}

Matrix rowsFrom(const Matrix& matrix, std::size_t first) {
  Matrix rest(matrix.rows() - first, matrix.columns());
  for (std::size_t row = 0; row < rest.rows(); ++row) rest[row] = matrix[first + row];
  return rest;
}

}  // namespace

Integer dot(const Vector& a, const Vector& b) {
  Integer sum;
  for (std::size_t at = 0; at < a.size(); ++at) sum += a[at] * b[at];
  return sum;
}

Vector combine(const Integer& a, const Vector& x, const Integer& b, const Vector& y) {
  Vector sum(x.size());
  for (std::size_t at = 0; at < x.size(); ++at) sum[at] = (a * x[at]) + (b * y[at]);
  return sum;
}

Matrix Matrix::identity(std::size_t size) {
  Matrix result(size, size);
  for (std::size_t at = 0; at < size; ++at) result[at][at] = 1;
  return result;
}

Matrix Matrix::transposed() const {
  Matrix result(columns(), rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    for (std::size_t column = 0; column < columns(); ++column)
      result[column][row] = rows_[row][column];
  }
  return result;
}

Matrix Matrix::operator*(const Matrix& other) const {
  const Matrix columnsOfOther = other.transposed();
  Matrix result(rows(), other.columns());
  for (std::size_t row = 0; row < rows(); ++row) result[row] = columnsOfOther * rows_[row];
  return result;
}

Vector Matrix::operator*(const Vector& vector) const {
  Vector result(rows());
  for (std::size_t row = 0; row < rows(); ++row) result[row] = dot(rows_[row], vector);
  return result;
}

Hermite hermite(const Matrix& matrix) {
  Hermite state{matrix, Matrix::identity(matrix.rows()), 0, 1};
  for (std::size_t column = 0; column < matrix.columns() && state.rank < matrix.rows(); ++column) {
    const std::size_t pivot = state.rank;
    clearBelow(state, pivot, column);
    if (state.form[pivot][column] == 0) continue;
    if (state.form[pivot][column] < 0) {
      subtractRow(state, pivot, 2, pivot);
      state.transformDeterminant *= -1;
    }
    for (std::size_t row = 0; row < pivot; ++row) {
      subtractRow(state, row, floorDivide(state.form[row][column], state.form[pivot][column]),
                  pivot);
    }
    ++state.rank;
  }
  return state;
}

Integer determinant(const Matrix& square) {
  const Hermite reduced = hermite(square);
  Integer product = reduced.transformDeterminant;
  for (std::size_t at = 0; at < square.rows(); ++at) product = product * reduced.form[at][at];
  return product;
}

std::optional<Matrix> inverse(const Matrix& square) {
  Hermite reduced = hermite(square);
  if (reduced.form != Matrix::identity(square.rows())) return std::nullopt;
  return reduced.transform;
}

Matrix nullSpace(const Matrix& matrix) {
  const Hermite reduced = hermite(matrix.transposed());
  return rowsFrom(reduced.transform, reduced.rank);
}

// With x = t * transform, the system becomes t * form == right, which is triangular.
std::optional<Lattice> solve(const Matrix& matrix, const Vector& right) {
  const Hermite reduced = hermite(matrix.transposed());
  const auto isNonZero = [](const Integer& entry) { return entry != 0; };
  Vector rest = right;
  Vector origin(matrix.columns());
  for (std::size_t row = 0; row < reduced.rank; ++row) {
    const Vector& equation = reduced.form[row];
    const std::size_t pivot = std::ranges::find_if(equation, isNonZero) - equation.begin();
    const Integer t = floorDivide(rest[pivot], equation[pivot]);
    rest = combine(1, rest, -t, equation);
    origin = combine(1, origin, t, reduced.transform[row]);
  }
  if (std::ranges::any_of(rest, isNonZero)) return std::nullopt;
  return Lattice{origin, rowsFrom(reduced.transform, reduced.rank)};
}

}  // namespace weft
