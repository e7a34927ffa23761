#include <clang/AST/Expr.h>

#include "frontend/c/translator.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

BinaryOp operatorFor(clang::BinaryOperatorKind kind) {
  using enum BinaryOp;
  switch (kind) {
    case clang::BO_Mul: return Multiply;
    case clang::BO_Div: return Divide;
    case clang::BO_Rem: return Remainder;
    case clang::BO_Add: return Add;
    case clang::BO_Sub: return Subtract;
    case clang::BO_Shl: return ShiftLeft;
    case clang::BO_Shr: return ShiftRight;
    case clang::BO_LT: return Less;
    case clang::BO_GT: return Greater;
    case clang::BO_LE: return LessEqual;
    case clang::BO_GE: return GreaterEqual;
    case clang::BO_EQ: return Equal;
    case clang::BO_NE: return NotEqual;
    case clang::BO_And: return BitAnd;
    case clang::BO_Xor: return BitXor;
    case clang::BO_Or: return BitOr;
    case clang::BO_LAnd: return And;
    case clang::BO_LOr: return Or;
    case clang::BO_Comma: return Comma;
    default: return None;
  }
}

namespace {

/// Moves the parts of a row into the deeper access, so that they keep their text.
Expr* elementAt(Expr* base, Expr* subscript) {
  auto* row = as<Index>(base);
  if (row == nullptr || !is<ArrayType>(row->type())) return Value(base)[subscript];
  std::vector<Expr*> parts = row->operands();
  std::ranges::for_each(parts, &Node::detach);
  parts.push_back(subscript);
  return Index::make(base->arena(), elementOf(row->type()), parts[0],
                     {parts.begin() + 1, parts.end()});
}

/// Clang reorders the operands of atomic builtins.
std::vector<const clang::Expr*> inSourceOrder(const clang::AtomicExpr* atomic) {
  const clang::Expr* const* parts = atomic->getSubExprs();
  std::vector<const clang::Expr*> operands = {parts[0]};
  const unsigned count = atomic->getNumSubExprs();
  if (count > 2) operands.push_back(atomic->getVal1());
  if (count > 3) operands.push_back(atomic->getVal2());
  if (count > 5) operands.push_back(atomic->getWeak());
  operands.push_back(atomic->getOrder());
  if (count > 4) operands.push_back(atomic->getOrderFail());
  return operands;
}

}  // namespace

std::string exactLiteral(const llvm::APFloat& value) {
  if (value.isInfinity()) return "1e99999";
  for (unsigned digits = 6;; ++digits) {
    llvm::SmallString<48> text;
    value.toString(text, digits, 6);
    if (!llvm::APFloat(value.getSemantics(), text).bitwiseIsEqual(value)) continue;
    return text.find_first_of(".E") == llvm::StringRef::npos ? (text + ".0").str()
                                                             : text.str().str();
  }
}

Expr* Translator::expression(const clang::Expr* source) {
  if (source == nullptr) return nullptr;
  const clang::Expr* whole = source;
  source = source->IgnoreParens();
  Expr* result = nullptr;
  try {
    result = translate(source);
  } catch (const Unsupported& unsupported) {
    result = OpaqueExpr::make(arena_, type(source->getType()), unsupported.description,
                              mentionedIn(source));
  }
  if (result->source().file == nullptr) result->setSource(locate(source->getBeginLoc()));
  if (source_.keepsLayout) origins_.expressions.emplace_back(result, whole);
  return result;
}

