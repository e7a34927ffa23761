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
  struct Inclusion {
    clang::SourceLocation begin;
    clang::SourceLocation end;
    /// Invalid if the header had been read before.
    clang::FileID entered;
  };
  struct Problem {
    clang::SourceLocation location;
    std::string message;
  };

  /// The pragmas that apply to a loop, by the place of the token after them.
  std::map<clang::SourceLocation, Pragma> loopPragmas;
  /// Those of the user's headers, in order.
  std::vector<Inclusion> inclusions;
  std::set<std::string> macros;
  /// Where the macros start that make strings or new words of their arguments.
  std::set<clang::SourceLocation> quotingMacros;
  std::vector<clang::SourceRange> inactiveCode;
  std::vector<Problem> problems;
};

}  // namespace weft
