// Runs Clang's parser over a file, set up to see what the host compiler sees.
#include "frontend/c/import.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "frontend/c/preprocessor_watch.h"
#include "frontend/cxx/translator.h"
#include "support/installation.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr const char* kPrologueFile = "/weft-host-macros.h";

/// gcc takes old-style function definitions in C23 too, and Clang does not.
enum class Grammar : uint8_t { AsGiven, WithOldStyleDefinitions };

class ProblemCollector : public clang::DiagnosticConsumer {
 public:
  explicit ProblemCollector(Observations& seen) : seen_(seen) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    const bool losesMeaning =
        diagnostic.getID() == clang::diag::warn_unknown_attribute_ignored &&
        (message.str().contains("optimize") || message.str().contains("scalar_storage_order"));
    if (level < clang::DiagnosticsEngine::Error && !losesMeaning) return;
    // glibc has a class for each of float and _Float32, which to Clang are one type.
    if (message.str().contains("__iseqsig_type")) return;
    seen_.problems.push_back({diagnostic.getLocation(), message.str().str()});
  }

 private:
  Observations& seen_;
};

/// The parts of the C++ library that allocate or do input and output. No moved loop could use them.
bool isOfNoUseToLoops(llvm::StringRef header) {
  return header.contains("/c++/") &&
         startsWithOneOf(
             llvm::sys::path::filename(header),
             {"basic_string", "string",    "char_traits", "locale",  "codecvt",    "basic_ios",
              "ios",          "istream",   "ostream",     "sstream", "fstream",    "streambuf",
              "iomanip",      "stl_tree",  "stl_map",     "stl_set", "hashtable",  "unordered",
              "stl_list",     "list",      "deque",       "vector",  "stl_uninit", "stl_constr",
              "alloc",        "new_alloc", "regex",       "fs_",     "random.tcc"});
}

class SystemBodySkipper : public clang::ASTConsumer {
 public:
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    const clang::SourceManager& sources = function->getASTContext().getSourceManager();
    const clang::SourceLocation place = sources.getExpansionLoc(function->getLocation());
    return sources.isInSystemHeader(place) &&
           (!function->getLangOpts().CPlusPlus || isOfNoUseToLoops(sources.getFilename(place)));
  }
};

class ParseAction : public clang::ASTFrontendAction {
 public:
  ParseAction(const CSource& source, Observations& seen, Grammar grammar)
      : source_(source), seen_(seen), grammar_(grammar) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    watchPreprocessor(compiler.getPreprocessor(), source_, seen_);
    if (grammar_ == Grammar::WithOldStyleDefinitions) {
      // The keywords of C23 are known by now, and stay. `auto x = 1.5` must not become an int.
      compiler.getLangOpts().C23 = false;
      compiler.getDiagnostics().setSeverityForGroup(clang::diag::Flavor::WarningOrError,
                                                    "implicit-int", clang::diag::Severity::Error);
    }
    return std::make_unique<SystemBodySkipper>();
  }

 private:
  const CSource& source_;
  Observations& seen_;
  Grammar grammar_;
};

std::vector<const char*> commandLine(const CSource& source) {
  static const std::string ownHeaders = bundledFolder("clang");
  std::vector<const char*> words = {
      "clang",           "-fsyntax-only",        "-undef",
      "-nostdinc",       "-Wno-everything",      "-Wunknown-attributes",
      "-ferror-limit=0", "-fbracket-depth=2000", "-fno-spell-checking"};
  for (const std::string& flag : source.flags) {
    if (flag == source.hostHeaders) words.insert(words.end(), {ownHeaders.c_str(), "-isystem"});
    words.push_back(flag.c_str());
  }
  words.insert(words.end(), {source.isCxx ? "-xc++" : "-xc", source.path.c_str()});
  return words;
}

Unit* parse(const CSource& source, FileSet* files, Grammar grammar) {
  Observations seen;
  ProblemCollector collector(seen);
  clang::CreateInvocationOptions options;
  clang::DiagnosticOptions wording;
  options.Diags = clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(),
                                                             wording, &collector, false);
  const std::shared_ptr invocation = clang::createInvocation(commandLine(source), options);
  if (!seen.problems.empty()) throw InputError({source.path}, seen.problems.front().message);
  check(invocation != nullptr, "Clang made no sense of its flags");

  clang::PreprocessorOptions& preprocessing = invocation->getPreprocessorOpts();
  preprocessing.Includes.insert(preprocessing.Includes.begin(), kPrologueFile);
  preprocessing.addRemappedFile(
      kPrologueFile, llvm::MemoryBuffer::getMemBufferCopy(hostPrologue(source)).release());
  invocation->getFrontendOpts().SkipFunctionBodies = !source.isWholeProgram || source.isCxx;

  clang::CompilerInstance compiler(invocation);
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&collector, false);
  ParseAction action(source, seen, grammar);
  if (!compiler.createTarget() ||
      !action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs.front())) {
    throw InputError({source.path}, "cannot read the file");
  }
  llvm::consumeError(action.Execute());
  if (compiler.getLangOpts().C23 && std::ranges::any_of(seen.problems, [](const auto& problem) {
        return problem.message.starts_with("unknown type name");
      })) {
    action.EndSourceFile();
    return parse(source, files, Grammar::WithOldStyleDefinitions);
  }
  // Clang's frames are off the stack by now, so the translator is free to throw.
  Unit* unit = source.isCxx ? CxxTranslator(compiler.getASTContext(), source, seen, files).run()
                            : Translator(compiler.getASTContext(), source, seen, files).run();
  action.EndSourceFile();
  return unit;
}

}  // namespace

Unit* weftImportC(const CSource& source, FileSet* files) {
  return parse(source, files, Grammar::AsGiven);
}

}  // namespace weft
