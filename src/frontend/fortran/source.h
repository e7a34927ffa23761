#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace weft {

/// What is known of a module that another file defines.
struct KnownModule {
  /// Its interface in Flang's notation, if Weft compiled it.
  std::string interface;
  /// Otherwise the names that it exports.
  std::set<std::string> names;
};

/// A Fortran file, and the rules under which the host reads it.
struct FortranSource {
  std::string path;
  /// After the preprocessor, if the host runs one.
  std::string text;
  /// An empty folder for Flang's files.
  std::string workplace;
  /// The offset of each line in the text.
  std::vector<std::size_t> lineStarts = {};
  bool isFixedForm = false;
  int columns = 72;
  int integerBytes = 4;
  int realBytes = 4;
  int doubleBytes = 8;
  int addressBytes = 8;
  bool hasBackslashEscapes = false;
  bool savesLocals = false;
  bool isRecursive = false;
  bool overflowWraps = false;
  bool protectsParentheses = false;
  /// Whether the IR must do without the user's text.
  bool isWholeProgram = false;
  std::vector<std::string> includeFolders = {};
  /// Nothing if the host has no file for the module either.
  std::function<std::optional<KnownModule>(const std::string&)> findModule = {};
  std::function<void(const std::string& name, const std::string& interface)> keepModule = {};
};

}  // namespace weft
