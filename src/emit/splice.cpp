#include "emit/splice.h"

#include <fmt/core.h>

#include "emit/c_printer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

using fmt::format;

std::set<std::string> identifiersIn(std::string_view code) {
  std::set<std::string> identifiers;
  for (auto at = code.begin(); at != code.end();) {
    const auto end = std::find_if_not(at, code.end(), isIdentifierCharacter);
    if (end != at) identifiers.emplace(at, end);
    at = std::find_if(end, code.end(), isIdentifierCharacter);
  }
  return identifiers;
}

/// Hidden extents have no name in the user's text, but `sizeof` can recover them from an array.
void nameExtents(const Stmt* stmt, CPrinter& printer) {
  for (const Variable* variable : freeVariables(stmt)) {
    if (variable->isHidden()) continue;
    std::string element = variable->name();
    for (const Type* type = variable->type(); type != nullptr; type = elementOf(type)) {
      const auto* array = as<ArrayType>(type);
      if (array && array->extent() && array->extent()->isHidden()) {
        printer.bind(array->extent(),
                     format("(long)(sizeof {0}[0] ? sizeof {0} / sizeof {0}[0] : 0)", element));
      }
      element += "[0]";
    }
  }
}

class Splicer {
 public:
  Splicer(const Unit* unit, bool quiet) : unit_(unit), text_(unit->contents()), quiet_(quiet) {}

  Spliced run() {
    for (const Function* function : definedFunctions(unit_)) {
      std::vector<const Stmt*> changed;
      try {
        if (!findChanges(function->body(), changed)) {
          throw InputError(positionOf(function), "the changed code lies in a macro or a header");
        }
        std::vector<Edit> edits;
        for (const Stmt* stmt : changed) addEdits(stmt, edits);
        edits_.insert(edits_.end(), edits.begin(), edits.end());
      } catch (const InputError& error) {
        result_.failures.emplace_back(error.what());
      }
    }
    std::ranges::stable_sort(edits_, {}, &Edit::begin);
    unsigned copied = 0;
    for (const Edit& edit : edits_) {
      if (edit.begin < copied || edit.end > text_.size()) {
        throw InputError({unit_->path()}, "a source range does not fit the text");
      }
      result_.text += text_.substr(copied, edit.begin - copied) + edit.text;
      copied = edit.end;
    }
    result_.text += text_.substr(copied);
    return result_;
  }

 private:
  struct Edit {
    unsigned begin;
    unsigned end;
    std::string text;
  };

  /// Collects the smallest statements that cover the changes below `node`.
  /// Returns false if some change needs a larger piece of text than `node`.
  static bool findChanges(const Node* node, std::vector<const Stmt*>& changed) {
    if (is<Annotation>(node)) return true;
    const std::size_t before = changed.size();
    bool isCovered = !node->isChanged();
    if (isCovered)
      forEachChild(node, [&](Node* child) { isCovered &= findChanges(child, changed); });
    if (isCovered) return true;
    changed.resize(before);
    const bool canStandAlone = is<Stmt>(node) && node->source().hasText() &&
                               !(is<Loop>(node->parent()) && !is<Block>(node));
    if (canStandAlone) changed.push_back(as<Stmt>(node));
    if (const auto* versioned = as<Versioned>(node); versioned && canStandAlone) {
      for (const Versioned* inner : collect<Versioned>(versioned->original()))
        changed.push_back(inner);
    }
    return canStandAlone;
  }

  void addEdits(const Stmt* stmt, std::vector<Edit>& edits) {
    const SourceRange& range = stmt->source();
    if (range.end > text_.size()) throw InputError(positionOf(stmt), "the text is too short");
    const std::string_view old =
        std::string_view(text_).substr(range.begin, range.end - range.begin);
    CPrinter printer(CPrinter::Setting::InUserText);
    for (const std::string& name : identifiersIn(old)) printer.reserve(name);
    for (const Variable* variable : freeVariables(stmt)) printer.reserve(variable->name());
    for (const FunctionRef* use : collect<FunctionRef>(stmt))
      printer.reserve(use->function()->name());
    nameExtents(stmt, printer);
    const std::string code = printer.statement(stmt, blanksBefore(range.begin));
    result_.additions += code;

    const int lastLine = range.line + static_cast<int>(std::ranges::count(old, '\n'));
    // The braces go first, since a directive cannot stand for a statement.
    const std::size_t hole = code.find(CPrinter::kOriginal);
    if (is<Versioned>(stmt) && hole != std::string::npos) {
      const std::size_t inside = code.find('\n') + 1;
      edits.push_back({range.begin, range.begin,
                       "{" + fitted(code.substr(inside, hole - inside), range.line, range.begin)});
      edits.push_back({range.end, range.end, " } }"});
    } else if (hole == std::string::npos) {
      edits.push_back({range.begin, range.end,
                       "{" + fitted(code + directivesIn(old), lastLine, range.end - 1) + "}"});
    } else {
      throw InputError(positionOf(stmt), "a versioned loop lies inside other changed code");
    }
  }

  /// `code` on lines of its own, followed by what puts the text at `offset` back in its place.
  std::string fitted(const std::string& code, int line, unsigned offset) const {
    const std::string safe = shieldedFromMacros(quiet_ ? shieldedFromWarnings(code) : code, unit_);
    return format("\n{}#line {}\n{}", safe, line, blanksBefore(offset));
  }

  std::string blanksBefore(unsigned offset) const {
    const std::size_t start = offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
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
  bool quiet_;
  std::vector<Edit> edits_;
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
    before += format("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
    after += format("#pragma pop_macro(\"{}\")\n", macro);
  }
  return before + code + after;
}

std::string shieldedFromWarnings(const std::string& code) {
  std::string text = "#pragma GCC diagnostic push\n";
  for (const char* warning : {"pragmas",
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
                              "strict-overflow"}) {
    text += format("#pragma GCC diagnostic ignored \"-W{}\"\n", warning);
  }
  return text + code + "#pragma GCC diagnostic pop\n";
}

}  // namespace weft
