#include "analysis/profile/attach.h"

#include <fmt/core.h>

#include "analysis/profile/counts.nodes.h"
#include "analysis/profile/paths.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft::profile {
namespace {

struct LoopCounts {
  Loop* loop;
  double entries = 0;
  double iterations = 0;
};

/// What the counters of one function come to.
struct Measured {
  Function* function;
  /// How often each simple statement and whole expression ran.
  std::vector<std::pair<const Node*, double>> steps = {};
  std::vector<LoopCounts> loops = {};
};

bool isRepeated(const Node* step, const Loop* loop) {
  return isWithin(step, loop->body()) || isWithin(step, loop->condition()) ||
         isWithin(step, loop->step());
}

Measured measurePaths(Function* function, const PathGraph& graph, const Spectrum& spectrum) {
  const FlowCounts counts = graph.countsOf(spectrum);
  Measured measured{function};
  std::unordered_map<const Loop*, LoopCounts> loops;
  for (std::size_t at = 0; at < graph.blocks.size(); ++at) {
    const PathGraph::Block& block = graph.blocks[at];
    for (const Node* step : block.steps) measured.steps.emplace_back(step, counts.blocks[at]);
    for (std::size_t edge = 0; edge < block.successors.size(); ++edge) {
      const PathGraph::Block& next = graph.blocks[block.successors[edge].to];
      const Node* from = block.steps.empty() ? function : block.steps.back();
      const double count = counts.edges[at][edge];
      for (const Loop* loop = next.steps.empty() ? nullptr : enclosing<Loop>(next.steps[0]);
           loop != nullptr; loop = enclosing<Loop>(loop)) {
        const bool isWithinAlready = isRepeated(from, loop);
        if (!isWithinAlready && isRepeated(next.steps[0], loop)) loops[loop].entries += count;
        const bool turnsRound =
            !loop->condition() && enclosing<Loop>(next.steps[0]) == loop && next.isCut;
        if (isWithin(next.steps[0], loop->body()) && (turnsRound || !isWithin(from, loop->body())))
          loops[loop].iterations += count;
      }
    }
  }
  for (Loop* loop : collect<Loop>(function)) {
    if (!enclosing<BlockExpr>(loop))
      measured.loops.push_back({loop, loops[loop].entries, loops[loop].iterations});
  }
  return measured;
}

/// A statement without a counter is taken to run as often as the one before it.
Measured measureStatements(Function* function, const Spectrum& spectrum) {
  std::unordered_map<const Stmt*, double> counts;
  for (const Stmt* stmt : countedStatements(function)) {
    const auto found = spectrum.find(std::ssize(counts));
    counts[stmt] = found == spectrum.end() ? 0 : static_cast<double>(found->second);
  }
  Measured measured{function};
  const std::function<void(const Block*, double)> add = [&](const Block* block, double count) {
    for (Stmt* stmt : block->statements()) {
      if (counts.contains(stmt)) count = counts[stmt];
      if (stmt->blocks().empty()) measured.steps.emplace_back(stmt, count);
      for (const Block* inner : stmt->blocks()) add(inner, count);
      const Node* first =
          is<Loop>(stmt) && counts.contains(stmt)
              ? findNode(stmt->blocks()[0],
                         [&](Node* node) { return counts.contains(as<Stmt>(node)); })
              : nullptr;
      // A jump to a loop's label passes its counter by.
      if (const double trips = first ? counts[as<Stmt>(first)] : -1; trips >= 0)
        measured.loops.push_back({as<Loop>(stmt), std::max(count, std::min(trips, 1.0)), trips});
    }
  };
  add(function->body(), 0);
  return measured;
}

/// Estimates cycles as gprof does: each call is charged its callee's mean.
class Clock {
 public:
  explicit Clock(const Profile& profile) : profile_(profile) {
    for (const auto& [key, function] : profile.functions) {
      for (const auto& [counter, count] : function.total)
        own_[key] += function.cyclesPerCount * static_cast<double>(count);
    }
  }

  void correct(const std::string& key, const Measured& measured) {
    own_[key] = 0;
    for (const auto& [step, count] : measured.steps) own_[key] += cyclesOf(step, count);
  }

  double ofProgram() const {
    double sum = 0;
    for (const auto& [key, cycles] : own_) sum += cycles;
    return sum;
  }

  std::unordered_map<const Loop*, double> ofLoops(const std::string& key,
                                                  const Measured& measured) {
    std::unordered_map<const Loop*, double> sums;
    const auto charge = [&](const Node* node, double cycles) {
      for (node = enclosing<Loop>(node); node != nullptr; node = enclosing<Loop>(node))
        sums[as<Loop>(node)] += cycles;
    };
    const bool knowsSites = profile_.functions.at(key).countsPaths;
    for (const auto& [step, count] : measured.steps) {
      charge(step, cyclesOf(step, count));
      for (const Call* call : collect<Call>(step)) {
        const auto* site = annotationOf<CallNumber>(call);
        const auto* callee = as<FunctionRef>(call->callee());
        if (site && knowsSites) charge(call, ofSite({key, site->number()}));
        if (site && !knowsSites && callee)
          charge(call, count * ofCallByName(linkNameOf(callee->function())));
      }
    }
    return sums;
  }

