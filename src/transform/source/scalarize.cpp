// Keeps an element in a scalar: through a whole loop that updates it, or through a run of
// statements that use it more than once. Declarations in between do not matter.
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

/// Whether two elements of one array differ by a constant in some subscript.
bool areApart(const Expr* one, const Expr* other) {
  const Path left = pathOf(one);
  const Path right = pathOf(other);
  if (!left.isSameArray(right) || left.lastLoad > 0) return false;
  for (std::size_t at = 0; at < std::min(left.distinctSteps(), right.distinctSteps()); ++at) {
    const auto a = left.steps[at].subscript ? polynomialOf(left.steps[at].subscript) : std::nullopt;
    const auto b =
        right.steps[at].subscript ? polynomialOf(right.steps[at].subscript) : std::nullopt;
    if (a && b && (*a - *b).asConstant().value_or(0) != 0) return true;
  }
  return areEvidentlyApart(left, right);
}

bool isElement(const Expr* expr) {
  return is<Index>(expr) && isMemoryAccess(expr) && is<IntegerType, FloatType>(expr->type()) &&
         isPure(expr) && pathOf(expr).root && !holds<Call, Temporary>(expr);
}

class Scalarizer {
 public:
  Scalarizer(Loop* loop, Workshop& shop) : loop_(loop), shop_(shop), b_(loop) {}

  void run() {
    const auto counted = asCounted(loop_);
    const bool canGuard = counted && !mentions(counted->first, counted->counter) &&
                          isDeadAfter(loop_, counted->counter, shop_.store.escapes()) &&
                          meansTheSameAt(counted->bound, loop_);
    const std::vector<Index*> places = collect<Index>(loop_->body());
    bool isChanged = false;
    for (Index* place : places) {
      if (!isWithin(place, loop_) || !isElement(place)) continue;
      isChanged |= (canGuard && keepThroughLoop(place)) || keepThroughRun(place);
    }
    if (!isChanged) throw Obstacle{"no element is used again with nothing else touching it"};
    if (!before_.empty()) surround(loop_, before_, after_, true, shop_);
  }

 private:
  /// The uses of `place` in `code`, if nothing else there can touch it or move it.
  std::vector<Expr*> soleUses(const Index* place, const Statements& code) const {
    std::vector<Touch> touches;
    for (const Stmt* stmt : code)
      std::ranges::move(shop_.store.touchesOf(stmt), std::back_inserter(touches));
    std::vector<Touch> parts = shop_.store.touchesOf(place);
    const Touch own = parts.back();
    std::erase_if(parts, [&](const Touch& part) { return part.site == place; });
    std::vector<Expr*> uses;
    for (const Touch& touch : touches) {
      auto* site = touch.isDirect ? as<Expr>(touch.site) : nullptr;
      const auto isMovedBy = [&](const Touch& part) {
        return touch.isWrite && shop_.store.mayOverlap(touch, part);
      };
      if (std::ranges::any_of(parts, isMovedBy) || touch.reach == Touch::Reach::Everything)
        return {};
      if (site && equalTrees(site, place)) {
        if (!canReplace(site)) return {};
        if (uses.empty() || uses.back() != site) uses.push_back(site);
      } else if (shop_.store.mayOverlap(touch, own) && !(site && areApart(site, place))) {
        return {};
      }
    }
    return uses;
  }

  /// It must not be read or written where it was not before, as it may not be there.
  bool isSafe(const std::vector<Expr*>& uses, const Stmt* first) const {
    const auto isSure = [&](const Expr* use) { return isSureToRun(use, first, shop_.store); };
    const auto isSureWrite = [&](const Expr* use) { return isWritten(use) && isSure(use); };
    return std::ranges::any_of(uses, isWritten) ? std::ranges::any_of(uses, isSureWrite)
                                                : std::ranges::any_of(uses, isSure);
  }

  static bool isWritten(const Expr* use) { return roleOf(use) == Role::Written; }

  /// Returns the declaration and the copy back, if there is to be one.
  std::pair<Declare*, Stmt*> replace(const Index* place, const std::vector<Expr*>& uses) {
    Variable* scalar = shop_.namer().variable(pathOf(place).root->name() + "_value", place->type());
    Declare* load = b_.declare(scalar, kept(place));
    Stmt* store =
        std::ranges::any_of(uses, isWritten) ? b_.assign(cloneWithText(place), scalar) : nullptr;
    carryMentions(place, load);
    if (store != nullptr) carryMentions(place, store);
    for (Expr* use : uses) replaceExpression(use, Value(scalar));
    return {load, store};
  }

  bool keepThroughLoop(const Index* place) {
    const std::vector<Expr*> uses =
        meansTheSameAt(place, loop_) ? soleUses(place, {loop_}) : std::vector<Expr*>();
    const auto isInBody = [&](const Expr* use) { return isWithin(use, loop_->body()); };
    if (std::ranges::none_of(uses, isWritten) || !std::ranges::all_of(uses, isInBody) ||
        !isSafe(uses, loop_->body()->statements()[0]) || holds<Goto, Return, ComputedGoto>(loop_))
      return false;
    const auto [load, store] = replace(place, uses);
    before_.push_back(load);
    after_.push_back(store);
    return true;
  }

  bool keepThroughRun(const Index* place) {
    Stmt* first = enclosing<Stmt>(place);
    if (!isEditable(first) || findNote(first, kPhraseNote)) return false;
    const Statements all = cast<Block>(first->parent())->statements();
    const auto begin = std::ranges::find(all, first);
    auto end = begin;
    for (auto at = begin;
         at != all.end() && !holds<Break, Continue, Goto, ComputedGoto, Return, Label, Case>(*at);
         ++at) {
      const bool usesIt = findNode(*at, [&](Node* node) { return equalTrees(node, place); });
      if (usesIt && !findNote(*at, kJoinedNote) && meansTheSameAt(place, *at) &&
          !soleUses(place, {begin, at + 1}).empty())
        end = at + 1;
    }
    if (end - begin < 2) return false;
    const std::vector<Expr*> uses = soleUses(place, {begin, end});
    if (!isSafe(uses, first) || (uses.size() == 2 && is<Declare>(place->parent()))) return false;
    const Assign* start = assignmentOf(first);
    const bool isSetFirst = start && start->target() == uses[0];
    const auto [load, store] = replace(place, uses);
    if (store != nullptr) end[-1]->insertAfter(store);
    first->insertBefore(load);
    if (isSetFirst) {
      carryMentions(start->value(), load);
      load->setValue(cloneWithText(start->value()));
      load->setSource(first->source());
      first->detach();
    }
    return true;
  }

  Loop* loop_;
  Workshop& shop_;
  Builder b_;
  Statements before_;
  Statements after_;
};

}  // namespace

void scalarize(Stmt* loop, Workshop& shop) {
  if (holds<Label>(loop) ||
      findNode(loop, [&](Node* node) { return is<Case>(node) && !isBoundWithin(node, loop); }))
    throw Obstacle{"a jump may lead into it"};
  if (findNote(loop, kPhraseNote) || !canReprint(loop) || usesAny(shop.unit, {"feenableexcept"}))
    throw Obstacle{"its text cannot be taken apart, or a trap could stop it midway"};
  Scalarizer(cast<Loop>(loop), shop).run();
}

}  // namespace weft
