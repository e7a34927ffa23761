#include "frontend/java/bytecode.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace weft::java {
namespace {

/// In the order of their tags. The tags of objects follow.
const std::vector<std::string> kPlainFrameTypes = {
    Frame::kUnset, "I", "F", "D", "J", Frame::kNullType, Frame::kUnbuiltThis};
constexpr int kObjectTag = 7, kUnbuiltTag = 8;

/// The first number of each form of frame.
constexpr int kOneOnStack = 64, kReserved = 128, kOneOnStackFar = 247, kSameFar = 251, kFull = 255;

void readSwitch(ByteReader& in, Instruction& next) {
  in.take(-in.offset() & 3);
  const auto readTarget = [&] {
    next.targets.push_back(static_cast<int>(in.number(4) + next.offset));
  };
  readTarget();
  if (next.opcode == kTableSwitch) {
    const std::int64_t low = in.s4();
    for (std::int64_t key = low, high = in.s4(); key <= high; ++key) {
      next.keys.push_back(static_cast<int>(key));
      readTarget();
    }
    return;
  }
  for (int count = in.s4(); count > 0; --count) {
    next.keys.push_back(in.s4());
    readTarget();
  }
}

Instruction readInstruction(ByteReader& in, const std::string& place) {
  Instruction next{in.offset(), 0, in.u1()};
  const bool isWidened = next.opcode == kWidePrefix;
  if (isWidened) next.opcode = in.u1();
  const int op = next.opcode;
  const auto isIn = [&](int first, int last) { return op >= first && op <= last; };
  if (isIn(kLoad, kLoadReference) || isIn(kStore, kStoreReference) || op == kIncrement) {
    next.operand = isWidened ? in.u2() : in.u1();
    if (op == kIncrement) next.extra = isWidened ? in.s2() : in.s1();
  } else if (isWidened || op > kGotoFar || isIn(kSubroutine, kSubroutineReturn)) {
    throw corrupt(place, fmt::format("there is no instruction {}, at offset {}", op, next.offset));
  } else if (isIn(kLoadFirstSlots, kLoadElement - 1) || isIn(kStoreFirstSlots, kStoreElement - 1)) {
    const int number = op - (op < kStore ? kLoadFirstSlots : kStoreFirstSlots);
    next.opcode = (op < kStore ? kLoad : kStore) + number / 4;
    next.operand = number % 4;
  } else if (op == kPushByte || op == kPushShort) {
    next.operand = op == kPushByte ? in.s1() : in.s2();
  } else if (op == kConstant || op == kNewNumbers) {
    next.operand = in.u1();
  } else if (isIn(kConstantWide, kLongConstant) || isIn(kGetStatic, kNewReferences) ||
             isIn(kCheckCast, kInstanceOf) || op == kNewTable) {
    next.operand = in.u2();
    if (op == kNewTable) next.extra = in.u1();
    if (isIn(kInvokeInterface, kInvokeDynamic)) in.take(2);
  } else if (isIn(kIfZero, kGoto) || isIn(kIfNull, kGotoFar)) {
    next.targets = {
        static_cast<int>(std::int64_t{next.offset} + (op == kGotoFar ? in.s4() : in.s2()))};
  } else if (isIn(kTableSwitch, kLookupSwitch)) {
    readSwitch(in, next);
  }
  next.end = in.offset();
  return next;
}

void addLocal(Frame& frame, const std::string& type) {
  frame.locals.push_back(type);
  if (isWide(type)) frame.locals.emplace_back(Frame::kUnset);
}

Frame frameAtEntry(const ClassFile& file, const ClassMember& method, const std::string& place) {
  Frame frame;
  if ((method.flags & kStatic) == 0) {
    const bool isUnbuilt = file.text(method.name) == "<init>" && file.superclass != 0;
    addLocal(frame, isUnbuilt ? Frame::kUnbuiltThis : descriptorOfClass(file.name()));
  }
  std::vector<std::string> parameters = partsOfSignature(file.text(method.descriptor), place);
  parameters.pop_back();
  for (const std::string& type : parameters)
    addLocal(frame, isOneOf(type, {"Z", "B", "C", "S"}) ? "I" : type);
  return frame;
}

std::map<int, Frame> readFrames(const ClassFile& file, const Code& code, const std::string& table) {
  ByteReader in(table, code.place);
  const auto readType = [&]() -> std::string {
    const int tag = in.u1();
    if (tag > kUnbuiltTag) throw corrupt(code.place, "a frame holds an unknown type");
    return tag == kObjectTag    ? descriptorOfClass(file.className(in.u2()))
           : tag == kUnbuiltTag ? fmt::format("{}{}", Frame::kUnbuilt, in.u2())
                                : kPlainFrameTypes[tag];
  };
  std::map<int, Frame> frames;
  Frame frame = code.entry;
  int offset = -1;
  for (int count = in.u2(); count > 0; --count) {
    const int form = in.u1();
    if (form >= kReserved && form < kOneOnStackFar)
      throw corrupt(code.place, "a frame has an unknown form");
    offset += 1 + (form < kReserved ? form % kOneOnStack : in.u2());
    frame.stack.clear();
    if (form == kFull) {
      frame.locals.clear();
      for (int left = in.u2(); left > 0; --left) addLocal(frame, readType());
      for (int left = in.u2(); left > 0; --left) frame.stack.push_back(readType());
    } else if (form > kOneOnStackFar) {
      for (int added = form - kSameFar; added > 0; --added) addLocal(frame, readType());
      for (int dropped = kSameFar - form; dropped > 0 && !frame.locals.empty(); --dropped) {
        frame.locals.pop_back();
        if (!frame.locals.empty() && isWide(frame.locals.back())) frame.locals.pop_back();
      }
    } else if (form >= kOneOnStack) {
      frame.stack.push_back(readType());
    }
    if (std::ssize(frame.locals) > code.mostLocals || offset >= std::ssize(code.bytes))
      throw corrupt(code.place, fmt::format("the frame at offset {} does not fit", offset));
    frames[offset] = frame;
  }
  return frames;
}

void checkOffsets(const Code& code) {
  const auto checkStart = [&](int offset) {
    if (!std::ranges::binary_search(code.instructions, offset, {}, &Instruction::offset))
      throw corrupt(code.place, fmt::format("no instruction starts at offset {}", offset));
  };
  const auto checkTarget = [&](int offset) {
    if (!code.frames.contains(offset))
      throw corrupt(code.place,
                    fmt::format("a jump leads to offset {}, which has no frame", offset));
  };
  for (const auto& [offset, frame] : code.frames) checkStart(offset);
  for (const Instruction& each : code.instructions)
    std::ranges::for_each(each.targets, checkTarget);
  for (const Handler& handler : code.handlers) {
    checkStart(handler.start);
    if (handler.end != std::ssize(code.bytes)) checkStart(handler.end);
    checkTarget(handler.target);
  }
}

std::string encodedTypes(const std::vector<std::string>& types, bool areLocals, ClassFile& file) {
  std::string out;
  int count = 0;
  for (std::size_t at = 0; at < types.size();
       at += areLocals && isWide(types[at]) ? 2 : 1, ++count) {
    const std::string& type = types[at];
    if (const auto plain = std::ranges::find(kPlainFrameTypes, type);
        plain != kPlainFrameTypes.end()) {
      out += encoded(plain - kPlainFrameTypes.begin(), 1);
    } else if (type.starts_with(Frame::kUnbuilt)) {
      out += encoded(kUnbuiltTag, 1) + encoded(std::stoi(type.substr(Frame::kUnbuilt.size())), 2);
    } else {
      out += encoded(kObjectTag, 1) + encoded(file.addClass(classOfDescriptor(type)), 2);
    }
  }
  return encoded(count, 2) + out;
}

}  // namespace

