// Types, and classes as C records with the same layout.
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>

#include "frontend/cxx/translator.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;

namespace {

/// A base or member that takes up room.
struct Part {
  std::int64_t offset;
  clang::QualType type;
  const clang::FieldDecl* member;
};

/// What C's layout of `type` is aligned to.
std::int64_t alignmentOf(const Type* type) {
  if (is<ArrayType>(type)) return alignmentOf(elementOf(type));
  const auto* named = as<RecordType>(type);
  if (named == nullptr) return bytesOf(type).value_or(1);
  std::int64_t widest = 1;
  for (const Field* field : named->record()->fields())
    widest = std::max(widest, alignmentOf(field->type()));
  return widest;
}

bool isStartOfVector(const clang::FieldDecl* member) {
  const auto* storage =
      dyn_cast<clang::ClassTemplateSpecializationDecl>(member->getParent()->getDeclContext());
  return member->getName() == "_M_start" && isInStd(storage, "_Vector_base") &&
         isInStd(storage->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl(), "allocator");
}

std::string nameOfCapture(const clang::CXXRecordDecl* closure, const clang::FieldDecl* member) {
  const clang::LambdaCapture& capture = closure->captures_begin()[member->getFieldIndex()];
  if (capture.capturesThis()) return "this";
  // The elements of a pack share their name.
  const auto isNamesake = [&](const clang::LambdaCapture& other) {
    return &other != &capture && other.capturesVariable() &&
           other.getCapturedVar()->getName() == capture.getCapturedVar()->getName();
  };
  return !capture.capturesVariable() || std::ranges::any_of(closure->captures(), isNamesake)
             ? ""
             : capture.getCapturedVar()->getNameAsString();
}

}  // namespace

Type* CxxTranslator::type(clang::QualType source) {
  if (source->isVariablyModifiedType()) return OpaqueType::make(arena_, "void", 0);
  Type* result = Translator::type(source);
  return result->isConst() ? qualified(result, false, result->isVolatile(), result->isAtomic())
                           : result;
}

Type* CxxTranslator::unqualifiedType(clang::QualType source) {
  if (source->isReferenceType() || source->isPointerType()) {
    Type* target = type(source->getPointeeType());
    return pointerTo(is<OpaqueType, FunctionType>(target) ? VoidType::make(arena_) : target);
  }
  if (source->isNullPtrType()) return pointerTo(VoidType::make(arena_));
  if (const clang::RecordDecl* declaration = source->getAsRecordDecl())
    return RecordType::make(arena_, record(declaration));
  if (const auto* complex = source->getAs<clang::ComplexType>();
      complex && source->isComplexType() && context_.getTypeSize(source) <= 128)
    return complexType(type(complex->getElementType()));
  if (source->isWideCharType() || source->isChar8Type() || source->isChar16Type() ||
      source->isChar32Type())
    return integerType(arena_, context_.getTypeSize(source), source->isSignedIntegerType());
  const bool isAsInC = source->isVoidType() || source->isEnumeralType() ||
                       (source->isBuiltinType() && source->isArithmeticType());
  return isAsInC ? Translator::unqualifiedType(source) : OpaqueType::make(arena_, "void", 0);
}

Type* CxxTranslator::complexType(Type* part) {
  Type*& known = complexTypes_[part];
  if (known != nullptr) return known;
  auto* made = Record::make(arena_, "complex_" + cast<FloatType>(part)->name(), false);
  made->setFields(
      {Field::make(arena_, "real", part, 0), Field::make(arena_, "imag", part, bitsOf(part))});
  made->setBytes(bitsOf(part) / 4);
  files_->addToSymbols(made);
  return known = RecordType::make(arena_, made);
}

Record* CxxTranslator::record(const clang::RecordDecl* declaration) {
  if (const auto known = declared_.find(declaration->getCanonicalDecl()); known != declared_.end())
    return cast<Record>(known->second);
  const auto* definition = llvm::cast_or_null<clang::CXXRecordDecl>(declaration->getDefinition());
  const bool isLambda = definition && definition->isLambda();
  auto* made = Record::make(arena_, isLambda ? "lambda" : declaration->getName(), false);
  declared_[declaration->getCanonicalDecl()] = made;
  made->setSource(locate(declaration->getLocation()));
  files_->addToSymbols(made);
  if (definition && !definition->isInvalidDecl() && !definition->isDependentContext()) {
    made->setBytes(context_.getASTRecordLayout(definition).getSize().getQuantity());
    unplaced_.emplace_back(definition, made);
  }
  if (isLambda) describeClosure(definition, made);
  // A member's own layout must be known first, but it may point back to this class.
  if (layoutDepth_ > 0) return made;
  ++layoutDepth_;
  while (!unplaced_.empty()) layOut(unplaced_.back().first, unplaced_.back().second);
  --layoutDepth_;
  return made;
}

