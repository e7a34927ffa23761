#include "frontend/java/class_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::java {
namespace {

constexpr std::uint32_t kMagic = 0xcafebabe;
/// Version 61 is that of Java 17.
constexpr int kVersionOfJavaZero = 44;

int bytesAfter(Tag tag) {
  using enum Tag;
  switch (tag) {
    case Class:
    case String:
    case MethodType:
    case Module:
    case Package: return 2;
    case MethodHandle: return 3;
    case Integer:
    case Float:
    case Field:
    case Method:
    case InterfaceMethod:
    case NameAndType:
    case Dynamic:
    case InvokeDynamic: return 4;
    case Long:
    case Double: return 8;
    default: return 0;
  }
}

std::vector<Constant> readConstants(ByteReader& in, const std::string& path) {
  std::vector<Constant> constants(1);
  for (const int count = in.u2(); std::ssize(constants) < count;) {
    const auto tag = static_cast<Tag>(in.u1());
    if (tag != Tag::Utf8 && bytesAfter(tag) == 0)
      throw corrupt(path, fmt::format("constant {} is of no known kind", constants.size()));
    constants.push_back({tag, std::string(in.take(tag == Tag::Utf8 ? in.u2() : bytesAfter(tag)))});
    if (tag == Tag::Long || tag == Tag::Double) constants.emplace_back();
  }
  return constants;
}

std::vector<ClassMember> readMembers(ByteReader& in) {
  std::vector<ClassMember> members(in.u2());
  for (ClassMember& member : members) member = {in.u2(), in.u2(), in.u2(), readAttributes(in)};
  return members;
}

std::string encodedMembers(const std::vector<ClassMember>& members) {
  std::string out = encoded(members.size(), 2);
  for (const ClassMember& member : members) {
    out += encoded(member.flags, 2) + encoded(member.name, 2) + encoded(member.descriptor, 2) +
           encoded(member.attributes);
  }
  return out;
}

/// The length of the field descriptor that `text` starts with, or 0.
std::size_t lengthOfDescriptor(std::string_view text) {
  const std::size_t element = text.find_first_not_of('[');
  if (element == std::string_view::npos) return 0;
  if (std::string_view("BCDFIJSZ").find(text[element]) != std::string_view::npos)
    return element + 1;
  const std::size_t end = text.find(';');
  return text[element] == 'L' && end != std::string_view::npos ? end + 1 : 0;
}

}  // namespace

InputError corrupt(const std::string& place, const std::string& cause) {
  return {{place}, "corrupt class file: " + cause};
}

std::string_view ByteReader::take(std::size_t count) {
  if (count > bytes_.size() - offset_)
    throw corrupt(place_, fmt::format("it ends too early, after {} bytes", bytes_.size()));
  offset_ += count;
  return bytes_.substr(offset_ - count, count);
}

