// Runs a contraction as blocks of accumulators in vector registers, over packed operands.
// Each element still sees its terms in the original order, so the result is exact.
#pragma once

#include "transform/loop/expand.h"
#include "transform/vector/contraction.h"

namespace weft {

class RegisterBlocks {
 public:
  /// `domain` bounds the row, column and sum indices; other variables in it are parameters.
  /// Nothing if its shape is not supported.
  static std::optional<RegisterBlocks> plan(const Contraction& contraction,
                                            const Constraints& domain, const Machine* machine);

  /// The size of one block of accumulators.
  std::int64_t blockRows() const { return rows_; }
  std::int64_t blockColumns() const { return lanes_ * vectors_; }
  /// The most columns and terms that `emit` should be given at once, to stay in the caches.
  std::int64_t mostColumns() const { return mostColumns_; }
  std::int64_t mostTerms() const { return mostTerms_; }

  /// The smallest box around the domain. Several sum loops are numbered as one.
  const Interval& rowRange() const { return box_[0]; }
  const Interval& columnRange() const { return box_[1]; }
  const Interval& termRange() const { return box_[2]; }

  /// The code for the part of the domain within a box of at most `columnLimit` by `termLimit`.
  Statements emit(const Interval& rows, const Interval& columns, const Interval& terms,
                  const Value& columnLimit, const Value& termLimit, Scratch& scratch) const;

 private:
  friend class BlockEmitter;
  explicit RegisterBlocks(Contraction contraction) : contraction_(std::move(contraction)) {}
  bool analyze(const Constraints& domain);
  void chooseSizes(const Machine* machine);

  Contraction contraction_;
  /// Stands for the sum indices.
  Variable* term_ = nullptr;
  std::vector<std::pair<Variable*, Value>> sumIndices_;
  std::vector<Interval> box_;
  /// What the domain says of each pair of indices, beyond the box.
  Constraints rowAndColumn_;
  Constraints rowAndTerm_;
  Constraints columnAndTerm_;
  Constraints onParameters_;
  std::int64_t lanes_ = 0;
  std::int64_t vectors_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t mostColumns_ = 0;
  std::int64_t mostTerms_ = 0;
};

/// Splits `number` into one value for each of `ranges`, the last varying fastest.
std::vector<Value> digitsOf(const Value& number, const std::vector<Interval>& ranges);

/// The number of combinations of values in `ranges`.
Value volumeOf(const std::vector<Interval>& ranges);

}  // namespace weft
