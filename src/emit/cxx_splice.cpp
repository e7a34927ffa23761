#include "emit/cxx_splice.h"

#include <fmt/core.h>

#include "analysis/effects/effects.h"
#include "cxx/cxx.nodes.h"
#include "emit/c_printer.h"
#include "emit/cxx_runtime.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// A piece of the source file, or of a header. The instantiations of a template share theirs.
struct Span {
  const cxx::Header* header;
  unsigned begin;
  unsigned end;

  /// Not by address, so that the output is the same from run to run.
  auto key() const {
    return std::tuple(header ? header->path() : "", header ? header->begin() : 0, begin, end,
                      header);
  }
  bool operator<(const Span& other) const { return key() < other.key(); }
};

/// Text that goes around a span.
struct Wrapping {
  Span span;
  std::string before;
  std::string after;
};

class CxxSplicer {
 public:
  CxxSplicer(const cxx::Source* unit, bool quiet) : unit_(unit), quiet_(quiet) {}

  Spliced run() {
    for (const Function* function : definedFunctions(unit_)) {
      for (const Versioned* versioned : collect<Versioned>(function)) {
        const SourceRange& range = versioned->original()->statements()[0]->source();
        versions_[{siteOf(versioned)->header(), range.begin, range.end}].push_back(versioned);
      }
    }
    if (versions_.empty()) return {unit_->contents()};
    // A new name may hide neither a variable nor a template's parameter.
    for (const auto& [span, versions] : versions_) {
      for (const std::string& name : identifiersIn(textOf(span.header))) printer_.reserve(name);
    }
    for (const auto& [span, versions] : versions_) guard(span, versions);
    for (const auto& [span, closures] : marks_) mark(span, closures);
    copiesHeaders_ = std::ranges::any_of(
        wrappings_, [](const Wrapping& wrapping) { return wrapping.span.header != nullptr; });
    result_.text = edited(nullptr);
    if (!definitions_.empty()) {
      result_.text +=
          "\n" + shielded("namespace {\n" + join({definitions_.begin(), definitions_.end()}, "\n") +
                          "\n}\n");
    }
    const std::string types = printer_.supportingDefinitions();
    const bool needsGuards =
        !marks_.empty() || result_.additions.find("weft_box<") != std::string::npos ||
        result_.additions.find("weft_as<") != std::string::npos || !definitions_.empty();
    result_.declarations = std::string(needsGuards ? guardsForCxx() : "") +
                           (types.empty() ? "" : "namespace {\n" + types + "}\n") +
                           complexFunctionsFor(result_.additions);
    result_.isChanged = true;
    return result_;
  }

 private:
  static const cxx::Site* siteOf(const Node* node) {
    return annotationOf<cxx::Site>(enclosing<Function>(node));
  }

  const std::string& textOf(const cxx::Header* header) const {
    return header ? header->contents() : unit_->contents();
  }

  std::string shielded(const std::string& code) const {
    return shieldedFromMacros(
        quiet_ ? shieldedFromWarnings(shieldedFromWarnings(
                     code, {"old-style-cast", "useless-cast", "cast-align", "float-equal", "vla",
                            "zero-as-null-pointer-constant", "strict-aliasing", "extra",
                            "duplicated-branches", "logical-op", "tautological-compare"}))
               : code,
        unit_);
  }

  /// What puts the text at `offset` back on its line and column.
  std::string resuming(const Span& span, const Stmt* loop, unsigned offset) const {
    const std::string& text = textOf(span.header);
    const auto line =
        loop->source().line + std::count(text.begin() + span.begin, text.begin() + offset, '\n');
    return fmt::format("#line {}\n{}", line, blanksBefore(span.header, offset));
  }

  std::string blanksBefore(const cxx::Header* header, unsigned offset) const {
    const std::size_t start = startOfLine(textOf(header), offset);
    std::string blanks = textOf(header).substr(start, offset - start);
    std::ranges::replace_if(blanks, [](char c) { return c != '\t'; }, ' ');
    return blanks;
  }

  /// Has the condition of `site` mean something.
  void provideFor(const cxx::Site* site) {
    for (const std::string& line : split(site->definitions(), '\n')) definitions_.insert(line);
    for (const Record* closure : site->closures()) provideFor(closure);
  }

  const cxx::Closure* provideFor(const Record* record) {
    const auto* closure = annotationOf<cxx::Closure>(record);
    auto& known =
        marks_[{closure->site()->header(), closure->source().begin, closure->source().end}];
    if (contains(known, closure)) return closure;
    known.push_back(closure);
    provideFor(closure->site());
    return closure;
  }

  /// In a template the text must compile for every instantiation, whatever the variable's type.
  std::string nameOf(const Variable* variable, const Versioned* versioned) {
    const auto* qualified = annotationOf<cxx::QualifiedName>(variable);
    const std::string name = qualified ? qualified->name() : variable->name();
    const std::string type = printer_.declarator(variable->type(), "");
    if (annotationOf<cxx::Reference>(variable))
      return name == "this" ? fmt::format("(({})this)", type)
                            : fmt::format("(({})__builtin_addressof({}))", type, name);
    const bool isGeneric = !siteOf(versioned)->condition().empty();
    if (annotationOf<cxx::PlainNumber>(variable))
      return isGeneric ? fmt::format("weft_as<{}>({})", type, name) : name;
    const bool isOnlyRead = !findNode(versioned->fast(), [&](Node* use) {
      return variableOf(use) == variable && roleOf(as<Expr>(use)) != Role::Read;
    });
    if (!isGeneric && isOnlyRead && isScalar(variable->type()))
      return fmt::format("(({}){})", type, name);
    return fmt::format("((weft_box<{}> *)__builtin_addressof({}))->value", type, name);
  }

