#pragma once

#include "driver/command_line.h"

namespace weft {

/// A source file with the command that compiles it.
struct SourceFile {
  CommandLine command;
  fs::path path;
  /// As `-x` names it.
  std::string language;
  /// Where the command runs.
  fs::path directory = fs::current_path();

  /// The words that name it to the host.
  Words asInput() const {
    return language == languageOf(path) ? Words{path} : Words{"-x", language, path};
  }
};

}  // namespace weft
