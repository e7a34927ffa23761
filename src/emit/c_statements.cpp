#include <fmt/core.h>

#include <utility>

#include "emit/c_printer.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// Floating-point code depends on, and changes, state that each thread has its own copy of.
bool usesThreadState(const For* loop) {
  return findNode(loop, [](Node* node) {
           return is<Binary, Convert, Call>(node) &&
                  std::ranges::any_of(as<Expr>(node)->operands(), [](Expr* operand) {
                    return is<FloatType>(operand->type()) ||
                           is<FloatType>(as<Expr>(operand->parent())->type());
                  });
         }) != nullptr;
}

const char* reductionName(BinaryOp op) {
  using enum BinaryOp;
  switch (op) {
    case Add: return "+";
    case Multiply: return "*";
    case BitAnd: return "&";
    case BitOr: return "|";
    case BitXor: return "^";
    case Min: return "min";
    default: return "max";
  }
}

}  // namespace

std::string CPrinter::statement(const Stmt* stmt, const std::string& indentation) {
  std::string outerText = std::exchange(out_, "");
  std::string outerIndentation = std::exchange(indentation_, std::string(indentation));
  emit(stmt);
  indentation_ = std::move(outerIndentation);
  return std::exchange(out_, std::move(outerText));
}

std::string CPrinter::attempt(const Versioned* versioned, const std::string& doneFlag,
                              const std::string& indentation) {
  const Scope scope(*this);
  indentation_ = indentation;
  emitAttempt(versioned->fast()->statements(), doneFlag);
  return std::exchange(out_, "");
}

void CPrinter::line(const std::string& text) { out_ += indentation_ + text + "\n"; }
void CPrinter::directive(const std::string& text) { line("#pragma " + text); }

void CPrinter::emit(const Stmt* stmt) {
  if (const auto* s = as<Block>(stmt)) {
    emitBraced("", s);
  } else if (const auto* branch = as<If>(stmt)) {
    emitIf(branch, "");
  } else if (const auto* loop = as<Loop>(stmt)) {
    emitLoop(loop);
  } else if (const auto* counted = as<For>(stmt)) {
    emitFor(counted);
  } else if (const auto* choice = as<Switch>(stmt)) {
    emitBraced(fmt::format("switch ({}) ", expression(choice->value())), choice->body());
  } else if (const auto* versioned = as<Versioned>(stmt)) {
    emitVersioned(versioned);
  } else if (const auto* assembly = as<Assembly>(stmt)) {
    emitAssembly(assembly);
  } else {
    emitSimple(stmt);
  }
}

void CPrinter::emitSimple(const Stmt* stmt) {
  const auto labelName = [&](const Label* label) {
    return names_.try_emplace(label, label->name()).first->second;
  };
  if (const auto* evaluate = as<Evaluate>(stmt)) {
    line(expression(evaluate->expression()) + ";");
  } else if (const auto* local = as<Declare>(stmt)) {
    const Variable* variable = local->variable();
    line(declaration(variable, variable->isStatic() ? variable->initializer() : local->value()) +
         ";");
  } else if (const auto* alias = as<DeclareType>(stmt)) {
    if (setting_ == Setting::InUserText) {
      throw InputError(positionOf(stmt), "a local type cannot be printed back into the source");
    }
    if (alias->name().empty()) return;
    line(fmt::format("typedef {};", declarator(alias->type(), freshName(alias->name()))));
  } else if (const auto* result = as<Return>(stmt)) {
    line(result->value() ? fmt::format("return {};", assigned(result->value())) : "return;");
  } else if (const auto* choice = as<Case>(stmt)) {
    const std::string high = choice->high() ? " ... " + expression(choice->high()) : "";
    line(choice->low() ? fmt::format("case {}{}:;", expression(choice->low()), high) : "default:;");
  } else if (const auto* label = as<Label>(stmt)) {
    line(labelName(label) + ":;");
  } else if (const auto* jump = as<Goto>(stmt)) {
    line(fmt::format("goto {};", labelName(jump->label())));
  } else if (const auto* computed = as<ComputedGoto>(stmt)) {
    line(fmt::format("goto *({});", expression(computed->address())));
  } else if (is<Break, Continue>(stmt)) {
    line(is<Break>(stmt) ? "break;" : "continue;");
  } else {
    check(is<OpaqueStmt>(stmt), "tuned code must be outlined before it is printed");
    throw InputError(positionOf(stmt), fmt::format("Weft cannot print this as C: {}",
                                                   as<OpaqueStmt>(stmt)->description()));
  }
}

