// Builds IR in a notation close to C:
//
//   b.loop("i", 0, n, [&](Value i) { return Statements{b.add(y[i], a * x[i])}; })
//
// Operands must already have the same type; integer literals take the other operand's.
// Operations on constants are folded as they are built.
#pragma once

#include <concepts>
#include <functional>

#include "ir/nodes.h"

namespace weft {

/// An expression with operators. It may be used many times; each further use is a copy.
class Value {
 public:
  Value(Expr* expr) : expr_(expr) {}
  Value(Variable* variable);
  template <std::integral Literal>
  Value(Literal literal) : literal_(static_cast<std::int64_t>(literal)) {}

  /// The expression; a literal is given type `literalType`.
  Expr* typed(Type* literalType) const;
  bool isLiteral() const { return expr_ == nullptr; }
  Expr* get() const;
  operator Expr*() const { return get(); }
  Expr* operator->() const { return get(); }
  Value operator[](const Value& subscript) const;
  // These win over the arithmetic that C++ offers on the pointer.
  Value operator[](std::integral auto literal) const { return (*this)[Value(literal)]; }
  Value operator+(std::integral auto literal) const { return plus(literal); }
  Value operator-(std::integral auto literal) const { return plus(-literal); }

 private:
  Value plus(std::int64_t literal) const;

  Expr* expr_ = nullptr;
  std::int64_t literal_ = 0;
};

Value binary(BinaryOp op, const Value& left, const Value& right);

inline Value operator+(const Value& a, const Value& b) { return binary(BinaryOp::Add, a, b); }
inline Value operator-(const Value& a, const Value& b) { return binary(BinaryOp::Subtract, a, b); }
inline Value operator-(const Value& a, Expr* b) { return a - Value(b); }
inline Value operator-(Expr* a, const Value& b) { return Value(a) - b; }
inline Value operator-(const Value& a) { return binary(BinaryOp::Subtract, Value(0), a); }
inline Value operator*(const Value& a, const Value& b) { return binary(BinaryOp::Multiply, a, b); }
inline Value operator/(const Value& a, const Value& b) { return binary(BinaryOp::Divide, a, b); }
inline Value operator%(const Value& a, const Value& b) { return binary(BinaryOp::Remainder, a, b); }
inline Value less(const Value& a, const Value& b) { return binary(BinaryOp::Less, a, b); }
inline Value atMost(const Value& a, const Value& b) { return binary(BinaryOp::LessEqual, a, b); }
inline Value atLeast(const Value& a, const Value& b) {
  return binary(BinaryOp::GreaterEqual, a, b);
}
inline Value equal(const Value& a, const Value& b) { return binary(BinaryOp::Equal, a, b); }
inline Value unequal(const Value& a, const Value& b) { return binary(BinaryOp::NotEqual, a, b); }
inline Value both(const Value& a, const Value& b) { return binary(BinaryOp::And, a, b); }
inline Value either(const Value& a, const Value& b) { return binary(BinaryOp::Or, a, b); }
inline Value minimum(const Value& a, const Value& b) { return binary(BinaryOp::Min, a, b); }
inline Value maximum(const Value& a, const Value& b) { return binary(BinaryOp::Max, a, b); }
inline Value floorDivide(const Value& a, const Value& b) {
  return binary(BinaryOp::FloorDivide, a, b);
}
inline Value ceilDivide(const Value& a, const Value& b) { return floorDivide(a + (b - 1), b); }
inline Value saturatingProduct(const Value& a, const Value& b) {
  return binary(BinaryOp::SaturatingMultiply, a, b);
}

Value logicalNot(const Value& condition);
Value choose(const Value& condition, const Value& whenTrue, const Value& whenFalse);
Value convert(Type* type, const Value& value);
/// A conversion of a value that is known to fit.
Value convertExactly(Type* type, const Value& value);
Value toIndex(const Value& value);
/// The same bits as another type of the same size.
Value reinterpret(Type* type, const Value& value);
Value addressOf(const Value& place);
Value splat(Type* vector, const Value& scalar);
Value lanesFrom(const Value& first, std::int64_t lanes);
/// The size of `type` in bytes, which depends on its extents.
Value sizeOf(Type* type);

using Statements = std::vector<Stmt*>;

class Builder {
 public:
  explicit Builder(Arena& arena) : arena_(arena) {}
  explicit Builder(const Node* neighbour) : arena_(neighbour->arena()) {}

  Value integer(std::int64_t value) const;
  Value truth(bool value) const;
  Value intrinsic(IntrinsicOp op, Type* type, const std::vector<Expr*>& arguments = {}) const;

  /// A hidden variable, not yet declared. The type defaults to the index type.
  Variable* variable(std::string_view name, Type* type = nullptr) const;
  Declare* declare(Variable* variable, Expr* value = nullptr) const;
  /// Appends the declaration of a new variable that holds `value` to `out`.
  Variable* let(Statements& out, std::string_view name, const Value& value) const;

  Stmt* assign(const Value& target, const Value& value) const;
  Stmt* evaluate(const Value& value) const;
  Block* block(const Statements& statements = {}) const;
  If* when(const Value& condition, const Statements& whenTrue,
           const Statements& whenFalse = {}) const;
  Stmt* add(const Value& target, const Value& amount) const {
    return assign(target, target + amount);
  }
  Loop* whileLoop(const Value& condition, const Statements& body) const;
  Stmt* returning(Expr* value = nullptr) const { return Return::make(arena_, value); }
  /// The arguments are converted to the types of the parameters.
  Value call(Function* function, const std::vector<Value>& arguments) const;
  For* loop(Variable* index, const Value& lower, const Value& upper, const Statements& body) const;
  For* loop(std::string_view name, const Value& lower, const Value& upper,
            const std::function<Statements(Value)>& body) const;

 private:
  Arena& arena_;
};

/// Replaces each use of `variable` below `tree` by `value`.
void substitute(Node* tree, const Variable* variable, const Value& value);

/// A copy of `expr` with `value` for `variable`.
Value substituted(const Expr* expr, const Variable* variable, const Value& value);

/// Puts `statements` where `old` stands in its list.
void replaceWithAll(Stmt* old, const Statements& statements);

}  // namespace weft
