#include <fmt/core.h>

#include "analysis/dependence/access.h"
#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "analysis/polynomial.h"
#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "emit/fortran_printer.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// Starts a line that `layOut` is to leave as it is, and the comment at the end of another.
constexpr char kVerbatim = '\x02';

/// The intrinsics that the texts of Spellings use.
constexpr std::array kInquiries = {"allocated", "associated", "lbound", "len", "loc",
                                   "mod",       "present",    "real",   "size"};

/// The names that generated code needs for itself, and that programs like to use too.
bool isContested(const std::string& name) {
  return isOneOf(name, {"int", "len", "loc", "max", "merge", "min", "mod", "real", "sign", "size",
                        "abs", "lbound", "not", "modulo"});
}

const char* fortranReductionName(BinaryOp op) {
  using enum BinaryOp;
  return op == Add        ? "+"
         : op == Multiply ? "*"
         : op == BitAnd   ? "iand"
         : op == BitOr    ? "ior"
         : op == BitXor   ? "ieor"
         : op == Min      ? "min"
                          : "max";
}

}  // namespace

std::set<std::string> wordsOf(std::string_view text) {
  std::string blanked = lowerCase(text);
  std::ranges::replace_if(blanked, [](char c) { return !isIdentifierCharacter(c); }, ' ');
  const Lines words = split(blanked, ' ');
  return {words.begin(), words.end()};
}

std::string layOut(const Lines& lines, Language form, std::size_t margin) {
  const bool isFixed = form == Language::FixedFortran;
  const std::size_t width = isFixed ? 72 : 98;
  std::string text;
  for (std::string rest : lines) {
    const std::size_t mark = std::min(rest.find(kVerbatim), rest.size());
    const std::string remark = rest.substr(std::min(mark + 1, rest.size()));
    rest.resize(mark);
    if (rest.empty()) {
      text += remark;
      continue;
    }
    const std::size_t depth =
        std::min<std::size_t>(rest.find_first_not_of(' ') + margin, isFixed ? 24 : 40);
    rest.erase(0, rest.find_first_not_of(' '));
    std::string start = isFixed ? "      " : "";
    std::string next = isFixed ? "     &" : std::string(depth + 2, ' ') + "&";
    if (rest.starts_with("!$omp ")) {
      start = isFixed ? "!$omp " : std::string(depth, ' ') + "!$omp ";
      next = isFixed ? "!$omp&" : std::string(depth, ' ') + "!$omp&";
      rest.erase(0, 6);
    } else if (std::isdigit(static_cast<unsigned char>(rest[0])) != 0) {
      start = fmt::format("{:<6}", rest.substr(0, rest.find(' ')));
      rest.erase(0, rest.find(' ') + 1);
    }
    start.resize(std::max(start.size(), depth + (isFixed ? 6 : 0)), ' ');
    next.resize(std::max(next.size(), isFixed ? depth + 8 : 0), ' ');
    for (; start.size() + rest.size() > width; start = next) {
      const std::size_t room = width - start.size();
      const std::size_t blank = rest.rfind(' ', room - 1);
      const std::size_t cut = blank == std::string::npos || blank == 0 ? room : blank + 1;
      text += start + rest.substr(0, cut) + (isFixed ? "\n" : "&\n");
      rest.erase(0, cut);
    }
    text += fmt::format("{}{}{}\n", start, rest, remark);
  }
  return text;
}

void FortranPrinter::nested(const std::string& head, const std::function<void()>& body,
                            const std::string& tail) {
  line(head);
  indentation_ += "  ";
  body();
  indentation_.resize(indentation_.size() - 2);
  if (!tail.empty()) line(tail);
}

/// A copy of a variable that never differs from it needs no name of its own.
bool FortranPrinter::isAlias(const Declare* declare) {
  const Variable* variable = declare->variable();
  if (fast_ == nullptr) return is<PointerType>(variable->type()) && !variable->isHidden();
  const Variable* original = variableOf(onlyValueOf(variable));
  if (original == nullptr || changedVariables(fast_).contains(original) ||
      original->type() != variable->type())
    return false;
  aliases_[variable] = original;
  return true;
}