Expr* Translator::translate(const clang::Expr* source) {
  if (const auto* e = dyn_cast<clang::CastExpr>(source)) return conversion(e);
  if (const auto* e = dyn_cast<clang::DeclRefExpr>(source)) return reference(e);
  if (const auto* e = dyn_cast<clang::BinaryOperator>(source)) return binaryOperation(e);
  if (const auto* e = dyn_cast<clang::UnaryOperator>(source)) return unary(e);
  if (const auto* e = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(source)) return sizeOfExpression(e);
  if (const auto* e = dyn_cast<clang::InitListExpr>(source)) return aggregate(e);
  if (const auto* e = dyn_cast<clang::ConstantExpr>(source)) return expression(e->getSubExpr());
  if (const auto* e = dyn_cast<clang::PredefinedExpr>(source)) return literal(e->getFunctionName());
  if (const auto* e = dyn_cast<clang::ArraySubscriptExpr>(source)) {
    Expr* base = arrayOrPointer(e->getBase());
    return elementAt(base, expression(e->getIdx()));
  }
  if (const auto* e = dyn_cast<clang::MemberExpr>(source)) {
    Expr* base = e->isArrow() ? elementAt(arrayOrPointer(e->getBase()), b_.integer(0))
                              : expression(e->getBase());
    return Member::make(arena_, type(e->getType()), base, field(e->getMemberDecl()));
  }
  if (const auto* e = dyn_cast<clang::CallExpr>(source)) {
    auto* call = Call::make(arena_, type(e->getType()), expression(e->getCallee()), {});
    for (const clang::Expr* argument : e->arguments()) call->addToArguments(expression(argument));
    return call;
  }
  if (const auto* e = dyn_cast<clang::ConditionalOperator>(source)) {
    Expr* condition = expression(e->getCond());
    Expr* whenTrue = expression(e->getTrueExpr());
    return Select::make(arena_, type(e->getType()), condition, whenTrue,
                        expression(e->getFalseExpr()));
  }
  if (const auto* e = dyn_cast<clang::BinaryConditionalOperator>(source)) {
    Expr* condition = expression(e->getCommon());
    return Select::make(arena_, type(e->getType()), condition, nullptr,
                        expression(e->getFalseExpr()));
  }
  if (const auto* e = dyn_cast<clang::CompoundLiteralExpr>(source)) {
    return Temporary::make(arena_, type(e->getType()), expression(e->getInitializer()));
  }
  if (const auto* e = dyn_cast<clang::StmtExpr>(source)) {
    if (e->getType()->isVariablyModifiedType()) throw Unsupported{"a value of variable length"};
    return BlockExpr::make(arena_, type(e->getType()), block(e->getSubStmt()));
  }
  if (const auto* e = dyn_cast<clang::VAArgExpr>(source)) {
    return NextArgument::make(arena_, type(e->getType()), expression(e->getSubExpr()));
  }
  if (const auto* e = dyn_cast<clang::AddrLabelExpr>(source)) {
    return LabelAddress::make(arena_, type(e->getType()), label(e->getLabel()));
  }
  if (const auto* e = dyn_cast<clang::ConvertVectorExpr>(source)) {
    return Convert::make(arena_, type(e->getType()), expression(e->getSrcExpr()));
  }
  if (const auto* e = dyn_cast<clang::AtomicExpr>(source)) {
    if (!e->getOpAsString().starts_with("__atomic")) throw Unsupported{"a C11 atomic operation"};
    return builtinCall(e, e->getOpAsString(), inSourceOrder(e));
  }
  return literal(source);
}

Expr* Translator::literal(const clang::Expr* source) {
  Type* result = type(source->getType());
  if (const auto* text = dyn_cast<clang::StringLiteral>(source)) {
    return StringConstant::make(arena_, result, text->getBytes());
  }
  const auto* imaginary = dyn_cast<clang::ImaginaryLiteral>(source);
  const clang::Expr* number = imaginary ? imaginary->getSubExpr() : source;
  if (const auto* real = dyn_cast<clang::FloatingLiteral>(number)) {
    return FloatConstant::make(arena_, result, exactLiteral(real->getValue()));
  }
  if (imaginary == nullptr) return folded(source);
  return FloatConstant::make(arena_, result,
                             std::to_string(cast<IntConstant>(folded(number))->value()));
}

Expr* Translator::folded(const clang::Expr* source) {
  clang::Expr::EvalResult result;
  if (!source->getType()->isIntegralOrEnumerationType() ||
      !source->EvaluateAsInt(result, context_) || result.Val.getInt().getSignificantBits() > 65) {
    throw Unsupported{source->getStmtClassName()};
  }
  const auto bits = static_cast<std::int64_t>(result.Val.getInt().extOrTrunc(64).getZExtValue());
  return IntConstant::make(arena_, type(source->getType()), bits);
}

Expr* Translator::reference(const clang::DeclRefExpr* source) {
  if (const auto* object = dyn_cast<clang::VarDecl>(source->getDecl()))
    return Value(variable(object));
  if (!isa<clang::FunctionDecl>(source->getDecl())) return folded(source);
  auto* function = cast<Function>(global(source->getDecl()));
  if (function->name() == "__weft_only_gcc_has_this") throw Unsupported{"__builtin_va_arg_pack"};
  Type* seenAs = source->getType()->isFunctionType() ? type(source->getType()) : function->type();
  return FunctionRef::make(arena_, pointerTo(seenAs), function);
}

bool Translator::wraps(Type* type) const {
  const Type* lane = laneOf(type);
  return is<IntegerType>(lane) && (source_.overflowWraps || !isSignedInteger(lane));
}

