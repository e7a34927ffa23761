// Java's way into the IR: one unit for each class.
#pragma once

#include "frontend/java/class_file.h"
#include "frontend/java/jar.h"
#include "frontend/java/java.nodes.h"
#include "pass/registry.h"

namespace weft::java {

constexpr const char* kObject = "Ljava/lang/Object;";

/// The type of a field or an element. A boolean is an unsigned byte.
Type* storedType(Arena& arena, const std::string& descriptor);
/// The type of a variable, an argument or a result.
Type* passedType(Arena& arena, const std::string& descriptor);
/// `value` as it is stored in a field or an element.
Expr* narrowed(const std::string& descriptor, Expr* value);

/// Throws InputError at a corrupt class, or one older than kOldestVersion.
JavaClass* importClass(const ClassFile& file, FileSet* files);

/// The classes of a jar, without those that it holds for particular versions of Java.
std::vector<ClassFile> classesIn(const std::string& path, const Entries& entries);

/// Adds the extension, with lowerings that turn its nodes into calls of a virtual machine.
void addExtension(Registry& registry);

}  // namespace weft::java
