// The method keeps its name, its place in stack traces and all of its bytecode. Only offsets move.
#include "java/rewrite_class.h"

#include <fmt/core.h>

#include "frontend/java/bytecode.h"

namespace weft::java {
namespace {

/// HotSpot only interprets a larger method.
constexpr std::size_t kLargestCompiled = 8000;
/// In a larger one a jump may not reach.
constexpr std::size_t kLargestCode = 32767;
constexpr int kLargestCount = 65535;
constexpr int kLoadLongElement = kLoadElement + 1;

std::string withSlot(int family, const std::string& descriptor, std::int64_t slot) {
  const std::size_t type = kFamilyTypes.find(descriptor[0] == '[' ? 'L' : descriptor[0]);
  return slot < 256 ? encoded(family + type, 1) + encoded(slot, 1)
                    : encoded(kWidePrefix, 1) + encoded(family + type, 1) + encoded(slot, 2);
}

std::string withOperand(int opcode, int operand) {
  return encoded(opcode, 1) + encoded(operand, 2);
}

class Rewriter {
 public:
  Rewriter(ClassFile& file, const Code& code, const std::vector<Detour>& detours)
      : file_(file), code_(code) {
    for (const Detour& detour : detours) {
      const JavaLoopSite* site = detour.kernel->site;
      stubs_.emplace(site->start(), stubFor(detour));
    }
  }

  /// The new Code attribute, or nothing.
  std::optional<std::string> run() {
    std::string bytes;
    for (const Instruction& each : code_.instructions) {
      if (stubs_.contains(each.offset)) bytes += linked(stubs_.at(each.offset), each.offset);
      bytes += moved(each);
    }
    if (bytes.size() > (code_.bytes.size() > kLargestCompiled ? kLargestCode : kLargestCompiled) ||
        code_.mostLocals == kLargestCount)
      return std::nullopt;
    std::string out = encoded(std::max(code_.mostStack, mostStack_), 2) +
                      encoded(code_.mostLocals + 1, 2) + encoded(bytes.size(), 4) + bytes +
                      encoded(code_.handlers.size(), 2);
    for (const auto& [start, end, target, caught] : code_.handlers)
      out += encoded(after(start), 2) + encoded(before(end), 2) + encoded(after(target), 2) +
             encoded(caught, 2);
    return out + encoded(movedAttributes());
  }

 private:
  struct Stub {
    const JavaLoopSite* site;
    /// Each is followed by a jump: to the loop if there are no results, and then to its exit.
    std::string call;
    std::string results;

    int size() const { return static_cast<int>(call.size() + results.size()) + 2 * 3; }
  };

  Stub stubFor(const Detour& detour) {
    Stub stub{detour.kernel->site, "", ""};
    int words = 0;
    for (const Input& input : detour.kernel->inputs) {
      if (input.holder != Input::kLocal) continue;
      stub.call += withSlot(kLoad, input.name.descriptor, input.slot);
      words += isWide(input.name.descriptor) ? 2 : 1;
    }
    mostStack_ = std::max(mostStack_, words);
    const std::string loadResults = withSlot(kLoad, kObject, code_.mostLocals);
    stub.call += withOperand(kInvokeStatic, file_.addMethod(detour.entry));
    stub.call += withSlot(kStore, kObject, code_.mostLocals) + loadResults;
    int position = 0;
    for (const JavaLocal* local : detour.kernel->outputs) {
      const std::string& type = local->descriptor();
      stub.results +=
          loadResults + withOperand(kPushShort, position++) + encoded(kLoadLongElement, 1);
      if (!isWide(type)) stub.results += encoded(kLongToInt, 1);
      if (type == "F")
        stub.results += withOperand(kInvokeStatic,
                                    file_.addMethod({"java/lang/Float", "intBitsToFloat", "(I)F"}));
      if (type == "D")
        stub.results += withOperand(
            kInvokeStatic, file_.addMethod({"java/lang/Double", "longBitsToDouble", "(J)D"}));
      stub.results += withSlot(kStore, type, local->slot());
    }
    // Switches are aligned to four bytes.
    stub.results.append(-stub.size() & 3, kNop);
    return stub;
  }

