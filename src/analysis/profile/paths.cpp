#include "analysis/profile/paths.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/dataflow/control_flow.h"
#include "analysis/effects/library.h"
#include "analysis/preconditions/preconditions.h"
#include "analysis/profile/counts.nodes.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft::profile {
namespace {

/// From one block on. It keeps the tables of counters small.
constexpr std::int64_t kMostPaths = 96;

/// FNV-1a, which stays the same from one release to the next.
struct Checksum {
  void add(std::uint64_t number) { value = (value ^ number) * 0x100000001b3; }
  void add(std::string_view text) {
    for (const unsigned char c : text) add(c);
  }

  std::uint64_t value = 0xcbf29ce484222325;
};

/// What decides `condition` directly, or null.
Expr* sameTestWithin(const Expr* condition) {
  const auto* call = as<Call>(condition);
  if (call && calleeOf(call) && calleeOf(call)->name() == "__builtin_expect")
    return is<IntConstant, Convert>(call->arguments()[1]) ? call->arguments()[0] : nullptr;
  const auto* conversion = as<Convert>(condition);
  return conversion && holdsAllOf(conversion->type(), conversion->operand()->type())
             ? conversion->operand()
             : nullptr;
}

}  // namespace

std::int64_t PathGraph::Block::cycles() const {
  std::int64_t sum = 1;
  for (const Node* step : steps) sum += operationsIn(step);
  return sum;
}

PathGraph::PathGraph(const Function* function) {
  const std::vector<BasicBlock> plain = controlFlowOf(function);
  blocks.resize(plain.size());
  for (std::size_t at = 0; at < plain.size(); ++at) {
    for (const Node* step : plain[at].steps) blocks[at].steps.push_back(const_cast<Node*>(step));
    const std::vector<BasicBlock::Edge>& edges = plain[at].successors;
    if (!edges.empty() && edges[0].label == "false" && is<Expr>(plain[at].steps.back())) {
      Expr* condition = as<Expr>(plain[at].steps.back());
      blocks[at].steps.pop_back();
      splitTest(at, condition, edges[0].to, edges[1].to);
      continue;
    }
    for (const BasicBlock::Edge& edge : edges) {
      blocks[at].successors.push_back({edge.to});
      blocks[edge.to].isCut |= blocks[at].jumpsToAddress();
    }
  }
  std::vector<bool> isOpen(blocks.size());
  countPaths(kEntry, isOpen);
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    Block& block = blocks[at];
    if (block.paths == 0 || (at != kEntry && !block.isCut)) continue;
    starts_[block.firstPath = paths] = at;
    paths += block.paths;
  }
}

void PathGraph::splitTest(std::size_t block, Expr* condition, std::size_t no, std::size_t yes) {
  const auto* negation = as<Unary>(condition);
  const auto* pair = as<Binary>(condition);
  if (Expr* inner = sameTestWithin(condition)) return splitTest(block, inner, no, yes);
  if (negation && negation->op() == UnaryOp::Not)
    return splitTest(block, negation->operand(), yes, no);
  if (pair && pair->op() == BinaryOp::NotEqual && isConstant(pair->right(), 0) &&
      is<IntegerType>(pair->left()->type()))
    return splitTest(block, pair->left(), no, yes);
  if (pair && (pair->op() == BinaryOp::And || pair->op() == BinaryOp::Or)) {
    const std::size_t second = blocks.size();
    const bool needsBoth = pair->op() == BinaryOp::And;
    blocks.emplace_back();
    splitTest(block, pair->left(), needsBoth ? no : second, needsBoth ? second : yes);
    return splitTest(second, pair->right(), no, yes);
  }
  if (pair && pair->op() == BinaryOp::Comma) {
    blocks[block].steps.push_back(pair->left());
    return splitTest(block, pair->right(), no, yes);
  }
  if (const auto* choice = as<Select>(condition);
      choice && choice->whenTrue() && is<IntegerType>(choice->type())) {
    const std::size_t first = blocks.size();
    blocks.resize(first + 2);
    splitTest(block, choice->condition(), first + 1, first);
    splitTest(first, choice->whenTrue(), no, yes);
    return splitTest(first + 1, choice->whenFalse(), no, yes);
  }
  blocks[block].steps.push_back(condition);
  // `do … while (0)` is no loop.
  const auto known = constantOf(condition);
  blocks[block].isTest = !known;
  blocks[block].successors =
      known ? std::vector<Edge>{{*known != 0 ? yes : no}} : std::vector<Edge>{{no}, {yes}};
}

std::int64_t PathGraph::pathsAlong(const Edge& edge) const {
  return blocks[edge.to].isCut ? 1 : blocks[edge.to].paths;
}