Expr* Translator::unary(const clang::UnaryOperator* source) {
  const clang::Expr* inner = source->getSubExpr();
  const bool involvesFunction =
      source->getType()->isFunctionType() || inner->getType()->isFunctionType();
  if (involvesFunction || source->getOpcode() == clang::UO_Plus) return expression(inner);
  if (source->getOpcode() == clang::UO_Deref) {
    const clang::QualType element = source->getType();
    if (element->isVectorType() &&
        context_.getTypeAlign(element) < context_.getTypeAlign(element.getCanonicalType())) {
      throw Unsupported{"an unaligned vector"};
    }
    return elementAt(arrayOrPointer(inner), b_.integer(0));
  }
  Expr* operand = expression(inner);
  Type* result = type(source->getType());
  if (source->isIncrementDecrementOp()) {
    Type* operation =
        context_.isPromotableIntegerType(source->getType()) ? intType(arena_) : result;
    Type* amount = is<ComplexType, VectorType>(operation) ? intType(arena_) : operation;
    auto* update = Assign::make(arena_, result, operand, Value(1).typed(amount));
    update->setOp(source->isIncrementOp() ? BinaryOp::Add : BinaryOp::Subtract);
    update->setOperationType(operation);
    update->setWraps(wraps(operation));
    update->setYieldsOldValue(source->isPostfix());
    return update;
  }
  UnaryOp op = UnaryOp::Negate;
  switch (source->getOpcode()) {
    case clang::UO_AddrOf: return AddressOf::make(arena_, result, operand);
    case clang::UO_Minus: break;
    case clang::UO_Not: op = UnaryOp::Complement; break;
    case clang::UO_LNot: op = UnaryOp::Not; break;
    case clang::UO_Real: op = UnaryOp::Real; break;
    case clang::UO_Imag: op = UnaryOp::Imaginary; break;
    default: throw Unsupported{source->getStmtClassName()};
  }
  auto* made = Unary::make(arena_, result, op, operand);
  made->setWraps(op == UnaryOp::Negate && wraps(result));
  return made;
}

Expr* Translator::binaryOperation(const clang::BinaryOperator* source) {
  Expr* left = expression(source->getLHS());
  Expr* right = expression(source->getRHS());
  Type* result = type(source->getType());
  if (!source->isAssignmentOp()) {
    auto* made = Binary::make(arena_, result, operatorFor(source->getOpcode()), left, right);
    made->setWraps(!source->isComparisonOp() && !source->isLogicalOp() && wraps(result));
    return made;
  }
  auto* made = Assign::make(arena_, result, left, right);
  if (const auto* update = dyn_cast<clang::CompoundAssignOperator>(source)) {
    made->setOp(
        operatorFor(clang::BinaryOperator::getOpForCompoundAssignment(source->getOpcode())));
    made->setOperationType(type(update->getComputationResultType()));
    made->setWraps(wraps(made->operationType()));
  }
  return made;
}

Expr* Translator::conversion(const clang::CastExpr* source) {
  const bool isImplicit = isa<clang::ImplicitCastExpr>(source);
  const std::size_t knownExtents = pendingExtents_.size();
  Type* result = type(source->getType());
  const bool typeHasEffects =
      std::any_of(pendingExtents_.begin() + static_cast<std::ptrdiff_t>(knownExtents),
                  pendingExtents_.end(), holds<Assign, Call>);
  if (typeHasEffects) throw Unsupported{"a side effect in a cast's type"};
  Expr* operand = expression(source->getSubExpr());
  switch (source->getCastKind()) {
    case clang::CK_LValueToRValue:
    case clang::CK_FunctionToPointerDecay:
    case clang::CK_BuiltinFnToFnPtr:
    case clang::CK_AtomicToNonAtomic:
    case clang::CK_NonAtomicToAtomic: return operand;
    case clang::CK_FloatingCast:
      // gcc's DBL_MAX and its like are casts of long doubles.
      if (const auto* wide = dyn_cast<clang::FloatingLiteral>(source->getSubExpr()->IgnoreParens());
          wide && bitsOf(operand->type()) > 64) {
        llvm::APFloat value = wide->getValue();
        bool isRounded = false;
        value.convert(context_.getFloatTypeSemantics(source->getType()),
                      llvm::APFloat::rmNearestTiesToEven, &isRounded);
        if (!isRounded) return FloatConstant::make(arena_, result, exactLiteral(value));
      }
      break;
    case clang::CK_VectorSplat: return Splat::make(arena_, result, operand);
    case clang::CK_ToUnion: {
      const unsigned position = source->getTargetUnionField()->getFieldIndex();
      return Temporary::make(
          arena_, result,
          Aggregate::make(arena_, result, {Initializer::make(arena_, position, operand)}));
    }
    default: break;
  }
  // gcc gives a bit-field a type of its own, so there a cast is never idle.
  const bool isIdle = unqualified(operand->type()) == unqualified(result) &&
                      (isImplicit || !findNode(operand, isBitField));
  if (isIdle) return operand;
  if (!is<VoidType>(result) && (is<VectorType>(result) || is<VectorType>(operand->type()))) {
    return Reinterpret::make(arena_, result, operand);
  }
  auto* made = Convert::make(arena_, result, operand);
  made->setIsImplicit(isImplicit);
  return made;
}