  void guard(const Span& span, const std::vector<const Versioned*>& versions) {
    const std::string blanks = blanksBefore(span.header, span.begin);
    const std::string done = fmt::format("weft_done{}", wrappings_.size() + 1);
    std::string code = fmt::format("{}int {} = 0;\n", blanks, done);
    for (const Versioned* versioned : versions) {
      const cxx::Site* site = siteOf(versioned);
      provideFor(site);
      std::vector<std::string> tests;
      if (site->isLambda()) tests.emplace_back("!__builtin_is_constant_evaluated()");
      if (!site->condition().empty()) tests.push_back(site->condition());
      for (const auto* use : collect<cxx::UsesClosure>(versioned->fast()))
        tests.push_back(fmt::format("weft_knows_layout({})", provideFor(use->closure())->number()));
      for (const Variable* variable : freeVariables(versioned->fast()))
        printer_.bind(variable, nameOf(variable, versioned));
      if (!site->instance().empty())
        code += fmt::format("{}// With {}:\n", blanks, site->instance());
      code += fmt::format("{0}{1}{{\n{2}{0}}}\n", blanks,
                          tests.empty() ? "" : "if (" + join(tests, " && ") + ") ",
                          printer_.attempt(versioned, done, blanks + "  "));
    }
    result_.additions += code;
    const Stmt* loop = versions[0]->original()->statements()[0];
    if (!siteOf(versions[0])->capturesImplicitly()) {
      wrappings_.push_back({span,
                            fmt::format("{{\n{}{}if (!{}) {{\n{}", shielded(code), blanks, done,
                                        resuming(span, loop, span.begin)),
                            " } }"});
      return;
    }
    // The loop must stay the first to name the captures, though it runs second.
    const std::string turn = replaceAll(done, "done", "turn");
    wrappings_.push_back(
        {span,
         fmt::format("{{ for (int {0} = 0; {0} < 2; ++{0}) {{ if ({0} == 1) {{\n{1}", turn,
                     resuming(span, loop, span.begin)),
         fmt::format(" }} else {{\n{}{}if ({}) break;\n{}}} }} }}", shielded(code), blanks, done,
                     resuming(span, loop, span.end))});
  }

  void mark(const Span& span, const std::vector<const cxx::Closure*>& closures) {
    std::string number = "0";
    for (const cxx::Closure* closure : closures) {
      const std::string& condition = closure->site()->condition();
      if (closure->captures() != closures[0]->captures()) continue;
      number = condition.empty()
                   ? std::to_string(closure->number())
                   : fmt::format("{} ? {} : {}", condition, closure->number(), number);
    }
    wrappings_.push_back(
        {span, fmt::format("weft_mark({}, ", number), closures[0]->captures() + ")"});
  }

  std::string edited(const cxx::Header* header) const {
    // At one offset, what ends goes first, innermost first, and then what starts, outermost first.
    std::vector<std::tuple<unsigned, bool, long, std::string, unsigned>> edits;
    for (const auto& [span, before, after] : wrappings_) {
      if (span.header != header) continue;
      edits.emplace_back(span.begin, true, -long{span.end}, before, span.begin);
      edits.emplace_back(span.end, false, -long{span.begin}, after, span.end);
    }
    for (const cxx::Header* inner : unit_->headers()) {
      if (!copiesHeaders_ || inner->includer() != header) continue;
      edits.emplace_back(inner->begin(), true, 0, copyOf(inner), inner->end());
    }
    std::ranges::sort(edits);
    std::string text;
    unsigned copied = 0;
    for (const auto& [offset, starts, order, added, next] : edits) {
      text += textOf(header).substr(copied, offset - copied) + added;
      copied = next;
    }
    return text + textOf(header).substr(copied);
  }

  std::string copyOf(const cxx::Header* header) const {
    if (header->contents().empty()) return "";
    std::string text;
    const std::string whole = edited(header);
    for (std::string_view rest = withoutByteOrderMark(whole); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      const std::string tight = replaceAll(replaceAll(std::string(line), " ", ""), "\t", "");
      text += std::string(tight.starts_with("#pragmaonce") ? "" : line) + "\n";
    }
    return fmt::format("\n#line 1 {}\n{}\n#line {}\n", quote(header->path()), text,
                       header->resumption());
  }

  const cxx::Source* unit_;
  bool quiet_;
  bool copiesHeaders_ = false;
  CPrinter printer_{CPrinter::Setting::InCxx, "weft_of_"};
  std::map<Span, std::vector<const Versioned*>> versions_;
  std::map<Span, std::vector<const cxx::Closure*>> marks_;
  std::set<std::string> definitions_;
  std::vector<Wrapping> wrappings_;
  Spliced result_;
};

}  // namespace

Spliced spliceCxx(const Unit* unit, bool quiet) {
  return CxxSplicer(cast<cxx::Source>(unit), quiet).run();
}

}  // namespace weft
