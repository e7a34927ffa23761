// What is seen while Clang preprocesses and parses, but is not in its syntax tree.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace weft {

struct Observations {
  struct Pragma {
    clang::SourceLocation begin;
    std::string text;
  };
  struct Problem {
    clang::SourceLocation location;
    std::string message;
  };

  /// The pragmas of the main file that apply to a loop, by the offset of the token after them.
  std::map<unsigned, Pragma> loopPragmas;
  std::set<std::string> macros;
  /// Where the macros start that make strings or new words of their arguments.
  std::set<clang::SourceLocation> quotingMacros;
  std::vector<clang::SourceRange> inactiveCode;
  std::vector<Problem> problems;
};

}  // namespace weft
