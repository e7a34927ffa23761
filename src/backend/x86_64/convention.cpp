// The System V convention for x86-64.
#include <fmt/core.h>

#include <map>

#include "backend/machine/target.h"
#include "support/text.h"

#include <ranges>

namespace weft::quads {
namespace {

using Kind = Shape::Kind;

constexpr int kIntegerArguments = 6, kFloatArguments = 8;
constexpr int kFloatsInSaveArea = 8 * kIntegerArguments,
              kSaveAreaBytes = kFloatsInSaveArea + 16 * kFloatArguments;

/// The mode of each eight bytes. Nothing if it is passed in memory.
std::vector<Mode> classesOf(const Shape& shape) {
  if (shape.bytes > 16 || shape.leaves.empty()) return {};
  std::vector<Mode> modes((shape.bytes + 7) / 8, Mode::F64);
  bool isOneVector = true;
  for (const Shape::Leaf& leaf : shape.leaves) {
    if (leaf.kind == Kind::LongDouble || leaf.offset % std::min<std::int64_t>(leaf.bytes, 8) != 0)
      return {};
    isOneVector &= leaf.kind == Kind::Vector && leaf.bytes == 16;
    if (leaf.kind == Kind::Integer || (leaf.kind == Kind::Vector && leaf.bytes < 8))
      modes[leaf.offset / 8] = modes[(leaf.offset + leaf.bytes - 1) / 8] = Mode::I64;
  }
  if (isOneVector) return {Mode::Vector};
  if (std::ranges::all_of(shape.leaves,
                          [](const Shape::Leaf& leaf) { return leaf.offset + leaf.bytes <= 8; }))
    modes.resize(1);
  if (shape.bytes - 8 * (std::ssize(modes) - 1) <= 4)
    modes.back() = modes.back() == Mode::I64 ? Mode::I32 : Mode::F32;
  return modes;
}

class X86 : public Target {
 public:
  X86() {
    name = "x86-64";
    traits = {Mode::I64, true, true, true};
    allowsUnaligned = evaluatesArgumentsBackwards = true;
    registerNames = split("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15", ' ');
    firstFloat = 16;
    signOfLongDouble = 9;
    allocatable = locationsOf("rax rdx rcx rsi rdi r8 r9 r10 r11 rbx rbp r12 r13 r14 r15");
    for (int number = 0; number < 16; ++number) {
      registerNames.push_back(fmt::format("xmm{}", number));
      allocatable.push_back(firstFloat + number);
    }
    calleeSaved = locationsOf("rbx rbp r12 r13 r14 r15");
    stackPointer = locationOf("rsp");
    framePointer = locationOf("rbp");
    patterns = x86Patterns();
    leastImmediate = INT32_MIN, mostImmediate = INT32_MAX;
    immediatePrefix = "$";
    conditions = split("e ne l ge g le b ae a be", ' ');
    copies = {"\tmov {1}, {0}\n", "\tmovaps {1}, {0}\n", "\tmovaps {1}, {0}\n"};
    tableEntry = "\t.long {}-{}\n";
    arguments_ = locationsOf("rdi rsi rdx rcx r8 r9");
  }

  std::string spell(int location, int bytes) const override {
    const std::string& whole = registerNames[location];
    if (bytes >= 8 || location >= firstFloat) return "%" + whole;
    if (location >= 8) return "%" + whole + (bytes == 4 ? "d" : bytes == 2 ? "w" : "b");
    const std::string word = whole.substr(1);
    return bytes == 4   ? "%e" + word
           : bytes == 2 ? "%" + word
                        : "%" + (word[1] == 'x' ? word.substr(0, 1) : word) + "l";
  }

