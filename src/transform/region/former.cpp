// Hank's algorithm: take the hottest block as a seed, add a path of successors, a path of
// predecessors, and then every desirable successor. At a call it loads the callee, and goes on
// there.
#include "transform/region/former.h"

#include <fmt/core.h>

#include <deque>
#include <queue>
#include <ranges>

#include "analysis/effects/library.h"
#include "analysis/profile/counts.nodes.h"
#include "analysis/profile/paths.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "transform/region/rewriting.h"

namespace weft {

using profile::PathGraph;

class RegionFormer {
 public:
  RegionFormer(Function* function, RegionProgram& program)
      : program_(program),
        options_(program.options_),
        policy_(*options_.policy),
        statistics_(program.statistics_),
        root_(function) {}

  void run() {
    const auto clone = program_.clones_.find(root_);
    const bool isClone = clone != program_.clones_.end();
    const profile::FunctionCounts& counts = countsOf(root_);
    size_ = annotationOf<profile::Profiled>(root_)->size();
    add(root_, root_, isClone ? counts.spectra.at(clone->second.site) : counts.total, 1, nullptr);
    for (std::size_t at = 0; options_.isAggressive && at < blocks_.size(); ++at) enterCalls(at);
    for (; !seeds_.empty(); seeds_.pop()) {
      if (const std::size_t seed = -seeds_.top().second; blocks_[seed].region < 0) grow(seed);
    }
    copies_[0].finish(options_.evaluatesArgumentsBackwards);
    if (isClone) bindConstants(clone->second.constants);
    if (options_.maps != nullptr && !counts.total.empty())
      options_.maps->push_back(
          {root_->name(), annotationOf<profile::Profiled>(root_)->key(), std::move(blocks_)});
  }

 private:
  /// The root function, or a copy of a callee for one call.
  struct Copy {
    struct Inlining {
      Copy* copy;
      /// The call itself, or for one through a pointer the direct call to put before it.
      Call* direct;
      double hits;
      double misses;
    };

    Function* function;
    const Function* original;
    const Copy* caller;
    PathGraph graph;
    /// Over all calls of the function.
    std::vector<double> totals;
    Escapes escapes;
    std::size_t firstBlock = 0;
    int depth = 0;
    std::unordered_map<Call*, Inlining> inlined = {};

    /// A call's operands go first, since they are then copied.
    void finish(bool evaluatesBackwards) {
      const std::vector<Call*> calls = collect<Call>(function);
      for (Call* call : std::views::reverse(calls)) {
        if (!inlined.contains(call)) continue;
        const auto& [copy, direct, hits, misses] = inlined.at(call);
        copy->finish(evaluatesBackwards);
        if (direct != call) promote(call, direct, hits, misses);
        inlineInPlace(direct, copy->function, evaluatesBackwards);
      }
    }
  };

  const profile::FunctionCounts& countsOf(const Function* function) const {
    return options_.profile->functions.at(annotationOf<profile::Profiled>(function)->key());
  }

  Copy& add(Function* function, const Function* original, const profile::Spectrum& spectrum,
            double scale, const Copy* caller, std::optional<PathGraph> known = std::nullopt) {
    PathGraph graph = known ? std::move(*known) : PathGraph(function);
    const profile::FlowCounts counts = graph.countsOf(spectrum, scale);
    graph.annotate(counts);
    std::vector<double> totals = graph.countsOf(countsOf(original).total).blocks;
    Copy& copy = copies_.emplace_back(Copy{function, original, caller, std::move(graph),
                                           std::move(totals), Escapes(function), blocks_.size(),
                                           caller ? caller->depth + 1 : 0});
    predecessors_.resize(copy.firstBlock + counts.blocks.size());
    for (std::size_t at = 0; at < counts.blocks.size(); ++at) {
      const PathGraph::Block& block = copy.graph.blocks[at];
      const Node* first = block.steps.empty() ? original : block.steps.front();
      const Node* last = block.steps.empty() ? original : block.steps.back();
      RegionMap::Block made{original->name(),
                            options_.maps ? positionOf(first) : Position(),
                            options_.maps ? positionOf(last).line : 0,
                            counts.blocks[at],
                            -1,
                            copy.depth};
      for (std::size_t edge = 0; edge < block.successors.size(); ++edge) {
        const std::size_t to = block.successors[edge].to;
        const double count = counts.edges[at][edge];
        if (block.jumpsToAddress()) break;
        made.successors.emplace_back(copy.firstBlock + to, count);
        predecessors_[copy.firstBlock + to].emplace_back(blocks_.size(), count);
      }
      if (made.count > 0) seeds_.emplace(made.count, -std::ssize(blocks_));
      blocks_.push_back(std::move(made));
      owners_.push_back(&copy);
    }
    return copy;
  }

