// Machine instructions, and the passes from quadruples to assembly.
#pragma once

#include "backend/machine/target.h"

namespace weft::quads {

struct Instruction {
  /// Stands in `text` for the next of `registers`, and for `incomingOffset` from the stack pointer.
  static constexpr char kRegister = '\x01', kIncoming = '\x02';

  struct Use {
    Register reg;
    bool isRead;
    bool isWritten;
    /// The width to spell it in; 0 if it is not in the text.
    int bytes;
  };

  /// The operation that it is, as far as passes care: Copy between two registers, Load, Store,
  /// Call, Label, one that ends a block, Barrier for what must stay in place, or Add for any other.
  Op op = Op::Add;
  /// Its lines stay together.
  std::string text = {};
  std::vector<Use> registers = {};
  std::vector<int> targets = {};
  std::vector<float> weights = {};
  int likelihood = 0;
  Memory memory = {};
  Element element = {};
  std::int64_t incomingOffset = 0;
  int latency = 1;
  /// The assembler may make several of it.
  bool isMacro = false;

  bool isLabel() const { return op == Op::Label; }
  bool endsBlock() const { return op >= Op::Branch && op <= Op::Return; }
  bool fallsThrough() const { return op < Op::Jump; }

  template <class Visit>
  void forEachUse(const Visit& visit) const {
    for (const Use& use : registers) {
      if (use.isRead) visit(use.reg);
    }
  }
  template <class Visit>
  void forEachDefinition(const Visit& visit) const {
    for (const Use& use : registers) {
      if (use.isWritten) visit(use.reg);
    }
  }
};

/// The first registers are the machine's own, by location.
struct Code {
  std::string name;
  std::vector<Instruction> steps = {};
  std::vector<Mode> registers = {};
  int labels = 0;
  /// What labels start with.
  std::string prefix = {};
  /// Jump tables and floating-point constants.
  std::string data = {};
  std::int64_t frameBytes = 0;
  bool hasFramePointer = false;
};

/// Turns quadruples into instructions by the cheapest patterns that fit.
class Selector {
 public:
  Selector(const Procedure& procedure, const Target& target, Code& code);

  /// Appends to `out`. Registers are those of the code.
  void select(const Quad& quad, std::vector<Instruction>& out);
  void selectAll();

  /// If a register only ever holds one constant or address, the Copy that gives it that.
  const Quad* constantIn(Register reg) const;
  Register newRegister(Mode mode);
  Operand newSlot(Mode mode);

 private:
  struct Expansion;

  bool fits(char kind, const Operand& operand, const Quad& quad) const;
  int costOf(const Pattern& pattern, const Quad& quad) const;
  Operand inRegister(const Operand& operand, Mode mode, std::vector<Instruction>& out);
  void expand(const Pattern& pattern, Quad quad, std::vector<Instruction>& out);
  void spell(std::string_view field, Expansion& expansion, Instruction& made);
  void spellOperand(const Operand& operand, int bytes, Instruction& made);
  void spellAddress(const Operand& base, const Quad& quad, Instruction& made);
  void selectTransfer(const Quad& quad, std::vector<Instruction>& out);

  const Procedure& procedure_;
  const Target& target_;
  Code& code_;
  std::vector<std::vector<const Pattern*>> patterns_;
  std::vector<Quad> constants_;
  int pooled_ = 0;
};

/// Gives each register a location. With `returnsTwice`, no value stays in one across a call.
void allocateRegisters(Code& code, Selector& selector, const Target& target, bool returnsTwice);

/// Reorders each block to hide latencies, as far as what is known of memory allows.
void schedule(Code& code, const Target& target);

/// With prologue, epilogues and delay slots.
std::string assemblyOf(Code& code, const Procedure& procedure, const Target& target,
                       bool fillsDelaySlots);

/// Whether `later` must stay after `earlier`.
bool dependsOn(const Instruction& later, const Instruction& earlier);

}  // namespace weft::quads
