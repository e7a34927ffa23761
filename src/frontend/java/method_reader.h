// Turns the stack code of one method into expression trees and statements.
//
// One pass suffices, since frames give the types wherever control meets. Each store and each frame
// makes new variables, and each jump unites those at its two ends. A slot that the compiler used
// for several variables thus falls apart again.
#pragma once

#include <unordered_map>

#include "frontend/java/bytecode.h"
#include "frontend/java/java.nodes.h"
#include "frontend/java/structure.h"

namespace weft::java {

/// The note on a variable that holds a value of the operand stack.
constexpr std::string_view kStackNote = "stack";

/// Gives loops their conditions and steps, turns branches back into `?:`, and drops unused labels.
void tidy(Block* body);

class MethodReader {
 public:
  MethodReader(const ClassFile& file, const Code& code, JavaMethod* method);

  /// Gives the method its parameters and body.
  void read();

 private:
  struct Variables {
    /// By slot. Null where there is none.
    std::vector<Variable*> locals;
    std::vector<Variable*> stack;
  };
  struct Web {
    std::size_t age;
    /// The variable that this one has been united with, or itself.
    Variable* parent;
    int slot = -1;
    /// Its place on the stack, if it is handed from block to block.
    int depth = -1;
  };
  struct LocalName {
    int start;
    int end;
    int slot;
    std::string name;
  };

  // Blocks and variables: read_method.cpp.
  [[noreturn]] void fail(const std::string& cause) const;
  void readDebugTables();
  void findBlocks();
  int blockAt(int offset) const;
  SourceRange sourceAt(int offset) const;
  Variable* newLocal(int slot, Type* type, int offset);
  Variable* newTemporary(Type* type);
  Variables variablesOf(const Frame& frame, int offset);
  Variable* representativeOf(Variable* variable);
  void unite(const std::vector<Variable*>& here, const std::vector<Variable*>& there);
  void startBlock();
  void reachHandlers();
  void endBlock(Expr** decider, const std::vector<int>& targets, bool goesOn);
  void declareVariables(Block* body);
  void describeLoops(const Block* body);

  // The operand stack.
  Expr* pop();
  /// `type` is the letter of a descriptor.
  Expr* pop(char type);
  void push(Expr* value);
  /// Evaluates what is on the stack, so that a statement can follow. Plain variables stay, unless
  /// they are in `changedSlot`.
  void settleStack(int changedSlot = -1);
  Expr* settled(Expr* value);
  void add(Stmt* stmt);
  Variable* localIn(int slot, char type) const;
  void store(int slot, Expr* value);

  // Instructions: read_instructions.cpp.
  void execute(const Instruction& next);
  Type* typeFor(const std::string& descriptor) const;
  Expr* constantAt(int index, int depth = 0) const;
  std::string bootstrapOf(int index, int depth) const;
  Expr* smallConstant(const Instruction& next) const;
  JavaElement* popElement(char type);
  void shuffle(int opcode);
  Expr* arithmetic(int opcode);
  Expr* conversion(int opcode);
  Expr* condition(int opcode);
  void accessField(const Instruction& next);
  void invoke(const Instruction& next);
  Expr* allocation(const Instruction& next);
  void transfer(const Instruction& next);

  const ClassFile& file_;
  const Code& code_;
  JavaMethod* method_;
  Arena& arena_;
  Builder b_;
  std::map<int, int> lines_;
  std::vector<LocalName> names_;
  std::vector<BasicBlock> blocks_;
  std::map<int, Variables> atFrames_;
  std::vector<Variable*> variables_;
  std::unordered_map<const Variable*, Web> webs_;

  // Where the pass stands.
  int offset_ = 0;
  BasicBlock* block_ = nullptr;
  bool isReached_ = true;
  std::vector<Variable*> locals_;
  std::vector<Expr*> stack_;
};

}  // namespace weft::java
