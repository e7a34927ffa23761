// The text of one function.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "backend/analyses.h"
#include "backend/machine/code.h"
#include "support/text.h"

namespace weft::quads {
namespace {

constexpr int kLongestLookBack = 8;

class Writer {
 public:
  Writer(Code& code, const Procedure& procedure, const Target& target, bool fillsDelaySlots)
      : code_(code),
        steps_(code.steps),
        target_(target),
        fillsDelaySlots_(fillsDelaySlots),
        frame_{code.name, code.frameBytes, procedure.reservedBytes, {},
               false,     false,           code.hasFramePointer},
        places_(code.labels, -1) {
    std::vector<bool> isWritten(target.registerNames.size());
    if (code.hasFramePointer) isWritten[target.framePointer] = true;
    for (int at = 0; at < std::ssize(steps_); ++at) {
      const Instruction& step = steps_[at];
      if (step.isLabel()) places_[step.targets[0]] = at;
      frame_.makesCalls |= step.op == Op::Call;
      step.forEachDefinition([&](Register reg) { isWritten[reg] = true; });
      step.forEachUse(
          [&](Register reg) { frame_.usesGlobalPointer |= reg == target.globalPointer; });
    }
    std::ranges::copy_if(target.calleeSaved, std::back_inserter(frame_.saved),
                         [&](int reg) { return isWritten[reg]; });
    epilogue_ = target.epilogue(frame_);
  }

  std::string run() {
    std::vector<std::string> slots(steps_.size(), "\tnop\n");
    if (target_.hasDelaySlots && fillsDelaySlots_) {
      findLiveRegisters();
      for (int at = 0; at < std::ssize(steps_); ++at) {
        if (hasSlot(steps_[at])) fill(at, slots[at]);
      }
    }
    std::vector<bool> isLoopStart(code_.labels);
    for (int at = 0; at < std::ssize(steps_); ++at) {
      if (steps_[at].op == Op::Branch && places_[steps_[at].targets[0]] < at)
        isLoopStart[steps_[at].targets[0]] = true;
    }
    std::string text = target_.prologue(frame_);
    for (int at = 0; at < std::ssize(steps_); ++at) {
      const Instruction& step = steps_[at];
      if (step.isLabel() && isLoopStart[step.targets[0]] && !target_.isInOrder)
        text += "\t.p2align 4,,10\n";
      // A copy of a short end saves a jump, and lets each computed jump have its own prediction.
      const Instruction* end = step.op == Op::Jump && slots[at] == "\tnop\n"
                                   ? &steps_[startOf(step.targets[0])]
                                   : nullptr;
      const bool isCopied =
          end && (end->op == Op::JumpTo || (end->op == Op::Return && epilogue_.size() < 160));
      text += textOf(isCopied ? *end : step);
      if (target_.hasDelaySlots && hasSlot(isCopied ? *end : step)) text += slots[at];
      if (pastFirst_.contains(at)) text += fmt::format("{}p{}:\n", code_.prefix, at);
    }
    return text + target_.functionEnd(frame_);
  }

 private:
  static bool hasSlot(const Instruction& step) {
    return step.op == Op::Call || (step.endsBlock() && step.op != Op::Return);
  }

  int startOf(int label) const {
    int at = places_[label];
    while (steps_[at].isLabel()) ++at;
    return at;
  }

  bool canGoInSlot(const Instruction& step) const {
    return step.op <= Op::Store && !step.isMacro && (step.op == Op::Copy || !step.text.empty());
  }

