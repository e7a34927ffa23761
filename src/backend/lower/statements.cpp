// Statements, and the function as a whole.
#include "analysis/effects/library.h"
#include "analysis/preconditions/preconditions.h"
#include "analysis/profile/counts.nodes.h"
#include "backend/lower/elements.h"
#include "backend/lower/lowerer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/visit.h"
#include "support/text.h"

namespace weft {
namespace {

using enum BinaryOp;

constexpr std::size_t kFewestInTable = 5;

/// 0 without a profile.
float executionsOf(const Annotated* node) {
  const auto* seen = annotationOf<profile::Executions>(node);
  return seen ? static_cast<float>(seen->count()) : 0;
}

double executionsOf(std::span<const Case* const> cases) {
  double sum = 0;
  for (const Case* each : cases) sum += executionsOf(each);
  return sum;
}

/// Whether the block ends the program, or jumps far on an error.
bool isCold(const Block* block) {
  const std::vector<Stmt*> all = block->statements();
  const auto* call = all.empty() || !is<Evaluate>(all.back())
                         ? nullptr
                         : as<Call>(as<Evaluate>(all.back())->expression());
  return call && calleeOf(call) &&
         (endsProgram(calleeOf(call)) || attributeOf(calleeOf(call), "cold"));
}

}  // namespace

quads::Procedure lower(const Function* function, Module& module, int number) {
  return Lowerer(function, module, number).run();
}

Lowerer::Lowerer(const Function* function, Module& module, int number)
    : function_(function),
      module_(module),
      target_(module.target),
      arena_(function->arena()),
      number_(number),
      out_(procedure_, module.target.traits.word),
      at_(function) {}

quads::Procedure Lowerer::run() {
  procedure_.name = module_.use(function_).name;
  procedure_.returnsTwice = returnsTwice(function_);
  out_.line = function_->source().line;
  activations_.push_back({.function = function_,
                          .escapes = Escapes(function_),
                          .onReturn = newLabel(),
                          .result = holderFor(function_->type()->result(), "result")});
  std::vector<int> addressed;
  std::vector<float> weights;
  for (const LabelAddress* address : collect<LabelAddress>(function_)) {
    if (!holds<ComputedGoto>(function_))
      refuseConstruct(address, "the address of a label that is never jumped to");
    if (!contains(addressed, labelOf(address->label())))
      addressed.push_back(labelOf(address->label())),
          weights.push_back(executionsOf(address->label()));
    module_.labelNames[address->label()] =
        Module::labelPrefixOf(number_) + std::to_string(labelOf(address->label()));
  }
  enter();
  const bool hasVariableLengths = findNode(function_->body(), [](Node* node) {
    return is<Variable>(node) && is<ArrayType>(as<Variable>(node)->type()) &&
           !extentsOf(as<Variable>(node)->type()).empty();
  });
  // What `alloca` gives must last, and then nothing below it is released either.
  const bool allocates = findNode(function_, [](Node* node) {
    return is<FunctionRef>(node) &&
           as<FunctionRef>(node)->function()->name().find("alloca") != std::string::npos;
  });
  if (hasVariableLengths && !allocates)
    stackLevels_.push_back(out_.compute(Op::SaveStack, out_.word, {}));
  statement(function_->body(), {});
  if (procedure_.name == "main" && is<IntegerType>(here().result.type))
    store(here().result, number(here().result.type, 0));
  out_.place(here().onReturn);
  leave();
  if (computedJump_) {
    out_.place(computedJump_->first);
    if (weights.empty() || std::ranges::max(weights) == 0) weights.clear();
    out_.add(
        {.op = Op::JumpTo, .a = computedJump_->second, .targets = addressed, .weights = weights});
  }
  return std::move(procedure_);
}

int Lowerer::labelOf(const Node* target) {
  const auto [entry, isNew] = here().labels.try_emplace(target);
  if (isNew) entry->second = newLabel();
  return entry->second;
}

void Lowerer::statement(const Stmt* stmt, const Exits& exits) {
  if (stmt->source().file != nullptr) at_ = stmt, out_.line = stmt->source().line;
  exits_ = exits;
  if (const auto* block = as<Block>(stmt)) {
    const std::size_t levels = stackLevels_.size();
    for (const Stmt* each : block->statements()) statement(each, exits);
    stackLevels_.resize(levels);
  } else if (const auto* evaluate = as<Evaluate>(stmt)) {
    value(evaluate->expression());
  } else if (const auto* branch = as<If>(stmt)) {
    const int otherwise = newLabel();
    const int done = newLabel();
    // The dead side of a constant test may name what the linker will not find.
    const auto known = constantOf(branch->condition());
    if (known && !holds<Label, Case>(branch))
      return statement(*known != 0 ? branch->whenTrue() : branch->whenFalse(), exits);
    jumpIf(branch->condition(), false, otherwise, isCold(branch->whenTrue()) ? 1 : 0);
    statement(branch->whenTrue(), exits);
    if (!branch->whenFalse()->statements().empty()) out_.jump(done);
    out_.place(otherwise);
    statement(branch->whenFalse(), exits);
    out_.place(done);
  } else if (const auto* versioned = as<Versioned>(stmt)) {
    const int original = newLabel();
    const int done = newLabel();
    statement(versioned->fast(), {exits.onBreak, exits.onContinue, original});
    out_.jump(done);
    out_.place(original);
    statement(versioned->original(), exits);
    out_.place(done);
  } else if (is<Label, Case>(stmt)) {
    out_.place(labelOf(stmt));
  } else if (!visit(
                 const_cast<Stmt*>(stmt), [&](Declare* s) { declaration(s); },
                 [&](Loop* s) { loop(s, exits); }, [&](For* s) { countedLoop(s, exits); },
                 [&](Switch* s) { switchOn(s, exits); }, [&](Assembly* s) { assembly(s); },
                 [](DeclareType*) {},
                 [&](Require* s) { jumpIf(s->condition(), false, exits.onGivingUp); })) {
    jump(stmt, exits);
  }
}

void Lowerer::jump(const Stmt* stmt, const Exits& exits) {
  if (const auto* exit = as<Return>(stmt)) {
    if (exit->value() != nullptr) {
      const Datum result = value(exit->value());
      if (!is<VoidType>(result.type)) store(here().result, convert(here().result.type, result));
    }
    return out_.jump(here().onReturn);
  }
  if (const auto* computed = as<ComputedGoto>(stmt)) {
    if (!computedJump_) computedJump_ = {newLabel(), out_.fresh(out_.word)};
    out_.copy(computedJump_->second, value(computed->address()).low);
    return out_.jump(computedJump_->first);
  }
  if (!is<Goto, Break, Continue>(stmt))
    refuseConstruct(stmt, is<OpaqueStmt>(stmt) ? as<OpaqueStmt>(stmt)->description()
                                               : std::string(stmt->kind().name));
  out_.jump(is<Goto>(stmt)    ? labelOf(as<Goto>(stmt)->label())
            : is<Break>(stmt) ? exits.onBreak
                              : exits.onContinue);
}

void Lowerer::declaration(const Declare* declare) {
  const Variable* variable = declare->variable();
  Type* type = variable->type();
  if (variable->isStatic()) return;
  if (is<ArrayType>(type) && !sizeOf(type).isConstant()) {
    // It takes the place of whatever lay below the arrays in scope, which frees that.
    const Operand bytes = sizeOf(type);
    if (!stackLevels_.empty())
      out_.add({.op = Op::RestoreStack, .mode = out_.word, .a = stackLevels_.back()});
    here().places[variable] = behind(allocate(bytes, module_.alignmentOf(variable)), type);
    if (!stackLevels_.empty()) stackLevels_.push_back(out_.compute(Op::SaveStack, out_.word, {}));
    return;
  }
  this->declare(variable);
  if (declare->value() != nullptr) initialize(placeOf(variable, declare), declare->value());
}

void Lowerer::loopBody(const Block* body, const Exits& exits) {
  auto outer = std::move(elements_);
  elements_.clear();
  if (target_.isInOrder) elements_ = elementsIn(body, here().escapes, arrays_);
  statement(body, exits);
  elements_ = std::move(outer);
}

void Lowerer::loop(const Loop* loop, Exits exits) {
  for (const Stmt* each : loop->setup()) statement(each, exits);
  const Expr* condition = loop->condition();
  const int top = newLabel();
  const int test = newLabel();
  exits.onBreak = newLabel();
  exits.onContinue = newLabel();
  // A copy of the test before the loop leaves one jump in it, and a body that is sure to run.
  if (condition && loop->testsFirst())
    holds<BlockExpr>(condition) ? out_.jump(test) : jumpIf(condition, false, exits.onBreak);
  out_.place(top);
  loopBody(loop->body(), exits);
  out_.place(exits.onContinue);
  if (loop->source().file != nullptr) out_.line = loop->source().line;
  if (loop->step() != nullptr) value(loop->step());
  out_.place(test);
  condition ? jumpIf(condition, true, top) : out_.jump(top);
  out_.place(exits.onBreak);
}

void Lowerer::countedLoop(const For* loop, Exits exits) {
  const Place index = declare(loop->index());
  const Datum upper = copyOf(value(loop->upper()));
  const int top = newLabel();
  exits.onBreak = newLabel();
  exits.onContinue = newLabel();
  store(index, value(loop->lower()));
  compare(Less, load(index), upper, false, exits.onBreak);
  out_.place(top);
  loopBody(loop->body(), exits);
  out_.place(exits.onContinue);
  store(index, operate(Add, upper.type, load(index), number(upper.type, loop->step()), false));
  compare(Less, load(index), upper, true, top);
  out_.place(exits.onBreak);
}

void Lowerer::switchOn(const Switch* choice, Exits exits) {
  const Datum chosen = copyOf(value(choice->value()));
  exits.onBreak = newLabel();
  int otherwise = exits.onBreak;
  double misses = executionsOf(choice);
  std::vector<const Case*> cases;
  for (const Case* each : collect<Case>(choice->body())) {
    if (enclosing<Switch>(each) == choice)
      each->low() ? cases.push_back(each)
                  : void((otherwise = labelOf(each), misses = executionsOf(each)));
  }
  std::ranges::sort(cases, {}, [&](const Case* each) {
    const std::int64_t low = wrapTo(chosen.type, constantOf(each->low()).value());
    return isSignedInteger(chosen.type) ? low : low ^ INT64_MIN;
  });
  // A case that takes most of what is left gets a test of its own first.
  while (!cases.empty()) {
    const auto most =
        std::ranges::max_element(cases, {}, [](const Case* each) { return executionsOf(each); });
    const double rest = executionsOf(cases) + misses - executionsOf(*most);
    if (executionsOf(*most) <= (cases.size() < kFewestInTable ? 0 : rest)) break;
    const int past = newLabel();
    dispatch(chosen, {most, 1}, past, rest);
    out_.place(past);
    cases.erase(most);
  }
  dispatch(chosen, cases, otherwise, misses);
  statement(choice->body(), exits);
  out_.place(exits.onBreak);
}

/// By a table where the sorted cases lie close, else by halving them.
void Lowerer::dispatch(const Datum& chosen, std::span<const Case* const> cases, int otherwise,
                       double misses) {
  double hits = executionsOf(cases);
  Type* type = chosen.type;
  const auto lowOf = [&](const Case* each) {
    return wrapTo(type, constantOf(each->low()).value());
  };
  const auto highOf = [&](const Case* each) {
    return each->high() ? wrapTo(type, constantOf(each->high()).value()) : lowOf(each);
  };
  const auto distanceFrom = [&](const Case* each) {
    return convert(integer(bitsOf(type), false), operate(Subtract, chosen, lowOf(each)));
  };
  const std::uint64_t span =
      cases.empty() ? 0 : static_cast<std::uint64_t>(highOf(cases.back())) - lowOf(cases.front());
  if (cases.size() >= kFewestInTable && span < 6 * cases.size()) {
    const Datum distance = distanceFrom(cases.front());
    compare(Greater, distance, number(distance.type, static_cast<std::int64_t>(span)), true,
            otherwise);
    weighLastBranch(misses, hits);
    std::vector<int> targets(span + 1, otherwise);
    std::vector<float> weights(hits > 0 ? span + 1 : 0);
    for (const Case* each : hits > 0 ? cases : cases.first(0))
      weights[lowOf(each) - lowOf(cases.front())] = executionsOf(each);
    for (const Case* each : cases)
      std::fill(&targets[lowOf(each) - lowOf(cases.front())],
                &targets[highOf(each) - lowOf(cases.front())] + 1, labelOf(each));
    out_.add({.op = Op::Table,
              .mode = out_.word,
              .a = asWord(distance),
              .targets = targets,
              .weights = weights});
  } else if (cases.size() >= kFewestInTable) {
    const int upper = newLabel();
    compare(GreaterEqual, chosen, number(type, lowOf(cases[cases.size() / 2])), true, upper);
    const double below = executionsOf(cases.first(cases.size() / 2));
    weighLastBranch(hits - below + misses / 2, below + misses / 2);
    dispatch(chosen, cases.first(cases.size() / 2), otherwise, misses / 2);
    out_.place(upper);
    dispatch(chosen, cases.subspan(cases.size() / 2), otherwise, misses / 2);
  } else {
    for (const Case* each : cases) {
      const Datum tested = each->high() ? distanceFrom(each) : chosen;
      const std::uint64_t limit =
          each->high() ? static_cast<std::uint64_t>(highOf(each)) - lowOf(each) : lowOf(each);
      compare(each->high() ? LessEqual : Equal, tested,
              number(tested.type, static_cast<std::int64_t>(limit)), true, labelOf(each));
      hits -= executionsOf(each);
      weighLastBranch(executionsOf(each), hits + misses);
    }
    out_.jump(otherwise);
  }
}

/// Only that without instructions, which hides values from the optimizer.
void Lowerer::assembly(const Assembly* assembly) {
  if (assembly->code().find_first_not_of(" \t\n") != std::string::npos)
    refuseConstruct(assembly, "inline assembly");
  std::vector<Place> outputs;
  for (const AssemblyOperand* output : assembly->outputs())
    outputs.push_back(placeOf(output->value()));
  for (const AssemblyOperand* input : assembly->inputs()) {
    const Datum given = value(input->value());
    const auto tied = static_cast<std::size_t>(input->constraint()[0] - '0');
    if (tied < outputs.size()) store(outputs[tied], convert(outputs[tied].type, given));
  }
  out_.add({.op = Op::Barrier});
}

}  // namespace weft
