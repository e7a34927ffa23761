// A new kind of statement, a pass that makes it, and its lowering.
#include "analysis/effects/effects.h"
#include "pass/plugin.h"
#include "repeat.nodes.h"

using namespace weft;
using repeat::FormerCounter;
using repeat::Repeat;

// `for (int i = 0; i < n; i++)`, where the body ignores i and cannot change n.
static Stmt* asRepeat(Loop* loop, const Escapes& escapes) {
  const auto* start = loop->setup().size() == 1 ? as<Declare>(loop->setup()[0]) : nullptr;
  const Binary* test = asBinary(loop->condition(), BinaryOp::Less);
  const auto* step = as<Assign>(loop->step());
  if (!start || !test || !step || !isConstant(start->value(), 0)) return nullptr;
  const Variable* counter = start->variable();
  const bool counts = variableOf(test->left()) == counter &&
                      variableOf(step->target()) == counter && step->op() == BinaryOp::Add &&
                      isConstant(step->value(), 1) && isSignedInteger(counter->type());
  const bool isFixed =
      is<IntConstant>(test->right()) || escapes.isPrivateScalar(variableOf(test->right()));
  if (!counts || !isFixed || !isInvariant(test->right(), changedVariables(loop)) ||
      mentions(loop->body(), counter) ||
      holds<Break, Continue, Label, Case, OpaqueStmt, OpaqueExpr>(loop))
    return nullptr;
  Repeat* made = Repeat::make(loop->arena(), test->right(), loop->body());
  annotate(made, FormerCounter::make(loop->arena(), counter->name(), positionOf(loop).line));
  return made;
}

static int findRepeats(Function* function, PassContext& context) {
  const Escapes& escapes = context.analyses.get<Escapes>(function);
  return rewrite<Loop>(function, [&](Loop* loop) { return asRepeat(loop, escapes); });
}

static Stmt* lower(Repeat* stmt) {
  const Builder b(stmt);
  const FormerCounter* former = annotationOf<FormerCounter>(stmt);
  Variable* left = b.variable(former ? former->name() + "_left" : "left");
  return b.block({b.declare(left, toIndex(stmt->count())),
                  b.whileLoop(atLeast(left, 1), {stmt->body(), b.add(left, -1)})});
}

WEFT_PLUGIN(registry) {
  registry.add(repeat::kExtension);
  registry.add({"find-repeats", "Turn loops that ignore their counter into Repeat", findRepeats});
  registry.addLowering<Repeat>(lower);
}
