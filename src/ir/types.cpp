#include "ir/types.h"

namespace weft {

Type* integerType(Arena& arena, std::int64_t bits, bool isSigned) {
  const std::string name = bits == 8     ? "char"
                           : bits == 16  ? "short"
                           : bits == 32  ? "int"
                           : bits == 128 ? "__int128"
                                         : "long";
  const char* sign = !isSigned ? "unsigned " : bits == 8 ? "signed " : "";
  return IntegerType::make(arena, sign + name, bits, isSigned);
}

Type* logicalType(Arena& arena, std::int64_t bits) {
  // A spelling that C's own types do not use tells it from INTEGER.
  const std::string name =
      bits == 8 ? "char" : cast<IntegerType>(integerType(arena, bits, true))->name();
  return IntegerType::make(arena, "__signed__ " + name, bits, true);
}

bool isLogical(const Type* type) {
  return is<IntegerType>(type) && as<IntegerType>(type)->name().starts_with("__signed__");
}

Type* passedType(const Variable* parameter) {
  return parameter->isByReference() ? pointerTo(parameter->type()) : parameter->type();
}

Type* pointerTo(Type* pointee) { return PointerType::make(pointee->arena(), pointee); }

Type* arrayOf(Type* element, std::int64_t length) {
  return ArrayType::make(element->arena(), element, length, nullptr);
}

Type* vectorOf(Type* element, std::int64_t lanes) {
  return VectorType::make(element->arena(), unqualified(element), lanes);
}

Type* maskFor(Type* vector) {
  const auto* type = cast<VectorType>(vector);
  return vectorOf(integerType(type->arena(), bitsOf(type->element()), true), type->lanes());
}

Type* qualified(Type* type, bool isConst, bool isVolatile, bool isAtomic) {
  if (type->isConst() == isConst && type->isVolatile() == isVolatile &&
      type->isAtomic() == isAtomic) {
    return type;
  }
  auto* variant = cast<Type>(copyFields(type));
  variant->setIsConst(isConst);
  variant->setIsVolatile(isVolatile);
  variant->setIsAtomic(isAtomic);
  return intern(variant);
}

Type* unqualified(Type* type) { return qualified(type, false, false, false); }

bool isSignedInteger(const Type* type) {
  return is<IntegerType>(type) && as<IntegerType>(type)->isSigned();
}

bool isBoolean(const Type* type) { return bitsOf(type) == 1; }

std::int64_t bitsOf(const Type* type) {
  if (const auto* integer = as<IntegerType>(type)) return integer->bits();
  if (const auto* real = as<FloatType>(type)) return real->bits();
  return 0;
}

bool holdsAllOf(const Type* wide, const Type* narrow) {
  if (!is<IntegerType>(wide) || !is<IntegerType>(narrow)) return false;
  if (isSignedInteger(wide) == isSignedInteger(narrow)) return bitsOf(wide) >= bitsOf(narrow);
  return isSignedInteger(wide) && bitsOf(wide) > bitsOf(narrow);
}

std::int64_t wrapTo(const Type* type, std::int64_t value) {
  if (isBoolean(type)) return value != 0 ? 1 : 0;
  const std::int64_t spare = 64 - bitsOf(type);
  if (spare <= 0) return value;
  const std::uint64_t raised = static_cast<std::uint64_t>(value) << spare;
  return isSignedInteger(type) ? static_cast<std::int64_t>(raised) >> spare
                               : static_cast<std::int64_t>(raised >> spare);
}

Type* elementOf(const Type* type) {
  if (const auto* pointer = as<PointerType>(type)) return pointer->pointee();
  if (const auto* array = as<ArrayType>(type)) return array->element();
  if (const auto* vector = as<VectorType>(type)) return vector->element();
  return nullptr;
}

Type* laneOf(Type* type) { return is<VectorType>(type) ? elementOf(type) : type; }

std::optional<std::int64_t> bytesOf(const Type* type) {
  const auto times = [](std::int64_t count, const Type* element) -> std::optional<std::int64_t> {
    const auto each = bytesOf(element);
    return each && count >= 0 ? std::optional(*each * count) : std::nullopt;
  };
  if (is<IntegerType, FloatType>(type)) return (bitsOf(type) + 7) / 8;
  if (is<PointerType>(type)) return 8;
  if (const auto* complex = as<ComplexType>(type)) return times(2, complex->element());
  if (const auto* array = as<ArrayType>(type)) return times(array->length(), array->element());
  if (const auto* vector = as<VectorType>(type)) return times(vector->lanes(), vector->element());
  if (const auto* opaque = as<OpaqueType>(type)) return opaque->bytes();
  const auto* record = as<RecordType>(type);
  if (record != nullptr && record->record()->bytes() >= 0) return record->record()->bytes();
  return std::nullopt;
}

std::vector<Variable*> extentsOf(const Type* type) {
  std::vector<Variable*> extents;
  for (; type != nullptr; type = elementOf(type)) {
    const auto* array = as<ArrayType>(type);
    if (array != nullptr && array->extent() != nullptr) extents.push_back(array->extent());
  }
  return extents;
}

}  // namespace weft
