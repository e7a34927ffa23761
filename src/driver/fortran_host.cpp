#include "driver/fortran_host.h"

#include <fmt/core.h>

#include "support/error.h"

namespace weft {
namespace {

// Beside `name.mod`: a fingerprint of that file on the first line, then the interface.
constexpr const char* kInterfaceEnding = ".weftmod";

Words valuesOf(const CommandLine& command, std::string_view flag) {
  Words values;
  for (const Argument& argument : command.arguments) {
    if (const auto value = argument.valueOf(flag)) values.push_back(*value);
  }
  return values;
}

std::string fingerprintOf(const fs::path& module) {
  return fmt::format("{:x}\n", std::hash<std::string>()(readFile(module)));
}

bool isFixedForm(const SourceFile& file) {
  const std::string form = file.command.last({"-ffixed-form", "-ffree-form"});
  return form.empty() ? file.language.starts_with("f77") || languageOf(file.path).starts_with("f77")
                      : form == "-ffixed-form";
}

std::string folderOf(const SourceFile& file) {
  return file.path.has_parent_path() ? file.path.parent_path() : ".";
}

std::optional<KnownModule> findModule(const Words& folders, const std::string& name) {
  for (const std::string& folder : folders) {
    const fs::path module = fs::path(folder) / (name + ".mod");
    if (!fs::is_regular_file(module)) continue;
    const fs::path beside = fs::path(folder) / (name + kInterfaceEnding);
    const std::string stored = fs::is_regular_file(beside) ? readFile(beside) : "";
    if (const std::string head = fingerprintOf(module); stored.starts_with(head))
      return KnownModule{stored.substr(head.size()), {}};
    // The last section of gfortran's file lists the names in quotes.
    const std::string text = Process({"gzip", "-dc", "--", module}).finish().output;
    const Words pieces = split(text.substr(std::min(text.rfind("\n\n("), text.size())), '\'');
    KnownModule known;
    for (std::size_t at = 1; at < pieces.size(); at += 2) known.names.insert(lowerCase(pieces[at]));
    return known;
  }
  return std::nullopt;
}

}  // namespace

bool changesFortran(std::string_view flag) {
  return startsWithOneOf(flag,
                         {"-fcheck", "-fbounds-check", "-finit-", "-fdec", "-freal-", "-finteger-4",
                          "-fdefault-real-1", "-fcoarray", "-fmax-stack-var-size", "-fconvert-"}) ||
         isOneOf(flag, {"-ff2c", "-fno-underscoring", "-fsecond-underscore", "-fno-align-commons",
                        "-fpack-derived", "-fcray-pointer", "-fd-lines-as-code", "-fno-sign-zero",
                        "-fmodule-private", "-fcx-limited-range", "-fno-cx-fortran-rules",
                        "-fno-pad-source"});
}

bool mayDefineModules(std::string_view text) {
  const std::string packed = replaceAll(lowerCase(text), " ", "");
  return packed.find("module") != std::string::npos ||
         packed.find("include'") != std::string::npos ||
         packed.find("include\"") != std::string::npos;
}

FortranSource describeFortran(const SourceFile& file, const fs::path& workplace) {
  const CommandLine& command = file.command;
  FortranSource source{file.path, readFile(file.path), workplace / "flang"};
  const std::string preprocessing = command.last({"-cpp", "-nocpp"});
  if (preprocessing.empty() ? file.language.ends_with("cpp-input") : preprocessing == "-cpp") {
    const Outcome outcome =
        Process(command.weft.host + command.wordsFor({Purpose::Preprocessing, Purpose::Code}) +
                Words{"-w", "-E"} + file.asInput())
            .finish();
    if (outcome.status != 0) throw InputError(outcome.errors);
    source.text = outcome.output;
  }
  for (std::size_t start = source.text.size() - withoutByteOrderMark(source.text).size();
       start != 0 || source.lineStarts.empty(); start = source.text.find('\n', start) + 1)
    source.lineStarts.push_back(start);
  source.isFixedForm = isFixedForm(file);
  const std::string columns = command.last({"-ffixed-line-length-"});
  const int given =
      columns.empty() ? 72 : std::strtol(columns.c_str() + columns.rfind('-') + 1, nullptr, 10);
  source.columns = given > 0 ? given : 100000;
  if (command.has("-fdefault-integer-8")) source.integerBytes = 8;
  if (command.has("-fdefault-real-8"))
    source.realBytes = 8, source.doubleBytes = command.has("-fdefault-double-8") ? 8 : 16;
  source.hasBackslashEscapes = command.has("-fbackslash");
  source.savesLocals = command.has("-fno-automatic");
  source.isRecursive = command.has("-frecursive") || command.has("-fopenmp");
  source.includeFolders = Words{folderOf(file)} + valuesOf(command, "-I") + valuesOf(command, "-J");
  source.findModule = [folders = Words{"."} + source.includeFolders](const std::string& name) {
    return findModule(folders, name);
  };
  source.keepModule = [=](const std::string& name, const std::string& interface) {
    writeFile(workplace / (name + kInterfaceEnding), interface);
  };
  fs::create_directories(source.workplace);
  return source;
}

Words flagsForCopy(const SourceFile& file, const fs::path& workplace) {
  Words flags = {"-I", folderOf(file)};
  for (const Argument& argument : file.command.arguments) {
    const std::string& flag = argument.words[0];
    if (const auto folder = argument.valueOf("-J")) {
      flags = std::move(flags) + Words{"-I", *folder};
    } else if (flag.starts_with("-std=f")) {
      // The calls of kernels need extensions.
      if (flag == "-std=f95") flags.emplace_back("-fno-realloc-lhs");
    } else if (argument.purpose == Purpose::Code || argument.purpose == Purpose::Debugging ||
               startsWithOneOf(flag, {"-I", "-std="})) {
      flags = std::move(flags) + argument.words;
    }
  }
  return flags + Words{"-gno-record-gcc-switches",
                       "-J",
                       workplace,
                       "-nocpp",
                       "-fpreprocessed",
                       isFixedForm(file) ? "-ffixed-form" : "-ffree-form",
                       "-x",
                       "f95"};
}

void publishModules(const CommandLine& command, const fs::path& workplace) {
  const Words folders = Words{"."} + valuesOf(command, "-J");
  for (const fs::path& kept : fs::directory_iterator(workplace)) {
    const fs::path module = folders.back() / kept.filename().replace_extension(".mod");
    if (kept.extension() == kInterfaceEnding && fs::is_regular_file(module))
      writeFile(folders.back() / kept.filename(), fingerprintOf(module) + readFile(kept));
  }
}

}  // namespace weft
