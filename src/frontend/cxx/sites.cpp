// Where a function's text lies, and what that text can say about its own instantiation.
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>

#include "frontend/cxx/translator.h"
#include "ir/queries.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

namespace {

// runtime/guards.hpp has room for these.
constexpr int kMostClosures = 1023;

clang::PrintingPolicy fullNames(const clang::ASTContext& context) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressTagKeyword = true;
  return policy;
}

void addTest(cxx::Site* site, const std::string& test, const std::string& description) {
  const bool isFirst = site->condition().empty();
  site->setCondition(isFirst ? test : site->condition() + " && " + test);
  if (description.empty()) return;
  site->setInstance(site->instance().empty() ? description : site->instance() + ", " + description);
}

}  // namespace

/// A changed header is copied into the source file, and then all of the user's must be.
void CxxTranslator::recordHeaders() {
  std::vector<cxx::Header*> all;
  for (const Observations::Inclusion& inclusion : seen_.inclusions) {
    const clang::FileID from = sources_.getFileID(inclusion.begin);
    if (!isEditable(from)) continue;
    const llvm::StringRef text =
        inclusion.entered.isValid() ? sources_.getBufferData(inclusion.entered) : "";
    // These depend on which file they stand in.
    for (const char* word : {"__has_include(\"", "include_next", "system_header",
                             "__INCLUDE_LEVEL__", "__TIMESTAMP__"}) {
      if (text.contains(word)) return headers_.clear();
    }
    const clang::PresumedLoc next = sources_.getPresumedLoc(inclusion.end);
    const char* path =
        text.empty() ? ""
                     : sources_.getPresumedLoc(sources_.getLocForStartOfFile(inclusion.entered))
                           .getFilename();
    all.push_back(cxx::Header::make(
        arena_, path, text, from == sources_.getMainFileID() ? nullptr : headers_.at(from),
        sources_.getFileOffset(inclusion.begin), sources_.getFileOffset(inclusion.end),
        fmt::format("{} {}", next.getLine(), quote(next.getFilename()))));
    if (inclusion.entered.isValid()) headers_[inclusion.entered] = all.back();
  }
  cast<cxx::Source>(unit_)->setHeaders(all);
}

bool CxxTranslator::isEditable(clang::FileID file) const {
  return file == sources_.getMainFileID() || headers_.contains(file);
}

cxx::Site* CxxTranslator::siteOf(const clang::FunctionDecl* definition) {
  auto* site = cxx::Site::make(arena_);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(definition);
  const bool isLambda = method && method->getParent()->isLambda();
  site->setIsLambda(isLambda);
  site->setCapturesImplicitly(isLambda &&
                              method->getParent()->getLambdaCaptureDefault() != clang::LCD_None);
  const clang::FileID file =
      sources_.getFileID(sources_.getExpansionLoc(definition->getBody()->getBeginLoc()));
  if (headers_.contains(file)) site->setHeader(headers_[file]);
  if (definition->isConstexpr() && !isLambda) site->setObjection("its function is constexpr");
  try {
    for (const clang::DeclContext* scope = definition; !scope->isFileContext();) {
      const auto* function = dyn_cast<clang::FunctionDecl>(scope);
      const auto* owner = dyn_cast<clang::CXXRecordDecl>(scope);
      if (function && function->getPrimaryTemplate() && function->isTemplateInstantiation())
        testArguments(function, site);
      if (owner && !owner->isLambda() && !owner->isLocalClass()) {
        if (clang::isTemplateInstantiation(owner->getTemplateSpecializationKind()))
          testType(owner->getName().str(), context_.getCanonicalTagType(owner), site);
        break;
      }
      scope = function && function->getFriendObjectKind() != clang::Decl::FOK_None
                  ? scope->getLexicalParent()
                  : scope->getParent();
    }
    if (definition->getTemplateInstantiationPattern() && site->condition().empty())
      throw Unsupported{"its template's parameters"};
  } catch (const Unsupported& unsupported) {
    site->setObjection("it lies in a template, and Weft cannot name " + unsupported.description);
  }
  return site;
}

