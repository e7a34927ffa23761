// Runs a statement on private copies of the array regions that it touches, as an accelerator
// would. Only store effects count: the declarations that it reads are not copied.
#include <fmt/core.h>

#include "analysis/summary/regions.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/source/passes.h"

#include <ranges>

namespace weft {
namespace {

constexpr std::int64_t kLargestOnStack = 1 << 14;

class Isolator {
 public:
  Isolator(Stmt* stmt, Workshop& shop)
      : stmt_(stmt),
        shop_(shop),
        b_(stmt),
        arena_(stmt->arena()),
        facts_(shop.preconditions.before(stmt)),
        touches_(shop.store.touchesOf(stmt)) {}

  void run() {
    Model model(stmt_, shop_.store, facts_, shop_.solver);
    std::vector<Region> regions;
    std::optional<Obstacle> obstacle;
    for (Region& region : regionsOf(model, false)) {
      try {
        settleBox(region);
        requireSoleAccess(region);
        regions.push_back(region);
      } catch (const Obstacle& found) {
        obstacle = found;
      }
    }
    if (regions.empty() || (obstacle && shop_.isPicked))
      throw obstacle.value_or(Obstacle{"it touches no array"});

    Constraints conditions;
    for (const Region& region : regions) {
      for (const Polynomial& condition : region.conditions) {
        if (!facts_.imply(condition) && !contains(conditions, condition))
          conditions.push_back(condition);
      }
    }
    if (!facts_.allow(conditions)) throw Obstacle{"it never runs"};
    // Where a loop is empty, the arrays may not be there at all.
    const auto counted = asCounted(stmt_);
    const bool mayDoMore = !counted || holds<Loop>(counted->loop->body()) ||
                           !isDeadAfter(stmt_, counted->counter, shop_.store.escapes());
    if (!conditions.empty() && mayDoMore && findNode(stmt_, [](Node* node) {
          return is<Variable>(node) && as<Variable>(node)->isStatic();
        }))
      throw Obstacle{"it has a static variable"};
    const Statements otherwise =
        !conditions.empty() && mayDoMore ? Statements{cloneWithText(stmt_)} : Statements();
    for (const Region& region : regions) isolate(region);
    replaceStatement(stmt_, [&] {
      Statements all = declarations_;
      for (const Statements& part : {copiesIn_, {stmt_}, copiesOut_, releases_})
        all.insert(all.end(), part.begin(), part.end());
      return Statements{conditions.empty() ? static_cast<Stmt*>(b_.block(all))
                                           : b_.when(allHold(conditions, arena_), all, otherwise)};
    });
  }

 private:
  /// Leaves a box that is known to lie within the array.
  void settleBox(Region& region) const {
    const Type* type = region.array->type();
    const auto isAtHand = [&](const Polynomial& end) {
      return std::ranges::all_of(end.variables(), [&](const Variable* each) {
        return each->isHidden() ? spellingOf(each, shop_.function) != nullptr
                                : lookUp(each->name(), stmt_) == declarationOf(each);
      });
    };
    region.isTight = region.isTight && std::ranges::all_of(region.conditions, isAtHand) &&
                     std::ranges::all_of(region.box, [&](const auto& side) {
                       return isAtHand(side->first) && isAtHand(side->last);
                     });
    for (std::optional<Region::Side>& side : region.box) {
      const auto* row = as<ArrayType>(type);
      if (!region.isTight && row && (row->length() > 0 || row->extent()))
        side = {0, (row->extent() ? Polynomial(row->extent()) : row->length()) - 1};
      if (!region.isTight &&
          (!row || !side || (row->length() <= 0 && !row->extent()) || !isAtHand(side->last)))
        throw Obstacle{fmt::format("Weft cannot bound the elements of '{}' that it touches",
                                   region.array->name())};
      type = elementOf(type);
    }
    if (!region.isTight) region.conditions = {}, region.isFull = false;
    if (!is<IntegerType, FloatType>(type) || type->isVolatile() || type->isAtomic())
      throw Obstacle{
          fmt::format("the elements of '{}' are not plain numbers", region.array->name())};
  }

