// The effects dependence graph of Lossing, Guillou and Irigoin (SCAM 2016): data dependences, and
// those of uses on the declarations of variables and of types.
#pragma once

#include "analysis/dependence/model.h"

namespace weft {

struct Edge {
  enum class Kind : std::uint8_t { Store, Environment, Type };

  Kind kind;
  /// The innermost statements.
  Stmt* source;
  Stmt* sink;
  /// Over the counted loops around both, outermost first.
  DirectionVector directions = {};
  /// What the two have in common, as each of them spells it.
  std::string sourceName = {};
  std::string sinkName = {};
  bool sourceWrites = true;
  bool sinkWrites = false;
  bool isCertain = true;
  /// Whether each iteration of the outermost loop has its own. No distribution can part such ends.
  bool isLocal = false;

  bool isCarriedByRoot() const { return !directions.empty() && !directions[0].isEqual(); }
  /// "flow", "anti", "output", "environment" or "type".
  std::string_view label() const;
  /// A sentence for the user.
  std::string describe() const;
};

std::vector<Edge> storeEdgesOf(Model& model, const Store& store);

/// The environment and type edges within `code`.
std::vector<Edge> nameEdgesOf(const Stmt* code);

/// Sorts `size` vertices into their cycles, in an order that respects `edges` and otherwise
/// keeps the given one.
std::vector<std::vector<std::size_t>> cyclesInOrder(
    std::size_t size, const std::vector<std::pair<std::size_t, std::size_t>>& edges);

}  // namespace weft
