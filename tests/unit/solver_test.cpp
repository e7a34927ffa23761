#include "analysis/dependence/solver.h"

#include <gtest/gtest.h>
#include <isl/set.h>
#include <isl/version.h>

#include <memory>

#include "random_systems.h"

namespace weft {
namespace {

std::string islText(const System& system) {
  std::string text = "{ [x0";
  for (std::size_t at = 1; at < system.unknowns; ++at) text += ", x" + std::to_string(at);
  text += "] : 0 = 0";
  for (const auto* rows : {&system.equalities, &system.inequalities}) {
    for (const Vector& row : *rows) {
      text += " and " + row.back().toString();
      for (std::size_t at = 0; at < system.unknowns; ++at) {
        text += (row[at] < 0 ? " - " : " + ") + abs(row[at]).toString() + "x" + std::to_string(at);
      }
      text += rows == &system.equalities ? " = 0" : " >= 0";
    }
  }
  return text + " }";
}

TEST(Solver, AgreesWithIsl) {
  const std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> context(isl_ctx_alloc(), isl_ctx_free);
  std::mt19937 random(2);
  DependenceSolver solver;
  for (int left = numberOfSystems(5000); left > 0; --left) {
    const System system = randomSystem(random);
    isl_basic_set* set = isl_basic_set_read_from_str(context.get(), islText(system).c_str());
    ASSERT_NE(set, nullptr);
    const bool isEmpty = isl_basic_set_is_empty(set) == isl_bool_true;
    isl_basic_set_free(set);
    ASSERT_EQ(solver.isFeasible(system), !isEmpty) << islText(system);
  }
  for (int test = 0; test < DependenceSolver::kMemo; ++test)
    EXPECT_GT(solver.decisions()[test], 20) << test;
}

// LLVM exports an isl of its own, built on another number library.
TEST(Solver, IslIsTheOneWithGmp) {
  EXPECT_NE(std::string(isl_version()).find("GMP"), std::string::npos);
}

TEST(Solver, FindsDistancesAndDirections) {
  // a[i][j] is written and a[i' - 1][2 * j'] read; the unknowns are i, i', j and j'.
  const System system{4, {{1, -1, 0, 0, 1}, {0, 0, 1, -2, 0}}, {{0, 0, 0, 1, 0}}};
  DependenceSolver solver;
  const std::vector<DirectionVector> vectors = solver.directions(system, 2, true);
  ASSERT_EQ(vectors.size(), 1);
  EXPECT_EQ(toString(vectors[0]), "(1, >=)");
}

TEST(Solver, RemembersSystems) {
  const System system{1, {}, {{1, 0}}};
  DependenceSolver solver;
  EXPECT_TRUE(solver.isFeasible(system) && solver.isFeasible(system));
  EXPECT_EQ(solver.decisions()[DependenceSolver::kMemo], 1);
}

}  // namespace
}  // namespace weft