 private:
  static double cyclesOf(const Node* step, double count) {
    return count * static_cast<double>(std::max<std::int64_t>(operationsIn(step), 1));
  }

  double ofSite(const CallSite& site) {
    double sum = 0;
    if (!profile_.targets.contains(site)) return 0;
    for (const auto& [callee, calls] : profile_.targets.at(site))
      sum += static_cast<double>(calls) * ofCall(callee);
    return sum;
  }

  double ofCallByName(const std::string& name) {
    const auto found = profile_.functions.lower_bound(name + "/");
    return found != profile_.functions.end() && found->first.starts_with(name + "/")
               ? ofCall(found->first)
               : 0;
  }

  /// A call that closes a recursion costs nothing more.
  double ofCall(const std::string& key) {
    if (!perCall_.try_emplace(key, 0).second) return perCall_[key];
    double sum = own_[key];
    for (auto at = profile_.targets.lower_bound({key, 0});
         at != profile_.targets.end() && at->first.first == key; ++at)
      sum += ofSite(at->first);
    const FunctionCounts& function = profile_.functions.at(key);
    return perCall_[key] = sum / static_cast<double>(
                                     std::max<std::int64_t>(function.callsIn(function.total), 1));
  }

  const Profile& profile_;
  std::map<std::string, double> own_;
  std::map<std::string, double> perCall_;
};

Measured measure(Function* function, const std::string& key, const FunctionCounts& counts) {
  Arena& arena = function->arena();
  std::int64_t number = 0;
  for (Call* call : sitesOf(function)) annotate(call, CallNumber::make(arena, number++));
  if (!counts.countsPaths) return measureStatements(function, counts.total);
  const PathGraph graph(function);
  annotate(function,
           Profiled::make(arena, key, graph.shape(), std::ssize(collect<Expr>(function))));
  return measurePaths(function, graph, counts.total);
}

}  // namespace

std::vector<Stmt*> countedStatements(const Function* function) {
  std::vector<Stmt*> counted;
  const std::function<void(const Block*)> add = [&](const Block* block) {
    bool isDue = true;
    for (Stmt* stmt : block->statements()) {
      if (isInPureCode(stmt)) return;
      const bool canHaveOne = stmt->source().hasText() && !is<Case, Label, Block>(stmt);
      if (canHaveOne && (std::exchange(isDue, false) || is<Loop>(stmt))) counted.push_back(stmt);
      isDue |= is<Case, Label>(stmt) || !stmt->blocks().empty();
      if (!findNote(stmt, kOnceNote) && !findNote(stmt, kImpliedNote))
        std::ranges::for_each(is<Block>(stmt) ? std::vector{as<Block>(stmt)} : stmt->blocks(), add);
    }
  };
  add(function->body());
  return counted;
}

std::string attach(const Profile& profile, const std::vector<Unit*>& units) {
  constexpr std::size_t kMostNames = 5;
  Clock clock(profile);
  std::multimap<std::string, Measured> all;
  std::string warnings;
  for (const Unit* unit : units) {
    const std::size_t before = all.size();
    std::vector<std::string> stale;
    bool hasCountable = false;
    for (Function* function : definedFunctions(unit)) {
      const std::string key = keyOf(function);
      const std::string name = key.substr(0, key.rfind('/') + 1);
      const auto found = profile.functions.find(key);
      const auto namesake = profile.functions.lower_bound(name);
      hasCountable |=
          hasKnownFlow(function) && !function->isInline() && !isInPureCode(function->body());
      if (found != profile.functions.end())
        clock.correct(key, all.emplace(key, measure(function, key, found->second))->second);
      else if (namesake != profile.functions.end() && namesake->first.starts_with(name) &&
               !function->isInline())
        stale.push_back(function->name());
    }
    const auto warn = [&](const std::string& message) {
      warnings += diagnostic({profile.path}, "warning", message) + "\n";
    };
    if (stale.size() > kMostNames)
      stale[kMostNames] = fmt::format("and {} more", stale.size() - kMostNames);
    stale.resize(std::min(stale.size(), kMostNames + 1));
    if (!stale.empty())
      warn(fmt::format("the profile is stale, and is not used for {} in '{}'", join(stale, ", "),
                       unit->path()));
    else if (all.size() == before && hasCountable)
      warn(fmt::format("the profile is of another program: it has no function of '{}'",
                       unit->path()));
  }
  const double total = clock.ofProgram();
  for (const auto& [key, measured] : all) {
    auto cycles = clock.ofLoops(key, measured);
    for (const auto& [loop, entries, iterations] : measured.loops)
      annotate(loop, Trips::make(loop->arena(), entries, iterations, std::min(cycles[loop], total),
                                 total));
  }
  return warnings;
}

}  // namespace weft::profile
