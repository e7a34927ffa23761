// The order of the passes.
#include "backend/optimize/optimize.h"

namespace weft::quads {

void optimize(Procedure& procedure, const Traits& traits, const Observer& observer) {
  const auto did = [&](std::string_view name, int changes) {
    if (changes > 0 && observer) observer(name, procedure);
    return changes > 0;
  };
  const auto tidy = [&] {
    constexpr int kMostRounds = 4;
    for (int round = 0; round < kMostRounds; ++round) {
      did("value numbering", numberValues(procedure, traits));
      const bool isSimpler = did("control simplification", simplifyControl(procedure));
      const bool isPropagated = did("constant and copy propagation", propagateCopies(procedure));
      did("dead-code removal", removeDeadCode(procedure));
      if (!isSimpler && !isPropagated) break;
    }
  };
  tidy();
  if (procedure.returnsTwice) return;
  did("division by constants", replaceDivisions(procedure, traits));
  // Each round can move the expressions that the last one's results are operands of.
  constexpr int kMostMotions = 4;
  for (int round = 0; round < kMostMotions && did("partial redundancy elimination",
                                                  eliminatePartialRedundancies(procedure));
       ++round)
    tidy();
  if (reloadAfterStores(procedure) > 0) {
    did("store forwarding", eliminatePartialRedundancies(procedure));
    tidy();
  }
  if (did("dead-store removal", removeUnreadStores(procedure))) removeDeadCode(procedure);
  if (did("strength reduction", reduceStrength(procedure, traits))) tidy();
  if (did("test replacement", replaceCounters(procedure))) tidy();
  if (did("block placement", placeBlocks(procedure))) simplifyControl(procedure);
}

}  // namespace weft::quads
