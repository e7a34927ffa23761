#include "transform/profile/instrument.h"

#include <fmt/core.h>

#include "analysis/effects/library.h"
#include "analysis/profile/attach.h"
#include "analysis/profile/paths.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/lower/symbols.h"

namespace weft {
namespace {

using profile::PathGraph;

/// The words of a table before those of its calls.
constexpr std::int64_t kHeader = 4;

/// Puts `wrap(expr)` where `expr` stands, without copying it.
void wrapInPlace(Expr* expr, const std::function<Expr*(Expr*)>& wrap) {
  Node* stand = expr->replaceWith(Builder(expr).truth(false));
  stand->replaceWith(wrap(expr));
}

Expr* sequence(Expr* first, Expr* second) {
  return Binary::make(first->arena(), second->type(), BinaryOp::Comma, first, second);
}

Expr* effectOf(Stmt* evaluation) { return cast<Evaluate>(evaluation)->expression(); }

class PathCounter {
 public:
  PathCounter(Unit* unit, const std::string& path)
      : unit_(unit),
        arena_(unit->arena()),
        b_(arena_),
        words_(pointerTo(indexType(arena_))),
        character_(qualified(IntegerType::make(arena_, "char", 8, true), true, false, false)),
        path_(path) {}

  void run() {
    site_ = global("weft_site", words_, Linkage::External);
    site_->setIsThreadLocal(true);
    site_->setAttributes("__attribute__((tls_model(\"initial-exec\")))");
    functions_ = global("weft_functions", arrayOf(character_, -1), Linkage::Internal);
    findTable_ = runtime("weft_table", words_, {words_, pointerTo(character_)});
    std::vector<Function*> counted = definedFunctions(unit_);
    std::erase_if(counted, [](const Function* function) {
      // An inline definition with external linkage cannot name what is static.
      const bool isBorrowed = function->isInline() && function->linkage() == Linkage::External;
      return isBorrowed || !profile::hasKnownFlow(function);
    });
    for (const Function* function : counted) plans_.emplace(function, function);
    findWhoIsGivenTables();
    // The second time, each line knows where the others start.
    for (int round = 0; round < 2; ++round) {
      lines_.clear();
      for (const Function* function : counted) describe(function);
    }
    for (Function* function : counted) instrument(function);
    for (Function* function : counted) retype(function);
    functions_->setType(arrayOf(character_, std::ssize(lines_) + 1));
    functions_->setInitializer(StringConstant::make(arena_, functions_->type(), lines_));
    addConstructor();
  }

 private:
  struct Plan {
    explicit Plan(const Function* function) : graph(function), calls(profile::sitesOf(function)) {}

    PathGraph graph;
    std::vector<Call*> calls;
    /// Where its description starts.
    std::int64_t line = 0;
    /// Whether callers pass it its table, which spares a small function the look-up.
    bool isGivenTable = false;
  };

  void findWhoIsGivenTables() {
    constexpr std::int64_t kMostPaths = 200;
    for (auto& [function, plan] : plans_) {
      const FunctionType* type = function->type();
      plan.isGivenTable =
          function->linkage() == Linkage::Internal && type->hasPrototype() && !type->isVariadic() &&
          plan.graph.paths <= kMostPaths && !isFortran(unit_) &&
          !std::ranges::any_of(std::array{"constructor", "destructor", "used"},
                               [&](const char* name) {
                                 return function->attributes().find(name) != std::string::npos;
                               });
    }
    std::string attributes;
    walk(unit_->parent(), [&](Node* node) {
      if (is<Symbol>(node)) attributes += as<Symbol>(node)->attributes();
      const auto plan =
          is<FunctionRef>(node) ? plans_.find(as<FunctionRef>(node)->function()) : plans_.end();
      if (plan == plans_.end()) return;
      const auto caller = plans_.find(enclosing<Function>(node));
      auto* call = as<Call>(node->parent());
      plan->second.isGivenTable &= caller != plans_.end() && call && call->callee() == node &&
                                   call->arguments().size() == plan->first->parameters().size() &&
                                   contains(caller->second.calls, call);
    });
    // As by `alias` and `cleanup`.
    const std::set<std::string> named = identifiersIn(attributes);
    for (auto& [function, plan] : plans_) plan.isGivenTable &= !named.contains(function->name());
  }

  const Plan* givenTableBy(const Call* call) const {
    const auto found = plans_.find(calleeOf(call));
    return found != plans_.end() && found->second.isGivenTable ? &found->second : nullptr;
  }

