#include "analysis/dataflow/control_flow.h"

#include "ir/walk.h"

namespace weft {
namespace {

constexpr std::size_t kExit = 1;

class FlowBuilder {
 public:
  std::vector<BasicBlock> run(const Function* function) {
    addresses_ = collect<LabelAddress>(function);
    enter(fresh());
    add(function->body(), {});
    link(kExit);
    return withoutEmptyBlocks();
  }

 private:
  /// Where the jumps without a label lead, and the block that chooses a case.
  struct Exits {
    std::size_t onBreak = kExit;
    std::size_t onContinue = kExit;
    std::size_t onGivingUp = kExit;
    std::size_t dispatch = kExit;
  };

  std::size_t fresh() { return blocks_.emplace_back(), blocks_.size() - 1; }
  void link(std::size_t to, std::string_view label = "") {
    blocks_[here_].successors.push_back({to, label});
  }
  void enter(std::size_t block, std::string_view label = "") { link(block, label), here_ = block; }
  void jump(std::size_t to) { link(to), here_ = fresh(); }
  void step(const Node* node) {
    if (node != nullptr) blocks_[here_].steps.push_back(node);
  }

  std::size_t blockOf(const Label* label) {
    if (!labels_.contains(label)) labels_[label] = fresh();
    return labels_[label];
  }

  /// Goes on where `condition` holds.
  void test(const Node* condition, std::size_t otherwise) {
    if (condition == nullptr) return;
    step(condition);
    link(otherwise, "false");
    enter(fresh(), "true");
  }

  void add(const Stmt* stmt, Exits exits) {
    if (const auto* block = as<Block>(stmt)) {
      for (const Stmt* part : block->statements()) add(part, exits);
    } else if (const auto* branch = as<If>(stmt)) {
      const std::size_t other = fresh();
      test(branch->condition(), other);
      addAlternatives(stmt, other, exits, exits);
    } else if (is<Versioned>(stmt)) {
      Exits inside = exits;
      inside.onGivingUp = fresh();
      addAlternatives(stmt, inside.onGivingUp, inside, exits);
    } else if (const auto* require = as<Require>(stmt)) {
      test(require->condition(), exits.onGivingUp);
    } else if (is<WithScratch>(stmt)) {
      test(stmt, exits.onGivingUp);
      add(stmt->blocks()[0], exits);
    } else if (const auto* choice = as<Switch>(stmt)) {
      addSwitch(choice, exits);
    } else if (!stmt->blocks().empty()) {
      addLoop(stmt, exits);
    } else {
      addSimple(stmt, exits);
    }
  }

  void addSimple(const Stmt* stmt, const Exits& exits) {
    if (const auto* label = as<Label>(stmt)) enter(blockOf(label));
    if (is<Case>(stmt)) {
      enter(fresh());
      blocks_[exits.dispatch].successors.push_back({here_, "case"});
    }
    if (is<Break, Continue>(stmt)) return jump(is<Break>(stmt) ? exits.onBreak : exits.onContinue);
    if (const auto* leap = as<Goto>(stmt)) return jump(blockOf(leap->label()));
    step(stmt);
    if (is<Return>(stmt)) jump(kExit);
    if (!is<ComputedGoto>(stmt)) return;
    for (const LabelAddress* address : addresses_) link(blockOf(address->label()));
    here_ = fresh();
  }

  void addAlternatives(const Stmt* stmt, std::size_t second, const Exits& inFirst,
                       const Exits& inSecond) {
    const std::size_t end = fresh();
    add(stmt->blocks()[0], inFirst);
    link(end);
    here_ = second;
    add(stmt->blocks()[1], inSecond);
    enter(end);
  }

  void addSwitch(const Switch* choice, Exits exits) {
    step(choice->value());
    exits.dispatch = here_;
    exits.onBreak = fresh();
    const bool hasDefault = findNode(choice, [&](Node* node) {
      return is<Case>(node) && !as<Case>(node)->low() && enclosing<Switch>(node) == choice;
    });
    if (!hasDefault) link(exits.onBreak, "default");
    here_ = fresh();
    add(choice->body(), exits);
    enter(exits.onBreak);
  }

  /// The blocks of a statement from an extension are taken to run any number of times.
  void addLoop(const Stmt* stmt, Exits exits) {
    const auto* loop = as<Loop>(stmt);
    for (const Stmt* part : loop ? loop->setup() : std::vector<Stmt*>()) add(part, exits);
    const Node* condition = loop ? static_cast<const Node*>(loop->condition()) : stmt;
    const bool testsFirst = !loop || loop->testsFirst();
    const std::size_t top = fresh();
    exits.onContinue = fresh();
    exits.onBreak = fresh();
    enter(top);
    if (testsFirst) test(condition, exits.onBreak);
    for (const Block* body : stmt->blocks()) add(body, exits);
    enter(exits.onContinue);
    if (loop) step(loop->step());
    if (!testsFirst) test(condition, exits.onBreak);
    link(top);
    here_ = exits.onBreak;
  }

  std::vector<BasicBlock> withoutEmptyBlocks() {
    const auto isEmpty = [&](std::size_t at) { return at > kExit && blocks_[at].steps.empty(); };
    std::vector<BasicBlock> kept;
    std::unordered_map<std::size_t, std::size_t> numbers;
    const auto numberOf = [&](std::size_t at) {
      // An empty loop without end keeps one block.
      for (std::size_t hops = 0; isEmpty(at) && hops < blocks_.size(); ++hops)
        at = blocks_[at].successors[0].to;
      if (numbers.try_emplace(at, kept.size()).second) kept.push_back(blocks_[at]);
      return numbers[at];
    };
    for (std::size_t at = 0; at < blocks_.size(); ++at) {
      if (!isEmpty(at)) numberOf(at);
    }
    for (std::size_t done = 0; done < kept.size();) {
      std::vector<BasicBlock::Edge> edges = kept[done].successors;
      for (BasicBlock::Edge& edge : edges) edge.to = numberOf(edge.to);
      kept[done++].successors = edges;
    }
    return kept;
  }

  std::vector<BasicBlock> blocks_{2};
  std::size_t here_ = 0;
  std::unordered_map<const Label*, std::size_t> labels_;
  std::vector<LabelAddress*> addresses_;
};

}  // namespace

std::vector<BasicBlock> controlFlowOf(const Function* function) {
  return FlowBuilder().run(function);
}

}  // namespace weft
