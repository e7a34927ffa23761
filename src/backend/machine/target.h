// All that the back end knows of a machine: its registers, its calling convention, and patterns for
// its instructions.
#pragma once

#include <span>

#include "backend/emitter.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {

/// A type, as far as calling conventions care.
struct Shape {
  enum class Kind : std::uint8_t { Nothing, Integer, Float, LongDouble, Complex, Vector, Record };
  struct Leaf {
    std::int64_t offset;
    std::int64_t bytes;
    Kind kind;
    bool isInUnion = false;
    bool isInComplex = false;
  };

  Kind kind;
  std::int64_t bytes;
  std::int64_t alignment;
  /// The scalars in it, if it is small.
  std::vector<Leaf> leaves;
};

/// Where one argument or result goes.
struct Passing {
  struct Piece {
    std::int64_t offset;
    Mode mode;
    int location;
  };

  std::vector<Piece> pieces = {};
  /// The bytes from `stackFrom` on lie at this offset among the arguments on the stack.
  std::int64_t stackOffset = -1;
  std::int64_t stackFrom = 0;
  /// If not 0, the bytes from here on start a word of their own there.
  std::int64_t secondPartAt = 0;
  /// Only its address is passed.
  bool isIndirect = false;
  /// A result that `longHelper("push")` leaves, and "pop" takes, in so many parts.
  int partsOnFloatStack = 0;
};

struct Signature {
  /// If the result is indirect, its address is passed in `resultAddress` and returned in its piece.
  Passing result;
  int resultAddress = -1;
  std::vector<Passing> arguments = {};
  std::int64_t stackBytes = 0;
  int integers = 0;
  int floats = 0;
  /// What a variadic call passes besides.
  std::vector<Transfer> extras = {};
};

/// One way to make instructions for a quadruple. docs/backend.md describes the fields.
struct Pattern {
  Op op;
  const char* modes;
  const char* operands;
  int cost;
  const char* code;
  int detail = 0;
  /// -1 for any.
  int test = -1;
};

// For patterns: the numbers of the Tests, and the sources of a Convert.
constexpr int kEqual = 0, kNotEqual = 1, kLess = 2, kGreaterEqual = 3, kGreater = 4, kLessEqual = 5,
              kBelow = 6, kAboveEqual = 7, kAbove = 8, kBelowEqual = 9;
constexpr int kFromI32 = 1, kFromI64 = 2, kFromF32 = 3, kFromF64 = 4;

struct Frame {
  std::string name;
  /// The bytes from the stack pointer up to where registers are saved, and those above that.
  std::int64_t lowBytes;
  std::int64_t reservedBytes;
  std::vector<int> saved;
  bool makesCalls;
  bool usesGlobalPointer;
  bool hasFramePointer;
};

struct Target {
  std::string name;
  Traits traits;
  bool allowsUnaligned = false;
  bool evaluatesArgumentsBackwards = false;
  bool hasDelaySlots = false;
  /// It runs its instructions in order, so their order matters.
  bool isInOrder = false;
  /// The byte of a long double that has its sign: 9 in the x87's format, else 15.
  int signOfLongDouble = 15;

  /// By location. Those from `firstFloat` on are for floats.
  std::vector<std::string> registerNames = {};
  int firstFloat = 32;
  /// In the order of preference.
  std::vector<int> allocatable = {};
  std::vector<int> calleeSaved = {};
  int stackPointer = -1;
  int framePointer = -1;
  int globalPointer = -1;
  int zero = -1;

  std::span<const Pattern> patterns = {};
  /// What the operand class 'i' takes.
  std::int64_t leastImmediate = 0;
  std::int64_t mostImmediate = 0;
  std::string immediatePrefix = {};
  /// For `{c}`, by Test.
  std::vector<std::string> conditions = {};
  /// Given the target and the source: for integers, floats, and doubles or vectors.
  std::vector<std::string> copies = {};
  std::string fileHeader = {};
  /// An entry of a jump table, given its label and the table's.
  std::string tableEntry = {};

  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  int wordBytes() const { return bytesOf(traits.word); }
  int locationOf(std::string_view registerName) const;
  std::vector<int> locationsOf(std::string_view registerNames) const;
  bool supports(Op op, Mode mode, int detail) const;

  virtual std::string spell(int location, int bytes) const;

  /// `fixed` counts the declared parameters of a variadic function, and is -1 for others.
  virtual Signature signatureOf(const Shape& result, const std::vector<Shape>& arguments,
                                int fixed) const = 0;
  /// Saves what `va_arg` will need of the registers at the Entry, which is the last quadruple.
  virtual Operand saveVariadicRegisters(Emitter& out, const Signature& signature) const = 0;
  virtual void startList(Emitter& out, const Signature& signature, const Operand& saved,
                         const Operand& list) const = 0;
  /// Returns the address of the next argument.
  virtual Operand nextArgument(Emitter& out, const Operand& list, const Shape& shape) const = 0;

  /// The distance from the stack pointer to the incoming arguments.
  virtual std::int64_t sizeOf(const Frame& frame) const = 0;
  virtual std::string prologue(const Frame& frame) const = 0;
  /// With the return.
  virtual std::string epilogue(const Frame& frame) const = 0;
  virtual std::string functionEnd(const Frame& frame) const = 0;

  /// The body of a routine for `long double`, which takes addresses: the result's, then the
  /// operands'. Empty if there is none.
  virtual std::string longHelper(std::string_view operation) const;
};

std::span<const Pattern> x86Patterns();
std::span<const Pattern> mipsPatterns();
std::span<const Pattern> alphaPatterns();

const Target& x86Target();
const Target& mipsTarget();
const Target& alphaTarget();

inline std::int64_t roundedUp(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace weft::quads
