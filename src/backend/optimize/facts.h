// Numbers the computations that data-flow problems are about.
#pragma once

#include <functional>
#include <map>

#include "backend/flow/bits.h"
#include "backend/quads.h"

namespace weft::quads {

/// Equal for quadruples that compute the same from the same operands.
inline auto keyOf(const Quad& quad) {
  return std::tuple(quad.op, quad.mode, quad.a, quad.b, quad.detail, quad.test, quad.offset,
                    quad.memory);
}

/// Whether `quad` may change what a Load with `memory` reads.
bool mayChange(const Quad& quad, const Memory& memory);

class Computations {
 public:
  /// Numbers the quadruples that pass `isChosen`. With `areCopies`, the result is part of each
  /// fact.
  Computations(const Procedure& procedure, bool areCopies,
               const std::function<bool(int)>& isChosen);

  std::size_t size() const { return examples_.size(); }
  const Quad& operator[](int fact) const { return examples_[fact]; }
  /// The fact that the quadruple at this place establishes, or -1.
  int at(int place) const { return facts_[place]; }
  const std::vector<int>& involving(Register reg) const { return byRegister_[reg + 1]; }
  /// The facts that depend on memory which `quad` may write. Null if it writes none.
  const flow::Bits* changedBy(const Quad& quad);

 private:
  std::vector<Quad> examples_;
  std::vector<int> facts_;
  std::vector<std::vector<int>> byRegister_;
  std::map<std::pair<Op, Memory>, flow::Bits> byWriter_;
};

/// How often each register is assigned.
std::vector<int> definitionCounts(const Procedure& procedure);

}  // namespace weft::quads
