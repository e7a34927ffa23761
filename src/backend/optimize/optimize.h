// The passes over quadruples. Each returns the number of changes.
#pragma once

#include <functional>
#include <string_view>

#include "backend/quads.h"

namespace weft::quads {

/// What the optimizer needs to know of a machine.
struct Traits {
  Mode word;
  /// An address can add a scaled register to another, or be a symbol.
  bool hasRichAddresses;
  bool hasScaledAdd;
  bool hasRotations = false;
};

/// Evaluates `quad` or makes it simpler, given `definitionOf`, which returns null or the quadruple
/// that computed an operand from registers that still have those values.
bool simplify(Quad& quad, const Traits& traits,
              const std::function<const Quad*(const Operand&)>& definitionOf);

/// Within runs of blocks: folds constants, and reuses values that are computed, loaded or stored.
int numberValues(Procedure& procedure, const Traits& traits);
/// Constant propagation and copy propagation.
int propagateCopies(Procedure& procedure);
int removeDeadCode(Procedure& procedure);
/// Turns `T := Y op Z; X := T` into `X := Y op Z`, where nothing else reads T.
int removeDetours(Procedure& procedure);
/// Removes jumps to jumps, blocks that cannot be reached, and labels that are not used.
int simplifyControl(Procedure& procedure);
/// Lazy code motion, which takes in common subexpressions and loop invariants.
int eliminatePartialRedundancies(Procedure& procedure);
/// Replaces products of induction variables by running sums.
int reduceStrength(Procedure& procedure, const Traits& traits);
/// Ends loops by a pointer, where that leaves their counter with no use.
int replaceCounters(Procedure& procedure);
/// Loads again what a loop stores. Code motion can then keep it in a register for the next turn.
int reloadAfterStores(Procedure& procedure);
int removeUnreadStores(Procedure& procedure);
int replaceDivisions(Procedure& procedure, const Traits& traits);
/// Moves the blocks that seldom run to the end.
int sinkColdBlocks(Procedure& procedure);
/// Orders the blocks by a profile, or else does the above.
int placeBlocks(Procedure& procedure);
/// Folds sums into addresses and ScaledAdds, and shifts into rotations. Only dead-code removal may
/// follow.
int foldAddresses(Procedure& procedure, const Traits& traits);

/// Is told the name of each pass that changed something.
using Observer = std::function<void(std::string_view, const Procedure&)>;

void optimize(Procedure& procedure, const Traits& traits, const Observer& observer = nullptr);

}  // namespace weft::quads
