// Questions about types, and the few types that passes need to make. Pointers have 64 bits.
#pragma once

#include <optional>

#include "ir/nodes.h"

namespace weft {

Type* integerType(Arena& arena, std::int64_t bits, bool isSigned);
inline Type* intType(Arena& arena) { return integerType(arena, 32, true); }
/// The type of loop indices, sizes and addresses in generated code.
inline Type* indexType(Arena& arena) { return integerType(arena, 64, true); }
/// Fortran's LOGICAL: an integer that is 0 or 1.
Type* logicalType(Arena& arena, std::int64_t bits);
bool isLogical(const Type* type);
Type* pointerTo(Type* pointee);
Type* arrayOf(Type* element, std::int64_t length);
Type* vectorOf(Type* element, std::int64_t lanes);
/// The type of a comparison between two vectors of type `vector`.
Type* maskFor(Type* vector);

/// What a caller gives for `parameter`.
Type* passedType(const Variable* parameter);

Type* qualified(Type* type, bool isConst, bool isVolatile, bool isAtomic);
Type* unqualified(Type* type);

inline bool isScalar(const Type* type) { return is<IntegerType, FloatType, PointerType>(type); }
bool isSignedInteger(const Type* type);
bool isBoolean(const Type* type);
/// The width of an integer or floating-point type, else 0.
std::int64_t bitsOf(const Type* type);
/// Whether integer type `wide` can hold every value of integer type `narrow`.
bool holdsAllOf(const Type* wide, const Type* narrow);
/// `value` cut to the width of integer type `type` and extended again.
std::int64_t wrapTo(const Type* type, std::int64_t value);

/// What one subscript selects from a pointer, array or vector. Null for other types.
Type* elementOf(const Type* type);
/// The type of one lane of a vector; any other type itself.
Type* laneOf(Type* type);
/// Nothing for incomplete and variable-length types.
std::optional<std::int64_t> bytesOf(const Type* type);
/// The variables that hold the lengths of the arrays within `type`, outermost first.
std::vector<Variable*> extentsOf(const Type* type);

}  // namespace weft