Code::Code(const ClassFile& file, const ClassMember& method, const std::string& attribute)
    : place(fmt::format("{}, method {}", file.path, file.text(method.name))),
      entry(frameAtEntry(file, method, place)) {
  ByteReader in(attribute, place);
  mostStack = in.u2();
  mostLocals = in.u2();
  bytes = in.take(in.number(4));
  if (bytes.empty() || std::ssize(entry.locals) > mostLocals)
    throw corrupt(place, "it has no code, or no room for its parameters");
  handlers.resize(in.u2());
  for (Handler& handler : handlers) handler = {in.u2(), in.u2(), in.u2(), in.u2()};
  attributes = readAttributes(in);
  for (ByteReader body(bytes, place); !body.isDone();)
    instructions.push_back(readInstruction(body, place));
  if (const std::string* table = file.find(attributes, "StackMapTable"))
    frames = readFrames(file, *this, *table);
  checkOffsets(*this);
}

std::string encoded(const std::map<int, Frame>& frames, ClassFile& file) {
  std::string out = encoded(frames.size(), 2);
  int previous = -1;
  for (const auto& [offset, frame] : frames) {
    out += encoded(kFull, 1) + encoded(offset - previous - 1, 2);
    out += encodedTypes(frame.locals, true, file);
    out += encodedTypes(frame.stack, false, file);
    previous = offset;
  }
  return out;
}

}  // namespace weft::java
