#include "driver/source_compilation.h"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "driver/fortran_host.h"
#include "driver/host.h"
#include "driver/limits.h"
#include "driver/optimization.h"
#include "driver/reports.h"
#include "support/text.h"

namespace weft {
namespace {

using enum Purpose;

// The optimizer's process answers with one of these letters, and then a message.
constexpr char kDone = 'D';
constexpr char kRefused = 'R';
constexpr char kBroken = 'B';

class SourceCompilation {
 public:
  SourceCompilation(const Job& job, const std::vector<SourceFile>& program)
      : job_(job),
        program_(program),
        command_(job.source.command),
        options_(command_.weft),
        source_(job.source.path),
        workplace_(job.workplace),
        // Deep enough that `#include "../x.h"` finds nothing beside it.
        copy_(workplace_ / "a/b/c/d/e" / source_.filename()),
        stage_(command_.has("-S") ? "-S" : "-c") {
    fs::create_directories(copy_.parent_path());
  }

  std::optional<int> run() {
    const WorkingDirectory there(job_.source.directory);
    std::optional<int> status = tryOptimizing();
    if (!isFortran(job_.source.language)) return status;
    // The next file may need this one's modules, so it cannot wait for the host's turn.
    if (!status)
      status = weft::run(options_.host +
                         command_.wordsExcept({Input, Language, Linking, Output, Stage}) +
                         job_.source.asInput() + Words{stage_, "-o", job_.product});
    if (status == 0) publishModules(command_, workplace_);
    return status;
  }

 private:
  std::optional<int> tryOptimizing() {
    std::optional<Host> host;
    try {
      host.emplace(job_.source);
    } catch (const InputError&) {
      return std::nullopt;
    }
    const Outcome outcome = runIsolated([&] { return optimize(*host); });
    const std::string cap = exceededCap(
        outcome.status,
        outcome.status == 0 && outcome.output[0] == kBroken ? outcome.output : outcome.errors);
    if (!cap.empty()) return retreat(kRefused, cap);
    if (outcome.status != 0) {
      return retreat(kBroken, fmt::format("the optimizer crashed (status {})\n{}", outcome.status,
                                          outcome.errors));
    }
    if (!options_.plugins.empty()) std::cerr << outcome.errors;
    if (outcome.output[0] != kDone) return retreat(outcome.output[0], outcome.output.substr(1));
    std::optional<int> status;
    if (fs::exists(copy_)) {
      // A Fortran file's module files and messages must be those of the original.
      const bool isC = !isFortran(job_.source.language);
      const bool isSpliced = fs::exists(workplace_ / "weft.h");
      const bool checksFirst = !isSpliced || (!isC && !isPlainFortran());
      if (checksFirst && checkOriginal(true) != 0) return 1;
      if (namesHostExtensions())
        return retreat(kRefused, "it uses the name of a GNU intrinsic for a procedure");
      const Outcome compiled = options_.isNative ? assemble()
                               : isSpliced       ? compileSpliced(*host)
                                                 : compileWholeProgram(*host);
      if (compiled.status != 0)
        return retreat(kBroken, "the host rejects the generated code\n" + compiled.errors);
      if (!isC && !checksFirst && !compiled.errors.empty() && checkOriginal(true) != 0) return 1;
      if (isC) std::cerr << compiled.errors;
      const bool listsDependencies = !command_.wordsFor({Dependencies}).empty();
      status = listsDependencies && !checksFirst ? listDependencies() : 0;
      if (status == 0) writeFile(job_.product, readFile(workplace_ / "product"));
    }
    std::cerr << outcome.output.substr(1);
    if (!options_.statisticsFile.empty() && (status || !job_.isRepeat))
      appendToFile(options_.statisticsFile, readFile(workplace_ / "statistics"));
    return status;
  }

