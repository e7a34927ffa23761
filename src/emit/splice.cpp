#include "emit/splice.h"

#include <fmt/core.h>

#include "analysis/effects/names.h"
#include "emit/rewrite/c_rewriter.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// Hidden extents have no name in the user's text, but `sizeof` can recover them from an array.
void nameExtents(const Stmt* stmt, CPrinter& printer) {
  for (const Variable* variable : freeVariables(stmt)) {
    if (variable->isHidden()) continue;
    std::string element = variable->name();
    for (const Type* type = variable->type(); type != nullptr; type = elementOf(type)) {
      const auto* array = as<ArrayType>(type);
      if (array && array->extent() && array->extent()->isHidden()) {
        printer.bind(
            array->extent(),
            fmt::format("(long)(sizeof {0}[0] ? sizeof {0} / sizeof {0}[0] : 0)", element));
      }
      element += "[0]";
    }
  }
}

/// Whether the text of a statement that has none of its own still says what it does.
bool areJoinedStatementsKept(const Function* function) {
  return !findNode(function, [](Node* node) {
    return is<Stmt>(node) && findNote(as<Stmt>(node), kJoinedNote) && !enclosing<Versioned>(node) &&
           findNode(node, [](Node* part) { return part->isChanged() && !is<Annotation>(part); });
  });
}

/// A fast version may copy a variable that has no value yet, or prepare one that it does not need.
bool mayDrawWarnings(const Versioned* versioned) {
  return findNode(versioned->fast(), [&](Node* node) {
    const auto* declare = as<Declare>(node);
    const Variable* copied = declare ? variableOf(declare->value()) : nullptr;
    return (declare && !mentions(versioned->fast(), declare->variable())) ||
           (copied && is<Declare>(copied->parent()) && !isWithin(copied, versioned) &&
            !as<Declare>(copied->parent())->value());
  });
}

class Splicer {
 public:
  Splicer(const Unit* unit, bool quiet)
      : unit_(unit), text_(unit->contents()), layout_(unit), quiet_(quiet) {}

  Spliced run() {
    std::vector<Edit> edits;
    for (const Symbol* symbol : unit_->symbols()) {
      const auto* function = symbol->home() == unit_ ? as<Function>(symbol) : nullptr;
      if (function && findNote(function, kRemovedNote)) edits.push_back(removalOf(function));
      if (!function || !function->body() || !differsFromText(function->body())) continue;
      try {
        const SourceRange& range = function->body()->source();
        edits.push_back({range.begin, range.end, withFilesLineEnds(bodyOf(function))});
      } catch (const InputError& error) {
        result_.failures.emplace_back(error.what());
      }
    }
    // What was left as it was may still call the functions that were to go.
    if (!result_.failures.empty())
      std::erase_if(edits, [](const Edit& edit) { return !edit.text.starts_with('{'); });
    std::ranges::sort(edits);
    unsigned copied = 0;
    for (const Edit& edit : edits) {
      if (edit.begin < copied || edit.end > text_.size()) {
        throw InputError({unit_->path()}, "a source range does not fit the text");
      }
      result_.text += text_.substr(copied, edit.begin - copied) + edit.text;
      copied = edit.end;
    }
    result_.text += text_.substr(copied);
    result_.isChanged = !edits.empty();
    return result_;
  }

 private:
  Edit removalOf(const Function* function) const {
    SourceRange range = function->source();
    // The comment directly above it goes too.
    for (std::size_t start = startOfLine(text_, range.begin); start == range.begin && start > 0;) {
      const std::size_t above = startOfLine(text_, start - 1);
      const std::string_view line =
          withoutTrailing(std::string_view(text_).substr(above, start - above));
      start = line.starts_with("//") ? above
              : line.ends_with("*/") ? text_.rfind("/*", start - 1)
                                     : 0;
      if (start > 0 && start == startOfLine(text_, start)) range.begin = start;
    }
    const std::size_t end = std::min(text_.find_first_not_of("\r\n", range.end), text_.size());
    const auto lines =
        quiet_ ? std::ranges::count(text_.substr(range.begin, end - range.begin), '\n') : 0;
    return {range.begin, static_cast<unsigned>(end), std::string(lines, '\n')};
  }

  std::string withFilesLineEnds(const std::string& code) const {
    const bool hasReturns = text_.substr(0, text_.find('\n')).ends_with('\r');
    return hasReturns ? replaceAll(replaceAll(code, "\r\n", "\n"), "\n", "\r\n") : code;
  }

