// Lowers one function to quadruples. Scalars whose address is not taken become registers.
#pragma once

#include "analysis/effects/effects.h"
#include "backend/lower/module.h"

namespace weft {

/// `number` tells its labels from those of other functions.
quads::Procedure lower(const Function* function, Module& module, int number);

class Lowerer {
 public:
  Lowerer(const Function* function, Module& module, int number);
  quads::Procedure run();

 private:
  using Operand = quads::Operand;
  using Mode = quads::Mode;
  using Op = quads::Op;
  using Test = quads::Test;

  /// How the values of a type are held. A Pair is an integer of two words.
  enum class Form : std::uint8_t { Nothing, Scalar, Pair, InMemory };

  struct Place {
    Type* type;
    /// With `isRegister`, the variable itself, and `high` its upper word.
    Operand address;
    std::int64_t offset = 0;
    std::int64_t alignment = 1;
    quads::Memory memory = {};
    bool isInUnion = false;
    const Field* bitField = nullptr;
    bool isRegister = false;
    Operand high = {};
    quads::Element element = {};
  };

  struct Datum {
    Type* type;
    Operand low = {};
    Operand high = {};
    /// Of one that is InMemory.
    Place place = {};
  };

  /// The function, or a call of another that is inlined in it.
  struct Activation {
    const Function* function;
    Escapes escapes;
    std::unordered_map<const Variable*, Place> places = {};
    std::unordered_map<const Node*, int> labels = {};
    int onReturn = -1;
    Place result = {};
    /// Whether its code is nowhere else in the file.
    bool isOnlyCopy = true;
  };

  /// Where the jumps without a label lead.
  struct Exits {
    int onBreak = -1;
    int onContinue = -1;
    int onGivingUp = -1;
  };

  // places.cpp
  Form formOf(const Type* type) const;
  Mode modeOf(const Type* type) const;
  Operand symbol(const quads::Symbol& wanted);
  Operand constant(Mode mode, std::int64_t value);
  Operand sizeOf(Type* type);
  Operand asWord(const Datum& integer);
  Place temporary(Type* type);
  /// Registers if the type allows, else memory.
  Place holderFor(Type* type, const std::string& name = "");
  Place declare(const Variable* variable);
  Place placeOf(const Variable* variable, const Node* user);
  Place placeOf(const Expr* expr);
  Place element(const Index* index);
  Place behind(const Operand& pointer, Type* type) const;
  Place part(Place whole, Type* type, std::int64_t offset) const;
  Place inMemory(const Datum& value);
  Operand addressOf(const Place& place);
  quads::Memory memoryOf(const Place& place) const;
  Datum load(const Place& place);
  void store(const Place& place, const Datum& value);
  Datum loadBits(const Place& place, Type* type, std::int64_t bit, std::int64_t width);
  void storeBits(const Place& place, const Datum& value, std::int64_t bit, std::int64_t width);
  void copyBytes(const Place& target, const Place* source, std::int64_t bytes);
  void initialize(const Place& place, const Expr* value, bool isCleared = false);

  // expressions.cpp
  Datum value(const Expr* expr);
  Datum binary(const Binary* binary);
  Datum unary(const Unary* unary);
  Datum assign(const Assign* assign);
  Datum select(const Select* select);
  Datum intrinsic(const Intrinsic* intrinsic);
  /// Goes to `label` if the truth of `condition` is `truth`.
  void jumpIf(const Expr* condition, bool truth, int label, int likelihood = 0);
  void jumpByParts(const Expr* condition, bool truth, int label, int likelihood);
  void weighLastBranch(double taken, double notTaken);
  Datum truthOf(const std::function<void(int)>& jumpIfFalse);
  Datum copyOf(const Datum& value);

