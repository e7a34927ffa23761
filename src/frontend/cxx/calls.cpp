// Calls, constructors, lists in braces and lambdas.
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/Builtins.h>

#include "frontend/cxx/translator.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

Expr* CxxTranslator::call(const clang::CallExpr* source) {
  const clang::FunctionDecl* callee = source->getDirectCallee();
  if (callee == nullptr) throw Unsupported{"a call through a pointer"};
  if (Expr* result = builtin(source, callee)) return result;
  std::vector<const clang::Expr*> given(source->arg_begin(), source->arg_end());
  std::vector<Expr*> arguments;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const auto* selection = dyn_cast<clang::MemberExpr>(source->getCallee()->IgnoreParenImpCasts());
  if (method && method->isInstance()) {
    if (isa<clang::CXXDestructorDecl>(method)) throw Unsupported{"a call of a destructor"};
    if (method->isVirtual() && !(selection && selection->hasQualifier()) &&
        !method->hasAttr<clang::FinalAttr>() && !method->getParent()->isEffectivelyFinal())
      throw Unsupported{"a call of the virtual function '" + method->getNameAsString() + "'"};
    const clang::Expr* object = selection ? selection->getBase() : given.at(0);
    if (selection == nullptr) given.erase(given.begin());
    const bool isPointer = object->getType()->isPointerType();
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(method->getParent());
    // A derived class may keep members in the padding at the end.
    if (method->isTrivial() && layout.getDataSize() == layout.getSize() &&
        !method->getParent()->isEmpty()) {
      Expr* target = isPointer ? pointee(expression(object)) : place(object);
      Expr* store = Assign::make(arena_, target->type(), target, loaded(given.at(0)));
      if (isa<clang::CXXOperatorCallExpr>(source) && context_.getLangOpts().CPlusPlus17)
        store->addToAnnotations(cxx::ValueFirst::make(arena_));
      return store;
    }
    arguments.push_back(isPointer ? expression(object) : address(object));
  } else if ((selection && selection->getBase()->HasSideEffects(context_)) ||
             (method && isa<clang::CXXOperatorCallExpr>(source))) {
    throw Unsupported{"a static member function that is called on an object"};
  }
  for (unsigned at = 0; at < given.size(); ++at) {
    arguments.push_back(at < callee->getNumParams()
                            ? passed(given[at], callee->getParamDecl(at)->getType())
                            : expression(given[at]));
  }
  Function* target = function(callee);
  const bool isReference = callee->getReturnType()->isReferenceType();
  Type* result = type(isReference ? callee->getReturnType() : source->getType());
  if (arguments.size() < target->type()->parameters().size() ||
      (isReference && is<VoidType>(elementOf(result))))
    throw Unsupported{"a call of '" + target->name() + "'"};
  Expr* made = Call::make(arena_, result,
                          FunctionRef::make(arena_, pointerTo(target->type()), target), arguments);
  made->setSource(locate(source->getBeginLoc()));
  return isReference ? pointee(made) : made;
}

/// The functions that Clang knows, and so gives no body. Null for others.
Expr* CxxTranslator::builtin(const clang::CallExpr* source, const clang::FunctionDecl* callee) {
  using namespace clang::Builtin;
  switch (callee->getBuiltinID()) {
    case 0: return nullptr;
    case BImove:
    case BImove_if_noexcept:
    case BIforward:
    case BIas_const: return expression(source->getArg(0));
    case BIaddressof:
    case BI__addressof:
    case BI__builtin_addressof: return address(source->getArg(0));
    case BI__builtin_is_constant_evaluated: return zeroOf(type(source->getType()));
    default: break;
  }
  if (source->getNumArgs() == 0 || !source->getArg(0)->getType()->isAnyComplexType())
    return nullptr;
  std::string name = replaceAll(callee->getNameAsString(), "__builtin_", "");
  if (name.ends_with('f')) name.pop_back();
  if (!isOneOf(name, {"cabs", "carg", "cexp", "clog", "csqrt", "csin", "ccos", "ctan", "csinh",
                      "ccosh", "ctanh"}))
    throw Unsupported{"a call of '" + callee->getNameAsString() + "'"};
  return cxx::ComplexOperation::make(arena_, type(source->getType()), name,
                                     {expression(source->getArg(0))});
}

