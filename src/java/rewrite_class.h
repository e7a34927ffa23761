#pragma once

#include "java/kernel.h"

namespace weft::java {

/// Puts a call of `entry` before the kernel's loop, which is skipped if the call returns results.
struct Detour {
  const Kernel* kernel;
  MemberName entry;
};

/// The detours are all in one method. Returns false, and leaves its code alone, if it would grow
/// beyond what the format or HotSpot's compilers take.
bool addDetours(ClassFile& file, const std::vector<Detour>& detours);

}  // namespace weft::java
