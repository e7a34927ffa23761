// Control flow. Statements that imply loops are wrapped in a loop that runs once, so that each, and
// each run of them, is a nest with a piece of the user's text.
#include <fmt/core.h>

#include "analysis/effects/effects.h"
#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;
using Kind = Statement::Kind;

void collectParts(const Statement& statement, std::vector<const Entity*>& mentions,
                  std::vector<Term>& targets) {
  mentions.insert(mentions.end(), statement.mentions.begin(), statement.mentions.end());
  for (const char* key : {"err", "end", "eor"}) {
    if (statement.specifiers.contains(key)) targets.push_back(statement.specifiers.at(key));
  }
  for (const Term& term : statement.terms) {
    if (term.form == Form::Label && statement.kind != Kind::AssignLabel) targets.push_back(term);
    std::ranges::copy_if(term.operands, std::back_inserter(targets),
                         [](const Term& part) { return part.form == Form::Label; });
  }
  for (const std::vector<Statement>& block : statement.blocks) {
    for (const Statement& inner : block) collectParts(inner, mentions, targets);
  }
}

void addAssignedLabels(const std::vector<Statement>& statements, std::vector<Term>& out) {
  for (const Statement& statement : statements) {
    if (statement.kind == Kind::AssignLabel) out.push_back(statement.terms[1]);
    for (const std::vector<Statement>& block : statement.blocks) addAssignedLabels(block, out);
  }
}

Loop* runningOnce(const Statements& body, const SourceRange& range) {
  const Builder b(body[0]);
  Variable* pass = b.variable("once");
  Loop* loop = Loop::make(pass->arena(), less(pass, 1), b.block(body));
  loop->addToSetup(b.declare(pass, b.integer(0)));
  loop->setStep(Assign::make(pass->arena(), pass->type(), Value(pass), Value(pass) + 1));
  loop->addToAnnotations(Note::make(pass->arena(), kOnceNote, ""));
  loop->setSource(range);
  return loop;
}

void joinArrayStatements(Statements& statements) {
  const auto isArrayStatement = [](const Stmt* stmt) {
    return findNote(stmt, kOnceNote) && stmt->source().hasText() && !findNote(stmt, kPragmaNote);
  };
  for (auto first = statements.begin(); first != statements.end(); ++first) {
    const auto end = std::find_if_not(first, statements.end(), isArrayStatement);
    if (end - first < 2) continue;
    SourceRange range = (*first)->source();
    range.end = end[-1]->source().end;
    *first = runningOnce({first, end}, range);
    statements.erase(first + 1, end);
  }
}

/// The `!$weft` comments on the lines directly above `offset`.
std::vector<std::string> directivesAbove(std::string_view text, std::size_t offset) {
  std::vector<std::string> found;
  for (std::size_t end = text.rfind('\n', offset); end != std::string::npos && end > 0;) {
    const std::size_t start = text.rfind('\n', end - 1) + 1;
    const std::string line = lowerCase(text.substr(start, end - start));
    const std::size_t mark = line.find("$weft ");
    if (mark == std::string::npos || line.find_first_not_of(" \t") + 1 != mark) break;
    found.push_back(join(split(line.substr(mark + 1), ' '), " "));
    end = start - 1;
  }
  return found;
}

}  // namespace

Label* Lowering::label(const std::string& name) {
  Label*& known = here_.labels[name];
  if (known == nullptr) known = Label::make(arena_, "label_" + name);
  return known;
}

Block* Lowering::block(const std::vector<Statement>& statements) {
  Statements out;
  for (const Statement& statement : statements) {
    if (!statement.label.empty()) out.push_back(label(statement.label));
    add(statement, out);
  }
  joinArrayStatements(out);
  return b_.block(out);
}

