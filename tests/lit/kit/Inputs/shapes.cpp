// A plug-in with an extension of each sort, and passes that fail in each way.
#include <csignal>

#include "pass/plugin.h"
#include "shapes.nodes.h"

using namespace weft;
using namespace weft::shapes;

static int decorate(Function* function, PassContext&) {
  Arena& arena = function->arena();
  Profile* profile = Profile::make(arena);
  profile->setHeat(Heat::Hot);
  profile->setOf(function);
  profile->addToParts(Profile::make(arena));
  annotate(function->body(), profile);
  rewrite<Loop>(function, [&](Loop* loop) {
    MarkedLoop* marked = MarkedLoop::make(arena, loop->condition(), loop->body());
    marked->setSetup(loop->setup());
    marked->setStep(loop->step());
    marked->setTrips(7);
    return marked;
  });
  return 1 + rewrite<Binary>(function, [&](Binary* product) -> Expr* {
           if (product->op() != BinaryOp::Multiply || !isConstant(product->left(), 2))
             return nullptr;
           return Twice::make(arena, product->type(), product->right());
         });
}

WEFT_PLUGIN(registry) {
  registry.add(kExtension);
  registry.add({"decorate", "", decorate});
  registry.add({"annotate", "", [](Function* function, PassContext&) {
                  annotate(function->body(), Profile::make(function->arena()));
                  return 1;
                }});
  registry.add({"crash", "", [](Function*, PassContext&) { return std::raise(SIGSEGV); }});
  registry.add({"break", "", [](Function* function, PassContext&) {
                  collect<Declare>(function)[0]->detach();
                  return 1;
                }});
  registry.addLowering<Twice>([](Twice* twice) { return (Value(twice->operand()) * 2).get(); });
}