  Signature signatureOf(const Shape& result, const std::vector<Shape>& arguments,
                        int fixed) const override {
    Signature signature;
    const bool isLong =
        !result.leaves.empty() && (result.kind == Kind::Complex || result.bytes == 16) &&
        std::ranges::all_of(result.leaves,
                            [](const Shape::Leaf& leaf) { return leaf.kind == Kind::LongDouble; });
    int integers = 0;
    int floats = 0;
    for (const Mode mode : classesOf(result))
      signature.result.pieces.push_back(
          {8 * (integers + floats), mode,
           isInteger(mode) ? locationOf(integers++ == 0 ? "rax" : "rdx") : firstFloat + floats++});
    if (isLong) signature.result.partsOnFloatStack = static_cast<int>(result.bytes / 16);
    if (!isLong && integers + floats == 0 && result.bytes > 0) {
      signature.result = {.pieces = {{0, Mode::I64, locationOf("rax")}}, .isIndirect = true};
      signature.resultAddress = arguments_[signature.integers++];
    }
    for (const Shape& shape : arguments) {
      Passing& passing = signature.arguments.emplace_back();
      const std::vector<Mode> modes = classesOf(shape);
      const auto needed = std::ranges::count_if(modes, isInteger);
      if (modes.empty() || signature.integers + needed > kIntegerArguments ||
          signature.floats + std::ssize(modes) - needed > kFloatArguments) {
        passing.stackOffset =
            roundedUp(signature.stackBytes, std::clamp<std::int64_t>(shape.alignment, 8, 16));
        signature.stackBytes = passing.stackOffset + roundedUp(shape.bytes, 8);
        continue;
      }
      for (const Mode mode : modes)
        passing.pieces.push_back(
            {8 * std::ssize(passing.pieces), mode,
             isInteger(mode) ? arguments_[signature.integers++] : firstFloat + signature.floats++});
    }
    if (fixed >= 0)
      signature.extras = {{Operand::constant(signature.floats), Mode::I32, locationOf("rax")}};
    return signature;
  }

  Operand saveVariadicRegisters(Emitter& out, const Signature& signature) const override {
    const Operand area = out.reserve(kSaveAreaBytes, 16);
    for (int at = signature.integers; at < kIntegerArguments; ++at)
      out.store(Mode::I64, area, 8 * at, out.receive(Mode::I64, arguments_[at]));
    for (int at = signature.floats; at < kFloatArguments; ++at)
      out.store(Mode::Vector, area, kFloatsInSaveArea + 16 * at,
                out.receive(Mode::Vector, firstFloat + at));
    return area;
  }

  void startList(Emitter& out, const Signature& signature, const Operand& saved,
                 const Operand& list) const override {
    out.store(Mode::I32, list, 0, Operand::constant(8 * signature.integers));
    out.store(Mode::I32, list, 4, Operand::constant(kFloatsInSaveArea + 16 * signature.floats));
    out.store(Mode::I64, list, 8, {Operand::Kind::Frame, Operand::Incoming, signature.stackBytes});
    out.store(Mode::I64, list, 16, saved);
  }

  Operand nextArgument(Emitter& out, const Operand& list, const Shape& shape) const override {
    const std::vector<Mode> modes = classesOf(shape);
    const auto integers = std::ranges::count_if(modes, isInteger);
    const Operand address = out.fresh(Mode::I64);
    const int onStack = out.procedure.newLabel();
    const int done = out.procedure.newLabel();
    if (!modes.empty()) {
      const auto needRoom = [&](int field, std::int64_t bytes, std::int64_t end) {
        if (bytes > 0)
          out.branch(Test::Above, Mode::I32, out.load(Mode::I32, list, field),
                     Operand::constant(end - bytes), onStack);
      };
      needRoom(0, 8 * integers, kFloatsInSaveArea);
      needRoom(4, 16 * (std::ssize(modes) - integers), kSaveAreaBytes);
      out.copy(address, out.reserve(16, 16));
      for (std::size_t at = 0; at < modes.size(); ++at) {
        const int field = isInteger(modes[at]) ? 0 : 4;
        const Operand offset = out.load(Mode::I32, list, field);
        const Operand place = out.compute(Op::Add, Mode::I64, out.load(Mode::I64, list, 16),
                                          out.compute(Op::Extend, Mode::I64, offset, {}, 4));
        out.store(modes[at], address, 8 * static_cast<std::int64_t>(at),
                  out.load(modes[at], place, 0));
        out.store(Mode::I32, list, field,
                  out.compute(Op::Add, Mode::I32, offset, field == 0 ? 8 : 16));
      }
      out.jump(done);
    }
    out.place(onStack);
    const std::int64_t alignment = std::clamp<std::int64_t>(shape.alignment, 8, 16);
    out.copy(address,
             out.compute(Op::And, Mode::I64, out.plus(out.load(Mode::I64, list, 8), alignment - 1),
                         -alignment));
    out.store(Mode::I64, list, 8, out.plus(address, roundedUp(shape.bytes, 8)));
    out.place(done);
    return address;
  }

