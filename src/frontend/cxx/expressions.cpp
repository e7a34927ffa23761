// Expressions. An lvalue of C++ becomes a place where its address or a member of it is wanted.
#include "analysis/effects/effects.h"
#include "frontend/cxx/translator.h"
#include "ir/queries.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

namespace {

bool isComplex(const clang::Stmt* source) {
  return llvm::isa_and_nonnull<clang::Expr>(source) &&
         llvm::cast<clang::Expr>(source)->getType()->isAnyComplexType();
}

/// What merely wraps another expression.
const clang::Expr* insideOf(const clang::Expr* source) {
  if (const auto* e = dyn_cast<clang::ExprWithCleanups>(source)) return e->getSubExpr();
  if (const auto* e = dyn_cast<clang::CXXDefaultArgExpr>(source)) return e->getExpr();
  if (const auto* e = dyn_cast<clang::CXXDefaultInitExpr>(source)) return e->getExpr();
  if (const auto* e = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(source))
    return e->getReplacement();
  return nullptr;
}

/// Null if the address is not to be had without evaluating something twice.
Expr* addressOfResult(Expr* result) {
  Arena& arena = result->arena();
  const auto sequence = [&](Expr* first, Expr* pointer) -> Expr* {
    return pointer ? Binary::make(arena, pointer->type(), BinaryOp::Comma, first, pointer)
                   : nullptr;
  };
  if (const auto* store = as<Assign>(result))
    return isPure(store->target()) ? sequence(result, addressOf(clone(store->target()))) : nullptr;
  if (const Binary* comma = asBinary(result, BinaryOp::Comma))
    return sequence(comma->left(), addressOfResult(comma->right()));
  if (const auto* select = as<Select>(result)) {
    Expr* yes = addressOfResult(select->whenTrue());
    Expr* no = addressOfResult(select->whenFalse());
    return yes && no ? Select::make(arena, yes->type(), select->condition(), yes, no) : nullptr;
  }
  const auto* element = as<Index>(result);
  if (element && element->subscripts().size() == 1 && isConstant(element->subscripts()[0], 0) &&
      is<PointerType>(element->base()->type()))
    return clone(element->base());
  return is<VariableRef, Index, Member, Temporary, StringConstant, OpaqueExpr>(result)
             ? addressOf(result).get()
             : nullptr;
}

}  // namespace

