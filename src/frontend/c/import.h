// The only entry point of the C and C++ front ends. It includes no Clang header.
#pragma once

#include <functional>

#include "ir/nodes.h"

namespace weft {

struct CSource {
  std::string path;
  /// Flags in Clang's spelling, with the host's include folders.
  std::vector<std::string> flags;
  /// The folder of the host's own headers, which Clang's take precedence over.
  std::string hostHeaders;
  /// The host's predefined macros, as `#define` lines.
  std::string hostMacros;
  /// Evaluates a preprocessor condition, such as `__has_builtin(x)`, as the host does.
  std::function<bool(const std::string&)> hostCondition;
  bool overflowWraps = false;
  /// Whether to import the inline functions of system headers too.
  bool isWholeProgram = false;
  /// Whether to record all that it takes to rewrite the text piece by piece.
  bool keepsLayout = false;
  bool isCxx = false;
  /// Whether another library's function may take the place of an external one.
  bool isInterposable = false;
};

/// Adds the file to `files` as a new unit. Throws InputError if Clang rejects it.
extern "C" [[gnu::visibility("default")]] Unit* weftImportC(const CSource& source, FileSet* files);

}  // namespace weft
