#include "calculator/calculator.h"

#include <gtest/gtest.h>
#include <isl/cpp.h>

#include "random_systems.h"
#include "support/text.h"

namespace weft {
namespace {

class Calculation : public testing::Test {
 protected:
  ~Calculation() override { isl_ctx_free(context); }

  std::string answer(const std::string& line) { return calculator.execute({"test", 1, 1}, line); }

  /// The last system in `text`, over the unknowns a to f.
  isl::set setOf(const std::string& text, const std::string& numbers = "") const {
    const std::string rows =
        replaceAll(replaceAll(text.substr(text.rfind('{') + 1), ",", " and"), "false", "0 = 1");
    return isl::set(context, "{ " + numbers + "[a, b, c, d, e, f] : " +
                                 (rows.starts_with(" }") ? "0 = 0}" : rows));
  }

  const Names names = {"a", "b", "c", "d", "e", "f"};
  isl_ctx* context = isl_ctx_alloc();
  Calculator calculator;
};

TEST_F(Calculation, AgreesWithIsl) {
  std::mt19937 random(3);
  int feasible = 0;
  int exact = 0;
  const int count = numberOfSystems(600);
  for (int left = count; left > 0; --left) {
    const std::string text = toString(SymbolicSystem::from(randomSystem(random), names));
    SCOPED_TRACE(text);
    const isl::set integers = setOf(text);
    const isl::set reals = setOf(text, "rat: ");
    ASSERT_EQ(answer("feasible " + text), integers.is_empty() ? "no\n" : "yes\n");
    ASSERT_EQ(answer("feasible " + text + " over reals"), reals.is_empty() ? "no\n" : "yes\n");
    feasible += integers.is_empty() ? 0 : 1;

    const auto withoutFirst = [](const isl::set& set) {
      return isl::manage(isl_set_insert_dims(isl_set_project_out(set.copy(), isl_dim_set, 0, 1),
                                             isl_dim_set, 0, 1));
    };
    const std::string shadow = answer(text + " without a");
    ASSERT_TRUE(withoutFirst(integers).is_subset(setOf(shadow))) << shadow;
    if (!shadow.starts_with('#')) {
      ASSERT_TRUE(setOf(shadow).is_subset(withoutFirst(integers))) << shadow;
      ++exact;
    }
    ASSERT_TRUE(
        setOf(answer(text + " without a over reals"), "rat: ").is_equal(withoutFirst(reals)));

    const isl::map skew(context, "{ [a, b, c, d, e, f] -> [2a + b, a + b, c, d, e, f] }");
    ASSERT_TRUE(setOf(answer(text + " transform a, b by [2 1; 1 1] into a, b"))
                    .is_equal(integers.apply(skew)));
  }
  EXPECT_GT(feasible, count / 5);
  EXPECT_GT(count - feasible, count / 5);
  EXPECT_GT(exact, count / 2);
}

TEST_F(Calculation, StrictInequalitiesLeaveRoomOnlyOverTheReals) {
  EXPECT_EQ(answer("feasible { 0 < x < 1 }"), "no\n");
  EXPECT_EQ(answer("feasible { 0 < x < 1 } over reals"), "yes\n");
  EXPECT_EQ(answer("feasible { y <= x < y } over reals"), "no\n");
  EXPECT_EQ(answer("{ a < x <= b } without x over reals"), "{ a < b }\n");
}

TEST_F(Calculation, SymbolicCoefficientsAgreeWithNumbers) {
  answer("positive p");
  answer("S = { b <= p*a, (p + 2)*a <= c + 7, 0 <= a }");
  for (const std::string value : {"1", "2", "9"}) {
    EXPECT_TRUE(
        setOf(answer("S without a over reals where p = " + value), "rat: ")
            .is_equal(setOf(answer("S where p = " + value + " without a over reals"), "rat: ")));
  }
  EXPECT_THROW(answer("{ q*a <= 1 } without a"), InputError);
}

}  // namespace
}  // namespace weft
