// Integer matrices and the linear algebra that needs no fractions.
#pragma once

#include <vector>

#include "math/integer.h"

namespace weft {

using Vector = std::vector<Integer>;

Integer dot(const Vector& a, const Vector& b);
/// `a * x + b * y`.
Vector combine(const Integer& a, const Vector& x, const Integer& b, const Vector& y);

class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns) : columns_(columns), rows_(rows, Vector(columns)) {}
  Matrix(std::size_t columns, std::vector<Vector> rows)
      : columns_(columns), rows_(std::move(rows)) {}
  static Matrix identity(std::size_t size);

  std::size_t rows() const { return rows_.size(); }
  std::size_t columns() const { return columns_; }
  Vector& operator[](std::size_t row) { return rows_[row]; }
  const Vector& operator[](std::size_t row) const { return rows_[row]; }
  bool operator==(const Matrix&) const = default;

  Matrix transposed() const;
  Matrix operator*(const Matrix& other) const;
  Vector operator*(const Vector& vector) const;

 private:
  std::size_t columns_;
  std::vector<Vector> rows_;
};

/// `transform * original == form`, where `transform` is unimodular and `form` is in Hermite normal
/// form: an echelon whose pivots are positive and greater than the entries above them.
struct Hermite {
  Matrix form;
  Matrix transform;
  std::size_t rank;
  int transformDeterminant;
};

Hermite hermite(const Matrix& matrix);
Integer determinant(const Matrix& square);
/// Nothing unless the matrix is unimodular.
std::optional<Matrix> inverse(const Matrix& square);
/// Its rows are a basis of the integer vectors that `matrix` maps to zero.
Matrix nullSpace(const Matrix& matrix);

/// The integer solutions of a system: `origin` plus any integer combination of the rows of `basis`.
struct Lattice {
  Vector origin;
  Matrix basis;
};

/// Solves `matrix * x == right` in integers. This is the extended GCD test.
std::optional<Lattice> solve(const Matrix& matrix, const Vector& right);

}  // namespace weft
