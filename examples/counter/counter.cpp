// Counts the statements of each function, by kind.
#include <iostream>

#include "pass/plugin.h"

using namespace weft;

static int countStatements(Function* function, PassContext& /*context*/) {
  std::map<std::string_view, int> counts;
  for (const Stmt* stmt : Each<Stmt>(function)) ++counts[stmt->kind().name];
  std::cout << function->name() << ":";
  for (const auto& [kind, count] : counts) std::cout << ' ' << kind << '=' << count;
  std::cout << '\n';
  return 0;  // the number of changes
}

WEFT_PLUGIN(registry) { registry.add({"count", "Count statements", countStatements}); }
