// Basic blocks and loops, over quadruples or machine instructions.
#pragma once

#include <algorithm>
#include <vector>

namespace weft::flow {

struct Graph {
  struct Block {
    /// Its steps, up to just before `end`.
    int begin;
    int end;
    std::vector<int> successors = {};
    std::vector<int> predecessors = {};
    /// As for the branch that ends it.
    int likelihood = 0;
    /// By successor, if a profile has counted them.
    std::vector<double> weights = {};
  };

  struct Loop {
    int header;
    /// With the header.
    std::vector<int> blocks;
  };

  /// A branch's target comes before the block that it falls into.
  template <class Code>
  explicit Graph(const Code& code) {
    std::vector<int> blockOfLabel(code.labels, -1);
    bool isOpen = false;
    for (int at = 0; at < std::ssize(code.steps); ++at) {
      const auto& step = code.steps[at];
      if (!isOpen || (step.isLabel() && !code.steps[at - 1].isLabel())) blocks.push_back({at, at});
      if (step.isLabel()) blockOfLabel[step.targets[0]] = static_cast<int>(blocks.size()) - 1;
      blocks.back().end = at + 1;
      isOpen = !step.endsBlock();
    }
    for (int from = 0; from < std::ssize(blocks); ++from) {
      const auto& last = code.steps[blocks[from].end - 1];
      blocks[from].likelihood = last.likelihood;
      const auto weightAt = [&](std::size_t at) {
        return at < last.weights.size() ? last.weights[at] : -1;
      };
      for (std::size_t at = 0; last.endsBlock() && at < last.targets.size(); ++at)
        link(from, blockOfLabel[last.targets[at]], weightAt(at));
      if (last.fallsThrough() && from + 1 < std::ssize(blocks)) link(from, from + 1, weightAt(1));
    }
    findOrder();
  }

  /// The natural loops, smallest first.
  std::vector<Loop> loops() const;
  bool hasProfile() const;
  /// By block and successor, the chance of going there: from the profile, or else by guess.
  std::vector<std::vector<double>> chances() const;
  /// How often each block runs for each call.
  std::vector<double> frequencies() const;

  std::vector<Block> blocks;
  /// The blocks that can be reached, in reverse postorder.
  std::vector<int> order;

 private:
  void link(int from, int to, double weight);
  void findOrder();
};

/// Numbers the registers that carry a value from one block to another. Only those take room in the
/// sets of a data-flow problem.
struct SharedRegisters {
  template <class Code>
  SharedRegisters(const Code& code, const Graph& graph) : numbers(code.registers.size(), -1) {
    std::vector<int> definedIn(numbers.size(), -1);
    for (int block = 0; block < std::ssize(graph.blocks); ++block) {
      for (int at = graph.blocks[block].begin; at < graph.blocks[block].end; ++at) {
        code.steps[at].forEachUse([&](int reg) {
          if (definedIn[reg] == block || numbers[reg] >= 0) return;
          numbers[reg] = static_cast<int>(registers.size());
          registers.push_back(reg);
        });
        code.steps[at].forEachDefinition([&](int reg) { definedIn[reg] = block; });
      }
    }
  }

  /// By register, or -1.
  std::vector<int> numbers;
  std::vector<int> registers;
};

}  // namespace weft::flow
