// The convention of Alpha Linux. Each argument takes whole words, and the first six go in the
// integer or the floating-point register of their position.
#include <fmt/core.h>

#include <map>

#include "backend/machine/target.h"
#include "support/text.h"

namespace weft::quads {
namespace {

using Kind = Shape::Kind;

constexpr int kFirstArgument = 16, kWordsInRegisters = 6, kSavedBytes = 8 * kWordsInRegisters;

Mode modeOf(const Shape::Leaf& leaf) {
  return leaf.kind == Kind::Float ? (leaf.bytes == 4 ? Mode::F32 : Mode::F64)
         : leaf.bytes <= 4        ? Mode::I32
                                  : Mode::I64;
}

/// A long double goes by address, and among variadic arguments a float does. So do their complex
/// forms, and structs that hold nothing else.
bool isPassedByAddress(const Shape& shape, bool isVariadic) {
  if (shape.leaves.empty()) return false;
  const Shape::Leaf& first = shape.leaves[0];
  if (first.isInUnion || shape.bytes != first.bytes * (first.isInComplex ? 2 : 1)) return false;
  return first.kind == Kind::LongDouble ||
         (isVariadic && first.kind == Kind::Float && first.bytes == 4);
}

class Alpha : public Target {
 public:
  Alpha() {
    name = "Alpha";
    traits = {Mode::I64, false, true};
    isInOrder = true;
    for (int number = 0; number < 64; ++number)
      registerNames.push_back(fmt::format("${}{}", number < 32 ? "" : "f", number % 32));
    allocatable = locationsOf(
        "$1 $2 $3 $4 $5 $6 $7 $8 $22 $0 $21 $20 $19 $18 $17 $16 $23 $24 $25 $27 $f0 $f1");
    for (int number = 10; number < 31; ++number) allocatable.push_back(firstFloat + number);
    calleeSaved = locationsOf("$9 $10 $11 $12 $13 $14 $15 $f2 $f3 $f4 $f5 $f6 $f7 $f8 $f9");
    allocatable.insert(allocatable.end(), calleeSaved.begin(), calleeSaved.end());
    framePointer = 15, globalPointer = 29, stackPointer = 30, zero = 31;
    patterns = alphaPatterns();
    leastImmediate = 0, mostImmediate = 255;
    copies = {"\tmov {1}, {0}\n", "\tfmov {1}, {0}\n", "\tfmov {1}, {0}\n"};
    fileHeader = "\t.set noreorder\n\t.arch ev6\n";
    tableEntry = "\t.gprel32 {}\n";
  }

  Signature signatureOf(const Shape& result, const std::vector<Shape>& arguments,
                        int fixed) const override {
    Signature signature;
    int& word = signature.integers;
    const bool isReal = result.kind == Kind::Float ||
                        (result.kind == Kind::Complex && result.leaves[0].kind == Kind::Float);
    if (isReal) {
      for (const Shape::Leaf& leaf : result.leaves)
        signature.result.pieces.push_back(
            {leaf.offset, modeOf(leaf), firstFloat + (leaf.offset == 0 ? 0 : 1)});
    } else if (result.kind == Kind::Record || result.bytes > 8) {
      signature.result = {.pieces = {{0, Mode::I64, 0}}, .isIndirect = true};
      signature.resultAddress = kFirstArgument + word++;
    } else if (result.bytes > 0) {
      signature.result.pieces.push_back({0, result.bytes <= 4 ? Mode::I32 : Mode::I64, 0});
    }
    for (const Shape& shape : arguments) {
      Passing& passing = signature.arguments.emplace_back();
      passing.isIndirect =
          isPassedByAddress(shape, fixed >= 0 && std::ssize(signature.arguments) > fixed);
      const bool isByParts =
          !passing.isIndirect && (shape.kind == Kind::Float || shape.kind == Kind::Complex);
      std::vector<Shape::Leaf> parts = isByParts ? shape.leaves : std::vector<Shape::Leaf>();
      for (std::int64_t done = 0; !isByParts && done < (passing.isIndirect ? 8 : shape.bytes);
           done += 8)
        parts.push_back({done, passing.isIndirect || shape.kind != Kind::Integer ? 8 : shape.bytes,
                         Kind::Integer});
      for (const Shape::Leaf& part : parts) {
        if (word < kWordsInRegisters) {
          passing.pieces.push_back(
              {part.offset, modeOf(part),
               kFirstArgument + word + (part.kind == Kind::Float ? firstFloat : 0)});
        } else if (passing.stackOffset < 0) {
          passing.stackOffset = 8 * (word - kWordsInRegisters), passing.stackFrom = part.offset;
          if (isByParts && shape.kind == Kind::Complex && part.offset == 0)
            passing.secondPartAt = shape.bytes / 2;
        }
        ++word;
      }
    }
    signature.stackBytes = 8 * std::max(word - kWordsInRegisters, 0);
    return signature;
  }

  /// The integers go directly below the incoming arguments, and the floats below those.
  Operand saveVariadicRegisters(Emitter& out, const Signature& signature) const override {
    out.procedure.reservedBytes = 2 * kSavedBytes;
    const Operand area{Operand::Kind::Frame, Operand::Incoming, -kSavedBytes};
    for (int word = signature.integers; word < kWordsInRegisters; ++word) {
      out.store(Mode::I64, area, 8 * word, out.receive(Mode::I64, kFirstArgument + word));
      out.store(Mode::F64, area, 8 * word - kSavedBytes,
                out.receive(Mode::F64, firstFloat + kFirstArgument + word));
    }
    return area;
  }

  void startList(Emitter& out, const Signature& signature, const Operand& saved,
                 const Operand& list) const override {
    out.store(Mode::I64, list, 0, saved);
    out.store(Mode::I32, list, 8, Operand::constant(8 * signature.integers));
  }