  void requireSoleAccess(const Region& region) const {
    const Touch own =
        *std::ranges::find_if(touches_, [&](const Touch& touch) { return isOn(touch, region); });
    for (const Touch& touch : touches_) {
      const auto* element = touch.isDirect ? as<Index>(touch.site) : nullptr;
      const bool isPlain = element && is<VariableRef>(element->base()) &&
                           element->subscripts().size() == region.box.size() &&
                           canReplace(element) && !isDereference(element);

      if (isOn(touch, region)
              ? isPlain
              : !(touch.isWrite || region.isWritten) || !shop_.store.mayOverlap(touch, own))
        continue;
      throw Obstacle{fmt::format("'{}' on line {} may reach '{}' in another way", touch.spelling(),
                                 positionOf(touch.site).line, region.array->name())};
    }
    if (is<PointerType>(region.array->type()) &&
        shop_.store.mayChange(touches_, Value(region.array)))
      throw Obstacle{fmt::format("it changes '{}'", region.array->name())};
  }

  static bool isDereference(const Index* element) {
    return !isFortran(unitOf(element)) && !element->subscripts()[0]->source().hasText() &&
           !element->subscripts()[0]->isChanged() && is<IntConstant>(element->subscripts()[0]);
  }

  static bool isOn(const Touch& touch, const Region& region) {
    return touch.variable == region.array &&
           (touch.reach == Touch::Reach::Pointee || is<ArrayType>(region.array->type()));
  }

  Function* builtin(const char* name, Type* result, const std::vector<Type*>& parameters) const {
    auto* files = cast<FileSet>(shop_.unit->parent());
    for (Symbol* symbol : files->symbols()) {
      if (symbol->name() == name && is<Function>(symbol)) return as<Function>(symbol);
    }
    auto* made =
        Function::make(arena_, name, FunctionType::make(arena_, result, parameters, false, true));
    made->setLinkage(Linkage::External);
    made->setIsLibrary(true);
    files->addToSymbols(made);
    return made;
  }

  Variable* declareCopy(const Region& region, const std::vector<Value>& lengths, Type* element) {
    const std::string name = region.array->name();
    const bool isFixed =
        std::ranges::all_of(lengths, [](const Value& length) { return is<IntConstant>(length); });
    Type* type = unqualified(element);
    for (std::size_t at = lengths.size(); at-- > 0;) {
      // gfortran puts an array on the heap only if its size is not a constant.
      const bool needsName = isFortran(shop_.unit) || (!is<IntConstant>(lengths[at]) && at > 0);
      Variable* extent =
          needsName ? shop_.namer().variable(name + "_length", indexType(arena_)) : nullptr;
      if (needsName) declarations_.push_back(b_.declare(extent, clone(lengths[at].get())));
      type = ArrayType::make(arena_, type, needsName ? -1 : constantOf(lengths[at]).value_or(-1),
                             extent);
    }
    if (isFortran(shop_.unit) || (isFixed && bytesOf(type) <= kLargestOnStack)) {
      declarations_.push_back(b_.declare(shop_.namer().variable(name + "_copy", type)));
      return cast<Declare>(declarations_.back())->variable();
    }
    Type* nothing = VoidType::make(arena_);
    Type* size = integerType(arena_, 64, false);
    Variable* copy = shop_.namer().variable(name + "_copy", pointerTo(elementOf(type)));
    const auto call = [&](Function* function, Expr* argument) {
      Expr* made = b_.call(function, {argument});
      if (auto* conversion = as<Convert>(made->operands()[1])) conversion->setIsImplicit(true);
      return made;
    };
    auto* memory = Convert::make(arena_, copy->type(),
                                 call(builtin("__builtin_malloc", pointerTo(nothing), {size}),
                                      clone(lengths[0].get()) * sizeOf(elementOf(type))));
    memory->setIsImplicit(true);
    declarations_.push_back(b_.declare(copy, memory));
    copiesIn_.insert(copiesIn_.begin(),
                     b_.when(logicalNot(copy),
                             {b_.evaluate(b_.call(builtin("__builtin_abort", nothing, {}), {}))}));
    releases_.push_back(
        b_.evaluate(call(builtin("__builtin_free", nothing, {pointerTo(nothing)}), Value(copy))));
    return copy;
  }