  /// Runs in its own process, and leaves its results in the workplace.
  std::string optimize(const Host& host) const try {
    if (!host.objection().empty()) return kRefused + host.objection();
    capResources();
    const std::optional<Optimized> result = optimizeSource(job_, program_, host);
    if (!result) return {kDone};
    const GeneratedFiles& files = result->files;
    writeFile(workplace_ / "flags", result->hasStrictAliasing ? "" : "-fno-strict-aliasing");
    if (!files.source.empty()) writeFile(copy_, files.source);
    if (!files.header.empty()) writeFile(workplace_ / "weft.h", files.header);
    if (!files.header.empty() || !files.kernels.empty())
      writeFile(workplace_ / "weft_kernels.c", files.kernels);
    if (result->mayDefineModules) writeFile(workplace_ / "has modules", "");
    writeFile(workplace_ / "statistics", result->statistics);
    std::string remarks = result->remarks;
    for (const std::string& reason : result->retreats) remarks += notice("part of it", reason);
    return kDone + remarks;
  } catch (const InputError& error) {
    return kRefused + std::string(error.what());
  } catch (const std::exception& error) {
    return fmt::format("{}internal error: {}", kBroken, error.what());
  }

  std::string notice(std::string_view part, const std::string& reason) const {
    const std::string cause = replaceAll(reason.substr(0, reason.find('\n')), ": error: ", ": ");
    return diagnostic({source_}, "note",
                      fmt::format("Weft leaves {} to the host: {}", part, cause)) +
           "\n";
  }

  std::optional<int> retreat(char kind, const std::string& reason) const {
    if (!options_.statisticsFile.empty()) {
      appendToFile(options_.statisticsFile,
                   statisticsLine(source_, nullptr, {.retreats = {reason}}));
    }
    // A program with an error gets the host's diagnostics, and none of ours.
    const Words trial = options_.host + command_.wordsFor({Preprocessing, Code, Diagnostics}) +
                        job_.source.asInput() +
                        Words{kind == kBroken ? "-c" : "-fsyntax-only", "-o", "/dev/null"};
    const bool isFatal = options_.printsWholeProgram || (kind == kBroken && options_.isStrict);
    const bool isWorthSaying = isFatal || kind == kBroken || options_.explains;
    if (!isWorthSaying || Process(trial).finish().status != 0) return std::nullopt;
    if (!isFatal) {
      std::cerr << notice("this file", reason);
      return std::nullopt;
    }
    const bool isDiagnostic = kind == kRefused && reason.find(": error: ") != std::string::npos;
    std::cerr << (isDiagnostic ? reason : diagnostic({source_}, "error", reason)) << '\n';
    return 1;
  }

  /// Has the host read the user's own file, for its diagnostics and its list of dependencies.
  int checkOriginal(bool withWarnings) const {
    return weft::run(options_.host + command_.wordsExcept({Input, Language, Linking}) +
                     Words{"-fsyntax-only"} + job_.source.asInput() +
                     (withWarnings ? Words() : Words{"-w"}));
  }

  /// Preprocessing is enough for C and C++, if the command names both the list and its target.
  int listDependencies() const {
    if (isFortran(job_.source.language) || command_.last({"-MF"}).empty() ||
        command_.last({"-MT", "-MQ"}).empty())
      return checkOriginal(false);
    return weft::run(options_.host + command_.wordsFor({Preprocessing, Code, Dependencies}) +
                     job_.source.asInput() + Words{"-w", "-E", "-o", "/dev/null"});
  }

  /// Whether the copy would meet the same complaints as the original, and writes no other file.
  bool isPlainFortran() const {
    return command_.wordsFor({Diagnostics, Dependencies}).empty() &&
           !command_.last({"-std="}).starts_with("-std=f") &&
           !job_.source.language.ends_with("cpp-input") && !command_.has("-cpp") &&
           !fs::exists(workplace_ / "has modules");
  }

  /// The copy is compiled with gfortran's extensions, under which such a name means the intrinsic.
  bool namesHostExtensions() const {
    return isFortran(job_.source.language) && command_.last({"-std="}).starts_with("-std=f") &&
           !command_.has("-fall-intrinsics") &&
           Process(options_.host + command_.wordsFor({Preprocessing, Code}) +
                   Words{"-fsyntax-only", "-Werror=intrinsics-std"} + job_.source.asInput())
                   .finish()
                   .status != 0;
  }

  Words generatedCodeCommand(const Host& host) const {
    return options_.host + host.flagsForGeneratedCode() +
           split(readFile(workplace_ / "flags"), ' ') + Words{"-fopenmp-simd", "-fno-lto", stage_};
  }

