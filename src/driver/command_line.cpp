#include "driver/command_line.h"

#include <fmt/core.h>

#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr int kDeepestResponseFile = 32;

Words withResponseFiles(const Words& words, int depth) {
  if (depth > kDeepestResponseFile) throw InputError("response files are nested too deeply");
  Words all;
  for (const std::string& word : words) {
    if (word.starts_with('@') && fs::is_regular_file(word.substr(1))) {
      all = std::move(all) + withResponseFiles(shellWords(readFile(word.substr(1))), depth + 1);
    } else {
      all.push_back(word);
    }
  }
  return all;
}

bool takesSeparateValue(std::string_view flag) {
  return isOneOf(flag, {"-o",
                        "-x",
                        "-I",
                        "-J",
                        "-fintrinsic-modules-path",
                        "-D",
                        "-U",
                        "-A",
                        "-include",
                        "-imacros",
                        "-isystem",
                        "-iquote",
                        "-idirafter",
                        "-iprefix",
                        "-iwithprefix",
                        "-iwithprefixbefore",
                        "-isysroot",
                        "-imultilib",
                        "-Xpreprocessor",
                        "-MF",
                        "-MT",
                        "-MQ",
                        "-L",
                        "-l",
                        "-Xlinker",
                        "-u",
                        "-T",
                        "-e",
                        "-z",
                        "-Xassembler",
                        "-Xclang",
                        "-mllvm",
                        "-B",
                        "--param",
                        "--sysroot",
                        "-specs",
                        "-target",
                        "-aux-info",
                        "-dumpbase",
                        "-dumpbase-ext",
                        "-dumpdir",
                        "-wrapper",
                        "--output",
                        "--include"});
}