std::string FortranPrinter::declaration(const Variable* variable) {
  std::string name = variable->name();
  if (variable->isHidden()) {
    const std::string stem = replaceAll(name.substr(0, 50), "%", "_");
    name = stem;
    for (int number = 2; isContested(name) || !taken_.insert(name).second; ++number)
      name = fmt::format("{}_{}", stem, number);
    names_[variable] = name;
  }
  Lines lowers = split(variable->lowerBounds(), ' ');
  Lines bounds;
  const Type* type = variable->type();
  for (; is<ArrayType>(type) || (is<PointerType>(type) && !lowers.empty());
       type = elementOf(type)) {
    const auto* row = as<ArrayType>(type);
    const std::string lower = lowers.empty() ? "0" : lowers.back();
    if (!lowers.empty()) lowers.pop_back();
    const Builder b(variable);
    const Value extent =
        row && row->extent() ? Value(row->extent()) : b.integer(row ? row->length() : 0);
    const auto [last, isKnown] = withLowerBound(extent - 1, lower);
    if (!isKnown) refuse(variable);
    bounds.insert(bounds.begin(),
                  (lower == "1" ? "" : lower + ":") + (row ? valueFor(last->type(), last) : "*"));
  }
  const bool isTarget = fast_ && Escapes(fast_).hasAddressTaken(variable);
  return fmt::format("{}{} :: {}{}", typeOf(type), isTarget ? ", target" : "", name,
                     bounds.empty() ? "" : "(" + join(bounds, ", ") + ")");
}

/// Declarations go to the top of a BLOCK, as far as their types allow.
void FortranPrinter::emitScope(std::span<Stmt* const> statements, const Lines& head) {
  Lines declarations = head;
  VariableSet own;
  auto end = statements.begin();
  for (; end != statements.end(); ++end) {
    const auto* declare = as<Declare>(*end);
    if (declare && !declare->variable()->isHidden() && fast_ == nullptr) continue;
    if (declare &&
        std::ranges::any_of(extentsOf(declare->variable()->type()),
                            [&](const Variable* extent) { return own.contains(extent); }))
      break;
    if (declare && !isAlias(declare))
      declarations.push_back(declaration(declare->variable())), own.insert(declare->variable());
    // OpenMP makes the indices of inner loops private, wherever they are declared.
    for (const For* loop : textFor ? std::vector<For*>() : collect<For>(*end)) {
      if (!names_.contains(loop->index())) declarations.push_back(declaration(loop->index()));
    }
  }
  const auto body = [&] {
    for (const std::string& text : declarations) line(text);
    scopes_.emplace_back(end, statements.end());
    emitSteps({statements.begin(), end});
    scopes_.pop_back();
  };
  declarations.empty() ? body() : nested("block", body, "end block");
}

/// Each requirement opens an IF around all that follows.
void FortranPrinter::emitSteps(std::span<Stmt* const> statements) {
  for (; !statements.empty() && !is<Require>(statements[0]); statements = statements.subspan(1))
    emit(statements[0]);
  if (statements.empty()) {
    if (const Statements later = scopes_.back(); !later.empty()) return emitScope(later);
    if (isAtEnd_) line(std::string(kSkip));
    return;
  }
  const Expr* condition = as<Require>(statements[0])->condition();
  if (const auto* kernel = as<Call>(condition))
    return emitKernelCall(kernel, statements.subspan(1));
  Lines conditions;
  for (; !statements.empty() && is<Require>(statements[0]) && !holds<Call>(statements[0]);
       statements = statements.subspan(1))
    conditions.push_back(operand(as<Require>(statements[0])->condition(), 2));
  if (conditions.empty()) refuse(condition);
  nested(
      fmt::format("if ({}) then", join(conditions, " .and. ")), [&] { emitSteps(statements); },
      "end if");
}