  /// After the bar come the calls whose tables are made with this one's, and their callees' lines.
  void describe(const Function* function) {
    Plan& plan = plans_.at(function);
    plan.line = std::ssize(lines_);
    lines_ += fmt::format("{} {} {} {} {} paths|", profile::keyOf(function), plan.calls.size(),
                          plan.graph.paths, plan.graph.blocks[PathGraph::kEntry].paths,
                          meanCyclesOf(plan.graph));
    for (std::size_t at = 0; at < plan.calls.size(); ++at) {
      if (const Plan* callee = givenTableBy(plan.calls[at]))
        lines_ += fmt::format(" {} {:+09}", at, callee->line - plan.line);
    }
    lines_ += '\n';
  }

  void retype(Function* function) const {
    constexpr std::size_t kFewBlocks = 24;
    const Plan& plan = plans_.at(function);
    if (plan.isGivenTable) {
      function->setType(withTable(function->type()));
      // The counters should not keep the host from inlining it.
      if (plan.graph.blocks.size() <= kFewBlocks && function->attributes().empty())
        function->setIsInline(true);
    }
    for (FunctionRef* use : collect<FunctionRef>(function)) {
      if (is<Call>(use->parent()) && givenTableBy(as<Call>(use->parent())) &&
          as<Call>(use->parent())->callee() == use)
        use->setType(pointerTo(withTable(cast<FunctionType>(elementOf(use->type())))));
    }
  }

  FunctionType* withTable(const FunctionType* type) const {
    std::vector<Type*> parameters = type->parameters();
    parameters.push_back(words_);
    return FunctionType::make(arena_, type->result(), parameters, false, type->hasPrototype());
  }

  Variable* global(const std::string& name, Type* type, Linkage linkage) {
    auto* variable = Variable::make(arena_, name, type);
    variable->setIsStatic(true);
    variable->setLinkage(linkage);
    if (linkage == Linkage::Internal) variable->setHome(unit_);
    addToUnit(unit_, variable);
    return variable;
  }

  Function* runtime(const std::string& name, Type* result, const std::vector<Type*>& parameters) {
    Function* function = libraryFunction(unit_, name, result, parameters);
    function->addToAnnotations(Note::make(arena_, "runtime", ""));
    return function;
  }

  void addConstructor() {
    Type* nothing = VoidType::make(arena_);
    Type* text = pointerTo(character_);
    Variable* room = global("weft_unit_room", arrayOf(indexType(arena_), 3), Linkage::Internal);
    Expr* path = StringConstant::make(arena_, arrayOf(character_, std::ssize(path_) + 1), path_);
    auto* start = Function::make(arena_, "weft_start_counting",
                                 FunctionType::make(arena_, nothing, {}, false, true));
    start->setLinkage(Linkage::Internal);
    start->setHome(unit_);
    start->setAttributes("__attribute__((constructor(101)))");
    start->setBody(b_.block({b_.evaluate(b_.call(
        runtime("weft_register", nothing, {words_, text, text}), {room, path, functions_}))}));
    addToUnit(unit_, start);
  }

  void instrument(Function* function) {
    const auto& [graph, calls, lineStart, isGivenTable] = plans_.at(function);
    const std::vector<Return*> exits = collect<Return>(function);
    const Value line = convert(pointerTo(character_), functions_) + lineStart;
    firstCounter_ = kHeader + 2 * std::ssize(calls);
    Statements start;
    if (isGivenTable) {
      function->addToParameters(table_ = b_.variable("table", words_));
    } else {
      const Value site = b_.let(start, "site", site_);
      table_ = b_.let(start, "table", convert(words_, site[0]));
      start.push_back(b_.when(unequal(Value(table_)[0], toIndex(line)),
                              {b_.assign(table_, b_.call(findTable_, {site, line}))}));
    }
    number_ = b_.let(start, "path", b_.integer(0));

    for (std::size_t at = calls.size(); at-- > 0;) announce(calls, at);
    for (const PathGraph::Block& block : graph.blocks) markBlock(block);
    for (const PathGraph::Block& block : graph.blocks) markCases(graph, block);
    for (Return* exit : exits) {
      if (!enclosing<BlockExpr>(exit)) exit->insertBefore(count());
    }
    for (const Statements& part : {function->body()->statements(), {count()}})
      start.insert(start.end(), part.begin(), part.end());
    function->body()->setStatements(start);
  }