  /// Takes an earlier instruction that the jump does not need, or else the first at its target.
  void fill(int at, std::string& slot) {
    Instruction& jump = steps_[at];
    // The slot of a call runs before the callee looks at its arguments.
    Instruction needs = jump;
    std::erase_if(needs.registers, [&](const Instruction::Use& use) {
      return jump.op == Op::Call && use.bytes == 0;
    });
    for (int earlier = at - 1;
         earlier >= std::max(0, at - kLongestLookBack) && steps_[earlier].op <= Op::Store;
         --earlier) {
      Instruction& step = steps_[earlier];
      if (!canGoInSlot(step) || pastFirst_.contains(earlier) || dependsOn(needs, step) ||
          std::any_of(&step + 1, &jump,
                      [&](const Instruction& other) { return dependsOn(other, step); }))
        continue;
      slot = textOf(step);
      step = {};
      return;
    }
    const int first = jump.op == Op::Jump || jump.op == Op::Branch ? startOf(jump.targets[0]) : -1;
    if (first >= 0 && canGoInSlot(steps_[first]) &&
        (jump.op == Op::Jump || isHarmlessOn(steps_[first], at + 1))) {
      slot = textOf(steps_[first]);
      jump.text.replace(jump.text.rfind(code_.prefix), std::string::npos,
                        fmt::format("{}p{}", code_.prefix, first));
      pastFirst_.insert(first);
      return;
    }
    // Or the next instruction, if the other way does not mind it.
    Instruction& next = steps_[std::min<std::size_t>(at + 1, steps_.size() - 1)];
    if (jump.op == Op::Branch && canGoInSlot(next) && first != at + 1 && isHarmlessOn(next, first))
      slot = textOf(next), next = {};
  }

  /// Whether `step` only sets a register that is dead where the block of `place` starts.
  bool isHarmlessOn(const Instruction& step, int place) const {
    const auto written = std::ranges::find_if(step.registers, &Instruction::Use::isWritten);
    return step.op < Op::Load && written != step.registers.end() &&
           written->reg < target_.firstFloat && contains(target_.allocatable, written->reg) &&
           !contains(liveAt_.lower_bound(-place)->second, written->reg);
  }

  void findLiveRegisters() {
    const flow::Graph graph(code_);
    const flow::SharedRegisters shared(code_, graph);
    const Liveness liveness(code_, graph, shared);
    for (int block = 0; block < std::ssize(graph.blocks); ++block) {
      std::vector<Register>& live = liveAt_[-graph.blocks[block].begin];
      liveness.before(block).forEach([&](int number) { live.push_back(shared.registers[number]); });
    }
  }

  std::string textOf(const Instruction& step) const {
    if (step.isLabel()) return fmt::format("{}{}:\n", code_.prefix, step.targets[0]);
    if (step.op == Op::Return) return epilogue_;
    const std::string_view pattern = step.text;
    std::vector<Instruction::Use> registers = step.registers;
    std::erase_if(registers, [](const Instruction::Use& use) { return use.bytes == 0; });
    if (step.op == Op::Copy) {
      const auto name = [&](int side) {
        return target_.spell(registers[side].reg, registers[0].bytes);
      };
      const bool isFloat = registers[0].reg >= target_.firstFloat;
      return fmt::format(
          fmt::runtime(target_.copies[isFloat ? (registers[0].bytes == 4 ? 1 : 2) : 0]), name(0),
          name(1));
    }
    std::string text = "\t";
    auto use = registers.begin();
    for (const char c : pattern) {
      if (c == Instruction::kRegister) {
        text += target_.spell(use->reg, use->bytes);
        ++use;
      } else if (c == Instruction::kIncoming) {
        text += std::to_string(target_.sizeOf(frame_) + step.incomingOffset);
      } else {
        text += c;
        if (c == '\n') text += '\t';
      }
    }
    return pattern.empty() ? "" : text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
  }

  Code& code_;
  std::vector<Instruction>& steps_;
  /// By the negated place of each block, before any instruction moved into a slot.
  std::map<int, std::vector<Register>> liveAt_;
  const Target& target_;
  bool fillsDelaySlots_;
  Frame frame_;
  std::string epilogue_;
  std::vector<int> places_;
  /// The instructions that some slot has a copy of, and that need a label after them.
  std::set<int> pastFirst_;
};

}  // namespace

std::string assemblyOf(Code& code, const Procedure& procedure, const Target& target,
                       bool fillsDelaySlots) {
  return Writer(code, procedure, target, fillsDelaySlots).run();
}

}  // namespace weft::quads