/// What C cannot place where the class has it becomes nameless bytes.
void CxxTranslator::layOut(const clang::CXXRecordDecl* definition, Record* made) {
  if (std::erase(unplaced_, std::pair(definition, made)) == 0) return;
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(definition);
  std::vector<Part> parts;
  for (const clang::CXXBaseSpecifier& base : definition->bases()) {
    const clang::CXXRecordDecl* other = base.getType()->getAsCXXRecordDecl();
    if (!base.isVirtual() && !other->isEmpty() && other->getNumVBases() == 0)
      parts.push_back({layout.getBaseClassOffset(other).getQuantity(), base.getType(), nullptr});
  }
  for (const clang::FieldDecl* member : definition->fields()) {
    const auto bits = static_cast<std::int64_t>(layout.getFieldOffset(member->getFieldIndex()));
    if (!member->isZeroSize(context_)) parts.push_back({bits / 8, member->getType(), member});
  }
  if (definition->isUnion()) parts.clear();
  std::ranges::stable_sort(parts, {}, &Part::offset);

  std::int64_t end = 0;
  std::int64_t widest = 1;
  const auto padTo = [&](std::int64_t offset) {
    made->addToFields(Field::make(arena_, fmt::format("_M_bytes{}", end),
                                  arrayOf(integerType(arena_, 8, false), offset - end), 8 * end));
  };
  // Nameless bytes are fields too, unless they are mere padding.
  bool isPadding = !definition->isDynamicClass() && !parts.empty();
  for (const Part& part : parts) {
    Type* held = type(part.type);
    if (const auto* inner = context_.getBaseElementType(part.type)->getAsCXXRecordDecl())
      layOut(inner->getDefinition(), record(inner));
    const std::int64_t bytes = bytesOf(held).value_or(0);
    const std::int64_t alignment = std::max<std::int64_t>(alignmentOf(held), 1);
    const std::int64_t limit = &part == &parts.back() ? made->bytes() : (&part)[1].offset;
    if (bytes == 0 || part.offset + bytes > limit || (part.member && part.member->isBitField()) ||
        part.offset % alignment != 0 || layout.getAlignment().getQuantity() < alignment) {
      isPadding = false;
      continue;
    }
    if (part.offset > end && (!isPadding || part.offset - end >= alignment)) padTo(part.offset);
    std::string name = part.member ? part.member->getNameAsString() : "";
    if (definition->isLambda()) name = nameOfCapture(definition, part.member);
    if (name.empty()) name = fmt::format("_M_part{}", part.offset);
    auto* field = Field::make(arena_, name, held, 8 * part.offset);
    made->addToFields(field);
    if (part.type->isReferenceType() || (name == "this" && is<PointerType>(held)))
      field->addToAnnotations(cxx::Reference::make(arena_));
    if (part.member && isStartOfVector(part.member))
      field->addToAnnotations(cxx::OwnsBlock::make(arena_));
    if (part.member) declared_[part.member] = field;
    if (!part.member) bases_[{definition, part.type->getAsCXXRecordDecl()}] = field;
    end = part.offset + bytes;
    widest = std::max(widest, alignment);
    isPadding = !definition->isDynamicClass();
  }
  if (made->bytes() > end && (!isPadding || made->bytes() - end >= widest)) padTo(made->bytes());
}

/// For a member of reference type, the object that it refers to.
Expr* CxxTranslator::memberOf(Expr* object, const clang::FieldDecl* member) {
  record(member->getParent());
  if (member->isZeroSize(context_) && !member->isBitField())
    return convert(pointerTo(type(member->getType())), addressOf(object))[0];
  if (!declared_.contains(member) || !is<RecordType>(object->type())) {
    throw Unsupported{member->getParent()->isUnion() ? "a union"
                      : member->isBitField()         ? "a bit-field"
                                                     : "the member '" + member->getNameAsString() +
                                                   "', of a type not modelled"};
  }
  auto* field = cast<Field>(declared_[member]);
  if (object->type()->isVolatile()) throw Unsupported{"a volatile object"};
  Expr* result = Member::make(arena_, field->type(), object, field);
  return member->getType()->isReferenceType() ? pointee(result) : result;
}