void CxxTranslator::testArguments(const clang::FunctionDecl* instance, cxx::Site* site) {
  const clang::FunctionDecl* pattern = instance->getTemplateInstantiationPattern();
  if (!pattern || !pattern->getDescribedFunctionTemplate())
    throw Unsupported{"its template's parameters"};
  const auto* arguments = instance->getTemplateSpecializationArgs()->data();
  bool hasAuto = false;
  for (const clang::NamedDecl* parameter :
       *pattern->getDescribedFunctionTemplate()->getTemplateParameters()) {
    const clang::TemplateArgument& argument = *arguments++;
    const std::string name = parameter->getNameAsString();
    if (parameter->isParameterPack()) throw Unsupported{"the pack '" + name + "'"};
    hasAuto |= parameter->isImplicit();
    // The body cannot depend on a parameter that has no name.
    if (parameter->isImplicit() || name.empty()) continue;
    if (argument.getKind() == clang::TemplateArgument::Type) {
      testType(name, argument.getAsType(), site);
      continue;
    }
    if (argument.getKind() != clang::TemplateArgument::Integral ||
        argument.getAsIntegral().getSignificantBits() > 63 ||
        llvm::cast<clang::ValueDecl>(parameter)->getType()->getContainedDeducedType())
      throw Unsupported{"the value of '" + name + "'"};
    const std::int64_t value = argument.getAsIntegral().getExtValue();
    addTest(site, fmt::format("(long){} == {}", name, value), fmt::format("{} = {}", name, value));
  }
  for (unsigned at = 0; hasAuto && at < pattern->getNumParams(); ++at) {
    const clang::ParmVarDecl* parameter = pattern->getParamDecl(at);
    if (!parameter->getType()->isDependentType() || parameter->getName().empty()) continue;
    forEachPart(pattern->getBody(), [&](const clang::Stmt* part) {
      const auto* declarations = dyn_cast<clang::DeclStmt>(part);
      if (declarations == nullptr) return;
      for (const clang::Decl* each : declarations->decls()) {
        const auto* local = dyn_cast<clang::NamedDecl>(each);
        if (local && local->getDeclName() == parameter->getDeclName())
          throw Unsupported{"the hidden parameter '" + parameter->getNameAsString() + "'"};
      }
    });
    testType("decltype(" + parameter->getNameAsString() + ")",
             instance->getParamDecl(at)->getType(), site);
  }
}

/// Adds the test that `name` stands for the type `wanted`.
void CxxTranslator::testType(const std::string& name, clang::QualType wanted, cxx::Site* site) {
  wanted = wanted.getCanonicalType();
  const std::string spelling = wanted.getAsString(fullNames(context_));
  const auto hasNumber = [&](int number) {
    return fmt::format("weft_number((weft_tag<{}> *)0) == {}", name, number);
  };
  const clang::QualType object = wanted.getNonReferenceType();
  const clang::CXXRecordDecl* closure = object->getAsCXXRecordDecl();
  if (wanted->isArithmeticType() && wanted->isBuiltinType()) {
    addTest(site, fmt::format("__is_same({}, {})", name, spelling), name + " = " + spelling);
  } else if (hasGlobalName(wanted)) {
    // The type may be declared after the template, so only the end of the file names it.
    const int number =
        typeNumbers_.try_emplace(wanted.getAsOpaquePtr(), -1 - std::ssize(typeNumbers_))
            .first->second;
    site->setDefinitions(
        site->definitions() +
        fmt::format("inline int weft_number(weft_tag<{}> *) {{ return {}; }}\n", spelling, number));
    addTest(site, hasNumber(number),
            spelling.starts_with(name + "<") ? spelling : name + " = " + spelling);
  } else if (closure && closure->isLambda() && !wanted->isRValueReferenceType()) {
    Record* made = record(closure);
    const auto* mark = annotationOf<cxx::Closure>(made);
    if (!mark || !mark->source().hasText()) throw Unsupported{"the lambda '" + name + "'"};
    site->addToClosures(made);
    addTest(site,
            hasNumber(static_cast<int>(4 * mark->number()) + (wanted->isReferenceType() ? 2 : 0) +
                      (object.isConstQualified() ? 1 : 0)),
            fmt::format("{} = the lambda on line {}", name, mark->source().line));
  } else {
    throw Unsupported{"the type '" + spelling + "'"};
  }
}

