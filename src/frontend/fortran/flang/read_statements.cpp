#include <flang/Parser/tools.h>
#include <flang/Semantics/tools.h>

#include "frontend/fortran/flang/reader.h"

namespace weft::fortran {
namespace {

using Fortran::common::Indirection;
using Form = Term::Form;
using Kind = Statement::Kind;
using Statements = std::vector<Statement>;
using namespace Fortran::parser;
template <class T>
using Labelled = parser::Statement<T>;
using fortran::Statement;

template <class T, class... Choices>
constexpr bool kIsOneOf = (std::is_same_v<T, Choices> || ...);

Term labelTerm(Label label) { return {Form::Label, {}, 0, std::to_string(label)}; }

std::string nameOf(const std::optional<Name>& name) { return name ? name->ToString() : ""; }

/// Parse-tree nodes come wrapped in many layers. Each overload takes one off.
class BodyReader {
 public:
  BodyReader(Reader& reader, Procedure& procedure) : reader_(reader), procedure_(procedure) {}

  template <class T>
  Statements list(const std::list<T>& parts) {
    Statements out;
    for (const T& part : parts) add(part, out);
    return out;
  }

  template <class T>
  void addFormat(const T& choice) {
    const auto* format = std::get_if<Labelled<Indirection<FormatStmt>>>(&choice.u);
    if (format == nullptr || !format->label) return;
    const std::string text = format->source.ToString();
    procedure_.formats[std::to_string(*format->label)] = text.substr(text.find('('));
  }

 private:
  // ---- Terms ----

  Term term(const Expr& expr) { return typed(expr); }
  Term term(const Variable& variable) { return typed(variable); }
  Term term(const Name& name) { return reader_.term(name.symbol); }
  static Term term(const Star&) { return {Form::Star}; }
  static Term term(const ErrorRecovery&) { return {Form::Unknown}; }
  static Term term(Label label) { return labelTerm(label); }
  template <class T>
  Term typed(const T& x) {
    return reader_.term(x.typedExpr && x.typedExpr->v ? &*x.typedExpr->v : nullptr);
  }
  template <class T>
  Term term(const Indirection<T>& x) {
    return term(x.value());
  }
  template <class T>
  Term term(const std::optional<T>& x) {
    return x ? term(*x) : Term();
  }

  template <class T>
  Term term(const T& x) {
    if constexpr (ConstraintTrait<T>) {
      return term(x.thing);
    } else if constexpr (WrapperTrait<T>) {
      return term(x.v);
    } else if constexpr (UnionTrait<T>) {
      return std::visit([&](const auto& chosen) { return this->term(chosen); }, x.u);
    } else {
      Term loop = term(std::get<1>(x.t));
      for (const auto& item : std::get<0>(x.t)) loop.operands.push_back(term(item));
      return loop;
    }
  }

  template <class V, class B>
  Term term(const LoopBounds<V, B>& x) {
    return {Form::ImpliedDo,
            {},
            0,
            "",
            nullptr,
            {term(x.name), term(x.lower), term(x.upper), term(x.step)}};
  }

  Term term(const CaseValueRange::Range& x) {
    return {Form::Triplet, {}, 0, "", nullptr, {term(std::get<0>(x.t)), term(std::get<1>(x.t))}};
  }

  // ---- Simple statements ----

  template <class T>
  void add(const Indirection<T>& x, Statements& out) {
    add(x.value(), out);
  }

  template <class T>
  void add(const Labelled<T>& x, Statements& out) {
    // Flang turns a labelled END DO into a CONTINUE without text.
    out.push_back(x.source.empty() ? Statement{} : simple(x));
    if (x.label) out.back().label = std::to_string(*x.label);
    lastText_ = x.source.empty() ? nextLabelledLine() : x.source;
  }

  CharBlock nextLabelledLine() const {
    const char* start = lastText_.end();
    while (start[-1] != '\n' ||
           std::isdigit(static_cast<unsigned char>(start[*start == ' ' ? 1 : 0])) == 0)
      ++start;
    return {start, std::strchr(start, '\n')};
  }

  /// Reads one line's worth of a statement or construct.
  Statement start(CharBlock text, const std::function<void(Statement&)>& fill) {
    Statement made{Kind::Nothing, reader_.locate(text)};
    made.mentions = reader_.mentionedIn(text);
    reader_.startStatement(text);
    fill(made);
    if (reader_.hasLostConstant()) {
      for (Term& part : made.terms)
        part = {Form::Unknown, part.type, part.rank,
                "a constant that gfortran may round otherwise"};
    }
    reader_.startStatement({});
    return made;
  }

