#include "driver/host.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "driver/fortran_host.h"
#include "driver/limits.h"
#include "frontend/c/import.h"
#include "frontend/fortran/import.h"
#include "ir/queries.h"
#include "support/text.h"
#include "transform/cxx/lower.h"

namespace weft {
namespace {

bool isForcedInclude(const Argument& argument) {
  return startsWithOneOf(argument.words[0], {"-include", "-imacros", "--include"});
}

/// Flags that Clang shares with gcc and that change what a program means.
bool changesLanguage(std::string_view flag) {
  return startsWithOneOf(flag, {"-std=", "-fpack-struct", "-fno-builtin"}) ||
         isOneOf(flag, {"-ansi", "-trigraphs", "-fshort-enums", "-fshort-wchar", "-fgnu89-inline",
                        "-fms-extensions", "-mms-bitfields", "-fopenmp", "-fopenmp-simd",
                        "-fno-asm", "-fcommon", "-fwrapv", "-fno-exceptions", "-fno-rtti",
                        "-fchar8_t", "-fno-char8_t", "-fno-access-control", "-fno-operator-names"});
}

/// Front ends are loaded on demand, since mapping LLVM would slow down every link.
template <class Entry>
Entry* frontEnd(const std::string& language, const char* name) {
  void* library = dlopen(("libweft_frontend_" + language + ".so").c_str(), RTLD_LAZY);
  if (library == nullptr) throw InputError(dlerror());
  return reinterpret_cast<Entry*>(dlsym(library, name));
}

/// Instrumentation, side files and unusual arithmetic all need the user's code as it is.
bool needsOriginalCode(std::string_view flag) {
  return startsWithOneOf(flag, {"-fsanitize=",     "-fprofile",
                                "--coverage",      "-ftest-coverage",
                                "-fauto-profile",  "-finstrument-functions",
                                "-save-temps",     "-fdump-",
                                "-fstack-usage",   "-fcallgraph-info",
                                "-gsplit-dwarf",   "-aux-info",
                                "-fexec-charset",  "-fwide-exec-charset",
                                "-finput-charset", "-fplugin",
                                "-fsso-struct",    "-mlong-double",
                                "-fopenacc",       "-traditional",
                                "-fpreprocessed",  "-fdirectives-only",
                                "-fsplit-stack",   "-mabi=",
                                "-fabi-version",   "-fmodules"}) ||
         isOneOf(flag, {"-p", "-pg", "-ftrapv", "-fsingle-precision-constant", "-ffreestanding",
                        "-fsignaling-nans", "-fnon-call-exceptions", "-nostdlib", "-nodefaultlibs",
                        "-funsigned-bitfields", "-fno-signed-bitfields", "-mgeneral-regs-only",
                        "-mno-sse", "-mno-sse2", "-fplan9-extensions", "-fwhole-program", "-I-",
                        "-fno-elide-constructors"});
}

}  // namespace

Host::Host(const SourceFile& file) : file_(file), command_(file.command) {
  std::string probe;
  for (const char* test :
       {"__has_builtin", "__has_attribute", "__has_c_attribute", "__has_cpp_attribute",
        "__has_feature", "__has_extension", "__has_warning"}) {
    probe += fmt::format("#ifdef {0}\n#define __weft_host{0}\n#endif\n", test);
  }
  const Outcome outcome = preprocess({"-dM", "-v"}, probe);
  if (outcome.status != 0) throw InputError(preprocess({}, "").errors);
  macros_ = outcome.output;
  for (const std::string& line : split(macros_, '\n')) {
    const Words words = split(line, ' ');
    values_[words.at(1)] = words.back();
  }
  readIncludeFolders(outcome.errors);
}

Outcome Host::preprocess(const Words& flags, std::string_view text) const {
  Words command = command_.weft.host;
  for (const Argument& argument : command_.arguments) {
    const bool matters =
        argument.purpose == Purpose::Preprocessing || argument.purpose == Purpose::Code;
    const bool isForFortran =
        isFortran(file_.language) && argument.purpose == Purpose::Preprocessing;
    if (matters && !isForFortran && !isForcedInclude(argument))
      command = std::move(command) + argument.words;
  }
  return Process(command + flags + Words{"-w", "-E", isCxx() ? "-xc++" : "-xc", "-"}, text,
                 {"LC_ALL=C"})
      .finish();
}

void Host::readIncludeFolders(const std::string& log) {
  Words userFolders;
  for (const Argument& argument : command_.arguments) {
    if (const auto folder = argument.valueOf("-I")) userFolders.push_back(*folder);
  }
  std::string flag;
  for (const std::string& line : split(log, '\n')) {
    if (!line.starts_with(' ')) {
      flag = line.starts_with("#include \"")  ? "-iquote"
             : line.starts_with("#include <") ? "-isystem"
                                              : "";
    } else if (!flag.empty()) {
      const fs::path folder = line.substr(1);
      const bool isUser =
          flag == "-isystem" && std::ranges::any_of(userFolders, [&](const fs::path& given) {
            return given / "" == folder / "";
          });
      includeFlags_ = std::move(includeFlags_) + Words{isUser ? "-I" : flag, folder};
      if (!isUser && ownHeaders_.empty() && fs::exists(folder / "stdarg.h")) ownHeaders_ = folder;
    }
  }
}

std::string Host::objection() const {
  for (const Argument& argument : command_.arguments) {
    const std::string& flag = argument.words[0];
    if (isFortran(file_.language)
            ? flag != "-fpreprocessed" && (needsOriginalCode(flag) || changesFortran(flag))
            : needsOriginalCode(flag))
      return fmt::format("'{}' is given", argument.words[0]);
  }
  if (isCxx() && (command_.weft.printsWholeProgram || !command_.weft.profileToWrite.empty()))
    return "C++ can only be spliced, and not be printed whole or profiled";
  if (isCxx() && std::stol(values_.at("__cplusplus")) < 201103) return "it is older than C++11";
  const bool isKnown =
      defines("__linux__") && defines("__LP64__") &&
      (defines("__SSE2_MATH__") || defines("__AARCH64EL__")) &&
      (!defines("__FLT_EVAL_METHOD__") || isOneOf(values_.at("__FLT_EVAL_METHOD__"), {"0", "16"}));
  if (command_.weft.isNative) {
    const bool isO32 = defines("_MIPSEL") && defines("_ABIO32") &&
                       values_.at("_MIPS_SIM") == "_ABIO32" && defines("__mips_hard_float");
    return (isKnown && defines("__x86_64__")) || isO32 || defines("__alpha__")
               ? ""
               : "Weft's own back end does not have this target";
  }
  return isKnown ? "" : "the target is not 64-bit x86 or Arm Linux";
}

std::string Host::triple() const {
  return std::string(defines("__aarch64__") ? "aarch64"
                     : defines("__mips__")  ? "mipsel"
                     : defines("__alpha__") ? "alpha"
                                            : "x86_64") +
         "-linux-gnu";
}

bool Host::fusesWhenForbidden() const {
  return defines("__FP_FAST_FMA") && !defines("__clang__") && values_.at("__GNUC__") == "12" &&
         contains(flagsForGeneratedCode(), "-ffp-contract=off");
}

Machine* Host::describeMachine(Arena& arena) const {
  auto* machine = Machine::make(arena);
  const std::string preferred = command_.last({"-mprefer-vector-width="});
  const bool hasWidest = defines("__AVX512DQ__") && defines("__AVX512VL__");
  const bool usesWidest = hasWidest && !preferred.ends_with("256") && !preferred.ends_with("128");
  machine->setVectorBytes(usesWidest ? 64 : defines("__AVX2__") ? 32 : 16);
  if (command_.weft.isNative) return machine->setVectorBytes(16), machine;
  machine->setVectorRegisters(hasWidest || defines("__aarch64__") ? 32 : 16);
  if (command_.last({"-march=", "-mcpu="}).ends_with("=native")) {
    machine->setLevel1Bytes(std::max(sysconf(_SC_LEVEL1_DCACHE_SIZE), machine->level1Bytes()));
    const long level2 = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (level2 > 0) machine->setLevel2Bytes(level2);
  }
  return machine;
}

Unit* Host::importFortran(FileSet* files, bool isWholeProgram, const fs::path& workplace) const {
  checkLimits(file_);
  FortranSource source = describeFortran(file_, workplace);
  const std::string text = lowerCase(source.text);
  if (command_.has("-fopenmp") &&
      (text.find("$omp") != std::string::npos || text.find("!$ ") != std::string::npos ||
       text.find("\nc$ ") != std::string::npos))
    throw InputError({file_.path}, "it has OpenMP directives of its own");
  source.overflowWraps = overflowWraps();
  source.protectsParentheses =
      mayReassociate() &&
      isOneOf(command_.last({"-Ofast", "-fno-protect-parens", "-fprotect-parens"}),
              {"", "-fprotect-parens"});
  source.isWholeProgram = isWholeProgram;
  source.addressBytes = defines("__LP64__") ? 8 : 4;
  return frontEnd<decltype(weftImportFortran)>("fortran", "weftImportFortran")(source, files);
}

Unit* Host::importC(FileSet* files, bool isWholeProgram) const {
  checkLimits(file_);
  CSource source{file_.path, includeFlags_ + Words{defaultDialect()}, ownHeaders_, macros_};
  for (const Argument& argument : command_.arguments) {
    if (isForcedInclude(argument) || changesLanguage(argument.words[0])) {
      source.flags = std::move(source.flags) + argument.words;
    }
  }
  source.flags.emplace_back(defines("__CHAR_UNSIGNED__") ? "-funsigned-char" : "-fsigned-char");
  // Clang does not know Alpha. RISC-V has the same types, but for `va_list`.
  source.flags.push_back("--target=" + (defines("__alpha__") ? "riscv64-linux-gnu" : triple()));
  source.hostCondition = [&](const std::string& condition) {
    return preprocess({}, fmt::format("#if !({})\n#error\n#endif\n", condition)).status == 0;
  };
  source.overflowWraps = overflowWraps();
  source.isWholeProgram = isWholeProgram;
  source.keepsLayout = !isCxx() && (command_.weft.keepsLayout || command_.weft.passes);
  source.isCxx = isCxx();
  source.isInterposable = isInterposable();
  Unit* unit = frontEnd<decltype(weftImportC)>("c", "weftImportC")(source, files);
  unit->setMathSetsErrno(!defines("__NO_MATH_ERRNO__"));
  unit->setIsWholeProgram(!isCxx() && command_.linksOneFileAlone());
  // The tools that show whole programs leave that to the pass `lower-cxx`.
  if (isCxx() && !isWholeProgram) lowerCxx(files);
  return unit;
}

/// Each release of each host has its own.
std::string Host::defaultDialect() const {
  const auto year = values_.find(isCxx() ? "__cplusplus" : "__STDC_VERSION__");
  const long version = year == values_.end() ? 0 : std::stol(year->second);
  if (!isCxx()) return version > 201710 ? "-std=gnu23" : "-std=gnu17";
  return version > 202002 ? "-std=gnu++23" : version > 201703 ? "-std=gnu++20" : "-std=gnu++17";
}

bool Host::isInterposable() const {
  return buildsSharedCode() && !defines("__clang__") &&
         !command_.has("-fno-semantic-interposition") && !command_.has("-fvisibility=hidden");
}

bool Host::overflowWraps() const {
  return isOneOf(
      command_.last({"-fwrapv", "-fno-wrapv", "-fno-strict-overflow", "-fstrict-overflow"}),
      {"-fwrapv", "-fno-strict-overflow"});
}

bool Host::mayReassociate() const {
  return defines("__FAST_MATH__") || defines("__ASSOCIATIVE_MATH__") ||
         command_.last({"-fassociative-math", "-fno-associative-math"}) == "-fassociative-math";
}

Unit* Host::import(FileSet* files, bool isWholeProgram, const fs::path& workplace) const {
  const bool isC = !isFortran(file_.language);
  Unit* unit =
      isC ? importC(files, isWholeProgram) : importFortran(files, isWholeProgram, workplace);
  if (command_.last({"-fstrict-aliasing", "-fno-strict-aliasing"}) == "-fno-strict-aliasing") {
    unit->setHasStrictAliasing(false);
  }
  for (Function* function : definedFunctions(unit)) {
    if (!isInterposable() || function->linkage() != Linkage::External || function->isInline())
      continue;
    function->setIsReplaceable(true);
  }
  unit->setMayReassociate(mayReassociate());
  unit->setHasVectorMath(!command_.weft.isNative && defines("__x86_64__") &&
                         !defines("__clang__") && (!isC || defines("__FAST_MATH__")));
  return unit;
}

Words Host::levelForKernels() const {
  return {command_.last({"-O"}) == "-Ofast" ? "-Ofast" : "-O3", "-fno-openmp"};
}

Words Host::flagsForGeneratedCode() const {
  Words flags = command_.wordsFor({Purpose::Code}) +
                Words{"-std=gnu17", "-Ulinux", "-Uunix", "-w", "-fno-gnu89-inline"};
  if (isFortran(file_.language)) flags.emplace_back("-fno-math-errno");
  if (defines("__clang__")) return flags;
  // From 14 on, gcc rejects conversions between pointers that the user's flags may have let pass.
  if (std::stoi(values_.at("__GNUC__")) >= 14) flags.emplace_back("-fpermissive");
  // The strict dialects turn contraction off.
  if (defines("__STRICT_ANSI__") && !isCxx() &&
      command_.last({"-ffp-contract=", "-ffast-math", "-Ofast"}).empty()) {
    flags.emplace_back("-ffp-contract=off");
  }
  // gcc's tuning for AMD splits the multiply-adds of an accumulator, which halves a register block.
  flags.emplace_back("--param=avoid-fma-max-bits=0");
  // Which elements go through libm's vector functions must not depend on their address.
  flags.emplace_back("--param=vect-max-peeling-for-alignment=0");
  // A Fortran procedure may run through one row of its caller's array into the next.
  flags.emplace_back("-fno-aggressive-loop-optimizations");
  // With each of these on, gcc 12 has compiled a correct kernel into a wrong one.
  return flags + Words{"-fno-loop-unroll-and-jam", "-fno-loop-interchange",
                       "-fno-delete-null-pointer-checks"};
}

}  // namespace weft
