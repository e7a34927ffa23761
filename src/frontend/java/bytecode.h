// The code of a method, decoded: its instructions, exception table and stack map frames.
#pragma once

#include <map>

#include "frontend/java/class_file.h"

namespace weft::java {

/// Where instructions come as a family for int, long, float, double and so on, the first of them.
enum Opcode : std::uint8_t {
  kNop = 0,
  kNull = 1,
  kIntMinusOne = 2,
  kLongZero = 9,
  kFloatZero = 11,
  kDoubleZero = 14,
  kPushByte = 16,
  kPushShort = 17,
  kConstant = 18,
  kConstantWide = 19,
  kLongConstant = 20,
  kLoad = 21,
  kLoadReference = 25,
  kLoadFirstSlots = 26,
  kLoadElement = 46,
  kStore = 54,
  kStoreReference = 58,
  kStoreFirstSlots = 59,
  kStoreElement = 79,
  kPop = 87,
  kPopTwo = 88,
  kDuplicate = 89,
  kSwap = 95,
  kAdd = 96,
  kNegate = 116,
  kShiftLeft = 120,
  kAnd = 126,
  kIncrement = 132,
  kIntToLong = 133,
  kLongToInt = 136,
  kCompareLongs = 148,
  kIfZero = 153,
  kIfIntsEqual = 159,
  kIfReferencesEqual = 165,
  kGoto = 167,
  kSubroutine = 168,
  kSubroutineReturn = 169,
  kTableSwitch = 170,
  kLookupSwitch = 171,
  kReturnValue = 172,
  kReturn = 177,
  kGetStatic = 178,
  kPutStatic = 179,
  kGetField = 180,
  kPutField = 181,
  kInvokeVirtual = 182,
  kInvokeSpecial = 183,
  kInvokeStatic = 184,
  kInvokeInterface = 185,
  kInvokeDynamic = 186,
  kNew = 187,
  kNewNumbers = 188,
  kNewReferences = 189,
  kArrayLength = 190,
  kThrow = 191,
  kCheckCast = 192,
  kInstanceOf = 193,
  kMonitorEnter = 194,
  kMonitorExit = 195,
  kWidePrefix = 196,
  kNewTable = 197,
  kIfNull = 198,
  kIfNotNull = 199,
  kGotoFar = 200
};

/// The order of the types in a family. Most families end after "L", a reference.
constexpr std::string_view kFamilyTypes = "IJFDLBCS";

/// Short and wide forms are decoded as the plain one.
struct Instruction {
  int offset;
  int end;
  int opcode;
  /// A slot, the index of a constant, or a number.
  int operand = 0;
  /// An increment, or a count of dimensions.
  int extra = 0;
  /// Of a switch, the default comes first.
  std::vector<int> targets = {};
  std::vector<int> keys = {};
};

struct Handler {
  int start;
  int end;
  int target;
  /// The constant of the class that it catches, or 0 for any.
  int caught;
};

/// The types at a jump target, as descriptors or as one of the marks below. A long or double takes
/// two locals, but one place on the stack.
struct Frame {
  static constexpr const char* kUnset = "";
  static constexpr const char* kNullType = "null";
  static constexpr const char* kUnbuiltThis = "this";
  /// Is followed by the offset of the instruction that made the object.
  static constexpr std::string_view kUnbuilt = "new";

  std::vector<std::string> locals;
  std::vector<std::string> stack;
};

struct Code {
  /// `bytes` are those of the method's Code attribute.
  Code(const ClassFile& file, const ClassMember& method, const std::string& bytes);

  /// The file and the method, for messages.
  std::string place;
  int mostStack;
  int mostLocals;
  std::string bytes;
  std::vector<Instruction> instructions;
  std::vector<Handler> handlers;
  Attributes attributes;
  Frame entry;
  std::map<int, Frame> frames;
};

/// A StackMapTable attribute. Adds the constants that it needs to `file`.
std::string encoded(const std::map<int, Frame>& frames, ClassFile& file);

}  // namespace weft::java
