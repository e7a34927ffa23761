// A gcc command line, sorted into the parts that different steps need.
#pragma once

#include <initializer_list>
#include <optional>

#include "support/process.h"
#include "support/text.h"

namespace weft {

enum class Purpose : std::uint8_t {
  Input,
  Output,
  Stage,
  Language,
  Preprocessing,
  Dependencies,
  Diagnostics,
  Debugging,
  Linking,
  Code
};

/// What gcc takes a file of this name for, if that is C, C++ or Fortran.
std::string languageOf(const fs::path& source);

inline bool isFortran(std::string_view language) {
  return startsWithOneOf(language, {"f77", "f95"});
}

/// A flag with its value, or an input file.
struct Argument {
  Purpose purpose;
  Words words;
  /// Of an input, as `-x` would name it. Empty for objects and libraries.
  std::string language = {};

  bool isSource() const { return language == "c" || language == "c++" || isFortran(language); }

  /// The value of a flag named `flag`, whether it is attached or separate.
  std::optional<std::string> valueOf(std::string_view flag) const;
};

struct WeftOptions {
  Words host;
  bool printsWholeProgram = false;
  /// Then that goes through Weft's own back end.
  bool isNative = false;
  std::optional<Words> passes;
  Words plugins;
  bool explains = false;
  bool isStrict = false;
  /// Whether to read C so that it can be rewritten piece by piece, even without `passes`.
  bool keepsLayout = false;
  bool reversesSchedule = false;
  std::string statisticsFile;
  std::string profileToWrite;
  std::string profileToRead;
  /// How regions are formed: "demand", "aggressive" or "none".
  std::string regions = "demand";
};

class CommandLine {
 public:
  /// Throws InputError at a `--weft-` flag that it does not know.
  explicit CommandLine(const Words& words, const std::string& host = "gcc");

  WeftOptions weft;
  /// Everything that is meant for the host, in order.
  std::vector<Argument> arguments;

  Words wordsFor(std::initializer_list<Purpose> purposes) const;
  Words wordsExcept(std::initializer_list<Purpose> purposes) const;
  bool has(std::string_view flag) const;
  /// The last flag that starts with one of `starts`, or "".
  std::string last(std::initializer_list<std::string_view> starts) const;
  std::optional<std::string> output() const;
  /// Whether it makes a program from a single input and the C library.
  bool linksOneFileAlone() const;
  /// From -O2 up.
  bool asksForLoopOptimization() const;
  /// Whether it links, and each call will reach the function of that name among its inputs.
  bool linksPlainly() const;
  bool asksForLinkTimeOptimization() const {
    return isOneOf(last({"-flto", "-fno-lto"}).substr(0, 6), {"-flto", "-flto="});
  }

 private:
  bool takeWeftFlag(const std::string& word);
};

}  // namespace weft