/// The value of `std::min`, `max` or `clamp` of numbers, without their references. Else null.
Expr* CxxTranslator::extreme(const clang::CallExpr* source) {
  const clang::FunctionDecl* callee = source->getDirectCallee();
  const bool isClamp = isInStd(callee, "clamp") && source->getNumArgs() == 3;
  const bool isMaximum = isInStd(callee, "max");
  Type* result = type(source->getType());
  if (!is<IntegerType, FloatType>(result) || result->isVolatile() ||
      !(isClamp || ((isMaximum || isInStd(callee, "min")) && source->getNumArgs() == 2)) ||
      !source->getType()->isBuiltinType())
    return nullptr;
  Expr* first = loaded(source->getArg(0));
  Expr* chosen =
      cxx::Extreme::make(arena_, result, isClamp || isMaximum, first, loaded(source->getArg(1)));
  return isClamp ? cxx::Extreme::make(arena_, result, false, chosen, loaded(source->getArg(2)))
                 : chosen;
}

/// `<` and its like on a vector's iterators, which C++20 reaches by way of `<=>`. Else null.
Expr* CxxTranslator::iteratorOrder(const clang::CXXRewrittenBinaryOperator* source) {
  const auto [op, left, right, inner] = source->getDecomposedForm();
  const clang::CXXRecordDecl* iterator = left->getType()->getAsCXXRecordDecl();
  if (!clang::BinaryOperator::isRelationalOp(op) || !iterator ||
      iterator->getName() != "__normal_iterator" ||
      !context_.hasSameUnqualifiedType(left->getType(), right->getType()) ||
      !iterator->field_begin()->getType()->isPointerType())
    return nullptr;
  Expr* first = memberOf(place(left), *iterator->field_begin());
  Expr* second = memberOf(place(right), *iterator->field_begin());
  return convertExactly(type(source->getType()), binary(operatorFor(op), first, second));
}

Expr* CxxTranslator::construction(const clang::CXXConstructExpr* source) {
  const clang::CXXConstructorDecl* constructor = source->getConstructor();
  const clang::CXXRecordDecl* owner = constructor->getParent();
  Type* result = type(source->getType());
  if (!isPlainData(owner)) {
    throw Unsupported{"a new '" + owner->getNameAsString() +
                      "', whose destructor or copies may have effects"};
  }
  if (constructor->isTrivial() && source->getNumArgs() == 0) return zeroOf(result);
  if (constructor->isTrivial()) {
    const clang::Expr* original = source->getArg(0);
    if (owner->isEmpty() && !original->HasSideEffects(context_)) return zeroOf(result);
    return loaded(original);
  }
  if (is<ArrayType>(result) || source->requiresZeroInitialization()) {
    if (Expr* value = evaluated(source)) return value;
    throw Unsupported{"a constructor that runs on an array, or after clearing"};
  }
  auto* made = cxx::Construct::make(arena_, result, function(constructor), {});
  if (constructor->isVariadic())
    throw Unsupported{"a constructor with a varying list of arguments"};
  for (unsigned at = 0; at < source->getNumArgs(); ++at)
    made->addToArguments(passed(source->getArg(at), constructor->getParamDecl(at)->getType()));
  return made;
}

Expr* CxxTranslator::braces(const clang::Expr* source, llvm::ArrayRef<clang::Expr*> values,
                            const clang::Expr* filler) {
  constexpr std::int64_t kMostFilled = 100;
  Type* result = type(source->getType());
  if (isScalar(result)) return values.empty() ? zeroOf(result) : expression(values[0]);
  std::vector<Expr*> parts;
  for (const clang::Expr* value : values) {
    // In a member's default, `this` is the object being built.
    Variable* outer = isa<clang::CXXDefaultInitExpr>(value) ? std::exchange(self_, nullptr) : self_;
    parts.push_back(value->isGLValue() && !isa<clang::StringLiteral>(value) ? address(value)
                                                                            : expression(value));
    self_ = outer;
  }
  if (source->getType()->isRecordType()) return recordValue(source->getType(), parts);
  if (filler && !isa<clang::ImplicitValueInitExpr>(filler)) {
    const std::int64_t length = cast<ArrayType>(result)->length();
    if (length > kMostFilled) throw Unsupported{"a long array of objects"};
    while (std::ssize(parts) < length) parts.push_back(expression(filler));
  }
  return listOf(result, parts);
}

Expr* CxxTranslator::lambda(const clang::LambdaExpr* source) {
  if (!isPlainData(source->getLambdaClass()))
    throw Unsupported{"a lambda that captures a copy of an object with a destructor"};
  std::vector<Expr*> parts;
  auto field = source->getLambdaClass()->field_begin();
  for (const clang::Expr* value : source->capture_inits()) {
    if (value == nullptr) throw Unsupported{"an array of variable length"};
    parts.push_back(passed(value, (*field++)->getType()));
  }
  return recordValue(source->getType(), parts);
}

}  // namespace weft