void PathGraph::countPaths(std::size_t block, std::vector<bool>& isOpen) {
  isOpen[block] = true;
  std::int64_t sum = 0;
  for (Edge& edge : blocks[block].successors) {
    if (isOpen[edge.to]) blocks[edge.to].isCut = true;
    if (!isOpen[edge.to] && blocks[edge.to].paths == 0) countPaths(edge.to, isOpen);
    if (blocks[block].jumpsToAddress()) continue;
    edge.increment = sum;
    sum += pathsAlong(edge);
  }
  isOpen[block] = false;
  blocks[block].paths = std::max<std::int64_t>(sum, 1);
  blocks[block].isCut |= sum > kMostPaths && block != kEntry;
}

std::int64_t PathGraph::shape() const {
  Checksum sum;
  for (const Block& block : blocks) {
    sum.add(block.paths);
    for (const Edge& edge : block.successors) sum.add(edge.to);
  }
  return static_cast<std::int64_t>(sum.value);
}

FlowCounts PathGraph::countsOf(const Spectrum& spectrum, double scale) const {
  FlowCounts counts{std::vector<double>(blocks.size())};
  for (const Block& block : blocks) counts.edges.emplace_back(block.successors.size());
  for (const auto& [path, times] : spectrum) {
    if (path >= paths) break;
    const double count = scale * static_cast<double>(times);
    const auto start = std::prev(starts_.upper_bound(path));
    std::int64_t rest = path - start->first;
    for (std::size_t at = start->second;;) {
      const std::vector<Edge>& edges = blocks[at].successors;
      counts.blocks[at] += count;
      if (edges.empty() || blocks[at].jumpsToAddress()) break;
      const auto taken = std::ranges::upper_bound(edges, rest, {}, &Edge::increment) - 1;
      counts.edges[at][taken - edges.begin()] += count;
      rest -= taken->increment;
      at = taken->to;
      if (blocks[at].isCut) break;
    }
  }
  return counts;
}

void PathGraph::annotate(const FlowCounts& counts) const {
  const auto note = [](Node* node, double count) {
    weft::annotate(cast<Annotated>(node), Executions::make(node->arena(), std::llround(count)));
  };
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    const Block& block = blocks[at];
    if (block.steps.empty()) continue;
    Node* last = block.steps.back();
    const auto* choice = is<Expr>(last) ? as<Switch>(last->parent()) : nullptr;
    if (is<Label>(block.steps[0]) && block.isCut) note(block.steps[0], counts.blocks[at]);
    // Rounded up, so that what ran at all does not seem dead.
    if (block.isTest && counts.blocks[at] > 0)
      weft::annotate(as<Expr>(last), Outcomes::make(last->arena(), std::ceil(counts.edges[at][1]),
                                                    std::ceil(counts.edges[at][0])));
    for (std::size_t edge = 0; choice && edge < block.successors.size(); ++edge) {
      const std::vector<Node*>& steps = blocks[block.successors[edge].to].steps;
      const bool isCase =
          !steps.empty() && is<Case>(steps[0]) && enclosing<Switch>(steps[0]) == choice;
      note(isCase ? steps[0] : last->parent(), std::ceil(counts.edges[at][edge]));
    }
  }
}

bool hasKnownFlow(const Function* function) {
  return !returnsTwice(function) && !findNode(function, [](Node* node) {
    if (is<OpaqueStmt, Versioned, For>(node) || isForeign(node)) return true;
    const Node* around =
        is<Goto, Break, Continue, ComputedGoto>(node) ? enclosing<BlockExpr>(node) : nullptr;
    const Node* target = is<Goto>(node) ? as<Goto>(node)->label() : node;
    while (around && !is<Goto>(node) && target != nullptr && !is<Loop>(target) &&
           !(is<Switch>(target) && is<Break>(node)))
      target = target->parent();
    return around && (is<ComputedGoto>(node) || !isWithin(target, around));
  });
}

std::string keyOf(const Function* function) {
  Checksum sum;
  walk(function->body(), [&](Node* node) {
    if (is<Annotation>(node)) return false;
    sum.add(node->kind().name);
    if (const auto* operation = as<Binary>(node)) sum.add(static_cast<int>(operation->op()));
    if (const auto* callee = as<FunctionRef>(node)) sum.add(callee->function()->name());
    return true;
  });
  std::string name = linkNameOf(function);
  std::ranges::replace(name, ' ', '_');
  return fmt::format("{}/{:08x}", name, (sum.value >> 32 ^ sum.value) & 0xffffffff);
}

std::vector<Call*> sitesOf(const Function* function) {
  std::vector<Call*> calls = collect<Call>(function->body());
  std::erase_if(calls, [](const Call* call) {
    const Function* callee = calleeOf(call);
    return (callee && (callee->isLibrary() || callee->name().starts_with("__"))) ||
           enclosing<Variable>(call);
  });
  return calls;
}

}  // namespace weft::profile