Expr* CxxTranslator::baseOf(Expr* object, const clang::CXXRecordDecl* derived,
                            clang::QualType base) {
  record(derived);
  const clang::CXXRecordDecl* part = base->getAsCXXRecordDecl();
  if (part->isEmpty()) return convert(pointerTo(type(base)), addressOf(object))[0];
  const auto found = bases_.find({derived->getDefinition(), part});
  if (found == bases_.end() || object->type()->isVolatile())
    throw Unsupported{"a base class that is virtual, or shares its room"};
  return Member::make(arena_, found->second->type(), object, found->second);
}

/// `parts` has a value for each base and then for each member.
Expr* CxxTranslator::recordValue(clang::QualType source, const std::vector<Expr*>& parts) {
  const clang::CXXRecordDecl* definition = source->getAsCXXRecordDecl()->getDefinition();
  const std::vector<Field*> fields = record(definition)->fields();
  std::vector<const Node*> targets;
  for (const clang::CXXBaseSpecifier& base : definition->bases()) {
    const auto found = bases_.find({definition, base.getType()->getAsCXXRecordDecl()});
    targets.push_back(found == bases_.end() ? nullptr : found->second);
  }
  for (const clang::FieldDecl* member : definition->fields())
    targets.push_back(declared_.contains(member) ? declared_[member] : nullptr);
  if (targets.size() != parts.size() || definition->isUnion())
    throw Unsupported{"a union or a bit-field"};
  std::vector<Initializer*> values;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (targets[at] != nullptr) {
      values.push_back(Initializer::make(
          arena_, std::ranges::find(fields, targets[at]) - fields.begin(), parts[at]));
    } else if (!is<Aggregate>(parts[at]) || !as<Aggregate>(parts[at])->initializers().empty()) {
      throw Unsupported{"a member whose layout is not modelled"};
    }
  }
  return Aggregate::make(arena_, type(source), values);
}

/// Null unless the value is made of numbers.
Expr* CxxTranslator::constant(const clang::APValue& value, clang::QualType source) try {
  constexpr unsigned kLongestTable = 4096;
  Type* result = type(source);
  const auto real = [&](const llvm::APFloat& number, Type* width) -> Expr* {
    if (!number.isFinite() || !is<FloatType>(width)) throw Unsupported{};
    Expr* size = FloatConstant::make(arena_, width, exactLiteral(abs(number)));
    return number.isNegative() ? Unary::make(arena_, width, UnaryOp::Negate, size) : size;
  };
  if (value.isInt() && is<IntegerType>(result) && bitsOf(result) <= 64) {
    return IntConstant::make(
        arena_, result, static_cast<std::int64_t>(value.getInt().extOrTrunc(64).getZExtValue()));
  }
  if (value.isFloat()) return real(value.getFloat(), result);
  std::vector<Expr*> parts;
  if (value.isComplexFloat() && is<RecordType>(result)) {
    Type* part = type(source->castAs<clang::ComplexType>()->getElementType());
    parts = {real(value.getComplexFloatReal(), part), real(value.getComplexFloatImag(), part)};
  } else if (value.isArray() && value.getArraySize() <= kLongestTable) {
    for (unsigned at = 0; at < value.getArraySize(); ++at) {
      parts.push_back(constant(at < value.getArrayInitializedElts()
                                   ? value.getArrayInitializedElt(at)
                                   : value.getArrayFiller(),
                               context_.getAsArrayType(source)->getElementType()));
    }
  } else if (value.isStruct() && isPlainData(source->getAsCXXRecordDecl())) {
    for (const clang::CXXBaseSpecifier& base : source->getAsCXXRecordDecl()->bases())
      parts.push_back(constant(value.getStructBase(parts.size()), base.getType()));
    for (const clang::FieldDecl* member : source->getAsCXXRecordDecl()->fields())
      parts.push_back(constant(value.getStructField(member->getFieldIndex()), member->getType()));
  } else {
    return nullptr;
  }
  if (contains(parts, nullptr)) return nullptr;
  return value.isStruct() ? recordValue(source, parts) : listOf(result, parts);
} catch (const Unsupported&) {
  return nullptr;
}

}  // namespace weft