/// The host must take the kernel to read and write all that it is given the address of. It does so
/// for a pure subroutine, which may be called anywhere, but not for a pure function.
void FortranPrinter::emitKernelCall(const Call* call, std::span<Stmt* const> rest) {
  Lines dummies;
  Lines types;
  Lines arguments;
  for (const Expr* argument : call->arguments()) {
    dummies.push_back(fmt::format("a{}", dummies.size() + 1));
    types.push_back(fmt::format("{}, value :: {}", typeOf(argument->type()), dummies.back()));
    arguments.push_back(isLogical(argument->type()) ? truth(argument).text : number(argument).text);
  }
  dummies.emplace_back("done");
  arguments.emplace_back("weft_done");
  nested(
      "block",
      [&] {
        nested(
            "interface",
            [&] {
              nested(
                  fmt::format("pure subroutine weft_nest({}) bind(c, name='{}')",
                              join(dummies, ", "), calleeOf(call)->name()),
                  [&] {
                    for (const std::string& text : types) line(text);
                    line("integer(4), intent(out) :: done");
                  },
                  "end subroutine");
            },
            "end interface");
        line("integer(4) :: weft_done");
        line(fmt::format("call weft_nest({})", join(arguments, ", ")));
        nested("if (weft_done /= 0) then", [&] { emitSteps(rest); }, "end if");
      },
      "end block");
}

/// gfortran makes a name that is typed implicitly local to the BLOCK in which it first appears.
void FortranPrinter::introduceNames(const Statements& code, const Position& start) {
  Lines mentions;
  for (const Stmt* stmt : code) {
    for (const Variable* variable : freeVariables(stmt)) {
      const Spelling* spelling = spellingOf(variable, function_);
      if (!spelling || variable->isHidden() || variable->source().line < start.line ||
          variable->isByReference() || variable->linkage() != Linkage::None ||
          variable->storage() || spelling->text() != variable->name() ||
          variable->source().position().file != start.file ||
          is<ArrayType, PointerType>(variable->type()))
        continue;
      const std::string text = fmt::format("if (.false.) {0} = {0}", variable->name());
      if (!contains(mentions, text)) mentions.push_back(text);
    }
  }
  lines_.insert(lines_.begin(), mentions.begin(), mentions.end());
}

Lines FortranPrinter::inText(const Statements& statements) {
  taken_ = wordsOf(function_->home()->contents());
  emitScope(statements);
  for (const Spelling* spelling : function_->spellings()) {
    if (intrinsics_.contains(spelling->text())) refuse(spelling->variable());
  }
  if (std::ranges::any_of(lines_,
                          [](const std::string& text) { return text.ends_with("end block"); }))
    introduceNames(statements, positionOf(statements[0]));
  return lines_;
}

void FortranPrinter::emitInText(const Stmt* stmt) {
  const UserText text = textFor(stmt, indentation_);
  if (!text.comments.empty()) lines_.push_back(kVerbatim + text.comments);
  if (!text.statement.empty())
    return lines_.push_back(kVerbatim + text.statement + text.remark + "\n");
  const auto* declare = as<Declare>(stmt);
  if ((declare && !declare->variable()->isHidden()) || findNote(stmt, kOnceNote) ||
      findNote(stmt, kPureNote))
    refuse(stmt);
  const auto* label = is<Goto>(stmt) ? as<Goto>(stmt)->label() : as<Label>(stmt);
  if (label && !label->name().starts_with("label_")) refuse(stmt);
  if (label) labels_[label] = std::stoi(label->name().substr(6));
  emitModelled(is<Versioned>(stmt) ? as<Versioned>(stmt)->original() : stmt);
  if (!text.remark.empty()) lines_.back() += kVerbatim + text.remark;
}

void FortranPrinter::emit(const Stmt* stmt) {
  if (textFor) return emitInText(stmt);
  const bool wasAtEnd = std::exchange(isAtEnd_, false);
  const auto before = std::tuple(lines_.size(), indentation_, scopes_);
  try {
    emitModelled(stmt);
  } catch (const InputError&) {
    const SourceRange& range = stmt->source();
    if (fast_ != nullptr || (!range.hasText() && !is<Function>(stmt->parent()->parent()))) throw;
    lines_.resize(std::get<0>(before));
    std::tie(std::ignore, indentation_, scopes_) = before;
    const std::string text =
        function_->home()->contents().substr(range.begin, range.end - range.begin);
    line("! as written: " +
         join(split(replaceAll(replaceAll(text, "\r", ""), "\n", " "), ' '), " "));
  }
  isAtEnd_ = wasAtEnd;
}