void Lowering::add(const Statement& statement, Statements& out) {
  if (statement.kind == Kind::Nothing) return;
  if (statement.kind == Kind::Entry) return out.push_back(label(statement.terms[0].entity->name));
  here_.position = rangeOf(statement.location);
  const std::vector<Term>& terms = statement.terms;
  const bool assigns = statement.kind == Kind::Assignment || statement.kind == Kind::Where ||
                       statement.kind == Kind::Forall;
  Statements steps;
  try {
    if (!terms.empty() && terms[0].form == Form::Unknown &&
        (assigns || statement.kind == Kind::Call))
      throw Unsupported{terms[0].text};
    switch (statement.kind) {
      case Kind::Unknown: throw Unsupported{statement.text};
      case Kind::Assignment: addAssignment(terms[0], terms[1], nullptr, steps); break;
      case Kind::Where: addWhere(statement, nullptr, steps); break;
      case Kind::Forall: addForall(statement, steps); break;
      case Kind::InputOutput: addInputOutput(statement, steps); break;
      case Kind::Return: addReturn(terms[0], steps); break;
      case Kind::Stop: addStop(statement, steps); break;
      case Kind::If:
      case Kind::Select:
      case Kind::Do:
      case Kind::Concurrent:
      case Kind::Block: addConstruct(statement, steps); break;
      default: addJump(statement, steps);
    }
  } catch (const Unsupported& unsupported) {
    steps.clear();
    addOpaque(statement, unsupported.description, steps);
  }
  here_.bindings.clear();
  here_.assigned = nullptr;
  const SourceRange range = rangeOf(statement.location, true);
  for (Stmt* step : steps) {
    if (step->source().file == nullptr) step->setSource(rangeOf(statement.location));
  }
  if (assigns && std::ranges::any_of(steps, holds<Loop>)) steps = {runningOnce(steps, range)};
  if (steps.size() > 1 && (!is<Label>(steps.back()) || std::ranges::any_of(steps, is<Declare>)))
    steps = {b_.block(steps)};
  if (steps.empty()) return;
  steps[0]->setSource(range);
  for (const std::string& directive : is<Loop>(steps[0]) && range.hasText()
                                          ? directivesAbove(unit_->contents(), range.begin)
                                          : std::vector<std::string>())
    steps[0]->addToAnnotations(Note::make(arena_, kPragmaNote, directive));
  out.insert(out.end(), steps.begin(), steps.end());
}

void Lowering::addOpaque(const Statement& statement, const std::string& description,
                         Statements& out) {
  std::vector<const Entity*> mentions;
  std::vector<Term> targets;
  collectParts(statement, mentions, targets);
  // A construct may jump to where any variable is read.
  for (const auto& [entity, name] :
       statement.isConstruct ? here_.procedure->names : std::map<const Entity*, std::string>()) {
    if (entity->owner == here_.procedure) mentions.push_back(entity);
  }
  std::vector<Variable*> variables = variablesOf(mentions);
  std::ranges::stable_sort(variables, {}, &Variable::name);
  auto* opaque = OpaqueStmt::make(arena_, description, variables);
  opaque->setHiddenLoops(statement.hiddenLoops);
  out.push_back(opaque);
  for (const Term& target : targets)
    out.push_back(
        b_.when(OpaqueExpr::make(arena_, intType(arena_), description, {}), {jump(target)}));
}

/// A value in the first line of a construct, whose body is worth lowering in any case.
Expr* Lowering::header(const Term& term, const Statement& statement, Statements& out) {
  try {
    Statements steps;
    const Operand value = scalar(term, steps);
    out.insert(out.end(), steps.begin(), steps.end());
    return value.value;
  } catch (const Unsupported& unsupported) {
    return OpaqueExpr::make(arena_, intType(arena_), unsupported.description,
                            variablesOf(statement.mentions));
  }
}

void Lowering::addIf(const Statement& statement, std::size_t branch, Statements& out) {
  if (branch == statement.blocks.size()) return;
  if (branch == statement.terms.size()) {
    out = block(statement.blocks[branch])->statements();
    return;
  }
  Expr* condition = header(statement.terms[branch], statement, out);
  const Block* taken = block(statement.blocks[branch]);
  Statements otherwise;
  addIf(statement, branch + 1, otherwise);
  out.push_back(b_.when(condition, taken->statements(), otherwise));
}

/// Cases cannot fall through, so they are a chain of IFs.
void Lowering::addSelect(const Statement& statement, Statements& out) {
  Entity chosen{Entity::Kind::Variable};
  const Term& selector = statement.terms[0];

  const auto operation = [](const std::string& name, const Term& left, const Term& right) {
    return left.isAbsent() || right.isAbsent()
               ? (name.starts_with('.') ? (left.isAbsent() ? right : left) : Term())
               : Term{Form::Operation, {Category::Logical, 4}, 0, name, nullptr, {left, right}};
  };
  Term name{Form::Name, selector.type, 0, "", &chosen};
  std::optional<Operand> value;
  try {
    value = scalar(selector, out);
    value = {Value(b_.let(out, "choice", value->value)), value->second};
  } catch (const Unsupported& unsupported) {
    name = {Form::Unknown, selector.type, 0, unsupported.description};
  }
  std::vector<Expr*> conditions;
  std::vector<const std::vector<Statement>*> blocks;
  const std::vector<Statement>* fallback = nullptr;
  for (std::size_t at = 0; at < statement.blocks.size(); ++at) {
    Term matches;
    for (const Term& each : statement.terms[at + 1].operands) {
      matches = operation(".or.", matches,
                          each.form != Form::Triplet
                              ? operation("==", name, each)
                              : operation(".and.", operation(">=", name, each.operands[0]),
                                          operation("<=", name, each.operands[1])));
    }
    if (value) here_.bindings[&chosen] = *value;
    if (matches.isAbsent()) {
      fallback = &statement.blocks[at];
    } else {
      conditions.push_back(header(matches, statement, out));
      blocks.push_back(&statement.blocks[at]);
    }
  }
  Statements rest = fallback ? block(*fallback)->statements() : Statements();
  for (std::size_t at = blocks.size(); at-- > 0;)
    rest = {b_.when(conditions[at], block(*blocks[at])->statements(), rest)};
  out.insert(out.end(), rest.begin(), rest.end());
}