  std::string bodyOf(const Function* function) {
    const Block* body = function->body();
    if (textOf(body, unit_).empty())
      throw InputError(positionOf(function), "the changed code lies in a macro or a header");
    const auto guarded = [&](const Versioned* versioned, const std::string& original) {
      if (!versioned->source().hasText())
        throw InputError(positionOf(versioned), "the changed code lies in a macro or a header");
      const std::string code = printed(versioned);
      // The braces go first, since a directive cannot stand for a statement.
      const std::size_t inside = code.find('\n') + 1;
      std::string guard = code.substr(inside, code.find(CPrinter::kOriginal) - inside);
      if (!quiet_ && mayDrawWarnings(versioned))
        guard = shieldedFromWarnings(guard, {"pragmas", "unknown-warning-option", "uninitialized",
                                             "maybe-uninitialized", "unused-variable"});
      return "{" + fitted(guard, versioned->source().line, versioned->source().begin) + original +
             " } }";
    };
    // Without a layout, the text may use names in ways that the IR does not show.
    const bool isRewritable = unit_->gaps().empty()
                                  ? !findNode(body,
                                              [](Node* node) {
                                                return node->isChanged() &&
                                                       !is<Annotation, Versioned>(node) &&
                                                       !enclosing<Versioned>(node);
                                              })
                                  : areJoinedStatementsKept(function) && areNamesSound(function);
    try {
      if (isRewritable) {
        CRewriter rewriter(function, layout_, guarded, quiet_);
        const std::string text = rewriter.body();
        result_.additions += rewriter.additions();
        return text;
      }
    } catch (const InputError&) {
      if (holds<Versioned>(body)) throw;
    }
    // Printed whole from the IR, it loses its comments and macros but not its meaning.
    if (holds<Versioned>(body))
      throw InputError(positionOf(body), "a versioned loop lies inside other changed code");
    const std::string_view old = textOf(body, unit_);
    const int lastLine = body->source().line + static_cast<int>(std::ranges::count(old, '\n'));
    return "{" + fitted(printed(body) + directivesIn(old), lastLine, body->source().end - 1) + "}";
  }

  std::string printed(const Stmt* stmt) {
    CPrinter printer(CPrinter::Setting::InUserText);
    for (const std::string& name : identifiersIn(textOf(stmt, unit_))) printer.reserve(name);
    for (const Variable* variable : freeVariables(stmt)) printer.reserve(variable->name());
    for (const FunctionRef* use : collect<FunctionRef>(stmt))
      printer.reserve(use->function()->name());
    nameExtents(stmt, printer);
    const std::string code = printer.statement(stmt, blanksBefore(stmt->source().begin));
    result_.additions += code;
    return code;
  }

  /// `code` on lines of its own, followed by what puts the text at `offset` back in its place.
  std::string fitted(const std::string& code, int line, unsigned offset) const {
    const std::string safe = shieldedFromMacros(quiet_ ? shieldedFromWarnings(code) : code, unit_);
    return fmt::format("\n{}#line {}\n{}", safe, line, blanksBefore(offset));
  }

  std::string blanksBefore(unsigned offset) const {
    const std::size_t start = startOfLine(text_, offset);
    std::string blanks = text_.substr(start, offset - start);
    std::ranges::replace_if(blanks, [](char c) { return c != '\t'; }, ' ');
    return blanks;
  }

  /// Definitions and conditionals in replaced text still matter to what follows it.
  static std::string directivesIn(std::string_view old) {
    std::string kept;
    bool continues = false;
    for (const std::string& line : split(old, '\n')) {
      const std::size_t first = line.find_first_not_of(" \t");
      const bool isDirective = first != std::string::npos && line[first] == '#' &&
                               line.find("pragma") == std::string::npos &&
                               line.find("include") == std::string::npos;
      if (continues || isDirective) kept += line + "\n";
      continues = (continues || isDirective) && (line.ends_with("\\") || line.ends_with("\\\r"));
    }
    return kept;
  }

  const Unit* unit_;
  const std::string& text_;
  Layout layout_;
  bool quiet_;
  Spliced result_;
};

}  // namespace

Spliced splice(const Unit* unit, bool quiet) { return Splicer(unit, quiet).run(); }

std::string shieldedFromMacros(const std::string& code, const Unit* unit) {
  const std::set<std::string> used = identifiersIn(code);
  std::string before;
  std::string after;
  for (const std::string& macro : split(unit->macros(), ' ')) {
    if (!used.contains(macro)) continue;
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  return before + code + after;
}

std::string shieldedFromWarnings(const std::string& code,
                                 std::initializer_list<const char*> warnings) {
  std::string text = "#pragma GCC diagnostic push\n";
  for (const char* warning : warnings)
    text += fmt::format("#pragma GCC diagnostic ignored \"-W{}\"\n", warning);
  return text + code + "#pragma GCC diagnostic pop\n";
}

std::string shieldedFromWarnings(const std::string& code) {
  return shieldedFromWarnings(code, {"pragmas",
                                     "unknown-warning-option",
                                     "uninitialized",
                                     "maybe-uninitialized",
                                     "pedantic",
                                     "declaration-after-statement",
                                     "conversion",
                                     "sign-conversion",
                                     "sign-compare",
                                     "cast-qual",
                                     "shadow",
                                     "type-limits",
                                     "long-long",
                                     "unused-function",
                                     "unused-variable",
                                     "address",
                                     "unused-but-set-variable",
                                     "unknown-pragmas",
                                     "unused-parameter",
                                     "bad-function-cast",
                                     "null-dereference",
                                     "strict-overflow"});
}

}  // namespace weft
