// Prints IR as Fortran, within one procedure. It throws InputError at what Fortran cannot say.
#pragma once

#include <set>

#include "analysis/counted_loop.h"

namespace weft {

using Lines = std::vector<std::string>;

class FortranPrinter {
 public:
  /// Stands for the statement that skips the original of a Versioned statement.
  static constexpr std::string_view kSkip = "\x01";

  explicit FortranPrinter(const Function* function) : function_(function) {}

  /// The fast version, as a construct that stands before the original and ends with `kSkip`.
  Lines fastVersion(const Versioned* versioned);
  /// The whole procedure. Statements that the IR spells out at length keep the user's text.
  Lines procedure();

  /// What the user wrote at a statement. Each part is laid out already, or empty.
  struct UserText {
    std::string comments;
    std::string statement;
    /// At the end of its line.
    std::string remark;
  };
  /// Is given a statement and its indentation.
  std::function<UserText(const Stmt*, const std::string&)> textFor;
  /// Statements that are to stand in the procedure's text.
  Lines inText(const Statements& statements);

 private:
  struct Printed {
    std::string text;
    int precedence;
  };

  [[noreturn]] static void refuse(const Node* node);

  // fortran_expressions.cpp
  std::string nameOf(const Variable* variable);
  std::string intrinsic(const std::string& name, const Lines& arguments);
  std::string typeOf(const Type* type);
  std::string expression(const Expr* expr) { return print(expr).text; }
  std::string operand(const Expr* expr, int precedence);
  Printed print(const Expr* expr);
  Printed truth(const Expr* expr);
  Printed number(const Expr* expr);
  Printed binary(const Binary* binary);
  Printed conversion(const Convert* conversion);
  std::string element(const Index* index);
  std::string address(const Expr* pointer);
  std::string call(const Call* call);
  std::string valueFor(const Type* type, const Expr* value);

  // fortran_statements.cpp
  void line(const std::string& text) { lines_.push_back(indentation_ + text); }
  void nested(const std::string& head, const std::function<void()>& body, const std::string& tail);
  bool isAlias(const Declare* declare);
  std::string declaration(const Variable* variable);
  void emitScope(std::span<Stmt* const> statements, const Lines& head = {});
  void emitSteps(std::span<Stmt* const> statements);
  void emit(const Stmt* stmt);
  void introduceNames(const Statements& code, const Position& start);
  void emitInText(const Stmt* stmt);
  void emitModelled(const Stmt* stmt);
  void emitIf(const If* branch);
  void emitLoop(const Loop* loop);
  void emitCounted(const CountedLoop& counted);
  void emitFor(const For* loop);
  void emitCounting(const For* loop, const Lines& bounds);
  void emitKernelCall(const Call* call, std::span<Stmt* const> rest);
  int numberOf(const Stmt* target);

  const Function* function_;
  /// Null when the whole procedure is printed.
  const Block* fast_ = nullptr;
  std::unordered_map<const Variable*, std::string> names_;
  std::unordered_map<const Variable*, const Variable*> aliases_;
  std::unordered_map<const Stmt*, int> labels_;
  /// For each open scope, the statements that have to wait for a deeper one.
  std::vector<Statements> scopes_;
  /// Whether the statements being printed are the last of the fast version.
  bool isAtEnd_ = false;
  std::set<std::string> taken_;
  std::set<std::string> intrinsics_;
  std::string indentation_;
  Lines lines_;
};

/// The words of Fortran text.
std::set<std::string> wordsOf(std::string_view text);

/// Lays out lines in fixed or free form. A line that starts with a digit has a label.
std::string layOut(const Lines& lines, Language form, std::size_t margin = 0);

}  // namespace weft
