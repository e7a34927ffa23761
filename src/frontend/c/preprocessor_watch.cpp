#include "frontend/c/preprocessor_watch.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

#include "support/files.h"
#include "support/text.h"

namespace weft {
namespace {

// Clang answers these about itself. System headers get its answers, since it has to parse what
// they enable; the user's files get the host's.
constexpr std::string_view kFeatureTests[] = {
    "__has_builtin",  "__has_attribute",         "__has_c_attribute", "__has_cpp_attribute",
    "__has_feature",  "__has_extension",         "__has_warning",     "__has_declspec_attribute",
    "__has_embed",    "__has_constexpr_builtin", "__is_identifier",   "__building_module",
    "__is_target_os", "__is_target_arch"};

/// As `assert` does under NDEBUG.
bool dropsArgument(const clang::MacroInfo& macro) {
  return std::ranges::any_of(macro.params(), [&](const clang::IdentifierInfo* parameter) {
    return std::ranges::count(macro.tokens(), parameter, &clang::Token::getIdentifierInfo) == 0;
  });
}

class Watcher : public clang::PPCallbacks {
 public:
  Watcher(clang::Preprocessor& preprocessor, const CSource& source, Observations& seen)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        source_(source),
        seen_(seen) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/) override {
    const bool isUser = kind == clang::SrcMgr::C_User;
    if (reason == EnterFile && std::exchange(awaitsHeader_, false))
      seen_.inclusions.back().entered = sources_.getFileID(location);
    if (isUser == inUserFile_ || macro("__weft_ready") == nullptr) return;
    inUserFile_ = isUser;
    for (const std::string_view name : kFeatureTests) swapFeatureTest(name, location);
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange range, const clang::MacroArgs* arguments) override {
    const auto quotes = [](const clang::Token& token) {
      return token.isOneOf(clang::tok::hash, clang::tok::hashhash);
    };
    if (source_.keepsLayout && std::ranges::any_of(definition.getMacroInfo()->tokens(), quotes))
      seen_.quotingMacros.insert(sources_.getExpansionLoc(name.getLocation()));
    if (source_.keepsLayout && dropsArgument(*definition.getMacroInfo()) &&
        name.getLocation().isFileID() && range.getEnd().isFileID() &&
        sources_.isWrittenInMainFile(name.getLocation()))
      seen_.inactiveCode.push_back(range);
    if (arguments == nullptr || !name.getIdentifierInfo()->getName().starts_with("__")) return;
    const std::string test = preprocessor_.getSpelling(name);
    if (definition.getMacroInfo() != macro("__weft" + test)) return;
    std::string subject;
    for (const auto* token = arguments->getUnexpArgument(0); token->isNot(clang::tok::eof);
         ++token) {
      subject += preprocessor_.getSpelling(*token);
    }
    const auto [answer, isNew] = answers_.try_emplace(fmt::format("{}({})", test, subject));
    if (isNew) answer->second = source_.hostCondition(answer->first);
    define("__weft_answer", macro(answer->second ? "__weft_yes" : "__weft_no"), name.getLocation());
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*end*/) override {
    if (sources_.isWrittenInMainFile(range.getBegin())) seen_.inactiveCode.push_back(range);
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*unused*/) override {
    const llvm::StringRef spelling = name.getIdentifierInfo()->getName();
    if (!spelling.starts_with("_")) seen_.macros.insert(spelling.str());
  }

  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind kind) override {
    const bool isDirective = kind == clang::PIK_HashPragma;
    const llvm::StringRef rest = sources_.getCharacterData(sources_.getSpellingLoc(location));
    const llvm::StringRef line = rest.take_until([](char c) { return c == '\n' || c == '\r'; });
    const std::string text = line.split("ragma").second.trim(" \t(\")").str();
    if (sources_.isInSystemHeader(location)) return;
    const bool changesMeaning =
        text.starts_with("scalar_storage_order") || text.starts_with("redefine_extname") ||
        (text.starts_with("GCC optimize") && std::ranges::any_of(kRules, [&](const char* rule) {
           return text.find(rule) != std::string::npos;
         }));
    if (changesMeaning) seen_.problems.push_back({{}, "#pragma " + text});
    if (!startsWithOneOf(text, {"GCC ivdep", "GCC unroll", "GCC novector", "clang loop", "unroll",
                                "nounroll", "weft "})) {
      return;
    }
    const clang::CharSourceRange range = sources_.getExpansionRange(location);
    const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
    const unsigned end = isDirective || location.isFileID()
                             ? begin + line.size()
                             : sources_.getFileOffset(clang::Lexer::getLocForEndOfToken(
                                   range.getEnd(), 0, sources_, preprocessor_.getLangOpts()));
    // Pragmas in a row all belong to the same loop.
    const auto earlier = seen_.loopPragmas.extract(range.getBegin());
    seen_.loopPragmas[nextToken(file, end)] =
        earlier ? Observations::Pragma{earlier.mapped().begin, earlier.mapped().text + "\n" + text}
                : Observations::Pragma{range.getBegin(), text};
  }