  // arithmetic.cpp
  Type* integer(std::int64_t bits, bool isSigned) const;
  Datum number(Type* type, std::int64_t value);
  Datum narrowed(Type* type, const Operand& wide);
  Datum operate(BinaryOp op, Type* type, const Datum& left, const Datum& right, bool wraps = true);
  Datum operate(BinaryOp op, const Datum& left, std::int64_t right);
  Datum operateOnPairs(BinaryOp op, const Datum& left, const Datum& right);
  Datum operateOnPointers(BinaryOp op, Type* type, const Datum& left, const Datum& right);
  void compare(BinaryOp op, const Datum& left, const Datum& right, bool truth, int label,
               int likelihood = 0);
  Datum negate(const Datum& value);
  Datum convert(Type* type, const Datum& value);
  Datum integerToReal(Type* type, const Datum& value);
  Datum realToInteger(Type* type, const Datum& value);
  Datum longOperation(const std::string& operation, Type* result,
                      const std::vector<Datum>& operands);

  // compounds.cpp
  Datum partOf(const Datum& whole, int index);
  Datum assemble(Type* type, const std::function<Datum(int)>& partAt);
  Datum operateOnComplex(BinaryOp op, Type* type, const Datum& left, const Datum& right);
  Datum operateOnVectors(BinaryOp op, Type* type, const Datum& left, const Datum& right);
  Datum choose(Type* type, const std::function<void(int)>& jumpIfFalse,
               const std::function<Datum()>& yes, const std::function<Datum()>& no);
  int laneDetail(const Type* vector) const;
  Datum reinterpret(Type* type, const Datum& value);

  // calls.cpp
  Datum call(const Call* call);
  Datum call(const Operand& callee, Type* result, const std::vector<Datum>& arguments,
             int fixed = -1);
  Datum callLibrary(const std::string& name, Type* result, const std::vector<Datum>& arguments);
  std::vector<Datum> argumentsOf(const Call* call);
  std::vector<quads::Transfer> piecesOf(const Datum& value, const quads::Passing& passing);
  void fromPieces(const Place& place, const quads::Passing& passing,
                  const std::vector<Operand>& pieces);
  void enter();
  void leave();
  bool shouldInline(const Call* call) const;
  Datum expand(const Call* call);

  // builtins.cpp
  std::optional<Datum> builtin(const Call* call, const std::string& name);
  std::optional<Datum> realBuiltin(const Call* call, const std::string& name);
  Datum atomicBuiltin(const Call* call, const std::string& name);
  std::optional<Datum> bitBuiltin(const Call* call, const std::string& name);
  Datum overflowing(const Call* call, const std::string& name);
  Operand listOf(const Expr* list);
  Datum nextArgument(const Operand& list, Type* type);
  Operand allocate(const Operand& bytes, std::int64_t alignment);

  // statements.cpp
  void statement(const Stmt* stmt, const Exits& exits);
  void jump(const Stmt* stmt, const Exits& exits);
  void declaration(const Declare* declare);
  void loopBody(const Block* body, const Exits& exits);
  void loop(const Loop* loop, Exits exits);
  void countedLoop(const For* loop, Exits exits);
  void switchOn(const Switch* choice, Exits exits);
  void dispatch(const Datum& value, std::span<const Case* const> cases, int otherwise,
                double misses);
  void assembly(const Assembly* assembly);
  int labelOf(const Node* target);
  int newLabel() { return procedure_.newLabel(); }
  Activation& here() { return activations_.back(); }

  const Function* function_;
  Module& module_;
  const quads::Target& target_;
  Arena& arena_;
  int number_;
  quads::Procedure procedure_;
  quads::Emitter out_;
  std::deque<Activation> activations_;
  /// The node being lowered, for messages.
  const Node* at_;
  /// Those of the innermost statement, for the statements within its expressions.
  Exits exits_;
  quads::Signature signature_;
  Operand resultAddress_;
  Operand variadicArea_;
  /// The stack pointer below each variable-length array in scope, after that at the entry.
  std::vector<Operand> stackLevels_;
  /// All computed jumps go through one, so that the flow graph stays small.
  std::optional<std::pair<int, Operand>> computedJump_;
  std::unordered_map<const Variable*, int> objects_;
  /// For the accesses of the loop's body that is being lowered.
  std::unordered_map<const Expr*, quads::Element> elements_;
  int arrays_ = 0;
  std::unordered_map<std::string, int> symbols_;
};

}  // namespace weft
