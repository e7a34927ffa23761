#include <gtest/gtest.h>

#include <random>

#include "math/system.h"
#include "support/error.h"

namespace weft {
namespace {

Matrix randomMatrix(std::mt19937& random, std::size_t rows, std::size_t columns) {
  Matrix matrix(rows, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (Integer& entry : matrix[row]) entry = static_cast<int>(random() % 13) - 6;
  }
  return matrix;
}

TEST(Integer, StaysExactPast64Bits) {
  const Integer large = Integer(INT64_MAX) * INT64_MAX;
  EXPECT_EQ(large.toString(), "85070591730234615847396907784232501249");
  EXPECT_EQ(floorDivide(large, INT64_MAX).toInt64(), INT64_MAX);
  EXPECT_EQ(gcd(large, Integer(INT64_MAX) * 2), INT64_MAX);
  EXPECT_EQ((-Integer(INT64_MIN)).toString(), "9223372036854775808");
  EXPECT_LT(-large, INT64_MIN);
}

TEST(Integer, RoundsTowardsTheNamedEnd) {
  EXPECT_EQ(floorDivide(Integer(-7), 2), -4);
  EXPECT_EQ(floorDivide(Integer(7), -2), -4);
  EXPECT_EQ(ceilDivide(Integer(-7), 2), -3);
  EXPECT_EQ(ceilDivide(Integer(7), 2), 4);
}

TEST(Matrix, HermiteFormComesFromAUnimodularTransform) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Matrix matrix = randomMatrix(random, 1 + (trial % 4), 1 + (trial % 5));
    const Hermite reduced = hermite(matrix);
    EXPECT_EQ(reduced.transform * matrix, reduced.form);
    EXPECT_EQ(determinant(reduced.transform), reduced.transformDeterminant);
    EXPECT_EQ(inverse(reduced.transform).value() * reduced.transform,
              Matrix::identity(matrix.rows()));
    const Matrix kernel = nullSpace(matrix);
    EXPECT_EQ(kernel.rows(), matrix.columns() - reduced.rank);
    EXPECT_EQ(matrix * kernel.transposed(), Matrix(matrix.rows(), kernel.rows()));
  }
}

TEST(Matrix, SolvesOnlyInIntegers) {
  const Matrix matrix(2, {{2, 4}});
  EXPECT_FALSE(solve(matrix, {5}));
  EXPECT_EQ(matrix * solve(matrix, {6}).value().origin, Vector{6});
  EXPECT_EQ(determinant(Matrix(2, {{1, 2}, {3, 4}})), -2);
  EXPECT_FALSE(inverse(Matrix(2, {{2, 0}, {0, 1}})));
}

TEST(System, TellsRealFromIntegerSolutions) {
  // 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4 is a parallelogram between the lattice points.
  const System system{2, {}, {{11, 13, -27}, {-11, -13, 45}, {7, -9, 10}, {-7, 9, 4}}};
  Budget budget(10000);
  EXPECT_TRUE(isFeasible(system, Numbers::Real, budget));
  EXPECT_FALSE(isFeasible(system, Numbers::Integral, budget));
}

TEST(System, EliminationLeavesTheShadow) {
  // 0 <= x <= y <= 9
  const System system{2, {}, {{1, 0, 0}, {-1, 1, 0}, {0, -1, 9}}};
  Budget budget(100);
  const std::vector<Vector> expected = {{-1, 0, 9}, {1, 0, 0}};
  EXPECT_EQ(eliminate(system, 1, Numbers::Integral, budget).value().inequalities, expected);
  Budget none(0);
  EXPECT_THROW(eliminate(system, 1, Numbers::Integral, none), WorkLimit);
}

}  // namespace
}  // namespace weft
