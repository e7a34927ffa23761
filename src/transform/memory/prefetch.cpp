#include "transform/memory/prefetch.h"

#include <fmt/core.h>

#include "analysis/dependence/dependences.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/lower/symbols.h"
#include "transform/nest/versioning.h"

namespace weft {
namespace {

constexpr std::int64_t kLineBytes = 64;

/// How far an affine access moves in one iteration: a line if by whole rows.
std::int64_t strideInBytes(const Access& access, const For* loop) {
  for (const auto& subscript : std::span(access.subscripts).first(access.subscripts.size() - 1)) {
    if (subscript->mentions(loop->index())) return kLineBytes;
  }
  return std::min(std::abs(access.subscripts.back()->slopeOf(loop->index())) *
                      bytesOf(access.place->type()).value_or(kLineBytes),
                  kLineBytes);
}

/// Group reuse: whether `follower` only touches lines that `leader` has just brought in.
bool trails(const Access& follower, const Access& leader, const For* loop) {
  constexpr std::int64_t kMostElements = 16;
  if (!follower.path.isSameArray(leader.path) || !leader.isAffine() ||
      follower.subscripts.size() != leader.subscripts.size() ||
      !std::equal(follower.subscripts.begin(), follower.subscripts.end() - 1,
                  leader.subscripts.begin()))
    return false;
  const auto lead = (*leader.subscripts.back() - *follower.subscripts.back()).asConstant();
  if (!lead || std::abs(*lead) > kMostElements) return false;
  const bool goesDown = leader.subscripts.back()->slopeOf(loop->index()) < 0;
  return *lead == 0 ? &leader < &follower : (*lead < 0) == goesDown;
}

class Prefetcher {
 public:
  Prefetcher(For* loop, Workbench& bench)
      : loop_(loop), bench_(bench), b_(loop), dependences_(bench.nest.loop, bench.solver) {
    for (const Access& access : dependences_.accesses()) {
      if (!access.subscripts.empty() && isWithin(access.place, loop->body()))
        accesses_.push_back(&access);
    }
    const std::int64_t cycles = std::max<std::int64_t>(operationsIn(loop->body()) / 2, 1);
    distance_ = (bench.context.pass.number("latency") + cycles - 1) / cycles;
  }

  bool run() {
    Statements eachLine;
    Statements eachTime;
    std::int64_t period = kLineBytes;
    for (const Access* access : accesses_) {
      if (!access->isAffine()) {
        if (canLookAhead(*access))
          eachTime.push_back(fetch(
              *access, minimum(Value(loop_->index()) + distance_, Value(loop_->upper()) - 1)));
      } else if (misses(*access)) {
        const std::int64_t stride = strideInBytes(*access, loop_);
        (stride == kLineBytes ? eachTime : eachLine)
            .push_back(fetch(*access, Value(loop_->index()) + distance_));
        if (stride < kLineBytes) period = std::min(period, kLineBytes / stride);
      }
    }
    if (eachLine.empty() && eachTime.empty()) return false;
    bench_.tell(loop_, fmt::format("prefetches {} of its accesses, {} iterations ahead",
                                   eachLine.size() + eachTime.size(), distance_));
    for (Stmt* stmt : eachTime) loop_->body()->statements()[0]->insertBefore(stmt);
    if (!eachLine.empty()) stripMine(eachLine, period);
    return true;
  }

 private:
  bool misses(const Access& access) const {
    if (strideInBytes(access, loop_) == 0 ||
        std::ranges::any_of(accesses_,
                            [&](const Access* other) { return trails(access, *other, loop_); }))
      return false;
    // Temporal reuse in the loop outside turns into locality if this one's data fit in the cache.
    const For* outer = enclosing<For>(loop_);
    const auto trips = constantOf(tripsOf(clone(loop_)));
    const bool fits = trips && *trips * linesPerIteration(loop_->body(), loop_) * kLineBytes / 8 <=
                                   bench_.context.machine->level2Bytes();
    return !outer || !fits || mentions(access.place, outer->index());
  }

  /// For `a[index[i]]`: whether a later iteration's subscript can be read now.
  bool canLookAhead(const Access& access) const {
    const VariableSet changed = changedVariables(loop_->body());
    return access.statement->parent() == loop_->body() && !enclosing<Select>(access.place) &&
           isInvariant(access.place, changed) && mentions(access.place, loop_->index()) &&
           !findNode(access.statement,
                     [](Node* node) {
                       const auto* operation = as<Binary>(node);
                       return operation &&
                              (operation->op() == BinaryOp::And || operation->op() == BinaryOp::Or);
                     }) &&
           std::ranges::none_of(accesses_,
                                [&](const Access* other) {
                                  const bool isSubscript = other != &access &&
                                                           isWithin(other->place, access.place) &&
                                                           other->place != access.place;
                                  const bool isEarlierTwin =
                                      other < &access && equalTrees(other->place, access.place);
                                  return isEarlierTwin ||
                                         (isSubscript && (!other->isAffine() || isWritten(*other)));
                                }) &&
           !findNode(access.place, [](Node* node) {
             return is<Binary>(node) && (is<FloatType>(as<Expr>(node)->type()) ||
                                         as<Binary>(node)->op() == BinaryOp::Divide ||
                                         as<Binary>(node)->op() == BinaryOp::Remainder);
           });
  }

  bool isWritten(const Access& access) const {
    return std::ranges::any_of(accesses_, [&](const Access* other) {
      return other->isWrite && other->path.isSameArray(access.path);
    });
  }

  Stmt* fetch(const Access& access, const Value& iteration) const {
    Type* address = pointerTo(VoidType::make(loop_->arena()));
    Function* prefetch = libraryFunction(bench_.context.unit, "__builtin_prefetch",
                                         VoidType::make(loop_->arena()), {address});
    return b_.evaluate(
        b_.call(prefetch, {addressOf(substituted(access.place, loop_->index(), iteration))}));
  }

  /// Spatial reuse: one prefetch serves the iterations that share a line.
  void stripMine(Statements fetches, std::int64_t period) {
    Variable* inner = b_.variable(loop_->index()->name());
    const Statements body = loop_->body()->statements();
    for (Stmt* stmt : body) substitute(stmt, loop_->index(), inner);
    fetches.push_back(b_.loop(inner, loop_->index(),
                              minimum(Value(loop_->index()) + period, loop_->upper()), body));
    loop_->body()->setStatements(fetches);
    loop_->setStep(period);
  }

  For* loop_;
  Workbench& bench_;
  Builder b_;
  Dependences dependences_;
  std::vector<const Access*> accesses_;
  std::int64_t distance_;
};

}  // namespace

int insertPrefetches(Function* function, PassContext& context) {
  return versionNests(function, context, [](Workbench& bench) {
    // A row that is loaded from a table cannot be named past the table's end.
    const auto followsPointers = [](Node* node) {
      return isLoad(node) && is<PointerType>(as<Expr>(node)->type());
    };
    bool isChanged = false;
    for (For* loop : collect<For>(bench.nest.loop)) {
      if (depthOf(loop) == 1 && loop->step() == 1 && !findNode(loop, followsPointers))
        isChanged |= Prefetcher(loop, bench).run();
    }
    if (!isChanged) throw Obstacle{"none of its accesses is expected to miss the cache"};
  });
}

}  // namespace weft
