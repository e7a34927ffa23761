#include "emit/fortran_splice.h"

#include <fmt/core.h>

#include "emit/fortran_printer.h"
#include "emit/rewrite/fortran_rewriter.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

class FortranSplicer {
 public:
  FortranSplicer(const Unit* unit, bool keepsLineNumbers)
      : unit_(unit),
        text_(unit->contents()),
        keepsLineNumbers_(keepsLineNumbers),
        isFixed_(unit->language() == Language::FixedFortran) {}

  Spliced run() {
    for (const Function* function : definedFunctions(unit_)) {
      const std::size_t before = insertions_.size();
      try {
        if (hasPlainChanges(function->body())) rewrite(function);
      } catch (const InputError& error) {
        insertions_.resize(before);
        fail(function, error);
      }
      for (const Stmt* stmt : collect<Stmt>(function)) {
        if (const Note* line = findNote(stmt, kLineBeforeNote)) addBefore(stmt, {line->value()});
      }
      for (const Versioned* versioned : collect<Versioned>(function)) {
        const auto isRewritten = [&](const Insertion& each) {
          return each.offset <= versioned->source().begin &&
                 versioned->source().begin < each.offset + each.replaced;
        };
        try {
          if (std::ranges::none_of(insertions_, isRewritten))
            insert(versioned, FortranPrinter(function).fastVersion(versioned));
        } catch (const InputError& error) {
          fail(versioned, error);
        }
      }
    }
    result_.isChanged = !insertions_.empty();
    // The end of one loop comes before the start of the next, and inner ends before outer ones.
    std::ranges::stable_sort(
        insertions_, {}, [](const Insertion& each) { return std::pair(each.offset, each.order); });
    std::size_t copied = 0;
    for (const Insertion& each : insertions_) {
      if (each.offset > copied) result_.text += text_.substr(copied, each.offset - copied);
      result_.text += each.text;
      copied = std::max(copied, each.offset + each.replaced);
    }
    result_.text += text_.substr(copied);
    return result_;
  }

 private:
  struct Insertion {
    std::size_t offset;
    int order;
    std::string text;
    /// The length of the text that gives way to it.
    std::size_t replaced = 0;
  };

  void fail(const Node* where, const InputError& error) {
    const std::string message = error.what();
    result_.failures.push_back(
        diagnostic(positionOf(where), "error", message.substr(message.find("error: ") + 7)));
  }

  void rewrite(const Function* function) {
    for (const Edit& edit : rewriteFortran(function)) {
      const auto line = 1 + std::count(text_.data(), text_.data() + edit.end, '\n');
      const std::string marker = keepsLineNumbers_ ? lineMarker(line, unit_->path()) : "";
      insertions_.push_back({edit.begin, 0, edit.text + marker, edit.end - edit.begin});
    }
  }

  std::size_t startOfLine(std::size_t offset) const { return weft::startOfLine(text_, offset); }

  /// A directive must stay directly before its loop.
  bool isDirective(std::size_t start) const {
    const std::string_view line =
        std::string_view(text_).substr(start, text_.find('\n', start) - start);
    const std::size_t first = line.find_first_not_of(" \t");
    const bool isComment = first != std::string::npos &&
                           (line[first] == '!' ||
                            (isFixed_ && first == 0 && contains(std::string_view("cC*"), line[0])));
    return isComment && line.substr(first, 6).find('$') != std::string::npos;
  }

  std::string marker(const Stmt* stmt, std::size_t offset) const {
    if (!keepsLineNumbers_) return "";
    const SourceRange& range = stmt->source();
    const auto [from, to] = std::minmax<std::size_t>({offset, range.begin});
    const auto lines = std::count(text_.data() + from, text_.data() + to, '\n');
    return lineMarker(range.line + (offset < range.begin ? -lines : lines), *range.file);
  }

