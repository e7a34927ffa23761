// The class-file format (The Java Virtual Machine Specification, chapter 4), as plain data that can
// be changed and written back. Everything here throws InputError at a corrupt file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"

namespace weft::java {

constexpr int kPrivate = 0x2, kStatic = 0x8, kFinal = 0x10, kSynchronized = 0x20, kVolatile = 0x40,
              kInterface = 0x200, kAbstract = 0x400;

/// From Java 7 on, a class file states the types at each jump target, and has no subroutines.
constexpr int kOldestVersion = 51;
constexpr int kNewestVersion = 61;

InputError corrupt(const std::string& place, const std::string& cause);

/// Reads big-endian numbers.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, std::string place) : bytes_(bytes), place_(std::move(place)) {}

  std::string_view take(std::size_t count);
  std::uint64_t number(int bytes);
  int u1() { return static_cast<int>(number(1)); }
  int u2() { return static_cast<int>(number(2)); }
  int s1() { return static_cast<std::int8_t>(number(1)); }
  int s2() { return static_cast<std::int16_t>(number(2)); }
  int s4() { return static_cast<std::int32_t>(number(4)); }
  int offset() const { return static_cast<int>(offset_); }
  bool isDone() const { return offset_ == bytes_.size(); }

 private:
  std::string_view bytes_;
  std::string place_;
  std::size_t offset_ = 0;
};

/// The low `bytes` bytes of `value`, big-endian.
std::string encoded(std::uint64_t value, int bytes);

enum class Tag : std::uint8_t {
  Unused = 0,
  Utf8 = 1,
  Integer = 3,
  Float,
  Long,
  Double,
  Class,
  String,
  Field,
  Method,
  InterfaceMethod,
  NameAndType,
  MethodHandle = 15,
  MethodType,
  Dynamic,
  InvokeDynamic,
  Module,
  Package
};

struct Constant {
  Tag tag = Tag::Unused;
  /// What follows the tag. For a text, without its length.
  std::string bytes;

  bool operator==(const Constant&) const = default;
  std::uint64_t bits() const {
    return ByteReader(bytes, "").number(static_cast<int>(bytes.size()));
  }
  int first() const { return static_cast<int>(bits() >> 16); }
  int last() const { return static_cast<int>(bits() & 0xffff); }
};

struct Attribute {
  int name;
  std::string bytes;
};
using Attributes = std::vector<Attribute>;

Attributes readAttributes(ByteReader& in);
std::string encoded(const Attributes& attributes);

/// A field or a method.
struct ClassMember {
  int flags;
  int name;
  int descriptor;
  Attributes attributes;
};

struct MemberName {
  std::string owner;
  std::string name;
  std::string descriptor;
};

struct ClassFile {
  /// Also throws at a version that is newer than Weft knows.
  ClassFile(std::string path, std::string_view bytes);
  std::string toBytes() const;

  const Constant& constant(int index) const;
  const Constant& constant(int index, Tag tag) const;
  const std::string& text(int index) const { return constant(index, Tag::Utf8).bytes; }
  const std::string& className(int index) const { return text(constant(index, Tag::Class).last()); }
  /// A dynamic constant or call has no owner.
  MemberName memberName(int index) const;
  const std::string& name() const { return className(self); }
  const std::string* find(const Attributes& among, std::string_view name) const;

  /// These return the index of the constant, and add it if it is new.
  int add(const Constant& wanted);
  int addClass(const std::string& name);
  int addMethod(const MemberName& method);

  std::string path;
  int minorVersion;
  int version;
  std::vector<Constant> constants;
  int flags;
  int self;
  int superclass;
  std::vector<int> interfaces;
  std::vector<ClassMember> fields;
  std::vector<ClassMember> methods;
  Attributes attributes;
};

/// The descriptors of a method's parameters, and then that of its result.
std::vector<std::string> partsOfSignature(const std::string& descriptor, const std::string& place);
bool isFieldDescriptor(std::string_view descriptor);
/// "Ljava/lang/String;" for "java/lang/String". The name of an array class is its descriptor.
std::string descriptorOfClass(const std::string& name);
/// The reverse.
std::string classOfDescriptor(const std::string& descriptor);

inline bool isWide(std::string_view descriptor) { return descriptor == "J" || descriptor == "D"; }

}  // namespace weft::java