  static std::int64_t meanCyclesOf(const PathGraph& graph) {
    profile::Spectrum even;
    for (std::int64_t path = 0; path < graph.paths; ++path) even[path] = 1;
    const profile::FlowCounts counts = graph.countsOf(even);
    double sum = 0;
    for (std::size_t at = 0; at < graph.blocks.size(); ++at)
      sum += counts.blocks[at] * static_cast<double>(graph.blocks[at].cycles());
    return static_cast<std::int64_t>(sum) / graph.paths;
  }

  Stmt* count() const { return b_.add(Value(table_)[Value(number_) + firstCounter_], 1); }

  /// A test may have been wrapped already.
  Expr* outermostOf(Expr* step) const {
    while (wrappers_.contains(as<Expr>(step->parent()))) step = as<Expr>(step->parent());
    return step;
  }

  void markBlock(const PathGraph::Block& block) {
    if (block.steps.empty() || block.paths == 0) return;
    if (block.isTest) {
      wrapInPlace(outermostOf(cast<Expr>(block.steps.back())), [&](Expr* test) {
        Expr* taken =
            sequence(effectOf(b_.add(number_, block.successors[1].increment)), b_.truth(true));
        Expr* both = Binary::make(arena_, intType(arena_), BinaryOp::And, test, taken);
        wrappers_.insert(both);
        return is<IntegerType>(test->type())
                   ? *wrappers_.insert(convert(test->type(), both).get()).first
                   : both;
      });
    }
    if (block.isCut) atStartOf(block, {count(), b_.assign(number_, block.firstPath)});
  }

  /// What falls into a case first takes off what the case adds.
  void markCases(const PathGraph& graph, const PathGraph::Block& block) const {
    for (const PathGraph::Edge& edge : block.successors) {
      if (block.isTest || edge.increment == 0) continue;
      Node* target = graph.blocks[edge.to].steps.at(0);
      target->insertBefore(b_.add(number_, -edge.increment));
      target->insertAfter(b_.add(number_, edge.increment));
    }
  }

  void atStartOf(const PathGraph::Block& block, const Statements& steps) {
    Node* first = block.steps[0];
    if (auto* expr = as<Expr>(first))
      return wrapInPlace(outermostOf(expr), [&](Expr* value) {
        return sequence(sequence(effectOf(steps[0]), effectOf(steps[1])), value);
      });
    is<Label, Case>(first) ? first->insertAfter(b_.block(steps))
                           : first->insertBefore(b_.block(steps));
  }

  /// Tells the callee which call this is, once more after each call among its operands.
  void announce(const std::vector<Call*>& calls, std::size_t number) {
    const auto tell = [&](std::size_t at) {
      return b_.assign(site_, Value(table_) + (kHeader + 2 * static_cast<std::int64_t>(at)));
    };
    if (givenTableBy(calls[number]))
      calls[number]->addToArguments(
          convert(words_, Value(table_)[kHeader + 2 * static_cast<std::int64_t>(number)]));
    const Call* outer = enclosing<Call>(calls[number]);
    while (outer && (!contains(std::span(calls).first(number), outer) || givenTableBy(outer)))
      outer = enclosing<Call>(outer);
    wrapInPlace(calls[number], [&](Expr* call) -> Expr* {
      Expr* told = givenTableBy(as<Call>(call)) ? call : sequence(effectOf(tell(number)), call);
      if (outer != nullptr && !is<VoidType>(call->type())) {
        Statements steps;
        Variable* result = b_.let(steps, "result", told);
        steps.insert(steps.end(),
                     {tell(std::ranges::find(calls, outer) - calls.begin()), b_.evaluate(result)});
        return BlockExpr::make(arena_, result->type(), b_.block(steps));
      }
      if (told != call) wrappers_.insert(told);
      return told;
    });
  }

  Unit* unit_;
  Arena& arena_;
  Builder b_;
  Type* words_;
  Type* character_;
  std::string path_;
  std::string lines_;
  std::unordered_map<const Function*, Plan> plans_;
  Variable* site_ = nullptr;
  Variable* functions_ = nullptr;
  Function* findTable_ = nullptr;
  // Of the function in hand.
  Variable* table_ = nullptr;
  Variable* number_ = nullptr;
  std::int64_t firstCounter_ = 0;
  std::unordered_set<Expr*> wrappers_;
};

}  // namespace

void countPaths(Unit* unit, const std::string& path) { PathCounter(unit, path).run(); }

}  // namespace weft