/// Gives the closure a range of text if `weft_mark` can be put around its lambda.
void CxxTranslator::describeClosure(const clang::CXXRecordDecl* closure, Record* made) {
  auto* mark = cxx::Closure::make(arena_, ++closures_, cxx::Site::make(arena_), "");
  made->addToAnnotations(mark);
  const auto* around = dyn_cast<clang::FunctionDecl>(closure->getDeclContext());
  if (!lambdas_.contains(closure) || !around || !around->getBody() || !isPlainData(closure) ||
      closures_ > kMostClosures)
    return;
  const clang::LambdaExpr* text = lambdas_[closure];
  const clang::SourceLocation begin = text->getBeginLoc();
  const clang::SourceLocation last = text->getEndLoc();
  // Another object could make a closure of this type without the mark.
  const bool isShared = closure->isExternallyVisible() && !sources_.isWrittenInMainFile(begin);
  if (begin.isMacroID() || last.isMacroID() || !isEditable(sources_.getFileID(begin)) ||
      (isShared && text->capture_size() > 0))
    return;
  std::string captures;
  for (const clang::LambdaCapture& capture : text->captures()) {
    if (capture.getCaptureKind() == clang::LCK_This) {
      captures += ", this";
      continue;
    }
    const bool isCopy = capture.getCaptureKind() == clang::LCK_ByCopy;
    if (!capture.capturesVariable() || text->isInitCapture(&capture) ||
        capture.getCapturedVar()->isParameterPack() || (isCopy && text->isMutable()))
      return;
    const std::string name = capture.getCapturedVar()->getNameAsString();
    captures += isCopy ? ", " + name : ", __builtin_addressof(" + name + ")";
  }
  mark->setSite(siteOf(around));
  // A pack expansion makes several closures of one text, in one function.
  const bool hasTwin = std::ranges::any_of(lambdas_, [&](const auto& other) {
    return other.first != closure && other.first->getDeclContext() == around &&
           other.second->getBeginLoc() == begin;
  });
  if (hasTwin || !mark->site()->objection().empty()) return;
  SourceRange range = locate(begin);
  range.begin = sources_.getFileOffset(begin);
  range.end = sources_.getFileOffset(last) + 1;
  mark->setSource(range);
  mark->setCaptures(captures);
}

/// Whether the type can be written at the end of the file.
bool CxxTranslator::hasGlobalName(clang::QualType type) const {
  if (type->isBuiltinType()) return true;
  if (type->isPointerType() || type->isReferenceType())
    return hasGlobalName(type->getPointeeType());
  if (const auto* array = context_.getAsConstantArrayType(type))
    return hasGlobalName(array->getElementType());
  const clang::TagDecl* tag = type->getAsTagDecl();
  if (!tag || !tag->hasNameForLinkage() || tag->getParentFunctionOrMethod() ||
      tag->getAccess() == clang::AS_private || tag->getAccess() == clang::AS_protected)
    return false;
  if (const auto* outer = dyn_cast<clang::TagDecl>(tag->getDeclContext());
      outer && !hasGlobalName(context_.getCanonicalTagType(outer)))
    return false;
  const std::function<bool(const clang::TemplateArgument&)> canWrite = [&](const auto& argument) {
    if (argument.getKind() == clang::TemplateArgument::Pack)
      return std::ranges::all_of(argument.pack_elements(), canWrite);
    if (argument.getKind() == clang::TemplateArgument::Integral)
      return hasGlobalName(argument.getIntegralType());
    return argument.getKind() == clang::TemplateArgument::Type &&
           hasGlobalName(argument.getAsType());
  };
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
  return !instance || std::ranges::all_of(instance->getTemplateArgs().asArray(), canWrite);
}

std::string CxxTranslator::globalNameOf(const clang::VarDecl* declaration) const {
  const auto* owner = dyn_cast<clang::CXXRecordDecl>(declaration->getDeclContext());
  if (declaration->isLocalVarDecl() || declaration->getName().empty() ||
      isa<clang::VarTemplateSpecializationDecl>(declaration) ||
      (owner && (declaration->getAccess() != clang::AS_public ||
                 !hasGlobalName(context_.getCanonicalTagType(owner)))))
    return "";
  std::string name = "::";
  llvm::raw_string_ostream out(name);
  declaration->printQualifiedName(out, fullNames(context_));
  return name;
}

}  // namespace weft
