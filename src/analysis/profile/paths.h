// Ball and Larus's numbering of the paths through a function. A path ends where the function
// returns, and at each block that is cut: the head of a loop, the target of a computed jump, or one
// that too many paths would go through.
#pragma once

#include "analysis/profile/profile.h"
#include "ir/nodes.h"

namespace weft::profile {

struct FlowCounts {
  std::vector<double> blocks;
  /// By block and successor.
  std::vector<std::vector<double>> edges;
};

/// The flow graph, in which each operand of `&&`, `||` and `?:` in a condition ends a block.
class PathGraph {
 public:
  static constexpr std::size_t kEntry = 0, kExit = 1;

  struct Edge {
    std::size_t to;
    /// What taking it adds to the path's number.
    std::int64_t increment = 0;
  };

  struct Block {
    /// Simple statements and whole expressions.
    std::vector<Node*> steps = {};
    /// For a test, where it fails and then where it holds.
    std::vector<Edge> successors = {};
    bool isTest = false;
    bool isCut = false;
    /// Those from here to where paths end; 0 if it cannot be reached.
    std::int64_t paths = 0;
    /// The number of the first path that starts here.
    std::int64_t firstPath = 0;

    bool jumpsToAddress() const { return !steps.empty() && is<ComputedGoto>(steps.back()); }
    std::int64_t cycles() const;
  };

  explicit PathGraph(const Function* function);

  /// Equal for graphs whose paths have the same numbers.
  std::int64_t shape() const;
  FlowCounts countsOf(const Spectrum& spectrum, double scale = 1) const;
  /// Puts the counts on the function's conditions, cases and labels.
  void annotate(const FlowCounts& counts) const;

  std::vector<Block> blocks;
  std::int64_t paths = 0;

 private:
  void splitTest(std::size_t block, Expr* condition, std::size_t no, std::size_t yes);
  void countPaths(std::size_t block, std::vector<bool>& isOpen);
  /// Those that the edge can go on along.
  std::int64_t pathsAlong(const Edge& edge) const;

  /// The blocks where paths start, by their first number.
  std::map<std::int64_t, std::size_t> starts_;
};

/// Whether the graph shows every way in which control can flow.
bool hasKnownFlow(const Function* function);

/// Its name and a checksum of its code, which does not depend on layout or comments.
std::string keyOf(const Function* function);

/// Its calls of the program's own functions, in the order of their numbers.
std::vector<Call*> sitesOf(const Function* function);

}  // namespace weft::profile
