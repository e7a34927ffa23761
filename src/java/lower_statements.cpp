// The statements and variables of a kernel.
#include <fmt/core.h>

#include "analysis/dependence/access.h"
#include "analysis/effects/effects.h"
#include "frontend/java/structure.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "java/lowerer.h"
#include "pass/report.h"
#include "support/text.h"

namespace weft::java {
namespace {

using enum BinaryOp;

const JavaLocal* localFor(const std::vector<JavaLocal*>& locals, const Variable* variable) {
  const auto found = std::ranges::find(locals, variable, &JavaLocal::variable);
  return found == locals.end() ? nullptr : *found;
}

bool endsWithThrow(const Block* block) {
  const Statements statements = block->statements();
  return !statements.empty() && is<JavaThrow>(statements.back()) &&
         !holds<Label, Goto, Return, Break, Continue>(block);
}

Value bitsOfNumber(const Value& number) {
  Type* bits = integerType(number->arena(), bitsOf(number->type()), true);
  return toIndex(is<FloatType>(number->type()) ? reinterpret(bits, number) : number);
}

}  // namespace

Kernel lowerLoop(const Loop* loop, const Classes& classes, bool isJagged) {
  return Lowerer(loop, classes, isJagged).run();
}

Lowerer::Lowerer(const Loop* loop, const Classes& classes, bool isJagged)
    : loop_(loop),
      classes_(classes),
      isJagged_(isJagged),
      arena_(loop->arena()),
      b_(arena_),
      kernel_{enclosing<JavaMethod>(loop), annotationOf<JavaLoopSite>(loop)} {}

void Lowerer::refuse(const Node* culprit, const std::string& reason, const std::string& remedy) {
  throw Obstacle{reason, remedy, positionOf(culprit)};
}

Kernel Lowerer::run() {
  if (kernel_.site == nullptr)
    refuse(loop_, "its bytecode has no place for a call",
           "write it as a 'for' or 'while' statement");
  admit(loop_);
  Statements body;
  addLoop(loop_, body);
  Variable* results = b_.variable("results", pointerTo(indexType(arena_)));
  const Statements last = handBack(results);
  body.insert(body.begin(), scopes_[0].declarations.begin(), scopes_[0].declarations.end());
  body.insert(body.end(), last.begin(), last.end());

  std::vector<Variable*> parameters;
  for (const Input& input : kernel_.inputs) {
    parameters.push_back(input.value);
    parameters.insert(parameters.end(), input.extents.begin(), input.extents.end());
    parameters.push_back(input.lengths);
  }
  std::erase(parameters, nullptr);
  parameters.push_back(results);
  std::vector<Type*> types;
  for (const Variable* parameter : parameters) types.push_back(parameter->type());
  auto* function =
      Function::make(arena_, "", FunctionType::make(arena_, intType(arena_), types, false, true));
  function->setLinkage(Linkage::Internal);
  function->setParameters(parameters);
  function->setBody(b_.block(body));
  if (localArrays_ > 0 && findFault(function))
    refuse(loop_, "an array that it makes outlives its block", "allocate it before the loop");
  markWrittenArrays(function->body());
  kernel_.versions = {{isJagged_          ? Rows::Jagged
                       : readsRowLengths_ ? Rows::Equal
                                          : Rows::LongEnough,
                       function}};
  return kernel_;
}

void Lowerer::admit(const Node* tree) {
  walk(tree, [&](Node* node) {
    if (const auto* label = as<Label>(node)) labels_[label] = Label::make(arena_, label->name());
    if (const auto* store = as<Assign>(node)) ++assignments_[variableOf(store->target())];
    if (is<Declare>(node) && as<Declare>(node)->value())
      ++assignments_[as<Declare>(node)->variable()];
  });
}

Statements Lowerer::handBack(Variable* results) {
  Statements out;
  const auto hand = [&](Expr* value) {
    out.push_back(b_.assign(Value(results)[kernel_.resultCount++], bitsOfNumber(clone(value))));
  };
  const VariableSet changed = changedVariables(loop_);
  for (const JavaLocal* local : kernel_.site->atExit()) {
    const JavaLocal* before = localFor(kernel_.site->atStart(), local->variable());
    if (!changed.contains(local->variable()) && before &&
        before->descriptor() == local->descriptor())
      continue;
    if (is<JavaReference>(local->variable()->type()) || !changed.contains(local->variable())) {
      refuse(loop_, fmt::format("it sets '{}' for the code after it", local->variable()->name()),
             "declare the variable inside the loop");
    }
    kernel_.outputs.push_back(local);
    hand(read(local->variable(), loop_).value);
  }
  for (std::size_t at = 0; at < inputs_.size(); ++at) {
    Input& input = kernel_.inputs[at];
    if (input.result < 0) continue;
    const auto isSameField = [&](const Input& other) {
      return other.name.owner == input.name.owner && other.name.name == input.name.name;
    };
    if (std::ranges::count_if(kernel_.inputs, isSameField) > 1) {
      refuse(
          loop_,
          fmt::format("it changes the field '{}' of two objects that may be one", input.name.name),
          "keep the value in a local variable");
    }
    input.result = kernel_.resultCount;
    hand(inputs_[at].value);
  }
  return out;
}

void Lowerer::markWrittenArrays(const Block* body) {
  VariableSet written;
  const std::vector<Assign*> stores = collect<Assign>(body);
  const auto addPointersIn = [&](const Expr* expr) {
    walk(expr, [&](Node* node) {
      if (variableOf(node)) written.insert(variableOf(node));
      return !is<Expr>(node) || is<PointerType>(as<Expr>(node)->type());
    });
  };
  for (const Assign* store : stores) {
    if (const auto* place = as<Index>(store->target())) addPointersIn(place->base());
  }
  for (std::size_t known = 0; std::exchange(known, written.size()) != written.size();) {
    for (const Assign* store : stores) {
      if (written.contains(variableOf(store->target()))) addPointersIn(store->value());
    }
    for (const Declare* declare : collect<Declare>(body)) {
      if (written.contains(declare->variable()) && declare->value())
        addPointersIn(declare->value());
    }
  }
  for (Input& input : kernel_.inputs)
    input.isWritten = !input.extents.empty() && written.contains(input.value);
}

Variable* Lowerer::newVariable(const std::string& name, Type* type) const {
  // Java's names may be reserved in C, or not be C at all.
  const bool isPlain =
      !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
      !lowerCase(name).starts_with("weft") &&
      std::ranges::all_of(name, [](char c) { return c > 0 && isIdentifierCharacter(c); });
  return Variable::make(arena_, isPlain ? name : "unnamed", type);
}

/// In the innermost scope that it can have, where it plainly carries nothing between iterations.
void Lowerer::declareFor(const Variable* variable, Variable* own) {
  const auto usesIn = [&](const Node* tree) {
    return std::ranges::count(collect<VariableRef>(tree), variable, &VariableRef::variable);
  };
  const auto canHold = [&](const Scope& scope) {
    if (scope.loop == nullptr || variable->parent() == nullptr) return true;
    const auto* site = annotationOf<JavaLoopSite>(scope.loop);
    return site && !localFor(site->atStart(), variable) && !localFor(site->atExit(), variable) &&
           is<Declare>(variable->parent()) &&
           usesIn(scope.loop->body()) == usesIn(variable->parent()->parent());
  };
  std::find_if(scopes_.rbegin(), scopes_.rend(), canHold)->declarations.push_back(b_.declare(own));
}

Lowerer::Operand Lowerer::inputFor(const Input& wanted, const Node* site) {
  for (std::size_t at = 0; at < inputs_.size(); ++at) {
    const Input& known = kernel_.inputs[at];
    if (std::tie(known.holder, known.slot, known.name.owner, known.name.name) ==
        std::tie(wanted.holder, wanted.slot, wanted.name.owner, wanted.name.name))
      return inputs_[at];
  }
  const auto& [owner, name, descriptor] = wanted.name;
  const std::size_t dimensions = descriptor.find_first_not_of('[');
  const bool isObject = descriptor.ends_with(';');
  if (!isFieldDescriptor(descriptor) || (isObject && dimensions > 0) ||
      dimensions > kMostDimensions) {
    refuse(site,
           fmt::format("'{}' is not an array of numbers with at most {} dimensions", name,
                       kMostDimensions),
           "keep each field of the objects in an array of its own");
  }
  Input input = wanted;
  Operand made{.isFixed = true};
  if (isObject) {
    made.object = static_cast<int>(inputs_.size());
  } else if (dimensions == 0) {
    input.value = newVariable(name, passedType(arena_, descriptor));
    Variable* copy = newVariable(name, input.value->type());
    scopes_[0].declarations.push_back(b_.declare(copy, Value(input.value)));
    made = {Value(copy)};
  } else {
    Type* type = storedType(arena_, descriptor.substr(dimensions));
    for (std::size_t at = 0; at < dimensions; ++at) {
      type = pointerTo(type);
      input.extents.push_back(newVariable(name + "_length", intType(arena_)));
      made.extents.push_back(Value(input.extents.back()));
    }
    made.value = Value(input.value = newVariable(name, type));
    if (dimensions == 2) input.lengths = newVariable(name + "_lengths", pointerTo(intType(arena_)));
    if (dimensions == 2 && isJagged_) made.lengths = Value(input.lengths);
    if (dimensions > 2 && isJagged_) refuse(site, "only two dimensions may be jagged");
  }
  kernel_.inputs.push_back(input);
  return inputs_.emplace_back(made);
}

Lowerer::Operand Lowerer::read(const Variable* variable, const Node* site) {
  if (!variables_.contains(variable)) {
    if (const JavaLocal* local = localFor(kernel_.site->atStart(), variable)) {
      variables_[variable] = inputFor({Input::kLocal,
                                       static_cast<int>(local->slot()),
                                       {"", variable->name(), local->descriptor()}},
                                      site);
    } else if (is<JavaReference>(variable->type())) {
      refuse(site, fmt::format("Weft cannot tell what '{}' refers to", variable->name()));
    } else {
      Variable* own = newVariable(variable->name(), variable->type());
      declareFor(variable, own);
      variables_[variable] = {Value(own)};
    }
  }
  Operand copy = variables_[variable];
  for (Expr** part : copy.parts()) *part = clone(*part);
  return copy;
}

void Lowerer::assign(const Variable* variable, Operand value, const Node* site, Statements& out) {
  if (!is<JavaReference>(variable->type()))
    return out.push_back(b_.assign(read(variable, site).value, value.value));
  const std::string change = fmt::format("it changes what '{}' refers to", variable->name());
  if (localFor(kernel_.site->atStart(), variable)) refuse(site, change);
  if (value.isFixed && assignments_[variable] == 1) return void(variables_[variable] = value);
  if (value.object >= 0 || value.isLocalArray) refuse(site, change);
  const auto [entry, isNew] = variables_.try_emplace(variable, value);
  Operand& target = entry->second;
  target.isFixed = false;
  target.isRow |= value.isRow;
  for (Expr** part : isNew ? target.parts() : std::vector<Expr**>()) {
    Variable* own =
        newVariable(variable->name() + (part == &target.value ? "" : "_length"), (*part)->type());
    declareFor(variable, own);
    *part = Value(own);
  }
  if (target.value->type() != value.value->type()) refuse(site, change);
  // A length may have been read before the variable was known to hold a row.
  readsRowLengths_ |= value.isRow && assignments_[variable] > 1;
  for (std::size_t at = 0; at < value.parts().size(); ++at)
    out.push_back(b_.assign(clone(*target.parts()[at]), *value.parts()[at]));
}

Statements Lowerer::lower(const Block* block) {
  Statements out;
  for (const Stmt* stmt : block->statements()) add(stmt, out);
  return out;
}

void Lowerer::add(const Stmt* stmt, Statements& out) {
  const std::size_t first = out.size();
  const auto* declare = as<Declare>(stmt);
  if (const Assign* store = assignmentOf(stmt)) {
    if (!addExtreme(store, out))
      assign(variableOf(store->target()), operand(store->value(), out), stmt, out);
  } else if (declare != nullptr) {
    if (declare->value()) assign(declare->variable(), operand(declare->value(), out), stmt, out);
  } else if (const auto* evaluate = as<Evaluate>(stmt)) {
    Expr* rest = operand(evaluate->expression(), out).value;
    if (rest != nullptr && holds<JavaWithin>(rest)) out.push_back(b_.evaluate(rest));
  } else if (is<JavaStore>(stmt)) {
    addStore(as<JavaStore>(stmt), out);
  } else if (is<If>(stmt)) {
    addIf(as<If>(stmt), out);
  } else if (is<Loop>(stmt)) {
    addLoop(as<Loop>(stmt), out);
  } else if (const auto* choice = as<Switch>(stmt)) {
    const Value value = b_.let(out, "choice", number(choice->value(), out));
    out.push_back(Switch::make(arena_, value, b_.block(lower(choice->body()))));
  } else if (const auto* label = as<Label>(stmt)) {
    passed_.insert(label);
    out.push_back(labels_.at(label));
  } else if (const auto* jump = as<Goto>(stmt)) {
    if (!labels_.contains(jump->label()) || passed_.contains(jump->label()))
      refuse(stmt, "a jump can end it early");
    out.push_back(Goto::make(arena_, labels_[jump->label()]));
  } else if (const auto* exit = as<Return>(stmt)) {
    if (calls_.empty()) refuse(stmt, "it can return early");
    if (exit->value()) {
      const Operand value = operand(exit->value(), out);
      assign(calls_.back().result, value, stmt, out);
    }
    out.push_back(Goto::make(arena_, calls_.back().end));
  } else if (is<Case, Break, Continue>(stmt)) {
    out.push_back(clone(stmt));
  } else {
    refuse(stmt, is<JavaTry>(stmt)       ? "it handles exceptions"
                 : is<JavaMonitor>(stmt) ? "it takes a lock"
                 : is<JavaThrow>(stmt)   ? "it throws an exception"
                                         : fmt::format("it holds a {}", stmt->kind().name));
  }
  for (Stmt* made : std::span(out).subspan(first)) {
    if (made->source().file == nullptr) made->setSource(stmt->source());
  }
}

void Lowerer::addIf(const If* branch, Statements& out) {
  Expr* condition = number(branch->condition(), out);
  // A run that would throw is left to the bytecode.
  for (const Block* side : branch->blocks()) {
    if (!endsWithThrow(side)) continue;
    const bool isFirst = side == branch->whenTrue();
    forbid(isFirst ? condition : negated(condition), out);
    for (Stmt* stmt : lower(isFirst ? branch->whenFalse() : branch->whenTrue()))
      out.push_back(stmt);
    return;
  }
  const Statements whenTrue = lower(branch->whenTrue());
  out.push_back(b_.when(condition, whenTrue, lower(branch->whenFalse())));
}

void Lowerer::forbid(Expr* condition, Statements& out) {
  const auto* test = as<Binary>(condition);
  const BinaryOp op = test ? test->op() : None;
  if (op == Or) {
    for (Expr* part : test->operands()) forbid(part, out);
  } else if (op == And) {
    Statements inner;
    forbid(test->right(), inner);
    out.push_back(b_.when(test->left(), inner));
  } else if (op >= Less && op <= GreaterEqual && test->left()->type() == intType(arena_)) {
    const Value left = toIndex(test->left());
    const Value right = toIndex(test->right());
    out.push_back(b_.evaluate(within(op <= LessEqual ? left - right : right - left,
                                     op == Less || op == Greater ? 0 : 1)));
  } else {
    out.push_back(b_.when(condition, {b_.evaluate(within(b_.truth(false), 1))}));
  }
}

void Lowerer::addLoop(const Loop* loop, Statements& out) {
  Statements after;
  startExtremes(loop, out, after);
  Statements setup;
  for (const Stmt* stmt : loop->setup()) {
    // The kernel starts after its own loop's setup, but a constant is worth knowing.
    if (loop != loop_ || is<IntConstant>(assignmentOf(stmt)->value())) add(stmt, setup);
  }
  const std::size_t position = kernel_.loops.size();
  kernel_.loops.push_back(loop);
  scopes_.push_back({loop});
  Statements test;
  Statements body = loop->testsFirst() ? Statements() : lower(loop->body());
  Expr* condition = loop->condition() ? number(loop->condition(), test) : b_.truth(true).get();
  if (loop->testsFirst()) body = lower(loop->body());
  if (!test.empty()) {
    test.push_back(
        b_.when(negated(std::exchange(condition, b_.truth(true))), {Break::make(arena_)}));
    body.insert(loop->testsFirst() ? body.begin() : body.end(), test.begin(), test.end());
  }
  Statements step;
  if (loop->step()) add(b_.evaluate(loop->step()), step);
  const Statements own = std::move(scopes_.back().declarations);
  scopes_.pop_back();
  body.insert(body.begin(), own.begin(), own.end());
  const bool hasPlainStep = step.size() == 1 && assignmentOf(step[0]);
  if (!hasPlainStep) body.insert(body.end(), step.begin(), step.end());
  Loop* made = Loop::make(arena_, condition, b_.block(body));
  made->setTestsFirst(loop->testsFirst());
  if (hasPlainStep) made->setStep(assignmentOf(step[0]));
  if (!setup.empty() && assignmentOf(setup.back())) {
    made->addToSetup(setup.back());
    setup.pop_back();
  }
  // The optimizer only replaces a loop that has a text of its own.
  made->setSource({loop->source().file, loop->source().line, 1, 0, 1});
  made->addToAnnotations(Note::make(arena_, kLoopNote, std::to_string(position)));
  out.insert(out.end(), setup.begin(), setup.end());
  out.push_back(made);
  out.insert(out.end(), after.begin(), after.end());
  std::erase_if(extremes_, [&](const auto& entry) { return entry.second.second == loop; });
}

void Lowerer::addStore(const JavaStore* store, Statements& out) {
  const Expr* place = store->place();
  if (is<JavaReference>(place->type())) refuse(store, "it stores a reference");
  std::vector<Expr*> parts = place->operands();
  parts.push_back(store->value());
  const std::vector<Operand> all = operands(parts, out);
  Expr* target = is<JavaElement>(place) ? element(all[0], all[1].value, place).value
                                        : field(as<JavaFieldValue>(place), &all[0], true).value;
  out.push_back(b_.assign(target, convert(target->type(), all.back().value)));
  ++stores_;
}

}  // namespace weft::java