/// A loop without a body. `bounds` are the first value, the last and the step.
Loop* Lowering::counting(Expr* counter, const Indices& bounds, Statements setup) {
  Type* type = unqualified(counter->type());
  const Value first = convert(type, bounds[0]);
  const Value given = bounds[2] ? convert(type, bounds[2]).get() : Value(1).typed(type);
  const auto constant = constantOf(given);
  const auto held = [&](const char* name, const Value& value) {
    return is<IntConstant>(value) ? value : b_.let(setup, name, value);
  };
  const Value last = held("last", convert(type, bounds[1]));
  const Value step = held("step", given);
  setup.push_back(b_.assign(counter, first));
  Expr* advance = Assign::make(arena_, type, counter, Value(counter) + step);
  Value condition = constant > 0 ? atMost(counter, last) : atLeast(counter, last);
  if (!constant) {
    const auto wide = [](const Value& value) {
      return is<FloatType>(value->type()) ? value : toIndex(value);
    };
    const Value trips =
        b_.let(setup, "trips", toIndex((wide(last) - wide(counter) + wide(step)) / wide(step)));
    condition = less(0, trips);
    advance = Binary::make(arena_, trips->type(), BinaryOp::Comma, advance,
                           Assign::make(arena_, trips->type(), trips, trips - 1));
  }
  Loop* loop = Loop::make(arena_, condition, b_.block());
  loop->setSetup(setup);
  loop->setStep(advance);
  return loop;
}

Loop* Lowering::loopOf(const Statement& statement, const Term& control) {
  Statements setup;
  if (control.form != Form::ImpliedDo) {
    Expr* condition = control.isAbsent() ? nullptr : header(control, statement, setup);
    if (!setup.empty()) {
      setup.push_back(b_.evaluate(condition));
      condition = BlockExpr::make(arena_, condition->type(), b_.block(setup));
    }
    return Loop::make(arena_, condition, b_.block());
  }
  const Term& name = control.operands[0];
  if (statement.kind == Kind::Concurrent && name.form == Form::Name) object(name.entity, &setup);
  Indices bounds;
  for (const Term& bound : std::span(control.operands).subspan(1, 3))
    bounds.push_back(bound.isAbsent() ? nullptr : header(bound, statement, setup));
  Expr* counter = header(name, statement, setup);
  return counting(counter, bounds, setup);
}

void Lowering::addConstruct(const Statement& statement, Statements& out) {
  const bool isLoop = statement.kind == Kind::Do || statement.kind == Kind::Concurrent;
  here_.constructs.push_back({statement.name, isLoop});
  if (statement.kind == Kind::If) {
    addIf(statement, 0, out);
  } else if (statement.kind == Kind::Select) {
    addSelect(statement, out);
  } else if (!isLoop) {
    Statements inside;
    for (const Term& local : statement.terms) {
      try {
        object(local.entity, &inside);
      } catch (const Unsupported& unsupported) {
        addOpaque({Kind::Unknown}, unsupported.description, inside);
      }
    }
    for (Stmt* stmt : block(statement.blocks[0])->statements()) inside.push_back(stmt);
    out.push_back(b_.block(inside));
  } else {
    // gfortran runs the first index of DO CONCURRENT innermost.
    const bool isConcurrent = statement.kind == Kind::Concurrent;
    std::vector<Loop*> loops;
    for (std::size_t at = 0; at + (isConcurrent ? 1 : 0) < statement.terms.size(); ++at)
      loops.push_back(loopOf(statement, statement.terms[at]));
    if (loops.empty()) loops.push_back(loopOf(statement, {}));
    Statements body;
    Expr* mask = isConcurrent && !statement.terms.back().isAbsent()
                     ? header(statement.terms.back(), statement, body)
                     : nullptr;
    Statements inside = block(statement.blocks[0])->statements();
    if (Label* next = here_.constructs.back().cycle) inside.push_back(next);
    if (mask != nullptr) inside = {b_.when(mask, inside)};
    body.insert(body.end(), inside.begin(), inside.end());
    for (Loop* loop : loops) {
      loop->body()->setStatements(body);
      loop->setSource(rangeOf(statement.location));
      if (loop != loops.back()) loop->addToAnnotations(Note::make(arena_, kImpliedNote, ""));
      body = {loop};
    }
    if (isConcurrent) loops.back()->addToAnnotations(Note::make(arena_, kPureNote, ""));
    if (statement.sharesEnd) loops.back()->addToAnnotations(Note::make(arena_, kSharedEndNote, ""));
    out.push_back(loops.back());
  }
  if (Label* after = here_.constructs.back().exit) out.push_back(after);
  here_.constructs.pop_back();
}