  Stmt* copying(const Region& region, Variable* copy, const std::vector<Value>& lengths,
                bool isInward) {
    while (counters_.size() < lengths.size()) counters_.push_back(shop_.namer().fresh("k"));
    std::vector<Variable*> counters;
    Value outer = region.array;
    Value inner = copy;
    for (const std::optional<Region::Side>& side : region.box) {
      Variable* counter = counters.emplace_back(b_.variable(counters_[counters.size()]));
      counter->setIsHidden(isFortran(shop_.unit));
      outer = outer[(counter + side->first).toValue(arena_)];
      inner = inner[counter];
    }
    Stmt* code = isInward ? b_.assign(inner, outer) : b_.assign(outer, inner);
    for (std::size_t at = counters.size(); at-- > 0;)
      code = newLoop(counters[at], 0, less(counters[at], clone(lengths[at].get())), 1, {code});
    return code;
  }

  void isolate(const Region& region) {
    std::vector<Value> lengths;
    Type* element = region.array->type();
    for (const std::optional<Region::Side>& side : region.box) {
      lengths.push_back((side->last - side->first + 1).toValue(arena_));
      element = elementOf(element);
    }
    Variable* copy = declareCopy(region, lengths, element);
    if (region.isRead || !region.isFull) copiesIn_.push_back(copying(region, copy, lengths, true));
    if (region.isWritten) copiesOut_.push_back(copying(region, copy, lengths, false));
    // Inner subscripts go first, as they may be elements of the same array.
    const std::vector<Index*> elements = collect<Index>(stmt_);
    for (Index* use : std::views::reverse(elements)) {
      if (variableOf(use->base()) != region.array || !isMemoryAccess(use)) continue;
      Value place = copy;
      std::vector<Expr*> subscripts = use->subscripts();
      for (std::size_t side = 0; side < subscripts.size(); ++side) {
        const Polynomial& first = region.box[side]->first;
        const auto shift = first.asConstant();
        subscripts[side] =
            isFortran(shop_.unit) ? normalized(toIndex(subscripts[side]) - first.toValue(arena_))
            : shift == 0          ? Value(cloneWithText(subscripts[side]))
            : shift && std::abs(*shift) < INT16_MAX && bitsOf(subscripts[side]->type()) >= 32
                ? offset(subscripts[side], -*shift)
                : converted(indexType(arena_), kept(subscripts[side])) - first.toValue(arena_);
      }
      use->replaceWith(Index::make(arena_, unqualified(element), place, subscripts));
    }
  }

  Stmt* stmt_;
  Workshop& shop_;
  Builder b_;
  Arena& arena_;
  Facts facts_;
  std::vector<Touch> touches_;
  std::vector<std::string> counters_;
  Statements declarations_;
  Statements copiesIn_;
  Statements copiesOut_;
  Statements releases_;
};

}  // namespace

void isolateStatement(Stmt* stmt, Workshop& shop) {
  if (is<Declare, DeclareType>(stmt) || findNote(stmt, kPhraseNote))
    throw Obstacle{"it declares what later code may use"};
  if (holds<Label, Goto, ComputedGoto, Return, OpaqueStmt>(stmt) || findNode(stmt, [&](Node* node) {
        return is<Break, Continue, Case>(node) && !isBoundWithin(node, stmt);
      }))
    throw Obstacle{"a jump could pass its copying"};
  if (std::ranges::count(shop.store.touchesOf(stmt), Touch::Reach::Everything, &Touch::reach) > 0 ||
      usesAny(shop.unit, {"feenableexcept"}))
    throw Obstacle{"it has effects that Weft cannot see"};
  Isolator(stmt, shop).run();
}

}  // namespace weft
