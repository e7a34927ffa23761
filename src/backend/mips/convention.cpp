// The o32 convention. Arguments lie as in a record, of which the first four words go in registers.
#include <fmt/core.h>

#include "backend/machine/target.h"
#include "support/text.h"

namespace weft::quads {
namespace {

using Kind = Shape::Kind;

constexpr int kFirstArgument = 4, kBytesInRegisters = 16;

Mode floatOf(std::int64_t bytes) { return bytes == 4 ? Mode::F32 : Mode::F64; }

class Mips : public Target {
 public:
  Mips() {
    name = "MIPS";
    traits = {Mode::I32, false, false, true};
    hasDelaySlots = isInOrder = true;
    for (int number = 0; number < 32; ++number)
      registerNames.push_back(number == 29 ? "$sp" : fmt::format("${}", number));
    allocatable = locationsOf("$2 $3 $8 $9 $10 $11 $12 $13 $14 $15 $24 $7 $6 $5 $4 $25");
    calleeSaved = locationsOf("$16 $17 $18 $19 $20 $21 $22 $23 $30");
    // Only the even ones, each of which holds a float or a double in either mode of the unit.
    for (int number = 0; number < 32; number += 2) {
      (number < 20 ? allocatable : calleeSaved).push_back(static_cast<int>(registerNames.size()));
      registerNames.push_back(fmt::format("$f{}", number));
    }
    allocatable.insert(allocatable.end(), calleeSaved.begin(), calleeSaved.end());
    zero = 0, globalPointer = 28, stackPointer = 29, framePointer = 30;
    patterns = mipsPatterns();
    leastImmediate = INT16_MIN, mostImmediate = INT16_MAX;
    copies = {"\tmove {}, {}\n", "\tmov.s {}, {}\n", "\tmov.d {}, {}\n"};
    fileHeader = "\t.module fp=xx\n\t.module nooddspreg\n\t.abicalls\n\t.set noreorder\n";
    tableEntry = "\t.gpword {}\n";
  }

  Signature signatureOf(const Shape& result, const std::vector<Shape>& arguments,
                        int fixed) const override {
    Signature signature;
    std::int64_t offset = 0;
    const bool isComplex = result.kind == Kind::Complex && result.leaves[0].kind == Kind::Float;
    if (result.kind == Kind::Float || isComplex) {
      for (const Shape::Leaf& leaf : result.leaves)
        signature.result.pieces.push_back(
            {leaf.offset, floatOf(leaf.bytes), locationOf(leaf.offset == 0 ? "$f0" : "$f2")});
    } else if (result.kind == Kind::Record || result.bytes > 16) {
      signature.result = {.pieces = {{0, Mode::I32, 2}}, .isIndirect = true};
      signature.resultAddress = kFirstArgument;
      offset = 4;
    } else {
      for (int word = 0; 4 * word < result.bytes; ++word)
        signature.result.pieces.push_back({4 * word, Mode::I32, 2 + word});
    }
    bool areAllFloats = offset == 0 && fixed < 0;
    for (const Shape& shape : arguments) {
      areAllFloats &= shape.kind == Kind::Float && signature.floats < 2;
      offset = roundedUp(offset, std::clamp<std::int64_t>(shape.alignment, 4, 8));
      Passing& passing = signature.arguments.emplace_back();
      std::int64_t done = 0;
      if (areAllFloats) {
        passing.pieces.push_back(
            {0, floatOf(shape.bytes), locationOf(signature.floats++ == 0 ? "$f12" : "$f14")});
        done = shape.bytes;
      }
      for (; done < shape.bytes && offset + done < kBytesInRegisters; done += 4)
        passing.pieces.push_back(
            {done, Mode::I32, kFirstArgument + static_cast<int>((offset + done) / 4)});
      if (done < shape.bytes) passing.stackOffset = offset + done, passing.stackFrom = done;
      offset += roundedUp(shape.bytes, 4);
    }
    signature.integers = static_cast<int>(offset / 4);
    signature.stackBytes = std::max<std::int64_t>(offset, kBytesInRegisters);
    return signature;
  }

  Operand saveVariadicRegisters(Emitter& out, const Signature& signature) const override {
    const Operand area{Operand::Kind::Frame, Operand::Incoming};
    for (int word = signature.integers; 4 * word < kBytesInRegisters; ++word)
      out.store(Mode::I32, area, 4 * word, out.receive(Mode::I32, kFirstArgument + word));
    return area;
  }

  void startList(Emitter& out, const Signature& signature, const Operand& saved,
                 const Operand& list) const override {
    out.store(Mode::I32, list, 0, out.plus(saved, 4 * signature.integers));
  }

  Operand nextArgument(Emitter& out, const Operand& list, const Shape& shape) const override {
    Operand address = out.load(Mode::I32, list, 0);
    if (shape.alignment >= 8) address = out.compute(Op::And, Mode::I32, out.plus(address, 7), -8);
    out.store(Mode::I32, list, 0, out.plus(address, roundedUp(shape.bytes, 4)));
    return address;
  }

  std::int64_t sizeOf(const Frame& frame) const override {
    std::int64_t bytes = roundedUp(frame.lowBytes, 8) + (frame.makesCalls ? 8 : 0);
    for (const int reg : frame.saved) bytes += reg < firstFloat ? 4 : 8;
    return roundedUp(bytes, 8);
  }

  std::string prologue(const Frame& frame) const override {
    const std::int64_t size = sizeOf(frame);
    std::string text = fmt::format("\t.p2align 2\n\t.ent {0}\n{0}:\n", frame.name);
    if (frame.usesGlobalPointer) text += "\t.cpload $25\n";
    if (size > 0) text += fmt::format("\taddu $sp, $sp, {}\n", -size);
    if (frame.makesCalls)
      text += fmt::format("\tsw $31, {}($sp)\n\tsw $28, {}($sp)\n", size - 4, size - 8);
    return text + transfers(frame, "sw", "sdc1") +
           (frame.hasFramePointer ? "\tmove $30, $sp\n" : "");
  }

  std::string epilogue(const Frame& frame) const override {
    const std::int64_t size = sizeOf(frame);
    std::string text = frame.hasFramePointer ? "\tmove $sp, $30\n" : "";
    if (frame.makesCalls) text += fmt::format("\tlw $31, {}($sp)\n", size - 4);
    text += transfers(frame, "lw", "ldc1");
    const std::string release = fmt::format("\taddu $sp, $sp, {}\n", size);
    return text + (size > INT16_MAX ? release + "\tjr $31\n\tnop\n" : "\tjr $31\n" + release);
  }

  std::string functionEnd(const Frame& frame) const override {
    return fmt::format("\t.end {0}\n\t.size {0}, .-{0}\n", frame.name);
  }

 private:
  std::string transfers(const Frame& frame, const char* word, const char* real) const {
    std::string text;
    std::int64_t offset = roundedUp(frame.lowBytes, 8);
    // The doubles come last in the list, and go first for their alignment.
    for (auto reg = frame.saved.rbegin(); reg != frame.saved.rend();
         offset += *reg++ < firstFloat ? 4 : 8)
      text += fmt::format("\t{} {}, {}($sp)\n", *reg < firstFloat ? word : real,
                          registerNames[*reg], offset);
    return text;
  }
};

}  // namespace

const Target& mipsTarget() {
  static const Mips target;
  return target;
}

}  // namespace weft::quads
