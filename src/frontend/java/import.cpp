#include "frontend/java/import.h"

#include <fmt/core.h>

#include <set>

#include "frontend/java/method_reader.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "support/text.h"

namespace weft::java {
namespace {

/// Such as "org/example/Solver.java".
std::string sourcePathOf(const ClassFile& file) {
  const std::string* source = file.find(file.attributes, "SourceFile");
  if (source == nullptr) return file.path;
  const std::string& name = file.name();
  return name.substr(0, name.rfind('/') + 1) + file.text(ByteReader(*source, file.path).u2());
}

/// Such as "Solver_step", and "Solver_step_2" for an overload.
std::string functionName(const std::string& owner, const std::string& member,
                         std::set<std::string>& taken) {
  std::string stem = owner + "_" + replaceAll(replaceAll(member, "<", ""), ">", "");
  std::ranges::replace_if(stem, std::not_fn(isIdentifierCharacter), '_');
  std::string name = stem;
  for (int number = 2; !taken.insert(name).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

FunctionType* typeOfMethod(const ClassFile& file, const ClassMember& method, Arena& arena) {
  std::vector<Type*> types;
  if ((method.flags & kStatic) == 0)
    types.push_back(passedType(arena, descriptorOfClass(file.name())));
  for (const std::string& part : partsOfSignature(file.text(method.descriptor), file.path))
    types.push_back(passedType(arena, part));
  return FunctionType::make(arena, types.back(), {types.begin(), types.end() - 1}, false, true);
}

}  // namespace

Type* storedType(Arena& arena, const std::string& descriptor) {
  switch (descriptor[0]) {
    case 'V': return VoidType::make(arena);
    case 'Z': return integerType(arena, 8, false);
    case 'B': return integerType(arena, 8, true);
    case 'C': return integerType(arena, 16, false);
    case 'S': return integerType(arena, 16, true);
    case 'I': return intType(arena);
    case 'J': return integerType(arena, 64, true);
    case 'F': return FloatType::make(arena, "float", 32);
    case 'D': return FloatType::make(arena, "double", 64);
    default: return JavaReference::make(arena, "void *", 8, descriptor);
  }
}

Type* passedType(Arena& arena, const std::string& descriptor) {
  return isOneOf(descriptor, {"Z", "B", "C", "S"}) ? intType(arena) : storedType(arena, descriptor);
}

Expr* narrowed(const std::string& descriptor, Expr* value) {
  if (is<JavaReference>(value->type())) return value;
  return convert(storedType(value->arena(), descriptor),
                 descriptor == "Z" ? binary(BinaryOp::BitAnd, value, 1).get() : value);
}

JavaClass* importClass(const ClassFile& file, FileSet* files) {
  if (file.version < kOldestVersion) {
    throw InputError({file.path}, "this class file is older than Java 7; compile it again");
  }
  Arena& arena = files->arena();
  Unit* unit = Unit::make(arena, file.path, "");
  files->addToUnits(unit);
  const SourceRange source{arena.intern(sourcePathOf(file))};
  auto* result = JavaClass::make(
      arena, file.name(), file.superclass == 0 ? "" : file.className(file.superclass), file.flags);
  result->setHome(unit);
  result->setSource(source);
  files->addToSymbols(result);
  std::vector<std::string> interfaces;
  for (const int each : file.interfaces) interfaces.push_back(file.className(each));
  result->setInterfaces(join(interfaces, ";"));
  for (const ClassMember& field : file.fields)
    result->addToFields(
        JavaField::make(arena, file.text(field.name), file.text(field.descriptor), field.flags));

  std::set<std::string> names;
  for (const ClassMember& each : file.methods) {
    const std::string& member = file.text(each.name);
    auto* method = JavaMethod::make(arena, functionName(file.name(), member, names),
                                    typeOfMethod(file, each, arena), file.name(), member,
                                    file.text(each.descriptor), each.flags);
    method->setHome(unit);
    method->setSource(source);
    files->addToSymbols(method);
    unit->addToSymbols(method);
    result->addToMethods(method);
    if (const std::string* code = file.find(each.attributes, "Code"))
      MethodReader(file, Code(file, each, *code), method).read();
  }
  return result;
}

std::vector<ClassFile> classesIn(const std::string& path, const Entries& entries) {
  std::vector<ClassFile> classes;
  for (const auto& [name, bytes] : entries) {
    if (name.ends_with(".class") && !name.starts_with("META-INF/"))
      classes.emplace_back(fmt::format("{}!/{}", path, name), bytes);
  }
  return classes;
}

}  // namespace weft::java
