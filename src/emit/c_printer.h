// Prints IR as C. The pieces that assemble whole files are in whole_program.h and splice.h.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "ir/nodes.h"

namespace weft {

/// A name from any language, changed as little as C needs.
std::string identifierFor(std::string name);

class CPrinter {
 public:
  /// In the user's text, types and outer variables go by the user's names. Standing alone, the
  /// printer defines every record itself, under a name that starts with `recordPrefix`. It does
  /// so in C++ text too, where those records may alias the user's classes.
  enum class Setting : std::uint8_t { Alone, InUserText, InCxx };
  explicit CPrinter(Setting setting, std::string recordPrefix = "")
      : setting_(setting), recordPrefix_(std::move(recordPrefix)) {}

  /// Stands for the original of a Versioned statement in the user's text.
  static constexpr std::string_view kOriginal = "\x01";

  /// Keeps new variables from taking `name`.
  void reserve(const std::string& name) { taken_.insert(name); }
  /// Makes `variable` print as `text`.
  void bind(const Variable* variable, const std::string& text) { names_[variable] = text; }

  /// Is asked first for each expression, and may answer with the user's text for it.
  std::function<std::optional<std::string>(const Expr*)> textFor;

  std::string expression(const Expr* expr);
  /// With parentheses, unless it binds as tightly as any operand of `context` must. Without a
  /// context, that is as tightly as a name.
  std::string operandOf(const Expr* expr, const Node* context);
  std::string statement(const Stmt* stmt, const std::string& indentation = "");
  /// The fast version alone, which sets the variable `doneFlag` unless it gives up.
  std::string attempt(const Versioned* versioned, const std::string& doneFlag,
                      const std::string& indentation);
  /// Declares `name` to have `type`.
  std::string declarator(Type* type, const std::string& name);
  std::string declaration(const Variable* variable, const Expr* value);
  std::string prototype(const Function* function);
  std::string definition(const Function* function);

  /// The types and vector helpers that everything printed so far needs.
  std::string supportingDefinitions();

 private:
  struct Printed {
    std::string text;
    int precedence;
  };

  /// Forgets the names declared during its lifetime.
  class Scope {
   public:
    explicit Scope(CPrinter& printer) : printer_(printer), outer_(printer.declared_.size()) {}
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    CPrinter& printer_;
    std::size_t outer_;
  };

  // c_declarations.cpp
  std::string freshName(const std::string& wish);
  const std::string& declare(const Node* node, const std::string& wish);
  std::string nameOf(const Variable* variable);
  std::string baseType(Type* type);
  std::string parameterList(const FunctionType* type);
  std::string recordName(const Record* record);
  void defineRecord(const Record* record, std::set<const Record*>& done, std::string& out);
  static std::string linkageOf(const Function* function);

  // c_expressions.cpp
  Printed print(const Expr* expr);
  std::string operand(const Expr* expr, int precedence);
  std::string assigned(const Expr* expr);
  Printed constant(const IntConstant* constant);
  Printed binary(const Binary* binary);
  Printed unary(const Unary* unary);
  Printed select(const Select* select);
  Printed conversion(const Expr* expr, const Expr* from);
  Printed index(const Index* index);
  Printed member(const Member* member);
  Printed assignment(const Assign* assign);
  Printed call(const Call* call);
  Printed intrinsic(const Intrinsic* intrinsic);
  std::string aggregate(const Aggregate* aggregate);
  Printed applied(const std::string& function, const std::vector<Expr*>& arguments);

  // c_vectors.cpp
  std::string vectorName(Type* vector);
  std::string unalignedVectorName(Type* vector);
  std::string vectorHelper(std::string_view operation, Type* vector);

  // c_statements.cpp
  void line(const std::string& text);
  void directive(const std::string& text);
  void emit(const Stmt* stmt);
  void emitSimple(const Stmt* stmt);
  void emitBody(const Block* body);
  void emitBraced(const std::string& head, const Block* body, const std::string& tail = "");
  void emitIf(const If* branch, const std::string& before);
  void emitLoop(const Loop* loop);
  void emitFor(const For* loop);
  void emitCounting(const For* loop, const std::string& pragma);
  void emitVersioned(const Versioned* versioned);
  void emitAttempt(std::span<Stmt* const> steps, const std::string& doneFlag);
  void emitAssembly(const Assembly* assembly);

  Setting setting_;
  std::string recordPrefix_;
  std::unordered_map<const Node*, std::string> names_;
  std::set<std::string> taken_;
  std::vector<std::string> declared_;
  std::set<std::string> tags_;
  std::vector<const Record*> records_;
  std::set<std::string> vectorNames_;
  std::string vectorDefinitions_;
  int prototypeDepth_ = 0;
  bool inSignature_ = false;
  std::string indentation_;
  std::string out_;
};

}  // namespace weft