  Operand nextArgument(Emitter& out, const Operand& list, const Shape& shape) const override {
    if (isPassedByAddress(shape, true))
      return out.load(Mode::I64, nextArgument(out, list, {Kind::Integer, 8, 8}), 0);
    if (shape.kind == Kind::Complex) {
      const Operand both = out.reserve(shape.bytes, 8);
      for (const Shape::Leaf& leaf : shape.leaves) {
        const int bytes = static_cast<int>(leaf.bytes);
        out.store(modeOf(leaf), both, leaf.offset,
                  out.load(modeOf(leaf), nextArgument(out, list, {leaf.kind, 8, 8}), 0, bytes),
                  bytes);
      }
      return both;
    }
    const Operand offset = out.load(Mode::I32, list, 8);
    out.store(Mode::I32, list, 8,
              out.compute(Op::Add, Mode::I32, offset, roundedUp(shape.bytes, 8)));
    Operand distance = offset;
    if (shape.kind == Kind::Float) {
      const Operand isInRegister =
          out.set(Test::Less, Mode::I32, offset, Operand::constant(kSavedBytes));
      distance = out.compute(Op::Subtract, Mode::I32, offset,
                             out.compute(Op::Multiply, Mode::I32, isInRegister, kSavedBytes));
    }
    return out.compute(Op::Add, Mode::I64, out.load(Mode::I64, list, 0),
                       out.compute(Op::Extend, Mode::I64, distance, {}, -4));
  }

  std::int64_t sizeOf(const Frame& frame) const override {
    return roundedUp(roundedUp(frame.lowBytes, 8) + 8 * std::ssize(savedBy(frame)), 16) +
           frame.reservedBytes;
  }

  std::string prologue(const Frame& frame) const override {
    std::string text = fmt::format("\t.p2align 4\n\t.ent {0}\n{0}:\n", frame.name);
    text += frame.usesGlobalPointer ? "\tldgp $29, 0($27)\n\t.prologue 1\n" : "\t.prologue 0\n";
    if (sizeOf(frame) > 0) text += fmt::format("\tlda $30, {}($30)\n", -sizeOf(frame));
    return text + transfers(frame, "st") + (frame.hasFramePointer ? "\tmov $30, $15\n" : "");
  }

  std::string epilogue(const Frame& frame) const override {
    std::string text = (frame.hasFramePointer ? "\tmov $15, $30\n" : "") + transfers(frame, "ld");
    if (sizeOf(frame) > 0) text += fmt::format("\tlda $30, {}($30)\n", sizeOf(frame));
    return text + "\tret $31, ($26), 1\n";
  }

  std::string functionEnd(const Frame& frame) const override {
    return fmt::format("\t.end {}\n", frame.name);
  }

  /// The C library has routines that take a long double in two registers, and return it in $16 and
  /// $17.
  std::string longHelper(std::string_view operation) const override {
    const std::string first = "ldq $16, 0($1); ldq $17, 8($1); ";
    const std::string both = first + "ldq $19, 8($18); ldq $18, 0($18); lda $20, 4; ";
    const std::string whole = "stq $16, 0($9); stq $17, 8($9)";
    const auto call = [](const char* routine) {
      return fmt::format("jsr $26, {}; ldgp $29, 0($26); ", routine);
    };
    const std::string again = "ldq $1, 16($30); ldq $18, 24($30); " + both;
    const std::map<std::string_view, std::string> bodies = {
        {"add", both + call("_OtsAddX") + whole},
        {"subtract", both + call("_OtsSubX") + whole},
        {"multiply", both + call("_OtsMulX") + whole},
        {"divide", both + call("_OtsDivX") + whole},
        {"compare", both + call("_OtsEqlX") + "lda $2, 2; blt $0, 1f; lda $2, 0; bgt $0, 1f; " +
                        again + call("_OtsLssX") +
                        "lda $2, 1; cmovgt $0, 255, $2; sextb $2, $2; 1: stl $2, 0($9)"},
        {"from_double", "ldt $f16, 0($1); " + call("_OtsConvertFloatTX") + whole},
        {"from_integer", "ldq $16, 0($1); " + call("_OtsCvtQX") + whole},
        {"to_double", first + "lda $18, 4; " + call("_OtsConvertFloatXT") + "stt $f0, 0($9)"},
        {"to_float", first + "lda $18, 4; " + call("_OtsConvertFloatXT") +
                         "cvtts/sud $f0, $f1; sts $f1, 0($9)"},
        {"to_integer", first + "lda $18, 0; " + call("_OtsCvtXQ") + "stq $0, 0($9)"}};
    return "ldgp $29, 0($27); lda $30, -32($30); stq $26, 0($30); stq $9, 8($30); stq $17, "
           "16($30); stq $18, 24($30); mov $16, $9; mov $17, $1; " +
           bodies.at(operation) +
           "; ldq $26, 0($30); ldq $9, 8($30); lda $30, 32($30); ret $31, ($26), 1";
  }

 private:
  static std::vector<int> savedBy(const Frame& frame) {
    std::vector<int> saved = frame.saved;
    if (frame.makesCalls) saved.push_back(26);
    return saved;
  }

  std::string transfers(const Frame& frame, const char* verb) const {
    std::string text;
    std::int64_t offset = roundedUp(frame.lowBytes, 8);
    for (const int reg : savedBy(frame)) {
      text += fmt::format("\t{}{} {}, {}($30)\n", verb, reg < firstFloat ? 'q' : 't',
                          registerNames[reg], offset);
      offset += 8;
    }
    return text;
  }
};

}  // namespace

const Target& alphaTarget() {
  static const Alpha target;
  return target;
}

}  // namespace weft::quads