void FortranPrinter::emitModelled(const Stmt* stmt) {
  if (const auto* block = as<Block>(stmt)) {
    emitScope(block->statements());
  } else if (const auto* declare = as<Declare>(stmt)) {
    const Variable* variable = declare->variable();
    if (declare->value() && !isAlias(declare))
      line(nameOf(variable) + " = " + valueFor(variable->type(), declare->value()));
  } else if (const Assign* assign = assignmentOf(stmt)) {
    line(expression(assign->target()) + " = " + valueFor(assign->type(), assign->value()));
  } else if (const auto* evaluate = as<Evaluate>(stmt);
             evaluate && is<Call>(evaluate->expression())) {
    line("call " + expression(evaluate->expression()));
  } else if (const auto* branch = as<If>(stmt)) {
    emitIf(branch);
  } else if (const auto* loop = as<Loop>(stmt)) {
    emitLoop(loop);
  } else if (const auto* counted = as<For>(stmt)) {
    emitFor(counted);
  } else if (const auto* versioned = as<Versioned>(stmt)) {
    const std::string skip = std::to_string(numberOf(versioned));
    for (const std::string& text : FortranPrinter(function_).fastVersion(versioned))
      line(replaceAll(text, kSkip, "go to " + skip));
    emit(versioned->original());
    line(skip + " continue");
  } else if (is<Label, Goto>(stmt)) {
    line(is<Label>(stmt) ? fmt::format("{} continue", numberOf(stmt))
                         : fmt::format("go to {}", numberOf(as<Goto>(stmt)->label())));
  } else if (is<Break, Continue, Return>(stmt)) {
    line(is<Break>(stmt) ? "exit" : is<Continue>(stmt) ? "cycle" : "return");
  } else {
    refuse(stmt);
  }
}

int FortranPrinter::numberOf(const Stmt* target) {
  return labels_.try_emplace(target, 10 * (labels_.size() + 1)).first->second;
}

void FortranPrinter::emitIf(const If* branch) {
  const bool hasElse = !branch->whenFalse()->statements().empty();
  nested(
      fmt::format("if ({}) then", truth(branch->condition()).text),
      [&] { emitModelled(branch->whenTrue()); }, hasElse ? "" : "end if");
  if (hasElse) nested("else", [&] { emitModelled(branch->whenFalse()); }, "end if");
}

void FortranPrinter::emitCounted(const CountedLoop& counted) {
  if (counted.counter->isHidden() && !names_.contains(counted.counter) && counted.declaresCounter())
    return nested(
        "block", [&] { line(declaration(counted.counter)), emitCounted(counted); }, "end block");
  const Value bound =
      counted.isInclusive() ? Value(counted.bound) : Value(counted.bound) - counted.direction();
  for (const std::string& directive : notesOn(counted.loop, kOpenMpNote))
    line("!$omp " + replaceAll(directive, "parallel for", "parallel do"));
  nested(
      fmt::format("do {} = {}, {}{}", nameOf(counted.counter),
                  valueFor(counted.counter->type(), counted.first),
                  valueFor(counted.counter->type(), convert(counted.counter->type(), bound)),
                  counted.step == 1 ? "" : fmt::format(", {}", counted.step)),
      [&] { emitModelled(counted.loop->body()); }, "end do");
}