  template <class T>
  Statement simple(const UnlabeledStatement<T>& x) {
    if constexpr (std::is_same_v<T, ActionStmt>) {
      if (const auto* test = std::get_if<Indirection<IfStmt>>(&x.statement.u)) {
        const auto& [condition, action] = test->value().t;
        const auto* head = &condition;
        Statement made = start({x.source.begin(), action.source.begin()},
                               [&](Statement& s) { s.terms = {term(*head)}; });
        made.kind = Kind::If;
        made.blocks = {{simple(action)}};
        made.location.end =
            std::exchange(made.blocks[0][0].location.end, made.blocks[0][0].location.begin);
        return made;
      }
    }
    return start(x.source, [&](Statement& made) {
      made.kind = Kind::Unknown;
      made.text = "a statement that Weft does not model";
      fill(x.statement, made);
    });
  }

  template <class T>
  void fill(const Indirection<T>& x, Statement& s) {
    fill(x.value(), s);
  }

  template <class T>
  void fill(const T& x, Statement& s) {
    if constexpr (std::is_same_v<T, ActionStmt> || std::is_same_v<T, ForallAssignmentStmt>) {
      std::visit([&](const auto& chosen) { this->fill(chosen, s); }, x.u);
    } else if constexpr (kIsOneOf<T, ContinueStmt, FormatStmt, DataStmt, NamelistStmt>) {
      s.kind = Kind::Nothing;
    } else if constexpr (kIsOneOf<T, AllocateStmt, DeallocateStmt>) {
      s.text = "ALLOCATE or DEALLOCATE";
    } else if constexpr (kIsOneOf<T, PointerAssignmentStmt, NullifyStmt>) {
      s.text = "a pointer assignment";
    }
  }

  static void set(Statement& s, Kind kind, std::vector<Term> terms, const std::string& text = "") {
    s.kind = kind;
    s.terms = std::move(terms);
    s.text = text;
  }

  void fill(const AssignmentStmt& x, Statement& s) {
    if (!x.typedAssignment || !x.typedAssignment->v) return;
    const evaluate::Assignment& typed = *x.typedAssignment->v;
    if (!std::holds_alternative<evaluate::Assignment::Intrinsic>(typed.u)) return;
    set(s, Kind::Assignment, {reader_.term(&typed.lhs), reader_.term(&typed.rhs)});
  }

  void fill(const CallStmt& x, Statement& s) {
    if (x.typedCall) set(s, Kind::Call, {reader_.term(*x.typedCall)});
  }

  void fill(const CycleStmt& x, Statement& s) { set(s, Kind::Cycle, {}, nameOf(x.v)); }
  void fill(const ExitStmt& x, Statement& s) { set(s, Kind::Exit, {}, nameOf(x.v)); }
  void fill(const GotoStmt& x, Statement& s) { set(s, Kind::Goto, {labelTerm(x.v)}); }
  void fill(const ReturnStmt& x, Statement& s) { set(s, Kind::Return, {term(x.v)}); }
  void fill(const PauseStmt& x, Statement& s) { set(s, Kind::Stop, {term(x.v)}, "pause"); }
  void fill(const EntryStmt& x, Statement& s) { set(s, Kind::Entry, {term(std::get<Name>(x.t))}); }

  void fill(const StopStmt& x, Statement& s) {
    const auto& [kind, code, quiet] = x.t;
    if (!quiet)
      set(s, Kind::Stop, {term(code)}, kind == StopStmt::Kind::Stop ? "stop" : "error_stop");
  }

  void fill(const ComputedGotoStmt& x, Statement& s) {
    set(s, Kind::ComputedGoto, {term(std::get<1>(x.t))});
    for (const Label label : std::get<0>(x.t)) s.terms.push_back(labelTerm(label));
  }

  void fill(const ArithmeticIfStmt& x, Statement& s) {
    const auto& [value, below, zero, above] = x.t;
    set(s, Kind::ArithmeticIf, {term(value), labelTerm(below), labelTerm(zero), labelTerm(above)});
  }

  void fill(const AssignStmt& x, Statement& s) {
    set(s, Kind::AssignLabel, {term(std::get<Name>(x.t)), labelTerm(std::get<Label>(x.t))});
  }

  void fill(const AssignedGotoStmt& x, Statement& s) {
    set(s, Kind::AssignedGoto, {term(std::get<Name>(x.t))});
  }