  std::int64_t sizeOf(const Frame& frame) const override {
    const std::int64_t pushed = 8 * (std::ssize(frame.saved) + 1);
    return frame.makesCalls || frame.lowBytes > 0 || frame.hasFramePointer
               ? roundedUp(frame.lowBytes + pushed, 16)
               : pushed;
  }

  std::string prologue(const Frame& frame) const override {
    std::string text = fmt::format("\t.p2align 4\n{}:\n", frame.name);
    for (const int reg : frame.saved) text += fmt::format("\tpushq {}\n", spell(reg, 8));
    if (gapOf(frame) > 0) text += fmt::format("\tsubq ${}, %rsp\n", gapOf(frame));
    return text + (frame.hasFramePointer ? "\tmovq %rsp, %rbp\n" : "");
  }

  std::string epilogue(const Frame& frame) const override {
    std::string text = frame.hasFramePointer ? "\tmovq %rbp, %rsp\n" : "";
    if (gapOf(frame) > 0) text += fmt::format("\taddq ${}, %rsp\n", gapOf(frame));
    for (const int reg : std::views::reverse(frame.saved))
      text += fmt::format("\tpopq {}\n", spell(reg, 8));
    return text + "\tret\n";
  }

  std::string functionEnd(const Frame& frame) const override {
    return fmt::format("\t.size {0}, .-{0}\n", frame.name);
  }

  std::string longHelper(std::string_view operation) const override {
    const std::string store = "; fstpt (%rdi); ret";
    const std::string both = "fldt (%rdx); fldt (%rsi); ";
    const std::map<std::string_view, std::string> bodies = {
        {"add", both + "faddp" + store},
        {"subtract", both + "fsubp" + store},
        {"multiply", both + "fmulp" + store},
        {"divide", both + "fdivp" + store},
        {"compare", both + "fucomip %st(1), %st; fstp %st(0); movl $2, %eax; jp 1f; seta %al; sbbl "
                           "$0, %eax; 1: movl %eax, (%rdi); ret"},
        {"from_double", "fldl (%rsi)" + store},
        {"from_integer", "fildq (%rsi)" + store},
        {"to_double", "fldt (%rsi); fstpl (%rdi); ret"},
        {"to_float", "fldt (%rsi); fstps (%rdi); ret"},
        {"to_integer",
         "fldt (%rsi); fnstcw -2(%rsp); movw -2(%rsp), %ax; orb $12, %ah; movw %ax, -4(%rsp); "
         "fldcw -4(%rsp); fistpq (%rdi); fldcw -2(%rsp); ret"},
        {"push", "fldt (%rdi); ret"},
        {"pop", store.substr(2)}};
    return bodies.at(operation);
  }

 private:
  std::int64_t gapOf(const Frame& frame) const {
    return sizeOf(frame) - 8 * (std::ssize(frame.saved) + 1);
  }

  std::vector<int> arguments_;
};

}  // namespace

const Target& x86Target() {
  static const X86 target;
  return target;
}

}  // namespace weft::quads