  /// Where what stood at `offset` starts now, with its stub or without.
  int before(int offset) const {
    int moved = offset;
    for (const auto& [start, stub] : stubs_) moved += start < offset ? stub.size() : 0;
    return moved;
  }
  int after(int offset) const { return before(offset + 1) - 1; }

  /// Only a loop's own jumps go past its stub.
  int targetFor(int target, int source) const {
    const bool isFromInside =
        stubs_.contains(target) && source >= target && source < stubs_.at(target).site->end();
    return isFromInside ? after(target) : before(target);
  }

  std::string linked(const Stub& stub, int start) const {
    const int test = before(start) + static_cast<int>(stub.call.size());
    const int leave = after(start) - 3;
    return stub.call + withOperand(kIfNull, after(start) - test) + stub.results +
           withOperand(kGoto, targetFor(static_cast<int>(stub.site->exit()), start) - leave);
  }

  std::string moved(const Instruction& old) const {
    std::string bytes = code_.bytes.substr(old.offset, old.end - old.offset);
    const bool isSwitch = old.opcode == kTableSwitch || old.opcode == kLookupSwitch;
    const int width = isSwitch || old.opcode == kGotoFar ? 4 : 2;
    const int first = isSwitch ? 4 - old.offset % 4 : 1;
    for (int at = 0; at < std::ssize(old.targets); ++at) {
      // After the default come two bounds or a count and a key, and in a lookup a key for each.
      const int position = first + (at == 0                      ? 0
                                    : old.opcode == kTableSwitch ? 8 + 4 * at
                                                                 : 4 + 8 * at);
      bytes.replace(position, width,
                    encoded(targetFor(old.targets[at], old.offset) - after(old.offset), width));
    }
    return bytes;
  }

  std::map<int, Frame> movedFrames() const {
    std::map<int, Frame> frames;
    for (auto [offset, frame] : code_.frames) {
      for (std::vector<std::string>* types : {&frame.locals, &frame.stack}) {
        for (std::string& type : *types) {
          if (type.starts_with(Frame::kUnbuilt))
            type = fmt::format("{}{}", Frame::kUnbuilt,
                               after(std::stoi(type.substr(Frame::kUnbuilt.size()))));
        }
      }
      frames[before(offset)] = frames[after(offset)] = frame;
    }
    return frames;
  }

  /// Attributes whose offsets are not known are dropped.
  Attributes movedAttributes() {
    Attributes kept;
    for (const auto& [name, bytes] : code_.attributes) {
      const std::string title = file_.text(name);
      if (title == "StackMapTable") kept.push_back({name, encoded(movedFrames(), file_)});
      const bool hasRanges = title == "LocalVariableTable" || title == "LocalVariableTypeTable";
      if (!hasRanges && title != "LineNumberTable") continue;
      ByteReader in(bytes, code_.place);
      std::string table(in.take(2));
      while (!in.isDone()) {
        const int start = in.u2();
        table += encoded(before(start), 2);
        if (hasRanges) table += encoded(before(start + in.u2()) - before(start), 2);
        table += in.take(hasRanges ? 6 : 2);
      }
      kept.push_back({name, table});
    }
    return kept;
  }

  ClassFile& file_;
  const Code& code_;
  std::map<int, Stub> stubs_;
  int mostStack_ = 2;
};

}  // namespace

bool addDetours(ClassFile& file, const std::vector<Detour>& detours) {
  const JavaMethod* method = detours[0].kernel->method;
  for (ClassMember& member : file.methods) {
    if (file.text(member.name) != method->member() ||
        file.text(member.descriptor) != method->descriptor())
      continue;
    for (Attribute& attribute : member.attributes) {
      if (file.text(attribute.name) != "Code") continue;
      const Code code(file, member, attribute.bytes);
      const std::size_t constants = file.constants.size();
      const std::optional<std::string> bytes = Rewriter(file, code, detours).run();
      if (!bytes || file.constants.size() > kLargestCount)
        return file.constants.resize(constants), false;
      attribute.bytes = *bytes;
      return true;
    }
  }
  internalError("a kernel's method is not in its class");
}

}  // namespace weft::java
