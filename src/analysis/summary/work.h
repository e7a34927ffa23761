// A rough model of how long loops take and how they walk through memory.
#pragma once

#include "analysis/dependence/access.h"
#include "analysis/dependence/domain.h"

namespace weft {

/// The least work, in cycles, for which threads pay; runtime/arithmetic.h has the same figure.
constexpr std::int64_t kWorkForThreads = 40000;

/// The estimated cycles of the whole loop, as an expression that can be evaluated before it.
Value workOf(const For* loop);

/// An upper limit on that, where constant bounds or the sizes of declared arrays give one.
std::optional<std::int64_t> mostWorkOf(const For* loop);

/// The cost of one execution of the expressions in `node`, outside inner loops, in scalar
/// operations.
std::int64_t operationsIn(const Node* node);

/// How many loops deep the deepest statement in `node` lies, counting `node`.
int depthOf(const Node* node);

/// Whether iterations of the loop are likely to differ much in cost.
bool isUneven(const For* loop);

/// Whether the loop stores to ever lower addresses.
bool runsBackwards(const For* loop);

enum class Stride : std::uint8_t { None, Unit, Other };

/// How a place moves when `index` goes up by one. Going backwards by one element is Unit too,
/// unless `forwardOnly`.
Stride strideOf(const Expr* place, const Variable* index, bool forwardOnly = false);

/// The cache lines that one iteration would touch if `loop` were innermost around `body`, in
/// eighths.
int linesPerIteration(const Node* body, const For* loop);

}  // namespace weft
