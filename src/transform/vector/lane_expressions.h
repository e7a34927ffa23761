// Turns scalar expressions into vector ones, for one vector's worth of iterations.
//
// A lane that is switched off must raise no floating-point flag. Arithmetic on a quiet NaN raises
// none, so such lanes are filled with NaNs before arithmetic, and with zeros before comparisons
// and conversions.
#pragma once

#include <optional>

#include "analysis/polynomial.h"
#include "transform/vector/divergence.h"

namespace weft {

/// The lanes that are on. Nothing means all.
using Mask = std::optional<Value>;

class LaneExpressions {
 public:
  /// Lane 0 runs iteration `first`. Masks have lanes as wide as `widest`.
  LaneExpressions(const For* loop, const Divergence& divergence, const Value& first, Type* widest,
                  bool mathSetsErrno);

  /// Whether a call of the library has a vector form. Any other is made for each lane in turn.
  static bool hasVectorForm(const Call* call);

  /// Whether the lanes of `place` can be loaded or stored at once.
  static bool isContiguous(const Expr* place, const Variable* index, bool isMasked);

  /// Whether they can be loaded at once, last lane first.
  static bool isReversed(const Expr* place, const Variable* index, bool isMasked);

  /// A load as an element that all lanes share, and each lane's 32-bit distance from it.
  static std::optional<std::pair<Expr*, Expr*>> asTableLookUp(const Expr* place,
                                                              const Divergence& divergence);

  /// Declares the vector counterpart of a varying scalar or array.
  Statements declareWide(const Variable* variable);

  // These append to `out` what must run first.
  Value vector(Expr* expr, const Mask& mask, Statements& out);
  /// The lanes of `mask` in which `expr` is true.
  Value condition(Expr* expr, const Mask& mask, Statements& out);
  void assign(Expr* target, Expr* value, const Mask& mask, bool keepsOtherLanes, Statements& out);

  /// A loop that runs a copy of `stmt` for each lane that is on, in order.
  Stmt* laneByLane(const Stmt* stmt, const Mask& mask);

  Value any(const Value& mask) const;
  Value allLanes() const;

 private:
  Value inLane(const Expr* expr, const Value& lane) const;
  void moveToLane(Node* tree, const Value& lane) const;
  std::optional<Value> widePlace(const Expr* place) const;
  /// The same, if all lanes choose the same element.
  std::optional<Value> wholeVector(const Expr* place) const;
  Value eachLane(const Expr* expr, const Mask& mask) const;
  Value progression(const Value& start, const Polynomial& slope) const;
  Value operation(const Binary* binary, const Mask& mask, Statements& out);
  Value conversion(const Convert* convert, const Mask& mask, Statements& out);
  Value call(const Call* call, const Mask& mask, Statements& out);
  Value selection(const Select* select, const Mask& mask, Statements& out);
  Value fitted(const Value& mask, Type* vector) const;
  Value withBits(BinaryOp op, const Value& value, const Value& bits) const;
  Value zeroed(const Value& value, const Mask& mask) const;
  Value quieted(const Value& value, const Mask& mask) const;

  Builder b_;
  Variable* index_;
  const Divergence& divergence_;
  Value first_;
  std::int64_t lanes_;
  Type* maskType_;
  bool mathSetsErrno_;
  std::unordered_map<const Variable*, Variable*> wide_;
};

}  // namespace weft