void CPrinter::emitBody(const Block* body) {
  const Scope scope(*this);
  indentation_ += "  ";
  for (const Stmt* stmt : body->statements()) emit(stmt);
  indentation_.resize(indentation_.size() - 2);
}

void CPrinter::emitBraced(const std::string& head, const Block* body, const std::string& tail) {
  line(head + "{");
  emitBody(body);
  line("}" + tail);
}

void CPrinter::emitIf(const If* branch, const std::string& before) {
  line(fmt::format("{}if ({}) {{", before, expression(branch->condition())));
  emitBody(branch->whenTrue());
  const std::vector<Stmt*> otherwise = branch->whenFalse()->statements();
  if (otherwise.empty()) {
    line("}");
  } else if (otherwise.size() == 1 && is<If>(otherwise[0])) {
    emitIf(as<If>(otherwise[0]), "} else ");
  } else {
    emitBraced("} else ", branch->whenFalse());
  }
}

void CPrinter::emitLoop(const Loop* loop) {
  const Scope scope(*this);
  const std::vector<Stmt*> setup = loop->setup();
  const bool needsBlock =
      setup.size() > 1 || (setup.size() == 1 && !is<Declare, Evaluate>(setup[0]));
  std::string first = ";";
  if (needsBlock) {
    line("{");
    indentation_ += "  ";
    for (const Stmt* stmt : setup) emit(stmt);
  } else if (!setup.empty()) {
    first = statement(setup[0]);
    first.pop_back();
  }
  const std::string test = loop->condition() ? expression(loop->condition()) : "";
  if (!loop->testsFirst()) {
    emitBraced("do ", loop->body(), fmt::format(" while ({});", test));
  } else if (first == ";" && loop->step() == nullptr && !test.empty()) {
    emitBraced(fmt::format("while ({}) ", test), loop->body());
  } else {
    const std::string step = loop->step() ? expression(loop->step()) : "";
    emitBraced(fmt::format("for ({} {}; {}) ", first, test, step), loop->body());
  }
  if (!needsBlock) return;
  indentation_.resize(indentation_.size() - 2);
  line("}");
}

void CPrinter::emitFor(const For* loop) {
  std::string clauses;
  for (const Reduction* reduction : loop->reductions()) {
    clauses += fmt::format(" reduction({} : {})", reductionName(reduction->op()),
                           nameOf(reduction->variable()));
  }
  if (loop->schedule() != Schedule::Parallel) {
    emitCounting(loop, loop->schedule() == Schedule::Simd       ? "omp simd" + clauses
                       : loop->schedule() == Schedule::Unrolled ? "GCC unroll 64"

                                                                : "");
    return;
  }
  const std::string condition =
      loop->work() ? fmt::format(" if(weft_use_threads({}))", assigned(loop->work())) : "";
  const bool isUneven = findNote(loop, "uneven") != nullptr;
  if (!usesThreadState(loop)) {
    emitCounting(loop,
                 "omp parallel for" + condition + (isUneven ? " schedule(dynamic)" : "") + clauses);
    return;
  }
  const Scope scope(*this);
  const std::string caller = freshName("caller");
  const std::string own = freshName("own");
  const std::string outer = indentation_;
  line("{");
  indentation_ += "  ";
  line(fmt::format("struct weft_environment {} = weft_capture();", caller));
  directive("omp parallel" + condition);
  line("{");
  indentation_ += "  ";
  line(fmt::format("struct weft_environment {} = weft_enter(&{});", own, caller));
  emitCounting(loop,
               fmt::format("omp for schedule({}){}", isUneven ? "dynamic" : "static", clauses));
  line(fmt::format("weft_leave(&{}, &{}, weft_rank());", caller, own));
  indentation_ = outer + "  ";
  line("}");
  line(fmt::format("weft_resume(&{});", caller));
  indentation_ = outer;
  line("}");
}

