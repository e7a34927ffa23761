// Rewrites one loop from Java's nodes into those of the core. Expressions come out free of side
// effects; what must happen before one is appended to `out`. Throws Obstacle at the first construct
// that native code cannot have.
#pragma once

#include <set>

#include "java/kernel.h"

namespace weft::java {

class Lowerer {
 public:
  Lowerer(const Loop* loop, const Classes& classes, bool isJagged);
  Kernel run();

 private:
  /// A number, an array, or an object.
  struct Operand {
    Expr* value = nullptr;
    std::vector<Expr*> extents = {};
    /// Of the rows, if they are jagged.
    Expr* lengths = nullptr;
    /// The input that an object is.
    int object = -1;
    /// Whether it is the same for as long as it is in scope.
    bool isFixed = false;
    bool isRow = false;
    bool isLocalArray = false;

    /// The expressions that it consists of.
    std::vector<Expr**> parts();
  };

  /// A method that is being inlined.
  struct ActiveCall {
    const JavaMethod* method;
    Variable* result;
    Label* end;
  };

  /// The body of a loop or, without one, of an inlined method.
  struct Scope {
    const Loop* loop;
    Statements declarations = {};
  };

  // Statements and variables: lower_statements.cpp.
  [[noreturn]] static void refuse(const Node* culprit, const std::string& reason,
                                  const std::string& remedy = "");
  void admit(const Node* tree);
  Statements lower(const Block* block);
  void add(const Stmt* stmt, Statements& out);
  void addIf(const If* branch, Statements& out);
  void forbid(Expr* condition, Statements& out);
  void addLoop(const Loop* loop, Statements& out);
  void addStore(const JavaStore* store, Statements& out);
  void assign(const Variable* variable, Operand value, const Node* site, Statements& out);
  Variable* newVariable(const std::string& name, Type* type) const;
  void declareFor(const Variable* variable, Variable* own);
  Operand read(const Variable* variable, const Node* site);
  Operand inputFor(const Input& wanted, const Node* site);
  void markWrittenArrays(const Block* body);
  Statements handBack(Variable* results);

  // Objects, arrays and calls: lower_expressions.cpp.
  Operand operand(const Expr* expr, Statements& out);
  Expr* number(const Expr* expr, Statements& out) { return operand(expr, out).value; }
  /// From left to right.
  std::vector<Operand> operands(const std::vector<Expr*>& all, Statements& out);
  Operand element(const Operand& array, Expr* index, const Node* site);
  Operand field(const JavaFieldValue* access, const Operand* object, bool isStored);
  Operand localArray(const JavaNew* made, Statements& out);
  Operand selection(const Select* select, Statements& out);
  Expr* operation(const Binary* expr, Statements& out);
  Operand inlined(const JavaInvoke* call, Statements& out);
  std::vector<const JavaClass*> lineageOf(const std::string& name) const;
  const JavaMethod* findMethod(const std::string& owner, const JavaInvoke* call) const;
  const JavaMethod* targetOf(const JavaInvoke* call, const std::vector<Operand>& arguments);
  void requireInitialized(const std::string& name);

  // Numbers: lower_arithmetic.cpp.
  Expr* arithmetic(const Expr* expr, Statements& out);
  /// Null unless `call` is to a function of the Java library that has an exact match.
  Expr* libraryCall(const JavaInvoke* call, Statements& out);
  Value builtin(const std::string& name, Type* result, const std::vector<Value>& arguments);
  /// `value`, in a form that is cheap to use several times.
  Value shared(Expr* value, Statements& out) const;
  /// Finds what `loop` only uses as in `m = Math.max(m, x)`, and keeps it as an integer meanwhile.
  void startExtremes(const Loop* loop, Statements& before, Statements& after);
  bool addExtreme(const Assign* update, Statements& out);

  const Loop* loop_;
  const Classes& classes_;
  bool isJagged_;
  Arena& arena_;
  Builder b_;
  Kernel kernel_;
  bool readsRowLengths_ = false;
  /// Innermost last. The first is the kernel's.
  std::vector<Scope> scopes_ = {{nullptr}};
  std::map<const Variable*, Operand> variables_;
  /// By input.
  std::vector<Operand> inputs_;
  std::map<const Variable*, int> assignments_;
  std::map<const Label*, Label*> labels_;
  std::set<const Label*> passed_;
  /// For a floating-point extreme, the integer that holds it, and the loop during which it does.
  std::map<const Variable*, std::pair<Variable*, const Loop*>> extremes_;
  std::map<std::string, Function*> builtins_;
  std::vector<ActiveCall> calls_;
  std::size_t inlinedNodes_ = 0;
  int stores_ = 0;
  int localArrays_ = 0;
};

/// `value`, checked to be at least `least` and, if that is given, below `limit`.
Expr* within(Expr* value, std::int64_t least, Expr* limit = nullptr);

/// A copy of `expr` without its checks.
Expr* unchecked(const Expr* expr);

}  // namespace weft::java