  void fill(const WhereStmt& x, Statement& s) {
    set(s, Kind::Where, {term(std::get<LogicalExpr>(x.t))});
    Statement inner = s;
    inner.kind = Kind::Unknown;
    fill(std::get<AssignmentStmt>(x.t), inner);
    s.blocks = {{inner}};
  }

  void fill(const ForallStmt& x, Statement& s) {
    set(s, Kind::Forall, header(std::get<0>(x.t).value()));
    Statement inner = s;
    inner.kind = Kind::Unknown;
    fill(std::get<1>(x.t).statement, inner);
    s.blocks = {{inner}};
  }

  std::vector<Term> header(const ConcurrentHeader& x) {
    std::vector<Term> terms;
    for (const ConcurrentControl& control : std::get<1>(x.t)) {
      const auto& [name, first, last, step] = control.t;
      terms.push_back(
          {Form::ImpliedDo, {}, 0, "", nullptr, {term(name), term(first), term(last), term(step)}});
    }
    terms.push_back(term(std::get<2>(x.t)));
    return terms;
  }

  // ---- Input and output ----

  template <class T>
  void specify(const T& x, Statement& s) {
    if constexpr (UnionTrait<T> && !std::is_same_v<T, IoUnit> && !std::is_same_v<T, Format>) {
      std::visit([&](const auto& chosen) { this->specify(chosen, s); }, x.u);
    } else if constexpr (TupleTrait<T>) {
      s.specifiers[ToLowerCaseLetters(T::EnumToString(std::get<0>(x.t)))] = term(std::get<1>(x.t));
    } else {
      const char* key = kIsOneOf<T, IoUnit, FileUnitNumber>     ? "unit"
                        : std::is_same_v<T, Format>             ? "fmt"
                        : std::is_same_v<T, EndLabel>           ? "end"
                        : std::is_same_v<T, EorLabel>           ? "eor"
                        : std::is_same_v<T, ErrLabel>           ? "err"
                        : std::is_same_v<T, StatVariable>       ? "iostat"
                        : std::is_same_v<T, StatusExpr>         ? "status"
                        : std::is_same_v<T, FileNameExpr>       ? "file"
                        : std::is_same_v<T, IoControlSpec::Rec> ? "rec"
                        : std::is_same_v<T, ConnectSpec::Recl>  ? "recl"
                                                                : "other";
      s.specifiers[key] = term(x);
    }
  }

  template <class List>
  void inputOutput(const char* keyword, const List& specifiers, Statement& s) {
    set(s, Kind::InputOutput, {}, keyword);
    for (const auto& specifier : specifiers) specify(specifier, s);
  }

  template <class T>
  void transfer(const char* keyword, const T& x, Statement& s) {
    inputOutput(keyword, x.controls, s);
    if (x.iounit) specify(*x.iounit, s);
    if (x.format) specify(*x.format, s);
    for (const auto& item : x.items) s.terms.push_back(term(item));
  }

  void fill(const ReadStmt& x, Statement& s) { transfer("read", x, s); }
  void fill(const WriteStmt& x, Statement& s) { transfer("write", x, s); }
  void fill(const OpenStmt& x, Statement& s) { inputOutput("open", x.v, s); }
  void fill(const CloseStmt& x, Statement& s) { inputOutput("close", x.v, s); }
  void fill(const RewindStmt& x, Statement& s) { inputOutput("rewind", x.v, s); }
  void fill(const BackspaceStmt& x, Statement& s) { inputOutput("backspace", x.v, s); }
  void fill(const EndfileStmt& x, Statement& s) { inputOutput("endfile", x.v, s); }
  void fill(const FlushStmt& x, Statement& s) { inputOutput("flush", x.v, s); }

  void fill(const PrintStmt& x, Statement& s) {
    set(s, Kind::InputOutput, {}, "write");
    specify(std::get<Format>(x.t), s);
    for (const OutputItem& item : std::get<1>(x.t)) s.terms.push_back(term(item));
  }

  void fill(const InquireStmt& x, Statement& s) {
    if (const auto* list = std::get_if<std::list<InquireSpec>>(&x.u))
      inputOutput("inquire", *list, s);
  }

  // ---- Constructs ----

