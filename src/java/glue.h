// The code between a rewritten method and its kernels: one Java class, and a library behind it.
#pragma once

#include "java/kernel.h"

namespace weft::java {

/// The name that the class has in its source.
constexpr const char* kGlueClass = "WeftKernels";

/// The static method that runs kernel `number`, given the locals among its inputs. It returns the
/// results, or null if the bytecode is to run instead.
MemberName entryOf(const Kernel& kernel, std::size_t number, const std::string& glueClass);

/// `library` is a resource beside the class. With `takesAll`, no work is too small.
std::string javaGlue(const std::vector<Kernel>& kernels, const std::string& library, bool takesAll);

/// The C of the whole library. It uses up the kernels' functions.
std::string nativeSource(const std::vector<Kernel>& kernels, const std::string& glueClass,
                         bool takesAll, bool keepsProductsUnfused);

}  // namespace weft::java
