#include "emit/rewrite/fortran_rewriter.h"

#include "emit/fortran_printer.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::size_t kLongestFreeLine = 132;

class FortranRewriter {
 public:
  explicit FortranRewriter(const Function* function)
      : function_(function),
        text_(function->home()->contents()),
        form_(function->home()->language()) {}

  /// At the top, a statement that is gone leaves an empty block behind, which its successors
  /// follow.
  std::vector<Edit> run() {
    const Statements all = function_->body()->statements();
    for (auto at = all.begin(); at != all.end();) {
      const Stmt* stmt = *at++;
      const auto end =
          std::find_if(at, all.end(), [](const Stmt* next) { return !findNote(next, kMovedNote); });
      if (end != at) {
        Statements run = {const_cast<Stmt*>(stmt)};
        run.insert(run.end(), at, end);
        at = end;
        replace(stmt, run);
      } else if (!addEdits(stmt)) {
        throw InputError(positionOf(stmt), "the changed code shares its line with other code");
      }
    }
    return edits_;
  }

 private:
  bool isFixed() const { return form_ == Language::FixedFortran; }

  std::size_t endOfLine(std::size_t offset) const {
    return std::min(text_.find('\n', offset), text_.size() - 1) + 1;
  }

  std::string before(const Stmt* stmt) const {
    const std::size_t start = startOfLine(text_, stmt->source().begin);
    return text_.substr(start, stmt->source().begin - start);
  }

  /// A comment after the statement, or whatever else follows on its line.
  std::string after(const Stmt* stmt) const {
    const std::size_t end = stmt->source().end;
    const std::string rest(
        withoutTrailing(std::string_view(text_).substr(end, endOfLine(end) - end)));
    const std::size_t column = end - startOfLine(text_, end) + rest.find_first_not_of(" \t");
    return isFixed() && column >= 72 ? "" : rest;
  }

  bool hasOwnLines(const Stmt* stmt) const {
    if (textOf(stmt, function_->home()).empty() || findNote(stmt, kSharedEndNote)) return false;
    const std::string rest = after(stmt);
    return before(stmt).find_first_not_of(" \t0123456789") == std::string::npos &&
           (rest.empty() || rest[rest.find_first_not_of(" \t")] == '!');
  }

  bool isComment(std::string_view line) const {
    const std::size_t first = line.find_first_not_of(" \t\r\n");
    return first == std::string::npos || (line[first] == '!' && !(isFixed() && first == 5)) ||
           (isFixed() && contains(std::string_view("cC*"), line[0]));
  }

  bool addEdits(const Node* node) {
    if (!hasPlainChanges(node)) return true;
    const std::size_t count = edits_.size();
    const auto* stmt = as<Stmt>(node);
    bool isCovered = !node->isChanged() && !(stmt && findNote(stmt, kOpenMpNote));
    forEachChild(node, [&](const Node* child) { isCovered = isCovered && addEdits(child); });
    if (isCovered) return true;
    edits_.resize(count);
    // A label may end a loop, and then cannot part from its statement.
    const bool mayEndLoop =
        stmt && enclosing<Loop>(stmt) && before(stmt).find_first_not_of(" \t") != std::string::npos;
    if (!stmt || !hasOwnLines(stmt) || mayEndLoop ||
        (is<Block>(stmt) && !is<Block>(stmt->parent())))
      return false;
    replace(stmt, {const_cast<Stmt*>(stmt)});
    return true;
  }

  void replace(const Stmt* old, const Statements& statements) {
    if (!hasOwnLines(old))
      throw InputError(positionOf(old), "the changed code shares its line with other code");
    const std::string start = before(old);
    const std::size_t margin =
        isFixed() ? std::max<std::size_t>(start.size(), 6) - 6 : start.size();
    Lines lines;
    if (const Lines label = split(replaceAll(start, "\t", " "), ' '); !label.empty())
      lines.push_back(label[0] + " continue");
    written_ = {old->source().begin};
    FortranPrinter printer(function_);
    printer.textFor = [&](const Stmt* stmt, const std::string& indentation) {
      return textFor(stmt, margin + indentation.size());
    };
    for (const std::string& line : printer.inText(statements)) lines.push_back(line);
    std::string code = layOut(lines, form_, margin);
    if (text_.substr(0, text_.find('\n')).ends_with('\r'))
      code = replaceAll(replaceAll(code, "\r\n", "\n"), "\n", "\r\n");
    edits_.push_back({static_cast<unsigned>(old->source().begin - start.size()),
                      static_cast<unsigned>(endOfLine(old->source().end)), code});
  }

  FortranPrinter::UserText textFor(const Stmt* stmt, std::size_t depth) {
    FortranPrinter::UserText result;
    const std::string_view text = textOf(stmt, function_->home());
    if (text.empty()) return result;
    const std::string old(isFixed() ? 0 : before(stmt).size(), ' ');
    const std::string indentation(isFixed() ? 0 : depth, ' ');
    const auto moved = [&](const std::string& lines) {
      return reindented("\n" + lines, old, indentation).substr(1);
    };
    const bool isFirst = written_.insert(stmt->source().begin).second;
    if (isFirst && hasOwnLines(stmt)) {
      const std::size_t end = startOfLine(text_, stmt->source().begin);
      std::size_t start = end;
      while (start > 0 && isComment(text_.substr(startOfLine(text_, start - 1),
                                                 start - startOfLine(text_, start - 1))))
        start = startOfLine(text_, start - 1);
      result.comments = moved(text_.substr(start, end - start));
    }
    if (stmt->blocks().empty() && hasOwnLines(stmt) && !is<Block>(stmt))
      result.remark = isFirst || !enclosing<Loop>(stmt) ? after(stmt) : "";
    // The labels within a construct cannot be written twice.
    const bool mayHoldLabels =
        !stmt->blocks().empty() &&
        std::ranges::any_of(split(text, '\n'), [](const std::string& line) {
          const Lines words = split(lowerCase(line), ' ');
          return !words.empty() && (std::isdigit(static_cast<unsigned char>(words[0][0])) != 0 ||
                                    words[0].ends_with(':'));
        });
    const std::string kept = moved(std::string(before(stmt).size(), ' ') + std::string(text));
    const bool fits = std::ranges::all_of(
        split(kept, '\n'), [](const std::string& line) { return line.size() <= kLongestFreeLine; });
    if (!hasPlainChanges(stmt) && !holds<Versioned>(stmt) && !mayHoldLabels &&
        !findNote(stmt, kSharedEndNote) && fits &&
        (!isFixed() || before(stmt).find('\t') == std::string::npos))
      result.statement = kept;
    return result;
  }

  const Function* function_;
  const std::string& text_;
  Language form_;
  std::vector<Edit> edits_;
  std::unordered_set<unsigned> written_;
};

}  // namespace

bool hasPlainChanges(const Node* node) {
  if (const auto* versioned = as<Versioned>(node))
    return std::ranges::any_of(versioned->original()->statements(), hasPlainChanges);
  if (is<Annotation>(node)) return differsFromText(node);
  bool isChanged = node->isChanged();
  forEachChild(node, [&](const Node* child) { isChanged = isChanged || hasPlainChanges(child); });
  return isChanged;
}

std::vector<Edit> rewriteFortran(const Function* function) {
  return FortranRewriter(function).run();
}

}  // namespace weft
