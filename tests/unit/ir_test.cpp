#include <gtest/gtest.h>

#include "emit/c_printer.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/verify.h"
#include "ir/visit.h"
#include "pass/pass.h"

namespace weft {
namespace {

class Ir : public testing::Test {
 protected:
  /// `{ long a[8]; for (i = 0; i < 8; i++) a[i] = 2 * i + 1; }`
  Block* example() {
    Variable* array = b.variable("a", arrayOf(indexType(arena), 8));
    return b.block({b.declare(array), b.loop("i", 0, 8, [&](const Value& i) {
                      return Statements{b.assign(Value(array)[i], 2 * i + 1)};
                    })});
  }

  Arena arena;
  Builder b{arena};
};

TEST_F(Ir, BuildsWhatItReadsLike) {
  EXPECT_EQ(CPrinter(CPrinter::Setting::Alone).statement(example()),
            "{\n  long a[8];\n  for (long i = 0; i < 8; i++) {\n    a[i] = 2 * i + 1;\n  }\n}\n");
}

TEST_F(Ir, VisitorsIteratorsAndWalkersAgree) {
  Block* root = example();
  std::vector<Expr*> found;
  for (Expr* expr : Each<Expr>(root)) found.push_back(expr);
  EXPECT_EQ(found, collect<Expr>(root));
  std::string seen;
  const auto enter = [&](Node* node) {
    visit(node, [&](const For*) { seen += "F"; }, [&](Stmt*) { seen += "s"; });
    return is<Evaluate>(node)  ? Walk::Stop
           : is<Declare>(node) ? Walk::SkipChildren
                               : Walk::Continue;
  };
  EXPECT_FALSE(
      traverse(root, enter, [&](Node* node) { seen += is<Declare, Variable>(node) ? "." : ""; }));
  EXPECT_EQ(seen, "ss.F.ss");
}

TEST_F(Ir, ConstantsAreExactAtAnyWidth) {
  const Integer large = Integer::parse("-170141183460469231731687303715884105728").value();
  EXPECT_EQ(exactValueOf(exactConstant(integerType(arena, 128, true), large)), large);
  EXPECT_EQ(exactValueOf(exactConstant(integerType(arena, 128, false), large)), -large);
  EXPECT_EQ(constantOf(exactConstant(intType(arena), large - 1)), -1);
}

TEST_F(Ir, EqualTypesAreOneNode) {
  EXPECT_EQ(pointerTo(intType(arena)), pointerTo(integerType(arena, 32, true)));
  EXPECT_NE(qualified(intType(arena), true, false, false), intType(arena));
}

TEST_F(Ir, ACloneRefersToItsOwnVariables) {
  const Block* original = example();
  const Block* copy = clone(original);
  for (const VariableRef* use : collect<VariableRef>(copy))
    EXPECT_TRUE(isWithin(use->variable(), copy));
  EXPECT_FALSE(findFault(copy));
  EXPECT_FALSE(equalTrees(original, copy));
}

TEST_F(Ir, StatementsMoveAndExpressionsAreCopied) {
  Block* from = example();
  Stmt* loop = from->statements()[1];
  Expr* bound = as<For>(loop)->upper();
  const Block* to = b.block({loop, b.evaluate(bound)});
  EXPECT_EQ(from->statements().size(), 1);
  EXPECT_EQ(loop->parent(), to);
  EXPECT_EQ(bound->parent(), loop);
}

TEST_F(Ir, AbstractListsCoverEveryKind) {
  const auto* loop = as<For>(example()->statements()[1]);
  EXPECT_EQ(loop->blocks(), std::vector{loop->body()});
  EXPECT_EQ(collect<Assign>(loop)[0]->operands().size(), 2);
}

TEST_F(Ir, TheVerifierFindsFaults) {
  Block* undeclared = example();
  undeclared->statements()[0]->detach();
  EXPECT_NE(std::string(findFault(undeclared).value().what()).find("'a' is not in scope"),
            std::string::npos);
  const Block* mistyped = example();
  collect<Assign>(mistyped)[0]->setValue(b.truth(true));
  EXPECT_NE(std::string(findFault(mistyped).value().what()).find("wrong type"), std::string::npos);
  EXPECT_NE(
      std::string(findFault(b.block({Break::make(arena)})).value().what()).find("nothing to leave"),
      std::string::npos);
}

TEST_F(Ir, AnalysesLastUntilInvalidated) {
  struct Count {
    explicit Count(const Block* block) : statements(block->statements().size()) {}
    std::size_t statements;
  };
  Block* block = example();
  AnalysisManager analyses;
  EXPECT_EQ(analyses.get<Count>(block).statements, 2);
  block->addToStatements(b.block());
  EXPECT_EQ(analyses.get<Count>(block).statements, 2);
  analyses.invalidate(block);
  EXPECT_EQ(analyses.get<Count>(block).statements, 3);
}

}  // namespace
}  // namespace weft
