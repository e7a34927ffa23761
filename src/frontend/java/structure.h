// Recovers loops, branches and try blocks from the basic blocks of a method.
#pragma once

#include "ir/builder.h"

namespace weft::java {

/// Blocks name each other by their position in the method.
struct BasicBlock {
  static constexpr int kNowhere = -1;
  struct Catcher {
    std::string caught;
    int target;
    bool operator==(const Catcher&) const = default;
  };

  /// Its `begin` and `end` are offsets in the bytecode.
  SourceRange source;
  Statements statements = {};
  /// It goes to `taken` if `condition` holds, and otherwise to `next`.
  Expr* condition = nullptr;
  int taken = kNowhere;
  int next = kNowhere;
  /// Or to the target of the key that `selector` equals, and otherwise to `next`.
  Expr* selector = nullptr;
  std::vector<std::pair<int, int>> cases = {};
  /// Outermost first.
  std::vector<Catcher> catchers = {};
};

/// What has no structure stays as labels and jumps. Each loop gets a JavaLoopSite with its offsets.
Statements structured(std::vector<BasicBlock> blocks, Arena& arena);

/// The opposite of a condition, with as few `!` as can be.
Expr* negated(Expr* condition);

}  // namespace weft::java