  void grow(std::size_t seed) {
    seedCount_ = blocks_[seed].count;
    members_.clear();
    join(seed);
    follow(seed, true);
    follow(seed, false);
    for (std::size_t done = 0; done < members_.size();) {
      const std::size_t current = members_[done++];
      for (std::size_t at = 0; at < blocks_[current].successors.size(); ++at) {
        if (const std::size_t next = blocks_[current].successors[at].first;
            isDesirable(next, current))
          join(next);
      }
    }
    ++regions_, ++statistics_.regions;
    statistics_.blocks += std::ssize(members_);
    if (std::ranges::any_of(members_, [&](std::size_t at) { return owners_[at] != owners_[seed]; }))
      ++statistics_.interprocedural;
  }

  bool isDesirable(std::size_t next, std::size_t current) const {
    return blocks_[next].region < 0 && blocks_[next].count > 0 &&
           policy_.isDesirable(blocks_[next].count, blocks_[current].count, seedCount_);
  }

  /// Along the most travelled edges.
  void follow(std::size_t current, bool isForwards) {
    while (true) {
      const auto& edges = isForwards ? blocks_[current].successors : predecessors_[current];
      if (edges.empty()) return;
      const std::size_t next =
          std::ranges::max(edges, {}, [](const auto& edge) { return edge.second; }).first;
      if (!isDesirable(next, current)) return;
      join(current = next);
    }
  }

  void join(std::size_t block) {
    blocks_[block].region = regions_;
    members_.push_back(block);
    if (!options_.isAggressive) enterCalls(block);
    for (std::size_t at = 0; at < blocks_[block].callees.size(); ++at) {
      const std::size_t entry = blocks_[block].callees[at];
      if (isDesirable(entry, block)) join(entry), follow(entry, true);
    }
  }

  void enterCalls(std::size_t block) {
    Copy& copy = *owners_[block];
    const std::size_t own = block - copy.firstBlock;
    for (const Node* step :
         blocks_[block].count > 0 ? copy.graph.blocks[own].steps : std::vector<Node*>()) {
      for (Call* call : collect<Call>(step)) {
        // It may have gone into a cold part.
        if (annotationOf<profile::CallNumber>(call) && isWithin(call, copy.function))
          enter(call, block, blocks_[block].count / std::max(copy.totals[own], 1.0));
      }
    }
  }