Expr* Translator::sizeOfExpression(const clang::UnaryExprOrTypeTraitExpr* source) {
  const clang::QualType measured = source->getTypeOfArgument();
  if (source->getKind() != clang::UETT_SizeOf || !context_.getAsVariableArrayType(measured)) {
    return folded(source);
  }
  if (!source->isArgumentType() && source->getArgumentExpr()->HasSideEffects(context_)) {
    throw Unsupported{"a side effect in sizeof"};
  }
  // A length written in place is evaluated in place.
  Value count = b_.integer(1);
  clang::QualType element = measured;
  for (const clang::VariableArrayType* array = nullptr;
       (array = context_.getAsVariableArrayType(element)) &&
       !extents_.contains(array->getSizeExpr());
       element = array->getElementType()) {
    count = count * toIndex(expression(array->getSizeExpr()));
  }
  // Pointers need not have the eight bytes that the IR gives them.
  const clang::QualType base = context_.getBaseElementType(element);
  const std::int64_t bytes = context_.getTypeSizeInChars(base).getQuantity();
  const Value size = count * sizeOf(type(element));
  return convert(type(source->getType()),
                 base->isPointerType() && bytes < 8 ? size / (8 / bytes) : size);
}

Expr* Translator::aggregate(const clang::InitListExpr* source) {
  Type* result = type(source->getType());
  const bool isBraced = source->isStringLiteralInit() || source->isTransparent() ||
                        !is<ArrayType, RecordType, VectorType>(result);
  if (isBraced && source->getNumInits() > 1) throw Unsupported{"a complex number in braces"};
  if (isBraced && source->getNumInits() == 1) return expression(source->getInit(0));
  if (isScalar(result)) return convert(result, b_.truth(false));

  // Unnamed bit-fields take no initializer.
  std::vector<unsigned> positions;
  if (const clang::FieldDecl* chosen = source->getInitializedFieldInUnion()) {
    positions.push_back(chosen->getFieldIndex());
  } else if (const clang::RecordDecl* fields = source->getType()->getAsRecordDecl()) {
    for (const clang::FieldDecl* member : fields->fields()) {
      if (!member->isUnnamedBitField()) positions.push_back(member->getFieldIndex());
    }
  }
  auto* made = Aggregate::make(arena_, result, {});
  for (unsigned at = 0; at < source->getNumInits(); ++at) {
    const clang::Expr* value = source->getInit(at);
    if (value == nullptr || isa<clang::ImplicitValueInitExpr>(value)) continue;
    if (at > 0 && value == source->getInit(at - 1) && value->HasSideEffects(context_)) {
      throw Unsupported{"a side effect in the initializer of a range"};
    }
    made->addToInitializers(
        Initializer::make(arena_, positions.empty() ? at : positions.at(at), expression(value)));
  }
  return made;
}

Expr* Translator::builtinCall(const clang::Expr* source, llvm::StringRef name,
                              const std::vector<const clang::Expr*>& arguments) {
  Type* result = type(source->getType());
  auto* signature = FunctionType::make(arena_, result, {}, false, false);
  Symbol*& builtin = externals_[name.str()];
  if (builtin == nullptr) {
    builtin = Function::make(arena_, name, signature);
    builtin->setLinkage(Linkage::External);
    files_->addToSymbols(builtin);
  }
  auto* call = Call::make(
      arena_, result, FunctionRef::make(arena_, pointerTo(signature), cast<Function>(builtin)), {});
  for (const clang::Expr* argument : arguments) call->addToArguments(expression(argument));
  return call;
}

/// Subscripts apply to an array itself, not to the pointer that it decays to.
Expr* Translator::arrayOrPointer(const clang::Expr* source) {
  const auto* decay = dyn_cast<clang::ImplicitCastExpr>(source->IgnoreParens());
  const bool decays = decay && decay->getCastKind() == clang::CK_ArrayToPointerDecay;
  return expression(decays ? decay->getSubExpr() : source);
}

}  // namespace weft