void Lowering::addJump(const Statement& statement, Statements& out) {
  const std::vector<Term>& terms = statement.terms;
  const auto branch = [&](Expr* value, const std::vector<Term>& targets, bool byPosition) {
    const Value chosen = b_.let(out, "choice", value);
    for (const Term& target : targets)
      out.push_back(
          b_.when(equal(chosen, byPosition ? &target - targets.data() + 1 : std::stol(target.text)),
                  {jump(target)}));
  };
  if (statement.kind == Kind::Cycle || statement.kind == Kind::Exit) {
    const auto loop = std::find_if(here_.constructs.rbegin(), here_.constructs.rend(),
                                   [](const Construct& each) { return each.isLoop; });
    const auto target = statement.text.empty()
                            ? loop
                            : std::ranges::find(here_.constructs.rbegin(), here_.constructs.rend(),
                                                statement.text, &Construct::name);
    const bool exits = statement.kind == Kind::Exit;
    if (target == loop)
      return out.push_back(exits ? static_cast<Stmt*>(Break::make(arena_))
                                 : Continue::make(arena_));
    Label*& place = exits ? target->exit : target->cycle;
    if (place == nullptr)
      place = Label::make(arena_, (exits ? "exit_" : "cycle_") + statement.text);
    out.push_back(Goto::make(arena_, place));
  } else if (statement.kind == Kind::Goto) {
    out.push_back(jump(terms[0]));
  } else if (statement.kind == Kind::ComputedGoto) {
    branch(scalar(terms[0], out).value, {terms.begin() + 1, terms.end()}, true);
  } else if (statement.kind == Kind::ArithmeticIf) {
    const Value value = reusable(scalar(terms[0], out).value, out);
    out.push_back(b_.when(atMost(value, 0),
                          {b_.when(less(value, 0), {jump(terms[1])}, {jump(terms[2])})},
                          {jump(terms[3])}));
  } else if (statement.kind == Kind::AssignLabel) {
    // gfortran keeps the label beside the variable, where generated code could not put it.
    if (!source_.isWholeProgram) throw Unsupported{"an ASSIGN statement"};
    out.push_back(b_.assign(scalar(terms[0], out).value, std::stol(terms[1].text)));
  } else if (statement.kind == Kind::AssignedGoto) {
    std::vector<Term> targets;
    addAssignedLabels(here_.procedure->body, targets);
    std::erase_if(targets, [&](const Term& target) {
      return here_.procedure->formats.contains(target.text);
    });
    if (!source_.isWholeProgram) addOpaque(statement, "an assigned GO TO", out);
    branch(scalar(terms[0], out).value, targets, false);
  } else {
    if (terms[0].form != Form::Call)
      throw Unsupported{fmt::format("a call of the intrinsic '{}'", terms[0].text)};
    std::vector<Term> targets;
    std::ranges::copy_if(terms[0].operands, std::back_inserter(targets),
                         [](const Term& part) { return part.form == Form::Label; });
    Expr* made = call(terms[0], nullptr, out).value;
    targets.empty() ? out.push_back(b_.evaluate(made)) : branch(made, targets, true);
  }
}

void Lowering::addStop(const Statement& statement, Statements& out) {
  const Term& code = statement.terms[0];
  const bool isNumber = code.type.category == Category::Integer;
  const Operand value = code.isAbsent()
                            ? Operand{convert(pointerTo(byte_), b_.integer(0)), b_.integer(0)}
                            : scalar(code, out);
  std::vector<Expr*> arguments = {value.value, isNumber ? nullptr : asLength(value.second)};
  const bool pauses = statement.text == "pause";
  if (isNumber) arguments = {convert(pauses ? indexType(arena_) : intType(arena_), value.value)};
  if (!pauses) arguments.push_back(b_.truth(false));
  out.push_back(b_.evaluate(hostCall(
      fmt::format("_gfortran_{}_{}", statement.text, isNumber ? "numeric" : "string"),
      VoidType::make(arena_), arguments, pauses ? "a PAUSE statement" : "a STOP statement")));
}

}  // namespace weft::fortran