Expr* CxxTranslator::translate(const clang::Expr* source) {
  if (const clang::Expr* inner = insideOf(source)) return expression(inner);
  if (Expr* value = isa<clang::UserDefinedLiteral>(source) ? evaluated(source) : nullptr)
    return value;
  if (const auto* e = dyn_cast<clang::CallExpr>(source)) return call(e);
  if (const auto* e = dyn_cast<clang::CXXRewrittenBinaryOperator>(source)) {
    Expr* order = iteratorOrder(e);
    return order ? order : expression(e->getSemanticForm());
  }
  if (const auto* e = dyn_cast<clang::DeclRefExpr>(source)) return named(e);
  if (const auto* e = dyn_cast<clang::MemberExpr>(source)) return member(e);
  if (const auto* e = dyn_cast<clang::CXXConstructExpr>(source)) return construction(e);
  if (const auto* e = dyn_cast<clang::LambdaExpr>(source)) return lambda(e);
  if (const auto* e = dyn_cast<clang::CXXThrowExpr>(source)) {
    return cxx::Throw::make(arena_, type(e->getType()),
                            OpaqueExpr::make(arena_, intType(arena_), "a 'throw'", mentionedIn(e)));
  }
  if (isa<clang::CXXBindTemporaryExpr>(source)) throw Unsupported{"a temporary with a destructor"};
  if (isa<clang::CXXNewExpr, clang::CXXDeleteExpr>(source)) throw Unsupported{"'new' or 'delete'"};
  if (isa<clang::UnaryExprOrTypeTraitExpr>(source)) return folded(source);
  const auto isUnmodelled = [&](const clang::Stmt* part) {
    const auto* value = llvm::dyn_cast_or_null<clang::Expr>(part);
    return value && (is<OpaqueType>(type(value->getType())) ||
                     (value->getType()->isPointerType() && !value->getType()->isVoidPointerType() &&
                      is<OpaqueType>(type(value->getType()->getPointeeType()))));
  };
  if (isUnmodelled(source) || std::any_of(source->child_begin(), source->child_end(), isUnmodelled))
    throw Unsupported{"a value of a type that is not modelled"};
  if (const auto* e = dyn_cast<clang::CastExpr>(source)) return converted(e);
  if (const auto* e = dyn_cast<clang::MaterializeTemporaryExpr>(source))
    return cxx::Materialize::make(arena_, type(e->getType()), expression(e->getSubExpr()));
  if (const auto* e = dyn_cast<clang::InitListExpr>(source)) {
    if (e->isTransparent() || e->isStringLiteralInit()) return expression(e->getInit(0));
    return braces(e, e->inits(), e->getArrayFiller());
  }
  if (const auto* e = dyn_cast<clang::CXXParenListInitExpr>(source))
    return braces(e, e->getInitExprs(), e->getArrayFiller());
  if (const auto* e = dyn_cast<clang::CXXStdInitializerListExpr>(source)) {
    Expr* array = place(e->getSubExpr());
    return recordValue(e->getType(),
                       {convert(pointerTo(elementOf(array->type())), array),
                        convert(type(context_.getSizeType()),
                                b_.integer(cast<ArrayType>(array->type())->length()))});
  }
  if (isa<clang::CXXThisExpr>(source)) {
    if (self_ == nullptr) throw Unsupported{"a member's initializer that uses another member"};
    return Value(self_);
  }
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr,
          clang::CXXNullPtrLiteralExpr>(source)) {
    Type* result = type(source->getType());
    return is<VoidType>(result) ? Convert::make(arena_, result, b_.truth(false)) : zeroOf(result);
  }
  if (const auto* e = dyn_cast<clang::ConstantExpr>(source); e && e->hasAPValueResult()) {
    if (Expr* value = constant(e->getAPValueResult(), e->getType())) return value;
  }
  if (isa<clang::UnaryOperator, clang::BinaryOperator, clang::ImaginaryLiteral>(source))
    return operation(source);
  if (const auto* e = dyn_cast<clang::ConditionalOperator>(source);
      e &&
      !context_.hasSameUnqualifiedType(e->getTrueExpr()->getType(), e->getFalseExpr()->getType()))
    throw Unsupported{"a 'throw' in an expression"};
  if (isa<clang::SourceLocExpr, clang::PredefinedExpr, clang::AtomicExpr, clang::VAArgExpr,
          clang::BinaryConditionalOperator, clang::CompoundLiteralExpr, clang::StmtExpr>(source))
    throw Unsupported{source->getStmtClassName()};
  return Translator::translate(source);
}

Expr* CxxTranslator::operation(const clang::Expr* source) {
  const auto* one = dyn_cast<clang::UnaryOperator>(source);
  const auto* two = dyn_cast<clang::BinaryOperator>(source);
  if (one && one->getOpcode() == clang::UO_AddrOf) return address(one->getSubExpr());
  const bool onlyMoves = (one && one->getOpcode() == clang::UO_Deref) ||
                         (two && (two->getOpcode() == clang::BO_Assign || two->isCommaOp()));
  if (!onlyMoves &&
      (isComplex(source) || std::any_of(source->child_begin(), source->child_end(), isComplex)))
    return complexOperation(source);
  if (two && (two->getOpcode() == clang::BO_Cmp || two->isPtrMemOp()))
    throw Unsupported{"the operator " + two->getOpcodeStr().str()};
  Expr* result = Translator::translate(source);
  if (auto* store = as<Assign>(result); store && is<Assign, Select, Binary>(store->target())) {
    Expr* pointer = addressOfResult(clone(store->target()));
    if (pointer == nullptr) throw Unsupported{"an assignment to the result of another"};
    store->setTarget(pointee(pointer));
  }
  if (is<Assign>(result) && context_.getLangOpts().CPlusPlus17)
    result->addToAnnotations(cxx::ValueFirst::make(arena_));
  // The IR's tests give an int, as C's do.
  if ((two && (two->isComparisonOp() || two->isLogicalOp())) ||
      (one && one->getOpcode() == clang::UO_LNot)) {
    result->setType(intType(arena_));
    return convertExactly(type(source->getType()), result);
  }
  return result;
}