  template <class T>
  void add(const T& x, Statements& out) {
    if constexpr (std::is_same_v<T, ExecutionPartConstruct>) addFormat(x);
    if constexpr (kIsOneOf<T, ExecutionPartConstruct, ExecutableConstruct, WhereBodyConstruct,
                           ForallBodyConstruct>) {
      std::visit([&](const auto& chosen) { this->add(chosen, out); }, x.u);
    } else if constexpr (kIsOneOf<T, SelectTypeConstruct, SelectRankConstruct, CriticalConstruct,
                                  ChangeTeamConstruct>) {
      const CharBlock text = spanning(std::get<0>(x.t).source, std::get<2>(x.t).source);
      Statement made =
          open(x, Kind::Unknown, [](Statement& s) { s.text = "SELECT TYPE or a like construct"; });
      made.mentions = reader_.mentionedIn(text);
      made.isConstruct = true;
      const std::vector<std::string> words = wordsIn(text);
      made.hiddenLoops = std::count(words.begin(), words.end(), "do") / 2;
      close(x, made, out);
    }
  }

  /// The first line of a construct.
  template <class T>
  Statement open(const T& x, Kind kind, const std::function<void(Statement&)>& fill) {
    const auto& first = std::get<0>(x.t);
    Statement made = start(first.source, fill);
    made.kind = kind;
    lastText_ = first.source;
    if (first.label) made.label = std::to_string(*first.label);
    if constexpr (TupleTrait<decltype(first.statement)>) {
      made.name = nameOf(std::get<0>(first.statement.t));
    } else {
      made.name = nameOf(first.statement.v);
    }
    return made;
  }

  /// A jump to the last line ends an iteration of a loop, and leaves any other construct.
  template <class T>
  void close(const T& x, Statement& made, Statements& out) {
    const auto& last = std::get<std::tuple_size_v<decltype(x.t)> - 1>(x.t);
    const CharBlock end = last.source.empty() ? lastText_ : last.source;
    const Location whole = reader_.locate(spanning(std::get<0>(x.t).source, end));
    made.location.begin = whole.begin;
    made.location.end = whole.end;
    lastText_ = end;
    out.push_back(std::move(made));
    if (!last.label) return;
    const bool isLoop = out.back().kind == Kind::Do || out.back().kind == Kind::Concurrent;
    const Statement target{Kind::Nothing, reader_.locate(last.source), std::to_string(*last.label)};
    (isLoop ? out.back().blocks[0] : out).push_back(target);
  }

  void add(const DoConstruct& x, Statements& out) {
    const auto& control = x.GetLoopControl();
    Statement made = open(x, x.IsDoConcurrent() ? Kind::Concurrent : Kind::Do, [&](Statement& s) {
      if (!control) return;
      if (const auto* concurrent = std::get_if<LoopControl::Concurrent>(&control->u)) {
        s.terms = header(std::get<ConcurrentHeader>(concurrent->t));
      } else if (const auto* bounds = std::get_if<LoopControl::Bounds>(&control->u)) {
        s.terms = {term(*bounds)};
      } else {
        s.terms = {term(std::get<ScalarLogicalExpr>(control->u))};
      }
    });
    made.blocks = {list(std::get<Block>(x.t))};
    // Flang makes up an END DO without text for a loop that ends on a label.
    if (std::get<2>(x.t).source.empty() && !made.blocks[0].empty()) {
      Statement& last = made.blocks[0].back();
      last.sharesEnd = last.kind == Kind::Do;
      last.location.end = last.sharesEnd ? last.location.end : last.location.begin;
    }
    close(x, made, out);
  }

  template <class Head>
  void addBranch(const Labelled<Head>& head, const std::function<Term()>& condition,
                 Statement& made) {
    const Statement line = start(head.source, [&](Statement& s) { s.terms = {condition()}; });
    made.terms.push_back(line.terms[0]);
    made.mentions.insert(made.mentions.end(), line.mentions.begin(), line.mentions.end());
  }

  void add(const IfConstruct& x, Statements& out) {
    Statement made = open(x, Kind::If, [&](Statement& s) {
      s.terms = {term(std::get<1>(std::get<0>(x.t).statement.t))};
    });
    made.blocks = {list(std::get<Block>(x.t))};
    for (const IfConstruct::ElseIfBlock& branch : std::get<2>(x.t)) {
      const auto& head = std::get<0>(branch.t);
      addBranch(head, [&] { return term(std::get<0>(head.statement.t)); }, made);
      made.blocks.push_back(list(std::get<Block>(branch.t)));
    }
    if (const auto& otherwise = std::get<3>(x.t))
      made.blocks.push_back(list(std::get<Block>(otherwise->t)));
    close(x, made, out);
  }