void CPrinter::emitCounting(const For* loop, const std::string& pragma) {
  const Scope scope(*this);
  const std::string lower = assigned(loop->lower());
  std::string upper = assigned(loop->upper());
  if (is<Select>(loop->upper()) || holds<Unary, Call>(loop->upper()) ||
      upper.find_first_of("&|^<>=") != std::string::npos) {
    upper = "(" + upper + ")";
  }
  const std::string index = declare(loop->index(), loop->index()->name());
  std::string start = fmt::format("long {} = {}", index, lower);
  // C evaluates the bound each time round. OpenMP does not.
  if (!pragma.starts_with("omp") && holds<Index, Member, Call>(loop->upper())) {
    const std::string end = freshName(index + "_end");
    start += fmt::format(", {} = {}", end, std::exchange(upper, end));
  }
  if (!pragma.empty()) directive(pragma);
  const std::string step = loop->step() == 1 ? "++" : fmt::format(" += {}", loop->step());
  emitBraced(fmt::format("for ({}; {} < {}; {}{}) ", start, index, upper, index, step),
             loop->body());
}

void CPrinter::emitVersioned(const Versioned* versioned) {
  const Scope scope(*this);
  const Statements steps = versioned->fast()->statements();
  const auto first = std::ranges::find_if(steps, is<Require>);
  const auto rest = std::find_if_not(first, steps.end(), is<Require>);
  line("{");
  indentation_ += "  ";
  if (first != steps.end() && std::none_of(rest, steps.end(), is<Require>)) {
    emitAttempt(steps, "");
    out_.pop_back();
    out_ += " else {\n";
  } else {
    const std::string done = freshName("weft_done");
    line(fmt::format("int {} = 0;", done));
    emitAttempt(steps, done);
    line(fmt::format("if (!{}) {{", done));
  }
  if (setting_ == Setting::InUserText) {
    out_ += kOriginal;
  } else {
    emitBody(versioned->original());
  }
  line("}");
  indentation_.resize(indentation_.size() - 2);
  line("}");
}

/// Each run of requirements opens an `if` around all that follows.
void CPrinter::emitAttempt(std::span<Stmt* const> steps, const std::string& doneFlag) {
  for (; !steps.empty() && !is<Require>(steps[0]); steps = steps.subspan(1)) emit(steps[0]);
  if (steps.empty()) {
    if (!doneFlag.empty()) line(doneFlag + " = 1;");
    return;
  }
  std::vector<std::string> conditions;
  for (; !steps.empty() && is<Require>(steps[0]); steps = steps.subspan(1)) {
    const Expr* condition = as<Require>(steps[0])->condition();
    const bool isLoose = is<Select>(condition) || asBinary(condition, BinaryOp::Or);
    conditions.push_back(fmt::format(fmt::runtime(isLoose ? "({})" : "{}"), expression(condition)));
  }
  line(fmt::format("if ({}) {{", join(conditions, " &&\n    " + indentation_)));
  indentation_ += "  ";
  emitAttempt(steps, doneFlag);
  indentation_.resize(indentation_.size() - 2);
  line("}");
}

void CPrinter::emitAssembly(const Assembly* assembly) {
  const auto operands = [&](const std::vector<AssemblyOperand*>& list) {
    std::vector<std::string> printed;
    for (const AssemblyOperand* operand : list) {
      const std::string name = operand->name().empty() ? "" : "[" + operand->name() + "] ";
      printed.push_back(fmt::format("{}{}({})", name, quote(operand->constraint()),
                                    expression(operand->value())));
    }
    return join(printed, ", ");
  };
  std::vector<std::string> clobbers = split(assembly->clobbers(), ' ');
  std::ranges::transform(clobbers, clobbers.begin(), quote);
  const std::string rest = fmt::format(" : {} : {} : {}", operands(assembly->outputs()),
                                       operands(assembly->inputs()), join(clobbers, ", "));
  line(fmt::format("__asm__ __volatile__({}{});", quote(assembly->code()),
                   assembly->isBasic() ? "" : rest));
}

}  // namespace weft