  Outcome compileWholeProgram(const Host& host) const {
    return Process(generatedCodeCommand(host) + Words{"-xc", copy_, "-o", workplace_ / "product"})
        .finish();
  }

  Outcome assemble() const {
    const std::string assembly = readFile(copy_);
    const fs::path runtime = workplace_ / "weft_kernels.c";
    const fs::path user = workplace_ / (fs::exists(runtime) ? "user.o" : "product");
    if (stage_ == "-S") writeFile(user, assembly);
    Outcome outcome =
        stage_ == "-S"
            ? Outcome()
            : Process(options_.host + Words{"-c", "-xassembler", copy_, "-o", user}).finish();
    if (!fs::exists(runtime) || outcome.status != 0) return outcome;
    const fs::path library = workplace_ / "kernels.o";
    const Outcome built =
        Process(options_.host + Words{"-O1", "-fPIC", "-w", stage_, runtime, "-o", library})
            .finish();
    return built.status == 0 ? merge(user, library, outcome) : built;
  }

  Outcome compileSpliced(const Host& host) const {
    const fs::path kernels = workplace_ / "kernels.o";
    const fs::path user = workplace_ / "user.o";
    const Words level = host.levelForKernels();
    Process background(generatedCodeCommand(host) + level +
                       Words{"-xc", workplace_ / "weft_kernels.c", "-o", kernels});
    const Outcome outcome =
        isFortran(job_.source.language)
            ? Process(options_.host + flagsForCopy(job_.source, copy_.parent_path()) +
                      (isPlainFortran() ? Words() : Words{"-w"}) +
                      Words{"-ffile-prefix-map=" + copy_.string() + "=" + source_.string(),
                            "-fno-lto", stage_, copy_, "-o", user})
                  .finish()
            : compileCopyOfC(user);
    if (Outcome other = background.finish(); other.status != 0) return other;
    return outcome.status == 0 ? merge(user, kernels, outcome) : outcome;
  }

  Outcome compileCopyOfC(const fs::path& user) const {
    // The copy finds its neighbours through a link, whose name is mapped back in all output.
    const std::string folder = (source_.parent_path() / "").string();
    const std::string link = (workplace_ / "source" / "").string();
    fs::create_directory_symlink(fs::absolute(source_).parent_path(), workplace_ / "source");
    const Words redirection = {
        "-include",
        workplace_ / "weft.h",
        "-iquote",
        workplace_ / "source",
        fmt::format("-ffile-prefix-map={}=.", workplace_.string()),
        fmt::format("-ffile-prefix-map={}={}", link, folder),
        fmt::format("-ffile-prefix-map={}={}", copy_.string(), source_.string())};
    const Words colour = isatty(STDERR_FILENO) != 0 ? Words{"-fdiagnostics-color=always"} : Words();
    Outcome outcome =
        Process(options_.host + colour + redirection +
                command_.wordsFor({Preprocessing, Code, Diagnostics, Debugging}) +
                Words{"-fno-lto", stage_, "-x" + job_.source.language, copy_, "-o", user})
            .finish();
    outcome.errors =
        replaceAll(replaceAll(outcome.errors, link, folder), copy_.string(), source_.string());
    return outcome;
  }

  /// Returns `outcome`, unless this step fails.
  Outcome merge(const fs::path& user, const fs::path& kernels, const Outcome& outcome) const {
    if (stage_ == "-S") {
      writeFile(workplace_ / "product",
                readFile(user) + replaceAll(readFile(kernels), ".L", ".Lweft"));
      return outcome;
    }
    Words link =
        options_.host + Words{"-r", "-nostdlib", user, kernels, "-o", workplace_ / "product"};
    if (const std::string target = command_.last({"--target="}); !target.empty())
      link.push_back(target);
    Outcome merged = Process(link).finish();
    return merged.status == 0 ? outcome : merged;
  }

  const Job& job_;
  const std::vector<SourceFile>& program_;
  const CommandLine& command_;
  const WeftOptions& options_;
  fs::path source_;
  fs::path workplace_;
  fs::path copy_;
  std::string stage_;
};

}  // namespace

std::optional<int> compileSource(const Job& job, const std::vector<SourceFile>& program) {
  return SourceCompilation(job, program).run();
}

}  // namespace weft