  void add(const CaseConstruct& x, Statements& out) {
    Statement made = open(x, Kind::Select, [&](Statement& s) {
      s.terms = {term(std::get<1>(std::get<0>(x.t).statement.t))};
    });
    for (const CaseConstruct::Case& each : std::get<1>(x.t)) {
      Term& values = made.terms.emplace_back(Term{Form::List});
      const CaseSelector& selector = std::get<CaseSelector>(std::get<0>(each.t).statement.t);
      if (const auto* ranges = std::get_if<std::list<CaseValueRange>>(&selector.u)) {
        for (const CaseValueRange& range : *ranges) values.operands.push_back(term(range));
      }
      made.blocks.push_back(list(std::get<Block>(each.t)));
    }
    close(x, made, out);
  }

  void add(const WhereConstruct& x, Statements& out) {
    Statement made = open(x, Kind::Where, [&](Statement& s) {
      s.terms = {term(std::get<1>(std::get<0>(x.t).statement.t))};
    });
    made.blocks = {list(std::get<1>(x.t))};
    for (const WhereConstruct::MaskedElsewhere& branch : std::get<2>(x.t)) {
      const auto& head = std::get<0>(branch.t);
      addBranch(head, [&] { return term(std::get<0>(head.statement.t)); }, made);
      made.blocks.push_back(list(std::get<1>(branch.t)));
    }
    if (const auto& otherwise = std::get<3>(x.t))
      made.blocks.push_back(list(std::get<1>(otherwise->t)));
    close(x, made, out);
  }

  void add(const ForallConstruct& x, Statements& out) {
    Statement made = open(x, Kind::Forall, [&](Statement& s) {
      s.terms = header(std::get<1>(std::get<0>(x.t).statement.t).value());
    });
    made.blocks = {list(std::get<1>(x.t))};
    close(x, made, out);
  }

  void add(const BlockConstruct& x, Statements& out) {
    Statement made = open(x, Kind::Block, [](Statement&) {});
    const CharBlock end = std::get<3>(x.t).source;
    const semantics::Scope& scope = reader_.context().FindScope({end.begin(), 1});
    for (const semantics::Symbol& local : scope.GetSymbols()) {
      if (local.has<semantics::ObjectEntityDetails>() &&
          local.owner().kind() == semantics::Scope::Kind::BlockConstruct)
        made.terms.push_back(reader_.term(&local));
    }
    made.blocks = {list(std::get<Block>(x.t))};
    close(x, made, out);
  }

  void add(const AssociateConstruct& x, Statements& out) {
    Statement made = open(x, Kind::Block, [](Statement&) {});
    made.blocks = {list(std::get<Block>(x.t))};
    for (const Association& association : std::get<1>(std::get<0>(x.t).statement.t)) {
      if (term(std::get<Name>(association.t)).form != Form::Unknown) continue;
      Statement entry{Kind::Unknown, made.location, "", "",
                      "an ASSOCIATE name for a section or a value"};
      entry.mentions = made.mentions;
      for (const Entity* used : made.mentions)
        const_cast<Entity*>(used)->hasOtherNames |= used->bounds.empty();
      made.blocks[0].insert(made.blocks[0].begin(), entry);
      break;
    }
    close(x, made, out);
  }

  Reader& reader_;
  Procedure& procedure_;
  CharBlock lastText_;
};

}  // namespace

void Reader::readBody(const parser::SpecificationPart& specification, const parser::Block& block,
                      Procedure& procedure) {
  BodyReader reader(*this, procedure);
  Statements entries;
  const auto scan = [&](const auto& part) {
    reader.addFormat(part);
    if (const auto* entry = std::get_if<Labelled<Indirection<EntryStmt>>>(&part.u))
      entries.push_back({Kind::Entry,
                         locate(entry->source),
                         "",
                         "",
                         "",
                         {term(std::get<Name>(entry->statement.value().t).symbol)}});
  };
  for (const ImplicitPartStmt& part : std::get<ImplicitPart>(specification.t).v) scan(part);
  for (const DeclarationConstruct& part :
       std::get<std::list<DeclarationConstruct>>(specification.t))
    scan(part);
  procedure.body = reader.list(block);
  procedure.body.insert(procedure.body.begin(), entries.begin(), entries.end());
  for (const Statement& statement : procedure.body) {
    if (statement.kind == Kind::Entry) procedure.entries.push_back(statement.terms[0].entity);
  }
}

}  // namespace weft::fortran
