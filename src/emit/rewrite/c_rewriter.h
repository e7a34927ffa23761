// Writes a changed C function from the user's own text. A node that has not changed is its text,
// with its changed parts put in. Only what is new or changed is printed from the IR.
#pragma once

#include <unordered_set>

#include "emit/c_printer.h"
#include "emit/rewrite/gaps.h"
#include "ir/builder.h"

namespace weft {

/// Replaces a piece of the unit's text.
struct Edit {
  unsigned begin;
  unsigned end;
  std::string text;

  auto operator<=>(const Edit&) const = default;
};

/// Whether anything at or below `node` differs from its text.
bool differsFromText(const Node* node);

/// Its functions throw InputError at a change that cannot be written.
class CRewriter {
 public:
  /// `guarded` is given a Versioned statement and the text of its original. With `keepsLines`, each
  /// kept statement keeps its line number.
  using Guard = std::function<std::string(const Versioned*, const std::string&)>;
  CRewriter(const Function* function, const Layout& layout, Guard guarded, bool keepsLines);

  std::string body();
  /// The code that was printed from the IR.
  const std::string& additions() const { return additions_; }

 private:
  /// Of a declarator: whether it goes on from the one before, and into the next.
  struct Company {
    bool isContinuation;
    bool isContinued;
  };

  // c_rewriter.cpp
  bool isDirty(const Node* node) const { return dirty_.contains(node); }
  bool markDirty(const Node* node);
  std::string copy(unsigned begin, unsigned end) const;
  std::optional<std::string> patched(const Node* node);
  bool addEdits(const Node* node, std::vector<Edit>& edits, std::vector<SourceRange>& kept);
  Edit editFor(const Stmt* stmt);
  Edit inSlot(const Expr* expr);
  std::string expression(const Expr* expr, const Node* context);
  std::string statement(const Stmt* stmt, const std::string& indentation,
                        std::optional<Company> company = {});
  std::string unadorned(const Stmt* stmt, const std::string& indentation,
                        std::optional<Company> company);
  std::string declaration(const Stmt* stmt, std::optional<Company> company);
  std::string fromIr(const Stmt* stmt, const std::string& indentation);
  std::string branch(const If* choice, const std::string& indentation);

  // c_blocks.cpp
  class BlockWriter;
  std::string braced(const Block* block, const std::string& indentation);
  /// What follows the head of a loop or a branch, with the blanks before it.
  std::string bodyOf(const Block* block, const std::string& indentation);
  bool canGoWithoutBraces(const Block* block) const;
  /// The statements that hold text, each with its company.
  std::vector<std::pair<const Stmt*, Company>> written(const Statements& statements) const;
  std::string lineMarkerFor(const Stmt* stmt, bool isAtEnd) const;

  const Function* function_;
  const std::string& text_;
  const Layout& layout_;
  Guard guarded_;
  bool keepsLines_;
  CPrinter printer_{CPrinter::Setting::InUserText};
  std::string additions_;
  /// One level of indentation.
  std::string step_;
  std::unordered_set<const Node*> dirty_;
  /// Words to replace in all text that is copied for the current statement, by offset.
  std::map<unsigned, Edit> words_;
  std::map<unsigned, Edit> spentPragmas_;
  /// Where the statements stood that are still there, and the gaps that have been written.
  std::unordered_set<unsigned> survivors_;
  std::unordered_set<const Gap*> writtenLeads_;
  std::unordered_set<const Gap*> writtenTails_;
};

}  // namespace weft