void FortranPrinter::emitLoop(const Loop* loop) {
  if (findNote(loop, kOnceNote)) return emitModelled(loop->body());
  if (const auto counted = asCounted(loop)) return emitCounted(*counted);
  const Statements setup = loop->setup();
  std::vector<const Variable*> undeclared;
  for (const Stmt* step : setup) {
    if (is<Declare>(step) && !names_.contains(as<Declare>(step)->variable()))
      undeclared.push_back(as<Declare>(step)->variable());
  }
  if (!undeclared.empty()) {
    return nested(
        "block",
        [&] {
          for (const Variable* variable : undeclared)
            line(declaration(variable)), names_.try_emplace(variable, variable->name());
          emitLoop(loop);
        },
        "end block");
  }
  for (const Stmt* step : setup) emitModelled(step);
  const Binary* both = asBinary(loop->step(), BinaryOp::Comma);
  const auto* step = as<Assign>(both ? both->left() : loop->step());
  const auto* test = as<Binary>(loop->condition());
  std::string head =
      loop->condition() ? fmt::format("do while ({})", truth(loop->condition()).text) : "do";
  if (step != nullptr && test != nullptr && is<Binary>(step->value())) {
    const Value counter = step->target();
    const Value amount = as<Binary>(step->value())->right();
    const Value last = both ? counter + (convert(counter->type(), test->right()) - 1) * amount
                            : Value(test->right()) - (test->op() == BinaryOp::Less ? 1 : 0);
    head = fmt::format("do {0} = {0}, {1}{2}", expression(counter),
                       valueFor(last->type(), normalized(last)),
                       isConstant(amount, 1) ? "" : ", " + expression(amount));
    // The first value goes back into the statement.
    if (const std::string start = indentation_ + expression(counter) + " = ";
        !both && lines_.back().starts_with(start)) {
      head.replace(head.find("= ") + 2, expression(counter).size(),
                   lines_.back().substr(start.size()));
      lines_.pop_back();
    }
  } else if (loop->step() != nullptr || !loop->testsFirst()) {
    refuse(loop);
  }
  nested(head, [&] { emitModelled(loop->body()); }, "end do");
}

void FortranPrinter::emitFor(const For* loop) {
  if (loop->schedule() == Schedule::Pipeline) refuse(loop);
  Lines bounds;
  for (const Value& bound : {Value(loop->lower()), normalized(Value(loop->upper()) - 1)})
    bounds.push_back(valueFor(bound->type(), bound));
  if (loop->schedule() < Schedule::Simd || join(bounds, "").find('(') == std::string::npos)
    return emitCounting(loop, bounds);
  // gfortran 12 crashes on some function references in the bounds of an OpenMP loop.
  nested(
      "block",
      [&] {
        const Builder b(loop);
        const std::array<const Variable*, 2> names = {b.variable("first"), b.variable("last")};
        for (const Variable* name : names) line(declaration(name));
        for (const int at : {0, 1})
          line(nameOf(names[at]) + " = " + std::exchange(bounds[at], nameOf(names[at])));
        emitCounting(loop, bounds);
      },
      "end block");
}

void FortranPrinter::emitCounting(const For* loop, const Lines& bounds) {
  std::string clauses = findNote(loop, "uneven") ? " schedule(dynamic)" : "";
  for (const Reduction* reduction : loop->reductions())
    clauses += fmt::format(" reduction({} : {})", fortranReductionName(reduction->op()),
                           nameOf(reduction->variable()));
  if (loop->schedule() == Schedule::Parallel)
    line(fmt::format("!$omp parallel do if ({}){}",
                     truth(atLeast(loop->work(), kWorkForThreads)).text, clauses));
  if (loop->schedule() == Schedule::Simd) line("!$omp simd");
  nested(
      fmt::format("do {} = {}{}", nameOf(loop->index()), join(bounds, ", "),
                  loop->step() == 1 ? "" : fmt::format(", {}", loop->step())),
      [&] { emitModelled(loop->body()); }, "end do");
}