Expr* CxxTranslator::complexOperation(const clang::Expr* source) {
  Type* result = type(source->getType());
  if (const auto* number = dyn_cast<clang::ImaginaryLiteral>(source)) {
    Expr* part = expression(number->getSubExpr());
    return listOf(result, {zeroOf(part->type()), part});
  }
  if (const auto* one = dyn_cast<clang::UnaryOperator>(source)) {
    const clang::UnaryOperatorKind op = one->getOpcode();
    if (op != clang::UO_Real && op != clang::UO_Imag) throw Unsupported{"a complex operator"};
    Expr* whole = place(one->getSubExpr());
    return Member::make(
        arena_, result, whole,
        cast<RecordType>(whole->type())->record()->fields()[op == clang::UO_Real ? 0 : 1]);
  }
  const auto* two = llvm::cast<clang::BinaryOperator>(source);
  const auto* update = dyn_cast<clang::CompoundAssignOperator>(source);
  Expr* left = place(two->getLHS());
  if (two->isComparisonOp() || !isComplex(source) ||
      (update && (!isPure(left) || type(update->getComputationResultType()) != result)))
    throw Unsupported{"a complex operator"};
  Expr* value = cxx::ComplexOperation::make(arena_, result, two->getOpcodeStr().take_front(),
                                            {clone(left), expression(two->getRHS())});
  return update ? Assign::make(arena_, result, left, value) : value;
}

Expr* CxxTranslator::named(const clang::DeclRefExpr* source) {
  const clang::ValueDecl* declaration = source->getDecl();
  if (isa<clang::EnumConstantDecl>(declaration)) return folded(source);
  const auto* object = dyn_cast<clang::VarDecl>(declaration);
  const bool isGlobal = object && !object->hasLocalStorage();
  if (!isGlobal && !locals_.contains(declaration))
    throw Unsupported{"'" + declaration->getNameAsString() + "', which is not modelled"};
  Variable* variable = isGlobal ? globalVariable(object) : locals_[declaration];
  const clang::QualType declared = declaration->getType();
  if (declared->isBuiltinType() && !declared->isAnyCharacterType() &&
      !annotationOf<cxx::PlainNumber>(variable))
    variable->addToAnnotations(cxx::PlainNumber::make(arena_));
  if (!annotationOf<cxx::Reference>(variable)) return Value(variable);
  if (is<VoidType>(elementOf(variable->type())))
    throw Unsupported{"a value of a type that is not modelled"};
  return Value(variable)[0];
}

Expr* CxxTranslator::member(const clang::MemberExpr* source) {
  const clang::Expr* base = source->getBase();
  if (const auto* field = dyn_cast<clang::FieldDecl>(source->getMemberDecl()))
    return memberOf(source->isArrow() ? pointee(expression(base)) : place(base), field);
  const auto* shared = dyn_cast<clang::VarDecl>(source->getMemberDecl());
  if (base->HasSideEffects(context_) || (shared && shared->getType()->isReferenceType()))
    throw Unsupported{"a static member"};
  return shared ? Value(globalVariable(shared)).get() : folded(source);
}