  // The spliced copy of the file finds its neighbours through `-iquote`, which every other
  // header searches too. That must not change what they find.
  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*directive*/,
                          llvm::StringRef name, bool isAngled, clang::CharSourceRange range,
                          clang::OptionalFileEntryRef found, llvm::StringRef /*folder*/,
                          llvm::StringRef /*relative*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind kind) override {
    awaitsHeader_ = found && kind == clang::SrcMgr::C_User;
    if (awaitsHeader_) {
      const clang::SourceLocation end =
          range.getEnd().isFileID() ? range.getEnd()
                                    : clang::Lexer::getLocForEndOfToken(
                                          sources_.getExpansionRange(range.getEnd()).getEnd(), 0,
                                          sources_, preprocessor_.getLangOpts());
      seen_.inclusions.push_back({hash, end, {}});
    }
    if (isAngled || !found || sources_.isInMainFile(hash)) return;
    const fs::path neighbour = fs::path(source_.path).parent_path() / name.str();
    const fs::path own = fs::path(sources_.getFilename(hash).str()).parent_path() / name.str();
    if (fs::exists(neighbour) && !fs::exists(own) &&
        !fs::equivalent(neighbour, found->getName().str())) {
      seen_.problems.push_back({{}, fmt::format("two headers named '{}'", name.str())});
    }
  }

 private:
  static constexpr const char* kRules[] = {"wrap", "trap", "alias", "round", "signal", "store"};

  clang::MacroInfo* macro(const std::string& name) const {
    return preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
  }

  void define(std::string_view name, clang::MacroInfo* meaning, clang::SourceLocation location) {
    clang::IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
    if (meaning != nullptr) {
      preprocessor_.appendDefMacroDirective(identifier, meaning, location);
    } else if (identifier->hasMacroDefinition()) {
      preprocessor_.appendMacroDirective(identifier, new (preprocessor_.getPreprocessorAllocator())
                                                         clang::UndefMacroDirective(location));
    }
  }

  void swapFeatureTest(std::string_view name, clang::SourceLocation location) {
    const auto other = otherSide_.try_emplace(name, macro(fmt::format("__weft{}", name))).first;
    define(name, std::exchange(other->second, macro(std::string(name))), location);
  }

  clang::SourceLocation nextToken(clang::FileID file, unsigned offset) const {
    const llvm::StringRef text = sources_.getBufferData(file);
    clang::Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(),
                       text.begin(), text.begin() + offset, text.end());
    clang::Token token;
    lexer.LexFromRawLexer(token);
    // A pragma is often wrapped in `#ifdef`, to hide it from other compilers.
    while (token.is(clang::tok::hash) &&
           text.substr(sources_.getFileOffset(token.getEndLoc())).ltrim().starts_with("endif")) {
      do {
        lexer.LexFromRawLexer(token);
      } while (!token.isAtStartOfLine() && token.isNot(clang::tok::eof));
    }
    return token.getLocation();
  }

  clang::Preprocessor& preprocessor_;
  clang::SourceManager& sources_;
  const CSource& source_;
  Observations& seen_;
  bool inUserFile_ = false;
  bool awaitsHeader_ = false;
  std::map<std::string_view, clang::MacroInfo*> otherSide_;
  std::map<std::string, bool> answers_;
};

}  // namespace

void watchPreprocessor(clang::Preprocessor& preprocessor, const CSource& source,
                       Observations& seen) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor, source, seen));
}

std::string hostPrologue(const CSource& source) {
  std::string text = source.hostMacros;
  for (const std::string_view test : kFeatureTests) {
    text +=
        fmt::format("#ifdef __weft_host{0}\n#define __weft{0}(x) __weft_answer\n#endif\n", test);
  }
  return text + R"(
#ifndef __clang__
#if !defined __cplusplus || __GNUC__ >= 13
#define _Float32 float
#define _Float32x double
#define _Float64 double
#define _Float64x long double
#ifdef __x86_64__
#define _Float128 __float128
#else
#define _Float128 long double
#endif
#endif
#define _GLIBCXX_CLANG 1
#undef __BFLT16_DIG__
#undef __FLT32_DIG__
#undef __FLT64_DIG__
#undef __FLT128_DIG__
#undef __STDCPP_BFLOAT16_T__
#undef __STDCPP_FLOAT16_T__
#undef __STDCPP_FLOAT32_T__
#undef __STDCPP_FLOAT64_T__
#undef __STDCPP_FLOAT128_T__
#define __builtin_c23_va_start(list, ...) __builtin_va_start(list, 0)
#define __float80 long double
#define __malloc__(...) __malloc__
#define __builtin_va_arg_pack() __weft_only_gcc_has_this()
#define __builtin_va_arg_pack_len() __weft_only_gcc_has_this()
#endif
#ifdef __alpha__
typedef struct { char *base; int offset; } __weft_va_list;
void __weft_va_start(__weft_va_list *);
void *__weft_va_arg();
#define __builtin_va_list __weft_va_list
#define __builtin_va_start(list, ...) __weft_va_start(&(list))
#define __builtin_va_arg(list, ...) (*(__typeof__(__VA_ARGS__) *)__weft_va_arg(&(list), (__typeof__(__VA_ARGS__) *)0))
#define __builtin_va_end(list) ((void)(list))
#define __builtin_va_copy(to, from) ((void)((to) = (from)))
#endif
#define __weft_yes 1
#define __weft_no 0
#define __weft_ready
)";
}

}  // namespace weft