Lines FortranPrinter::fastVersion(const Versioned* versioned) {
  fast_ = versioned->fast();
  Lines conditions;
  Lines renamings;
  for (const Variable* variable : freeVariables(fast_)) {
    const Spelling* spelling = spellingOf(variable, function_);
    if (spelling == nullptr) continue;
    const std::set<std::string> words = wordsOf(spelling->text() + " " + spelling->conditions());
    taken_.insert(words.begin(), words.end());
    if (isContested(spelling->text())) {
      renamings.push_back(fmt::format("weft_{0} => {0}", spelling->text()));
      names_[variable] = "weft_" + spelling->text();
      continue;
    }
    for (const char* name : kInquiries) {
      if (words.contains(name) &&
          (spelling->text() + spelling->conditions()).find(name + std::string("(")) !=
              std::string::npos)
        intrinsics_.insert(name);
    }
    for (const std::string& condition : split(spelling->conditions(), '\n')) {
      if (!contains(conditions, condition)) conditions.push_back(condition);
    }
  }
  // Fortran may evaluate both sides of .AND., and each condition makes the next one safe.
  isAtEnd_ = true;
  for (const std::string& condition : conditions) line(fmt::format("if ({}) then", condition));
  emitScope(fast_->statements());
  for (std::size_t count = conditions.size(); count > 0; --count) line("end if");
  const auto enclose = [&](const Lines& head, const std::string& tail) {
    for (std::string& text : lines_) text.insert(0, "  ");
    lines_.insert(lines_.begin(), head.begin(), head.end());
    lines_.push_back(tail);
  };
  Lines own;
  // LOC is not pure, so there the kernels' unit supplies a function that is.
  if (isInPureCode(versioned) && intrinsics_.erase("loc") > 0) {
    own = {"  interface", "    pure integer(8) function loc(place) bind(c, name='weft_address')",
           "      type(*), target, intent(in) :: place", "    end function", "  end interface"};
  }
  if (!intrinsics_.empty())
    own.push_back("  intrinsic :: " + join({intrinsics_.begin(), intrinsics_.end()}, ", "));
  if (!own.empty() && (lines_[0] != "block" || lines_.back() != "end block"))
    enclose({"block"}, "end block");
  if (!own.empty()) lines_.insert(lines_.begin() + 1, own.begin(), own.end());
  if (!renamings.empty())
    enclose({fmt::format("associate ({})", join(renamings, ", "))}, "end associate");
  introduceNames({versioned->fast()}, positionOf(versioned));
  return lines_;
}

Lines FortranPrinter::procedure() {
  Lines dummies;
  std::vector<const Variable*> named;
  for (const Spelling* spelling : function_->spellings()) {
    const Variable* variable = spelling->variable();
    if (wordsOf(spelling->text()).size() > 1 || spelling->text().ends_with(')') ||
        (variable->isStatic() && !mentions(function_->body(), variable)))
      continue;
    taken_.insert(spelling->text());
    named.push_back(variable);
  }
  for (const Variable* parameter : function_->parameters()) {
    const std::string name = parameter->name().ends_with("_data")
                                 ? parameter->name().substr(0, parameter->name().size() - 5)
                                 : parameter->name();
    if (taken_.contains(name) || is<VoidType>(elementOf(parameter->type())))
      dummies.push_back(name);
  }
  const std::string keyword = function_->name() == "main_program"         ? "program"
                              : is<VoidType>(function_->type()->result()) ? "subroutine"
                                                                          : "function";
  nested(
      fmt::format("{} {}{}", keyword, function_->name(),
                  keyword == "program" ? "" : "(" + join(dummies, ", ") + ")"),
      [&] {
        Statements body = function_->body()->statements();
        // Extents are those of the declarations.
        std::erase_if(body, [&](const Stmt* stmt) {
          const auto* declare = as<Declare>(stmt);
          if (!declare || !declare->variable()->isHidden() ||
              !spellingOf(declare->variable(), function_))
            return false;
          try {
            names_[declare->variable()] = "(" + expression(declare->value()) + ")";
          } catch (const InputError&) {
            return true;
          }
          return true;
        });
        std::ranges::stable_sort(named, {}, [](const Variable* variable) {
          return std::pair(!isScalar(variable->type()) || is<PointerType>(variable->type()),
                           variable->name());
        });
        for (const Variable* variable : named) {
          try {
            const std::string where = variable->storage()    ? fmt::format("  ! at byte {} of /{}/",
                                                                           variable->storageOffset(),
                                                                           variable->storage()->name())
                                      : variable->isStatic() ? "  ! static"
                                                             : "";
            line(replaceAll(declaration(variable), ":: " + variable->name(),
                            ":: " + nameOf(variable)) +
                 where);
          } catch (const InputError&) {
            line("! as declared: " + nameOf(variable));
          }
        }
        names_.clear();
        emitScope(body);
      },
      "end " + keyword);
  return lines_;
}

}  // namespace weft