  /// `share` of the profile's calls from this place belong to this copy.
  void enter(Call* call, std::size_t block, double share) {
    constexpr double kDominant = 0.7;
    constexpr std::int64_t kMostShrinking = 8;
    Copy& caller = *owners_[block];
    const profile::CallSite site{annotationOf<profile::Profiled>(caller.original)->key(),
                                 annotationOf<profile::CallNumber>(call)->number()};
    const auto targets = options_.profile->targets.find(site);
    if (targets == options_.profile->targets.end()) return;
    const auto& [key, calls] = *std::ranges::max_element(
        targets->second, {}, [](const auto& each) { return each.second; });
    double all = 0;
    for (const auto& [other, count] : targets->second) all += static_cast<double>(count);
    Function* callee = program_.byKey_.contains(key) ? program_.byKey_[key] : nullptr;
    if (!callee || callee->isReplaceable() ||
        (calleeOf(call) ? calleeOf(call) != callee : static_cast<double>(calls) < kDominant * all))
      return;
    const profile::FunctionCounts& counts = countsOf(callee);
    const std::int64_t size = annotationOf<profile::Profiled>(callee)->size();
    const auto known = program_.hotSizes_.find(callee);
    CallFacts facts{call,
                    callee,
                    share * static_cast<double>(calls),
                    known != program_.hotSizes_.end() ? known->second
                    : options_.isAggressive           ? size
                                                      : size / kMostShrinking,
                    program_.goingRate(),
                    overlapWithOthers(counts, site),
                    caller.depth + 1,
                    size_};
    const bool isInlined =
        timesActive(callee, &caller) < 2 && policy_.shouldInline(facts) &&
        tryInlining(call, block, facts, counts.spectra.at(site), share, share * all);
    facts.size = size;
    if (!isInlined && !options_.isAggressive && calleeOf(call) && policy_.shouldClone(facts))
      tryCloning(call, block, facts, site);
  }

  static int timesActive(const Function* function, const Copy* copy) {
    return copy ? (copy->original == function ? 1 : 0) + timesActive(function, copy->caller) : 0;
  }

  static double overlapWithOthers(const profile::FunctionCounts& counts,
                                  const profile::CallSite& site) {
    profile::Spectrum others = counts.total;
    for (const auto& [path, count] : counts.spectra.at(site)) {
      others[path] -= count;
      if (others[path] == 0) others.erase(path);
    }
    return others.empty() ? 1 : profile::overlapOf(counts.spectra.at(site), others);
  }

  bool tryInlining(Call* call, std::size_t block, CallFacts facts,
                   const profile::Spectrum& spectrum, double share, double allCalls) {
    Copy& caller = *owners_[block];
    Function* callee = cast<Function>(facts.callee);
    auto* function = cast<Function>(copyFields(callee));
    Remapping renamed;
    for (const Variable* parameter : callee->parameters())
      function->addToParameters(cast<Variable>(cloneNode(parameter, renamed)));
    function->setBody(program_.load(callee));
    redirectAll(function, renamed);
    Call* direct = directCallFor(call, callee, function->body(), caller.escapes);
    if (direct == nullptr) return false;
    PathGraph graph(function);
    const std::vector<Statements> cold =
        options_.isAggressive ? std::vector<Statements>() : coldParts(function, callee, graph);
    facts.size = std::ssize(collect<Expr>(function));
    for (const Statements& part : cold) {
      for (const Stmt* stmt : part) facts.size -= std::ssize(collect<Expr>(stmt));
    }
    program_.hotSizes_[callee] = facts.size;
    if (statistics_.addedSize + facts.size > program_.growth_ || !policy_.shouldInline(facts))
      return false;

    Copy& copy = add(function, callee, spectrum, share, &caller, std::move(graph));
    std::vector<Function*>& outlined = program_.coldParts_[callee];
    for (std::size_t at = 0; at < cold.size(); ++at) {
      outlinePart(cold[at], [&](Function* made) {
        if (at < outlined.size()) return outlined[at];
        made->setAttributes("__attribute__((noinline, cold))");
        made->setSource(callee->source());
        statistics_.addedSize += std::ssize(collect<Expr>(made));
        outlined.push_back(program_.adopt(made, callee->name() + "_weft_cold"));
        program_.resident_.insert(outlined.back());
        return outlined.back();
      });
    }
    copy.escapes = Escapes(function);
    caller.inlined[call] = {&copy, direct, facts.count, allCalls - facts.count};
    blocks_[block].callees.push_back(copy.firstBlock);
    blocks_[block].notes.push_back(fmt::format(
        "{} is inlined{}{}", callee->name(), direct == call ? "" : " behind a test of the pointer",
        cold.empty()
            ? ""
            : fmt::format(", but for {} cold part{}", cold.size(), cold.size() > 1 ? "s" : "")));
    size_ += facts.size, statistics_.addedSize += facts.size;
    ++statistics_.inlined;
    statistics_.partlyInlined += cold.empty() ? 0 : 1;
    return true;
  }

