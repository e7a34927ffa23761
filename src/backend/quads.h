// A procedure as a list of quadruples, `X := Y op Z`. This header is all that a pass over them
// needs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::quads {

/// What a register holds. Smaller integers are kept extended to I32, and larger ones in pairs.
enum class Mode : std::uint8_t { I32, I64, F32, F64, Vector };

inline bool isInteger(Mode mode) { return mode <= Mode::I64; }
inline int bytesOf(Mode mode) {
  return mode == Mode::Vector ? 16 : mode == Mode::I32 || mode == Mode::F32 ? 4 : 8;
}

// clang-format off
enum class Op : std::uint8_t {
  // These compute `result` from `a` and `b`, and do nothing else.
  Copy, Add, Subtract, Multiply, MultiplyHigh, Divide, DivideUnsigned, Remainder, RemainderUnsigned,
  And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned, Minimum, Maximum,
  ScaledAdd,  // a + (b << detail)
  Set,        // whether `a test b`, as an I32
  Negate, Complement, Absolute, SquareRoot,
  Extend,     // from the low `detail` bytes; with their sign if `detail` is negative
  Truncate,   // from I64 to I32
  Convert,    // from the Mode `detail`, between signed integers and floats
  Splat, AnyLane,
  RotateRight,
  Load,       // `detail` bytes, as for Extend, at `a + offset`
  // These have effects.
  Store,      // `b` at `a + offset`
  Prefetch,
  Barrier,    // no access moves across it; with `detail` 1, not in the hardware either
  Allocate,   // `a` bytes on the stack
  SaveStack, RestoreStack,
  Entry,      // receives `results`
  Call,       // of `a`
  Label,
  // These end a block.
  Branch,     // to `targets[0]` if `a test b`, or with `isNegated` if not
  Jump,
  Table,      // to `targets[a]`
  JumpTo,     // to the address `a`, which is one of `targets`
  Return,
  Nothing     // what a pass leaves in place of a quadruple that it removes
};

/// Each is beside its opposite. The last four are unsigned.
enum class Test : std::uint8_t {
  Equal, NotEqual, Less, GreaterEqual, Greater, LessEqual, Below, AboveEqual, Above, BelowEqual
};
// clang-format on

inline Test opposite(Test test) { return static_cast<Test>(static_cast<int>(test) ^ 1); }
/// The test with its operands exchanged.
Test mirrored(Test test);

using Register = int;
constexpr Register kNone = -1;

struct Operand {
  /// The last three are addresses.
  enum class Kind : std::uint8_t { None, Register, Constant, Symbol, Frame, Label };
  enum Area : std::uint8_t { Locals, Incoming, Outgoing };

  Kind kind = Kind::None;
  /// The register, symbol, Area or label.
  int id = 0;
  /// The constant, or the offset of an address. An I32 is extended by its sign; a float is its
  /// bits.
  std::int64_t value = 0;

  static Operand of(Register reg) { return {Kind::Register, reg}; }
  static Operand constant(std::int64_t value) { return {Kind::Constant, 0, value}; }
  bool isRegister() const { return kind == Kind::Register; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool is(std::int64_t number) const { return isConstant() && value == number; }
  auto operator<=>(const Operand&) const = default;
};

/// What the higher levels knew of the memory at a Load or Store.
struct Memory {
  /// Different objects do not overlap. 0 is any that a pointer can reach; negative ones it cannot.
  int object = 0;
  /// Nor do different types. 0 is any.
  int type = 0;
  bool isVolatile = false;

  bool mayOverlap(const Memory& other) const {
    if (object != 0 && other.object != 0) return object == other.object;
    return object >= 0 && other.object >= 0 && (type == other.type || type == 0 || other.type == 0);
  }
  auto operator<=>(const Memory&) const = default;
};

/// What dependence analysis found: in one pass through a loop's body, accesses to different parts
/// of an array do not meet. 0 is no array.
struct Element {
  int array = 0;
  int part = 0;

  bool isApartFrom(const Element& other) const {
    return array != 0 && array == other.array && part != other.part;
  }
};

/// A value that is passed or returned in a register of the machine.
struct Transfer {
  Operand value;
  Mode mode;
  int location;
};

struct Quad {
  Op op = Op::Nothing;
  /// Of the operands, or for a conversion or a Load, of the result.
  Mode mode = Mode::I32;
  Register result = kNone;
  Operand a = {};
  Operand b = {};
  /// For arithmetic on vectors, the bytes of a lane, negative if it is a float.
  int detail = 0;
  Test test = Test::Equal;
  bool isNegated = false;
  /// An Add whose overflow is undefined.
  bool isExact = false;
  /// Of a Branch: 1 if it is usually taken, -1 if seldom.
  int likelihood = 0;
  std::int64_t offset = 0;
  /// Just before instruction selection, an address may add `index << scale`.
  Operand index = {};
  int scale = 0;
  Memory memory = {};
  Element element = {};
  /// Labels. A Label has its own here.
  std::vector<int> targets = {};
  /// From a profile: how often it goes to each of those, and then how often a Branch goes on.
  std::vector<float> weights = {};
  std::vector<Transfer> arguments = {};
  std::vector<Transfer> results = {};
  int line = 0;

  bool isPure() const { return op <= Op::Load && !memory.isVolatile; }
  bool isLabel() const { return op == Op::Label; }
  bool endsBlock() const { return op >= Op::Branch && op <= Op::Return; }
  bool fallsThrough() const { return op < Op::Jump || op == Op::Nothing; }

  /// Calls `visit(Operand&)` for each operand, registers and others.
  template <class Visit>
  void forEachOperand(const Visit& visit) {
    visit(a), visit(b), visit(index);
    for (Transfer& argument : arguments) visit(argument.value);
  }

  template <class Visit>
  void forEachUse(const Visit& visit) const {
    const_cast<Quad*>(this)->forEachOperand([&](const Operand& each) {
      if (each.isRegister()) visit(each.id);
    });
  }

  template <class Visit>
  void forEachDefinition(const Visit& visit) const {
    if (result != kNone) visit(result);
    for (const Transfer& each : results) visit(each.value.id);
  }
};

struct Symbol {
  std::string name;
  /// No other module's definition can take its place.
  bool bindsLocally = false;
  bool isThreadLocal = false;
  /// Not even the linker sees it.
  bool isPrivate = false;
};

struct Procedure {
  struct Variable {
    Mode mode;
    /// Empty for a temporary.
    std::string name;
  };

  std::string name;
  /// The first is the Entry.
  std::vector<Quad> steps;
  std::vector<Variable> registers;
  std::vector<Symbol> symbols;
  int labels = 0;
  std::int64_t localBytes = 0;
  std::int64_t outgoingBytes = 0;
  /// Directly below the incoming arguments.
  std::int64_t reservedBytes = 0;
  /// It calls `setjmp`, so nothing may stay in a register across a call.
  bool returnsTwice = false;

  Register newRegister(Mode mode, std::string wish = "") {
    registers.push_back({mode, std::move(wish)});
    return static_cast<Register>(registers.size()) - 1;
  }
  int newLabel() { return labels++; }
  /// Drops each Nothing.
  void compact();
};

std::string toString(const Quad& quad, const Procedure& procedure);
std::string toString(const Procedure& procedure);

}  // namespace weft::quads