std::uint64_t ByteReader::number(int bytes) {
  std::uint64_t value = 0;
  for (const char byte : take(bytes)) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

std::string encoded(std::uint64_t value, int bytes) {
  std::string out;
  while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
  return out;
}

Attributes readAttributes(ByteReader& in) {
  Attributes attributes(in.u2());
  for (Attribute& attribute : attributes) attribute = {in.u2(), std::string(in.take(in.number(4)))};
  return attributes;
}

std::string encoded(const Attributes& attributes) {
  std::string out = encoded(attributes.size(), 2);
  for (const auto& [name, bytes] : attributes)
    out += encoded(name, 2) + encoded(bytes.size(), 4) + bytes;
  return out;
}

ClassFile::ClassFile(std::string where, std::string_view bytes) : path(std::move(where)) {
  if (!bytes.starts_with(encoded(kMagic, 4))) throw InputError({path}, "this is not a class file");
  ByteReader in(bytes, path);
  in.take(4);
  minorVersion = in.u2();
  version = in.u2();
  if (version > kNewestVersion) {
    throw InputError({path},
                     fmt::format("this class file is for Java {}, and Weft reads up to Java "
                                 "{}; compile with 'javac --release {}'",
                                 version - kVersionOfJavaZero, kNewestVersion - kVersionOfJavaZero,
                                 kNewestVersion - kVersionOfJavaZero));
  }
  constants = readConstants(in, path);
  flags = in.u2();
  self = in.u2();
  superclass = in.u2();
  interfaces.resize(in.u2());
  for (int& each : interfaces) each = in.u2();
  fields = readMembers(in);
  methods = readMembers(in);
  attributes = readAttributes(in);
  if (!in.isDone())
    throw corrupt(path, fmt::format("it goes on after its end at byte {}", in.offset()));
}

std::string ClassFile::toBytes() const {
  std::string out = encoded(kMagic, 4) + encoded(minorVersion, 2) + encoded(version, 2) +
                    encoded(constants.size(), 2);
  for (const auto& [tag, bytes] : constants) {
    if (tag == Tag::Unused) continue;
    out += static_cast<char>(tag) + (tag == Tag::Utf8 ? encoded(bytes.size(), 2) : "") + bytes;
  }
  out += encoded(flags, 2) + encoded(self, 2) + encoded(superclass, 2);
  out += encoded(interfaces.size(), 2);
  for (const int each : interfaces) out += encoded(each, 2);
  return out + encodedMembers(fields) + encodedMembers(methods) + encoded(attributes);
}

const Constant& ClassFile::constant(int index) const {
  if (index >= std::ssize(constants) || constants[index].tag == Tag::Unused)
    throw corrupt(path, fmt::format("there is no constant {}", index));
  return constants[index];
}

const Constant& ClassFile::constant(int index, Tag tag) const {
  if (constant(index).tag != tag)
    throw corrupt(path, fmt::format("constant {} is of the wrong kind", index));
  return constants[index];
}

MemberName ClassFile::memberName(int index) const {
  const Tag tag = constant(index).tag;
  const bool isDynamic = tag == Tag::Dynamic || tag == Tag::InvokeDynamic;
  const bool isMethod = tag == Tag::Method || tag == Tag::InterfaceMethod;
  const Constant& member = constant(index, isDynamic || isMethod ? tag : Tag::Field);
  const Constant& signature = constant(member.last(), Tag::NameAndType);
  return {isDynamic ? "" : className(member.first()), text(signature.first()),
          text(signature.last())};
}

const std::string* ClassFile::find(const Attributes& among, std::string_view name) const {
  for (const Attribute& attribute : among) {
    if (text(attribute.name) == name) return &attribute.bytes;
  }
  return nullptr;
}

int ClassFile::add(const Constant& wanted) {
  const auto index = static_cast<int>(std::ranges::find(constants, wanted) - constants.begin());
  if (index == std::ssize(constants)) constants.push_back(wanted);
  return index;
}

int ClassFile::addClass(const std::string& name) {
  return add({Tag::Class, encoded(add({Tag::Utf8, name}), 2)});
}

int ClassFile::addMethod(const MemberName& method) {
  const int name = add({Tag::Utf8, method.name});
  const int descriptor = add({Tag::Utf8, method.descriptor});
  const int signature = add({Tag::NameAndType, encoded(name, 2) + encoded(descriptor, 2)});
  return add({Tag::Method, encoded(addClass(method.owner), 2) + encoded(signature, 2)});
}

bool isFieldDescriptor(std::string_view descriptor) {
  return !descriptor.empty() && lengthOfDescriptor(descriptor) == descriptor.size();
}

std::vector<std::string> partsOfSignature(const std::string& descriptor, const std::string& place) {
  std::vector<std::string> parts;
  std::string_view rest = descriptor;
  if (rest.starts_with('(')) {
    rest.remove_prefix(1);
    while (const std::size_t length = lengthOfDescriptor(rest)) {
      parts.emplace_back(rest.substr(0, length));
      rest.remove_prefix(length);
    }
    if (rest == ")V" || (rest.starts_with(')') && isFieldDescriptor(rest.substr(1)))) {
      parts.emplace_back(rest.substr(1));
      return parts;
    }
  }
  throw corrupt(place, fmt::format("'{}' does not describe a method", descriptor));
}

std::string descriptorOfClass(const std::string& name) {
  return name.starts_with('[') ? name : "L" + name + ";";
}

std::string classOfDescriptor(const std::string& descriptor) {
  return descriptor.starts_with('L') ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

}  // namespace weft::java