  /// By the counts of all calls, so that each copy leaves out the same parts and can share them.
  std::vector<Statements> coldParts(const Function* function, const Function* callee,
                                    const PathGraph& graph) const {
    const std::vector<double> counts = graph.countsOf(countsOf(callee).total).blocks;
    std::unordered_map<const Node*, double> most;
    for (std::size_t at = 0; at < counts.size(); ++at) {
      for (const Node* step : graph.blocks[at].steps) {
        for (; step != function; step = step->parent())
          most[step] = std::max(most[step], counts[at]);
      }
    }
    return coldPartsOf(function, [&](const Stmt* stmt) {
      return most.contains(stmt) && policy_.isCold(most[stmt], counts[PathGraph::kEntry]);
    });
  }

  void tryCloning(Call* call, std::size_t block, const CallFacts& facts,
                  const profile::CallSite& site) {
    Function* callee = calleeOf(call);
    Function*& copy = program_.clonesBySite_[{callee, site}];
    const bool isPlain = callee->attributes().empty() && callee->type()->hasPrototype() &&
                         !callee->type()->isVariadic() && callee != root_ &&
                         call->arguments().size() == callee->parameters().size();
    if (copy == nullptr) {
      const auto isOnlyOne = [](Node* node) {
        return is<Variable>(node) && as<Variable>(node)->isStatic();
      };
      if (!isPlain || statistics_.addedSize + facts.size > program_.growth_ ||
          findNode(program_.load(callee), isOnlyOne))
        return;
      Block* body = callee->body();
      callee->setBody(Builder(call).block(
          {OpaqueStmt::make(call->arena(), "a body that is still stored", {})}));
      copy = program_.adopt(callee, callee->name() + "_weft_clone");
      callee->setBody(body);
      RegionProgram::Clone& clone = program_.clones_[copy] = {callee, site, {}};
      for (std::size_t at = 0; at < call->arguments().size(); ++at) {
        if (const auto value = constantOf(call->arguments()[at])) clone.constants[at] = *value;
      }
      statistics_.addedSize += facts.size;
      ++statistics_.cloned;
    }
    cast<FunctionRef>(call->callee())->setFunction(copy);
    blocks_[block].notes.push_back(
        fmt::format("{} is cloned, since only {:.0f}% of its paths from here are like the others",
                    callee->name(), 100 * facts.overlap));
  }

  void bindConstants(const std::map<std::size_t, std::int64_t>& constants) const {
    const Escapes escapes(root_);
    const VariableSet changed = changedVariables(root_->body());
    for (const auto& [position, value] : constants) {
      const Variable* parameter = root_->parameters()[position];
      if (escapes.isPrivateScalar(parameter) && !changed.contains(parameter) &&
          is<IntegerType>(parameter->type()))
        substitute(root_->body(), parameter, Value(value).typed(parameter->type()));
    }
  }

  RegionProgram& program_;
  const RegionOptions& options_;
  const RegionPolicy& policy_;
  RegionStatistics& statistics_;
  Function* root_;
  std::int64_t size_ = 0;
  std::deque<Copy> copies_;
  // By block, over all the copies.
  std::vector<RegionMap::Block> blocks_;
  std::vector<Copy*> owners_;
  std::vector<std::vector<std::pair<std::size_t, double>>> predecessors_;
  /// Counts and negated numbers, so that the first of equals comes first.
  std::priority_queue<std::pair<double, std::ptrdiff_t>> seeds_;
  int regions_ = 0;
  // Of the region that is growing.
  double seedCount_ = 0;
  std::vector<std::size_t> members_;
};

void formRegions(Function* function, RegionProgram& program) {
  RegionFormer(function, program).run();
}

}  // namespace weft