Expr* CxxTranslator::converted(const clang::CastExpr* source) {
  const clang::Expr* inner = source->getSubExpr();
  Type* result = type(source->getType());
  switch (source->getCastKind()) {
    case clang::CK_LValueToRValue: return loaded(inner);
    case clang::CK_NoOp:
    case clang::CK_ConstructorConversion:
    case clang::CK_UserDefinedConversion: {
      Expr* value = expression(inner);
      if (result->isVolatile() != value->type()->isVolatile())
        throw Unsupported{"a cast to or from volatile"};
      return is<PointerType>(result) && source->isPRValue() ? convert(result, value).get() : value;
    }
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase: {
      const bool isPointer = inner->getType()->isPointerType();
      if (isPointer && source->getCastKind() == clang::CK_DerivedToBase &&
          !isa<clang::CXXThisExpr>(inner->IgnoreParenImpCasts()))
        throw Unsupported{"a conversion of a pointer to a base class"};
      Expr* object = isPointer ? pointee(expression(inner)) : place(inner);
      clang::QualType derived = isPointer ? inner->getType()->getPointeeType() : inner->getType();
      for (const clang::CXXBaseSpecifier* base : source->path()) {
        object = baseOf(object, derived->getAsCXXRecordDecl(), base->getType());
        derived = base->getType();
      }
      return isPointer ? addressOfResult(object) : object;
    }
    case clang::CK_NullToPointer:
      if (inner->HasSideEffects(context_)) throw Unsupported{"a null pointer with an effect"};
      return zeroOf(result);
    case clang::CK_ArrayToPointerDecay: return Convert::make(arena_, result, place(inner));
    case clang::CK_BitCast: return convert(result, expression(inner));
    case clang::CK_FloatingRealToComplex: {
      Expr* part = expression(inner);
      return listOf(result, {part, zeroOf(part->type())});
    }
    case clang::CK_FloatingComplexCast:
      return cxx::ComplexOperation::make(arena_, result, "convert", {expression(inner)});
    case clang::CK_ToVoid: return Convert::make(arena_, result, expression(inner));
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_IntegralToPointer:
    case clang::CK_FloatingCast:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingToIntegral:
    case clang::CK_PointerToBoolean:
    case clang::CK_PointerToIntegral: return conversion(source);
    default: throw Unsupported{std::string("a conversion (") + source->getCastKindName() + ")"};
  }
}

/// The value of an lvalue. A named constant may have no storage, so it is not read.
Expr* CxxTranslator::loaded(const clang::Expr* source) {
  source = source->IgnoreParens();
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(source);
      choice && !choice->getTrueExpr()->getType()->isVoidType() &&
      !choice->getFalseExpr()->getType()->isVoidType()) {
    Expr* condition = expression(choice->getCond());
    Expr* whenTrue = loaded(choice->getTrueExpr());
    return Select::make(arena_, unqualified(type(source->getType())), condition, whenTrue,
                        loaded(choice->getFalseExpr()));
  }
  if (const auto* wrapper = dyn_cast<clang::CastExpr>(source);
      wrapper && wrapper->getCastKind() == clang::CK_NoOp && wrapper->getSubExpr()->isGLValue() &&
      wrapper->getType()->isArithmeticType() && !wrapper->getType().isVolatileQualified())
    return loaded(wrapper->getSubExpr());
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(source))
    return expression(temporary->getSubExpr());
  const auto* use = dyn_cast<clang::DeclRefExpr>(source);
  const auto* object = use ? dyn_cast<clang::VarDecl>(use->getDecl()) : nullptr;
  if (object && object->isUsableInConstantExpressions(context_) && object->hasInit() &&
      object->evaluateValue()) {
    if (Expr* value = constant(*object->evaluateValue(), source->getType())) return value;
  }
  const auto* request = dyn_cast<clang::CallExpr>(source);
  Expr* chosen = request ? extreme(request) : nullptr;
  return chosen ? chosen : expression(source);
}

/// Null unless Clang can work out the value.
Expr* CxxTranslator::evaluated(const clang::Expr* source) {
  clang::Expr::EvalResult result;
  const bool isKnown = source->EvaluateAsRValue(result, context_) && !result.HasSideEffects &&
                       !result.HasUndefinedBehavior;
  return isKnown ? constant(result.Val, source->getType()) : nullptr;
}

Expr* CxxTranslator::place(const clang::Expr* source) {
  Expr* result = expression(source);
  if (!source->isGLValue() || !is<Assign, Select, Binary>(result)) return result;
  Expr* pointer = addressOfResult(result);
  if (pointer == nullptr) throw Unsupported{"a reference to the result of an assignment"};
  return pointee(pointer);
}

Expr* CxxTranslator::address(const clang::Expr* source) {
  Expr* pointer = addressOfResult(expression(source));
  if (pointer == nullptr) throw Unsupported{"a reference to the result of an assignment"};
  return pointer;
}

/// What an argument or a member of type `as` is given.
Expr* CxxTranslator::passed(const clang::Expr* source, clang::QualType as) {
  return as->isReferenceType() ? convert(type(as), address(source)).get() : expression(source);
}

}  // namespace weft