  /// `code` on lines of its own at `offset`, with what follows kept in its column.
  void add(const Stmt* stmt, std::size_t offset, int order, const std::string& code) {
    const std::size_t column = offset - startOfLine(offset);
    insertions_.push_back(
        {offset, order,
         (column > 0 ? "\n" : "") + code + marker(stmt, offset) + std::string(column, ' ')});
  }

  std::string freshLabel() {
    std::string packed = text_;
    std::erase(packed, ' ');
    while (packed.find(std::to_string(--lastLabel_)) != std::string::npos) {
    }
    return std::to_string(lastLabel_);
  }

  /// Returns the statement's margin.
  std::size_t addBefore(const Stmt* stmt, const Lines& lines) {
    const SourceRange& range = stmt->source();
    std::size_t start = startOfLine(range.begin);
    const std::string before = text_.substr(start, range.begin - start);
    const bool startsLine = before.find_first_not_of(" \t0123456789") == std::string::npos;
    while (startsLine && start > 0 && isDirective(startOfLine(start - 1)))
      start = startOfLine(start - 1);
    const std::size_t margin =
        startsLine ? std::max<std::size_t>(before.size(), isFixed_ ? 6 : 0) - (isFixed_ ? 6 : 0)
                   : 0;
    const std::string code = layOut(lines, unit_->language(), margin);
    result_.additions += code;
    add(stmt, startsLine ? start : range.begin, 1, code);
    return margin;
  }

  void insert(const Versioned* versioned, Lines lines) {
    const SourceRange& range = versioned->source();
    const Stmt* loop = versioned->original()->statements()[0];
    const bool sharesEnd = findNote(loop, kSharedEndNote) != nullptr;
    const std::string label = sharesEnd ? "" : freshLabel();
    const std::string skip = sharesEnd ? "cycle" : "go to " + label;
    for (std::string& line : lines) line = replaceAll(line, FortranPrinter::kSkip, skip);

    const std::size_t margin = addBefore(versioned, lines);
    if (sharesEnd) return;
    const std::size_t next = text_.find_first_not_of(" \t", range.end);
    const bool endsLine = next == std::string::npos || text_[next] != ';';
    const std::size_t end =
        endsLine ? std::min(text_.find('\n', range.end), text_.size() - 1) + 1 : next + 1;
    add(versioned, end, -static_cast<int>(insertions_.size()),
        layOut({label + " continue"}, unit_->language(), margin));
  }

  const Unit* unit_;
  const std::string& text_;
  bool keepsLineNumbers_;
  bool isFixed_;
  int lastLabel_ = 99999;
  std::vector<Insertion> insertions_;
  Spliced result_;
};

}  // namespace

std::string lineMarker(std::int64_t line, const std::string& file) {
  return fmt::format("# {} \"{}\"\n", line,
                     replaceAll(replaceAll(file, "\\", "\\\\"), "\"", "\\\""));
}

Spliced spliceFortran(const Unit* unit, bool keepsLineNumbers) {
  return FortranSplicer(unit, keepsLineNumbers).run();
}

bool canSayInFortran(const Stmt* stmt) {
  return !findNode(stmt, [](Node* node) {
    const auto* expr = as<Expr>(node);
    if (expr == nullptr) return !is<Declare, Require, Variable, Note>(node);
    const Type* type = expr->type();
    if (const Variable* variable = variableOf(expr))
      return is<IntegerType>(type) && !isSignedInteger(variable->type());
    if (is<PointerType>(type))
      return !is<AddressOf>(expr) || !is<VariableRef>(as<AddressOf>(expr)->place());
    return !is<IntConstant, Binary, Unary, Convert>(expr) || !isSignedInteger(type);
  });
}

std::string printUnitAsFortran(const Unit* unit) {
  std::string text;
  for (const Function* function : definedFunctions(unit)) {
    if (function->name() == "main" && function->assemblerName() == "main") continue;
    for (const std::string& line : FortranPrinter(function).procedure()) {
      const bool isComment = line.find("! ") != std::string::npos;
      text += isComment ? line + "\n" : layOut({line}, Language::FreeFortran);
    }
    text += "\n";
  }
  return text;
}

}  // namespace weft