Purpose purposeOf(std::string_view word) {
  using enum Purpose;
  if (!word.starts_with('-') || word == "-") return Input;
  if (isOneOf(word, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-###"})) return Stage;
  if (startsWithOneOf(word, {"-o", "--output"})) return Output;
  if (word.starts_with("-x")) return Language;
  if (startsWithOneOf(word, {"-M", "-Wp,-M"})) return Dependencies;
  if (startsWithOneOf(word, {"-I", "-J", "-cpp", "-nocpp", "-fpreprocessed", "-D", "-U", "-A", "-i",
                             "--include", "-Wp,", "-Xpreprocessor", "-nostdinc", "-undef",
                             "-trigraphs", "-std=", "-ansi", "-finput-charset"})) {
    return Preprocessing;
  }
  if (startsWithOneOf(
          word, {"-l", "-L", "-Wl,", "-Xlinker", "-shared", "-static", "-rdynamic", "-T", "-z",
                 "-fuse-ld", "-nostdlib", "-nodefaultlibs", "-nostartfiles"}) ||
      isOneOf(word, {"-u", "-e", "-s", "-r", "-pie", "-no-pie"})) {
    return Linking;
  }
  if (word.starts_with("-Wa,")) return Code;
  if (startsWithOneOf(word, {"-W", "-pedantic", "-fdiagnostics"}) ||
      isOneOf(word, {"-w", "-v", "-H"})) {
    return Diagnostics;
  }
  return word.starts_with("-g") ? Debugging : Code;
}

}  // namespace

std::optional<std::string> Argument::valueOf(std::string_view flag) const {
  if (!words[0].starts_with(flag)) return std::nullopt;
  return words.size() > 1 ? words[1] : words[0].substr(flag.size());
}

std::string languageOf(const fs::path& source) {
  const std::string ending = source.extension();
  if (ending == ".c") return "c";
  if (isOneOf(ending, {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"})) return "c++";
  const bool isFixed = isOneOf(lowerCase(ending), {".f", ".for", ".ftn", ".fpp"});
  if (!isFixed && !isOneOf(lowerCase(ending), {".f90", ".f95", ".f03", ".f08"})) return "";
  return std::string(isFixed ? "f77" : "f95") +
         (ending[1] == 'F' || ending == ".fpp" ? "-cpp-input" : "");
}

CommandLine::CommandLine(const Words& words, const std::string& host) {
  weft.host = {host};
  const Words all = withResponseFiles(words, 0);
  std::string language = "none";
  for (auto word = all.begin(); word != all.end(); ++word) {
    if (takeWeftFlag(*word)) continue;
    Argument argument{purposeOf(*word), {*word}};
    if (takesSeparateValue(*word) && word + 1 != all.end()) argument.words.push_back(*++word);
    language = argument.valueOf("-x").value_or(language);
    if (argument.purpose == Purpose::Input)
      argument.language = language == "none" ? languageOf(*word) : language;
    // g++ takes C files for C++.
    if (host == "g++" && language == "none" && argument.language == "c") argument.language = "c++";
    arguments.push_back(argument);
  }
  // Clang takes a target as a flag; gcc has a program for each.
  const std::string target = last({"--target="});
  if (!target.empty() && weft.host == Words{host}) {
    weft.host = {target.substr(target.find('=') + 1) + "-" + host};
    std::erase_if(arguments, [](const Argument& given) { return given.valueOf("--target="); });
  }
}

bool CommandLine::takeWeftFlag(const std::string& word) {
  if (!word.starts_with("--weft-")) return false;
  const std::string value = word.substr(std::min(word.find('='), word.size() - 1) + 1);
  if (word.starts_with("--weft-host=") && !value.empty()) {
    weft.host = fs::exists(value) ? Words{value} : shellWords(value);
  } else if (isOneOf(word, {"--weft-backend=host", "--weft-backend=c", "--weft-backend=native"})) {
    weft.printsWholeProgram = value != "host";
    weft.isNative = value == "native";
  } else if (word.starts_with("--weft-passes=")) {
    weft.passes = split(value, ',');
  } else if (word.starts_with("--weft-plugin=") && !value.empty()) {
    weft.plugins.push_back(fs::absolute(value));
  } else if (word.starts_with("--weft-stats=") && !value.empty()) {
    weft.statisticsFile = fs::absolute(value);
  } else if (word.starts_with("--weft-profile-generate=") && !value.empty()) {
    weft.profileToWrite = fs::absolute(value);
  } else if (word.starts_with("--weft-profile-use=") && !value.empty()) {
    weft.profileToRead = fs::absolute(value);
  } else if (word.starts_with("--weft-regions=") &&
             isOneOf(value, {"demand", "aggressive", "none"})) {
    weft.regions = value;
  } else if (word == "--weft-explain") {
    weft.explains = true;
  } else if (word == "--weft-strict") {
    weft.isStrict = true;
  } else if (word == "--weft-schedule=reverse") {
    weft.reversesSchedule = true;
  } else {
    throw InputError(fmt::format("unknown option '{}'; see 'weftcc --help'", word));
  }
  return true;
}

Words CommandLine::wordsFor(std::initializer_list<Purpose> purposes) const {
  Words words;
  for (const Argument& argument : arguments) {
    if (contains(purposes, argument.purpose)) words = std::move(words) + argument.words;
  }
  return words;
}

Words CommandLine::wordsExcept(std::initializer_list<Purpose> purposes) const {
  Words words;
  for (const Argument& argument : arguments) {
    if (!contains(purposes, argument.purpose)) words = std::move(words) + argument.words;
  }
  return words;
}

bool CommandLine::has(std::string_view flag) const {
  return std::ranges::any_of(arguments,
                             [&](const Argument& given) { return given.words[0] == flag; });
}

std::string CommandLine::last(std::initializer_list<std::string_view> starts) const {
  std::string found;
  for (const Argument& argument : arguments) {
    if (startsWithOneOf(argument.words[0], starts)) found = argument.words[0];
  }
  return found;
}

bool CommandLine::asksForLoopOptimization() const {
  return !isOneOf(last({"-O"}), {"", "-O", "-O0", "-O1", "-Og", "-Os", "-Oz"});
}

bool CommandLine::linksOneFileAlone() const {
  return wordsFor({Purpose::Input}).size() == 1 && wordsFor({Purpose::Stage}).empty() &&
         std::ranges::all_of(wordsFor({Purpose::Linking}), [](const std::string& flag) {
           return isOneOf(flag, {"-lm", "-lpthread", "-lrt", "-static", "-s"});
         });
}

bool CommandLine::linksPlainly() const {
  const std::string flags = join(wordsFor({Purpose::Linking}), " ");
  return wordsFor({Purpose::Stage}).empty() &&
         std::ranges::none_of(
             Words{"-wrap", "-defsym", "muldefs", "-allow-multiple"},
             [&](const std::string& flag) { return flags.find(flag) != std::string::npos; });
}

std::optional<std::string> CommandLine::output() const {
  std::optional<std::string> path;
  for (const Argument& argument : arguments) {
    if (argument.purpose != Purpose::Output) continue;
    const std::string& word = argument.words[0];
    path = argument.valueOf(!word.starts_with("--") ? "-o"
                            : word == "--output"    ? word
                                                    : "--output=");
  }
  return path;
}

}  // namespace weft
