// Chooses the loops of a Java program that become native code, and optimizes them.
#pragma once

#include "driver/host.h"
#include "java/kernel.h"

namespace weft::java {

struct Plan {
  std::vector<Kernel> kernels;
  /// For the unit of each class.
  std::map<const Unit*, Report> reports;
};

/// Offers each loop, outermost first, to the pass `parallelize`. The classes stay as they are.
Plan planKernels(const FileSet* files, const Pass& parallelize, const PassSettings& settings);

/// What stands for the kernels when the host is asked about them. `flags` are the user's, and may
/// choose the processor. Throws InputError at any that could change a result.
SourceFile kernelSourceFor(const Words& flags);

}  // namespace weft::java
