// Unroll-and-jam, and its wide form that leaves a vector loop innermost. Both handle imperfect
// nests.
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

class Sinker {
 public:
  Sinker(const For* loop, const Value& first, const Value& count, std::int64_t widest,
         Schedule schedule)
      : b_(loop),
        index_(loop->index()),
        first_(first),
        count_(count),
        widest_(widest),
        schedule_(schedule) {
    for (const Variable* local : collect<Variable>(loop->body())) {
      if (!is<For>(local->parent())) varying_.insert(local);
    }
    varying_.insert(index_);
  }

  Statements sink(const Block* block) {
    std::vector<Statements> runs(1);
    for (Stmt* stmt : block->statements()) {
      if (canEnter(stmt)) runs.insert(runs.end(), {{stmt}, {}});
      if (!canEnter(stmt)) runs.back().push_back(stmt);
    }
    Statements out;
    for (Statements& run : runs) {
      if (run.size() == 1 && canEnter(run[0])) {
        auto* inner = as<For>(run[0]);
        inner->body()->setStatements(sink(inner->body()));
        out.push_back(inner);
      } else if (!run.empty()) {
        expandShared(run, block, out);
        if (!run.empty()) out.push_back(overLanes(run));
      }
    }
    return out;
  }

 private:
  bool canEnter(const Stmt* stmt) const {
    const auto* inner = as<For>(stmt);
    return inner && isInvariant(inner->lower(), varying_) && isInvariant(inner->upper(), varying_);
  }

  /// A variable that outlives its run of statements needs a copy for each lane.
  void expandShared(Statements& run, const Block* block, Statements& out) {
    const Statements all = block->statements();
    const Statements later(std::ranges::find(all, run.back()) + 1, all.end());
    for (Stmt*& stmt : run) {
      const auto* declare = as<Declare>(stmt);
      if (!declare || std::ranges::none_of(
                          later, [&](Stmt* user) { return mentions(user, declare->variable()); }))
        continue;
      Variable* shared = declare->variable();
      Variable* copies = b_.variable(shared->name(), arrayOf(shared->type(), widest_));
      out.push_back(b_.declare(copies));
      expanded_.emplace_back(shared, copies);
      stmt = declare->value() ? b_.assign(shared, declare->value()) : nullptr;
    }
    std::erase(run, nullptr);
  }

  For* overLanes(const Statements& run) {
    For* lanes = b_.loop(b_.variable("lane"), 0, count_, run);
    substitute(lanes, index_, first_ + lanes->index());
    for (const auto& [shared, copies] : expanded_)
      substitute(lanes, shared, Value(copies)[lanes->index()]);
    const bool isPlain = outermost<For>(lanes).empty() && !holds<Loop, Call>(lanes) &&
                         std::ranges::all_of(collect<Variable>(lanes), isScalar, &Variable::type);
    if (isPlain || schedule_ == Schedule::Unrolled) lanes->setSchedule(schedule_);
    return lanes;
  }

  Builder b_;
  Variable* index_;
  Value first_;
  Value count_;
  std::int64_t widest_;
  Schedule schedule_;
  VariableSet varying_;
  std::vector<std::pair<Variable*, Variable*>> expanded_;
};

For* overStrips(For* loop, const Value& width, const std::function<Statements(Value)>& strip) {
  const Builder b(loop);
  Variable* number = b.variable(loop->index()->name() + "_strip");
  Statements body;
  const Value first = b.let(body, "first", Value(loop->lower()) + Value(number) * width);
  const Value count = ceilDivide(tripsOf(loop), width);
  for (Stmt* stmt : strip(first)) body.push_back(stmt);
  For* strips = b.loop(number, 0, count, body);
  strips->setAnnotations(loop->annotations());
  loop->replaceWith(strips);
  return strips;
}

}  // namespace

For* inWholeStrips(For* loop, std::int64_t width, const std::function<Statements(Value)>& strip,
                   const std::function<Statements(Value)>& rest) {
  return overStrips(loop, Builder(loop).integer(width), [&](const Value& first) -> Statements {
    const Statements remainder =
        rest ? rest(first)
             : Statements{loopLike(loop, first, loop->upper(), clone(loop->body())->statements())};
    return {Builder(loop).when(atMost(first + width, loop->upper()), strip(first), remainder)};
  });
}

For* sinkStrips(For* loop, const Value& width, std::int64_t widest) {
  return overStrips(loop, width, [&](const Value& first) {
    Statements body;
    const Value count =
        Builder(loop).let(body, "lanes", minimum(width, Value(loop->upper()) - first));
    for (Stmt* stmt : Sinker(loop, first, count, widest, Schedule::Simd).sink(loop->body()))
      body.push_back(stmt);
    return body;
  });
}

For* unrollAndJam(For* loop, std::int64_t width) {
  return inWholeStrips(loop, width, [&](const Value& first) {
    return Sinker(loop, first, Builder(loop).integer(width), width, Schedule::Unrolled)
        .sink(loop->body());
  });
}

// Jamming orders a strip by inner iteration, then by statement, then by lane. The order of a
// carried dependence survives if it points forward in both of the first two.
bool canJam(const For* loop, Dependences& dependences) {
  constexpr std::int64_t kLargestCopiedLocal = 64;
  const auto canCopy = [](const Declare* local) {
    const Type* type = local->variable()->type();
    return bytesOf(type).value_or(INT64_MAX) <= kLargestCopiedLocal &&
           !(is<ArrayType>(type) && local->value());
  };
  return std::ranges::all_of(collect<Declare>(loop), canCopy) &&
         std::ranges::all_of(dependences.carried(), [](const Dependence& dependence) {
           for (const Direction& direction : std::span(dependence.directions).subspan(1)) {
             if (direction.canBeGreater) return false;
             if (!direction.canBeEqual) return true;
           }
           const Access& source = *dependence.source;
           // A statement without a loop in it is repeated whole.
           const Node* whole = source.statement;
           while (const If* branch = enclosing<If>(whole)) {
             if (holds<For>(branch)) break;
             whole = branch;
           }
           return source.statement == dependence.sink->statement || &source < dependence.sink ||
                  (!holds<For>(whole) && isWithin(dependence.sink->statement, whole));
         });
}

}  // namespace weft
