#include "transform/vector/register_blocks.h"

#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// The indices from `first` to `last` of a block, along one axis.
struct Side {
  Variable* index;
  Variable* first;
  Variable* last;
};

/// The constraint where it is tightest within the block, or where it is loosest.
Polynomial atCorner(Polynomial constraint, const std::vector<Side>& sides, bool isTightest) {
  for (const Side& side : sides) {
    const bool grows = constraint.slopeOf(side.index) > 0;
    constraint = constraint.with(side.index, grows == isTightest ? side.first : side.last);
  }
  return constraint;
}

Constraints atCorners(Constraints constraints, const std::vector<Side>& sides, bool isTightest) {
  for (Polynomial& constraint : constraints) constraint = atCorner(constraint, sides, isTightest);
  return constraints;
}

/// `range`, narrowed by what the constraints say of `index`.
Interval narrowed(const Interval& range, Variable* index, const Constraints& constraints) {
  Interval result = range;
  for (const Polynomial& constraint : constraints) {
    const Polynomial rest = constraint.with(index, 0);
    if (constraint.slopeOf(index) > 0)
      result.lower = maximum(result.lower, (0 - rest).toValue(index->arena()));
    if (constraint.slopeOf(index) < 0)
      result.upper = minimum(result.upper, (rest + 1).toValue(index->arena()));
  }
  return result;
}

}  // namespace

class BlockEmitter {
 public:
  BlockEmitter(const RegisterBlocks& plan, const Interval& terms)
      : plan_(plan),
        product_(plan.contraction_),
        arena_(product_.update->arena()),
        b_(arena_),
        element_(product_.update->target()->type()),
        vector_(vectorOf(element_, plan.lanes_)),
        height_(plan.blockRows()),
        width_(plan.blockColumns()),
        terms_(terms) {}

  /// The column operands are packed once, and stay in the second-level cache. Each panel of row
  /// operands is packed just before its use, and stays in the first.
  Statements run(const Interval& rows, const Interval& columns, const Value& columnLimit,
                 const Value& termLimit, Scratch& scratch) {
    Statements out;
    const Value rowRoom = termLimit * (height_ * std::ssize(product_.rowOperands));
    const Value columnRoom = termLimit * (ceilDivide(columnLimit, width_) *
                                          (width_ * std::ssize(product_.columnOperands)));
    packedRows_ = b_.let(out, "packed_rows", scratch.allocatePerWorker("rows", element_, rowRoom));
    packedColumns_ =
        b_.let(out, "packed_columns", scratch.allocatePerWorker("columns", element_, columnRoom));
    out.push_back(
        overPanels(columns, product_.column, width_, [&](const Side& side, const Value& panel) {
          return pack(side, product_.columnOperands, plan_.columnAndTerm_, width_,
                      columnPanel(panel));
        }));
    out.push_back(overPanels(rows, product_.row, height_, [&](const Side& rowSide, const Value&) {
      Statements body =
          pack(rowSide, product_.rowOperands, plan_.rowAndTerm_, height_, packedRows_);
      body.push_back(overPanels(
          columns, product_.column, width_, [&](const Side& columnSide, const Value& panel) {
            const Value isMet =
                allHold(atCorners(plan_.rowAndColumn_, {rowSide, columnSide}, false), arena_);
            return Statements{b_.when(isMet, block(rowSide, columnSide, columnPanel(panel)))};
          }));
      return body;
    }));
    return out;
  }

 private:
  For* overPanels(const Interval& range, const For* loop, std::int64_t size,
                  const std::function<Statements(const Side&, const Value&)>& make) {
    return b_.loop("panel", 0, ceilDivide(range.length(), size), [&](const Value& panel) {
      Statements body;
      Variable* first = b_.let(body, loop->index()->name() + "_first", range.lower + panel * size);
      Variable* last = b_.let(body, loop->index()->name() + "_last",
                              minimum(Value(first) + size, range.upper) - 1);
      for (Stmt* stmt : make({loop->index(), first, last}, panel)) body.push_back(stmt);
      return body;
    });
  }

  Value columnPanel(const Value& panel) const {
    return Value(packedColumns_) +
           panel * terms_.length() * (width_ * std::ssize(product_.columnOperands));
  }

  /// `expr` at one point. The sum indices are declared in `out`, since they take divisions to find.
  std::function<Value(const Expr*, const Value&, const Value&)> atTerm(const Value& term,
                                                                       Statements& out) {
    std::vector<std::pair<Variable*, Value>> sums;
    for (const auto& [index, value] : plan_.sumIndices_) {
      sums.emplace_back(index, b_.let(out, index->name(), substituted(value, plan_.term_, term)));
    }
    return [this, sums](const Expr* expr, const Value& row, const Value& column) {
      Value result = at(expr, row, column);
      for (const auto& [index, value] : sums) result = substituted(result, index, value);
      return result;
    };
  }

  Value at(const Expr* expr, const Value& row, const Value& column) const {
    return substituted(substituted(expr, product_.row->index(), row), product_.column->index(),
                       column);
  }

  /// Copies the operands for the terms that the whole panel has, in the order that they are used.
  Statements pack(const Side& side, const std::vector<Expr*>& operands, const Constraints& shape,
                  std::int64_t size, const Value& panel) {
    const Interval terms = narrowed(terms_, plan_.term_, atCorners(shape, {side}, true));
    const auto copyLoop = [&](bool isWhole) {
      return b_.loop("k", terms.lower, terms.upper, [&](const Value& term) {
        Statements body;
        const auto valueOf = atTerm(term, body);
        const Value start = (term - terms_.lower) * (size * std::ssize(operands));
        for (std::int64_t number = 0; number < std::ssize(operands); ++number) {
          For* lanes = b_.loop("lane", 0, size, [&](const Value& lane) {
            // The padding repeats the last real operand.
            const Value position =
                isWhole ? side.first + lane : minimum(side.first + lane, side.last);
            return Statements{b_.assign(panel[start + number * size + lane],
                                        valueOf(operands[number], position, position))};
          });
          if (isWhole)
            lanes->setSchedule(isContiguous(operands[number], side.index) ? Schedule::Simd
                                                                          : Schedule::Unrolled);
          body.push_back(lanes);
        }
        return body;
      });
    };
    return {b_.when(equal(Value(side.last) - Value(side.first), size - 1), {copyLoop(true)},
                    {copyLoop(false)})};
  }

  static bool isContiguous(const Expr* expr, const Variable* index) {
    return findNode(expr, [&](Node* part) {
             return isMemoryAccess(part) && strideOf(as<Expr>(part), index, true) == Stride::Other;
           }) == nullptr;
  }

  /// The terms that every element of the block has run in registers, and the others one by one.
  Statements block(const Side& rows, const Side& columns, const Value& panel) {
    const Constraints shape =
        atCorners(plan_.rowAndTerm_ + plan_.columnAndTerm_, {rows, columns}, true);
    const Interval shared = narrowed(terms_, plan_.term_, shape);
    Statements out;
    const Value begin = b_.let(out, "k_begin", minimum(shared.lower, terms_.upper));
    const Value end = b_.let(out, "k_end", maximum(shared.upper, begin));
    if (!equalTrees(shared.lower, terms_.lower))
      out.push_back(oneByOne(rows, columns, {terms_.lower, begin}));
    out.push_back(b_.when(less(begin, end), inRegisters(rows, columns, panel, {begin, end})));
    out.push_back(oneByOne(rows, columns, {end, terms_.upper}));
    return out;
  }

  For* oneByOne(const Side& rows, const Side& columns, const Interval& terms) {
    return b_.loop("k", terms.lower, terms.upper, [&](const Value& term) {
      Statements body;
      const auto valueOf = atTerm(term, body);
      const auto here = [&](Constraints constraints) {
        for (Polynomial& constraint : constraints)
          constraint = constraint.with(plan_.term_, variableOf(term));
        return constraints;
      };
      body.push_back(overElements(rows, columns, here(plan_.rowAndTerm_),
                                  here(plan_.columnAndTerm_),
                                  [&](const Value& row, const Value& column) {
                                    return b_.evaluate(valueOf(product_.update, row, column));
                                  }));
      return body;
    });
  }

  /// Loops over the elements of a block that are in the domain.
  For* overElements(const Side& rows, const Side& columns, const Constraints& onRows,
                    const Constraints& onColumns,
                    const std::function<Stmt*(const Value&, const Value&)>& make) {
    const Interval down = narrowed({rows.first, Value(rows.last) + 1}, rows.index, onRows);
    return b_.loop(rows.index->name(), down.lower, down.upper, [&](const Value& row) {
      const Interval across = narrowed({columns.first, Value(columns.last) + 1}, columns.index,
                                       onColumns + plan_.rowAndColumn_);
      return Statements{
          b_.loop(columns.index->name(), substituted(across.lower, rows.index, row),
                  substituted(across.upper, rows.index, row),
                  [&](const Value& column) { return Statements{make(row, column)}; })};
    });
  }

  /// A block that sticks out of the domain works on a padded copy. If the padding raises a
  /// floating-point flag that was not up before, the copy is dropped and `terms.upper` is lowered,
  /// so that the terms are done again one by one.
  Statements inRegisters(const Side& rows, const Side& columns, const Value& panel,
                         const Interval& terms) {
    Statements out;
    const Expr* target = product_.update->target();
    Value isWhole =
        allHold(atCorners(plan_.rowAndColumn_, {rows, columns}, true) +
                    Constraints{rows.last - Polynomial(rows.first) - (height_ - 1),
                                columns.last - Polynomial(columns.first) - (width_ - 1)},
                arena_);
    if (strideOf(target, columns.index, true) != Stride::Unit) isWhole = b_.truth(false);
    if (!is<IntConstant>(isWhole)) isWhole = b_.let(out, "is_whole", isWhole);
    const Value padded = b_.variable("padded", arrayOf(arrayOf(element_, width_), height_));
    out.push_back(b_.declare(variableOf(padded)));
    const auto inPadded = [&](const Value& row, const Value& column) {
      return padded[row - Value(rows.first)][column - Value(columns.first)];
    };
    const Value flagsNow = b_.intrinsic(IntrinsicOp::ExceptionFlags, indexType(arena_));
    const Value flags = b_.let(out, "flags", b_.integer(0));

    Statements clear;
    Statements load;
    Statements loadPadded;
    Statements store;
    Statements storePadded;
    for (std::int64_t row = 0; row < height_; ++row) {
      for (std::int64_t column = 0; column < width_; column += plan_.lanes_) {
        const Value sum = accumulators_.emplace_back(b_.variable("sum", vector_));
        out.push_back(b_.declare(variableOf(sum)));
        const Value direct = lanesFrom(
            at(target, Value(rows.first) + row, Value(columns.first) + column), plan_.lanes_);
        const Value indirect = lanesFrom(padded[row][column], plan_.lanes_);
        clear.push_back(b_.assign(indirect, 0));
        load.push_back(b_.assign(sum, direct));
        loadPadded.push_back(b_.assign(sum, indirect));
        store.push_back(b_.assign(direct, sum));
        storePadded.push_back(b_.assign(indirect, sum));
      }
    }
    clear.push_back(b_.assign(flags, flagsNow));
    clear.push_back(overElements(rows, columns, {}, {}, [&](const Value& row, const Value& column) {
      return b_.assign(inPadded(row, column), at(target, row, column));
    }));
    clear.insert(clear.end(), loadPadded.begin(), loadPadded.end());
    const For* copyOut =
        overElements(rows, columns, {}, {}, [&](const Value& row, const Value& column) {
          return b_.assign(at(target, row, column), inPadded(row, column));
        });
    storePadded.push_back(b_.when(
        equal(flagsNow, flags), {const_cast<For*>(copyOut)},
        {b_.evaluate(b_.intrinsic(IntrinsicOp::SetExceptionFlags, VoidType::make(arena_), {flags})),
         b_.assign(terms.upper, terms.lower)}));
    out.push_back(b_.when(isWhole, load, clear));
    const Value packed = b_.let(out, "panel", panel);
    out.push_back(b_.loop("k", terms.lower - terms_.lower, terms.upper - terms_.lower,
                          [&](const Value& term) { return addTerm(term, packed); }));
    out.push_back(b_.when(isWhole, store, storePadded));
    return out;
  }

  Statements addTerm(const Value& term, const Value& panel) {
    Statements body;
    const std::int64_t rowOperands = std::ssize(product_.rowOperands);
    const std::int64_t columnOperands = std::ssize(product_.columnOperands);
    std::vector<std::vector<Value>> columnValues(plan_.vectors_);
    for (std::int64_t vector = 0; vector < plan_.vectors_; ++vector) {
      for (std::int64_t number = 0; number < columnOperands; ++number) {
        const Value first =
            panel[term * (width_ * columnOperands) + ((number * width_) + (vector * plan_.lanes_))];
        columnValues[vector].emplace_back(b_.let(body, "column", lanesFrom(first, plan_.lanes_)));
      }
    }
    auto sum = accumulators_.begin();
    for (std::int64_t row = 0; row < height_; ++row) {
      std::vector<Value> rowValues;
      for (std::int64_t number = 0; number < rowOperands; ++number) {
        const Value scalar =
            Value(packedRows_)[term * (height_ * rowOperands) + ((number * height_) + row)];
        rowValues.emplace_back(b_.let(body, "row", splat(vector_, scalar)));
      }
      for (const std::vector<Value>& columns : columnValues) {
        body.push_back(
            b_.assign(*sum, onVectors(product_.update->value(), *sum, rowValues, columns)));
        ++sum;
      }
    }
    return body;
  }

  Value onVectors(Expr* expr, const Value& sum, const std::vector<Value>& rows,
                  const std::vector<Value>& columns) const {
    if (equalTrees(expr, product_.update->target())) return sum;
    for (const auto& [operands, values] :
         {std::tie(product_.rowOperands, rows), std::tie(product_.columnOperands, columns)}) {
      const auto found = std::ranges::find_if(
          operands, [&](const Expr* operand) { return equalTrees(operand, expr); });
      if (found != operands.end()) return values[found - operands.begin()];
    }
    if (isHarmless(expr) && !mentions(expr, product_.row->index()) &&
        !mentions(expr, product_.column->index()))
      return splat(vector_, expr);
    const auto* operation = as<Binary>(expr);
    const auto [op, left, right] =
        operation ? std::tuple(operation->op(), operation->left(), operation->right())
                  : asExtreme(expr).value();
    return binary(op, onVectors(left, sum, rows, columns), onVectors(right, sum, rows, columns));
  }

  const RegisterBlocks& plan_;
  const Contraction& product_;
  Arena& arena_;
  Builder b_;
  Type* element_;
  Type* vector_;
  std::int64_t height_;
  std::int64_t width_;
  Interval terms_;
  Variable* packedRows_ = nullptr;
  Variable* packedColumns_ = nullptr;
  std::vector<Variable*> accumulators_;
};

std::vector<Value> digitsOf(const Value& number, const std::vector<Interval>& ranges) {
  std::vector<Value> digits;
  Value rest = number;
  for (std::size_t at = ranges.size(); at-- > 0;) {
    const Value length = maximum(ranges[at].length(), 1);
    digits.insert(digits.begin(), ranges[at].lower + (at == 0 ? rest : rest % length));
    rest = rest / length;
  }
  return digits;
}

Value volumeOf(const std::vector<Interval>& ranges) {
  Value volume = 1;
  for (const Interval& range : ranges)
    volume = saturatingProduct(volume, maximum(range.length(), 0));
  return volume;
}

std::optional<RegisterBlocks> RegisterBlocks::plan(const Contraction& contraction,
                                                   const Constraints& domain,
                                                   const Machine* machine) {
  RegisterBlocks blocks(contraction);
  if (!blocks.analyze(domain)) return std::nullopt;
  blocks.chooseSizes(machine);
  return blocks;
}

bool RegisterBlocks::analyze(const Constraints& domain) {
  const Builder b(contraction_.update);
  std::vector<Variable*> indices = {contraction_.row->index(), contraction_.column->index()};
  for (const For* sum : contraction_.sums) indices.push_back(sum->index());
  const auto shadowOn = [&](const std::vector<Variable*>& kept, const Constraints& context) {
    std::vector<Variable*> others = indices;
    std::erase_if(others, [&](Variable* index) { return std::ranges::count(kept, index) > 0; });
    auto shadow = projectOut(domain, others, context);
    if (shadow) {
      std::erase_if(*shadow, [&](const Polynomial& constraint) {
        const bool isFixed =
            std::ranges::none_of(kept, [&](Variable* index) { return constraint.mentions(index); });
        if (isFixed && std::ranges::count(onParameters_, constraint) == 0)
          onParameters_.push_back(constraint);
        return isFixed;
      });
    }
    return shadow;
  };
  Constraints box;
  for (Variable* index : indices) {
    const auto shadow = shadowOn({index}, {});
    const auto range = shadow ? boundsOf(index, *shadow) : std::nullopt;
    if (!range) return false;
    box_.push_back(*range);
    box = box + *shadow;
  }
  for (const Polynomial& constraint : domain) {
    const auto count =
        std::ranges::count_if(indices, [&](Variable* index) { return constraint.mentions(index); });
    const bool isSteep = std::ranges::any_of(
        indices, [&](Variable* index) { return std::abs(constraint.slopeOf(index)) > 1; });
    const bool bendsSums = count > 1 && indices.size() > 3;
    if (isSteep || count > 2 || bendsSums) return false;
  }
  const auto pair = [&](Variable* first, Variable* second, Constraints& out) {
    out = shadowOn({first, second}, box).value_or(Constraints());
    return std::ranges::all_of(out, [&](const Polynomial& constraint) {
      return std::abs(constraint.slopeOf(first)) == 1 && std::abs(constraint.slopeOf(second)) == 1;
    });
  };
  if (indices.size() == 3) {
    term_ = indices[2];
    sumIndices_.emplace_back(term_, term_);
    return pair(indices[0], indices[1], rowAndColumn_) && pair(indices[0], term_, rowAndTerm_) &&
           pair(indices[1], term_, columnAndTerm_);
  }
  term_ = b.variable("term");
  const std::vector<Interval> sums(box_.begin() + 2, box_.end());
  const std::vector<Value> digits = digitsOf(term_, sums);
  for (std::size_t at = 0; at < sums.size(); ++at)
    sumIndices_.emplace_back(indices[2 + at], digits[at]);
  box_ = {box_[0], box_[1], {b.integer(0), volumeOf(sums)}};
  return true;
}

void RegisterBlocks::chooseSizes(const Machine* machine) {
  const std::int64_t bytes = bitsOf(contraction_.update->type()) / 8;
  const std::int64_t rowOperands = std::ssize(contraction_.rowOperands);
  const std::int64_t columnOperands = std::ssize(contraction_.columnOperands);
  lanes_ = machine->vectorBytes() / bytes;
  vectors_ = machine->vectorRegisters() >= 32 && columnOperands == 1 ? 3 : 2;
  // The accumulators get the registers that the operands and one temporary leave.
  const std::int64_t free =
      machine->vectorRegisters() - (vectors_ * columnOperands) - rowOperands - 1;
  rows_ = free / vectors_ >= 8 ? 8 : free / vectors_ >= 6 ? 6 : free / vectors_ >= 4 ? 4 : 2;
  mostTerms_ =
      std::clamp<std::int64_t>(machine->level1Bytes() / 3 / (rows_ * rowOperands * bytes), 64, 256);
  const std::int64_t panelBytes = mostTerms_ * blockColumns() * columnOperands * bytes;
  mostColumns_ =
      std::max<std::int64_t>(machine->level2Bytes() / 2 / panelBytes, 2) * blockColumns();
}

Statements RegisterBlocks::emit(const Interval& rows, const Interval& columns,
                                const Interval& terms, const Value& columnLimit,
                                const Value& termLimit, Scratch& scratch) const {
  const Builder b(contraction_.update);
  Statements out;
  Value isAny = allHold(onParameters_, contraction_.update->arena());
  const auto named = [&](const std::string& name, const Interval& range) {
    const Value lower = b.let(out, name + "_lower", range.lower);
    const Value upper = b.let(out, name + "_upper", range.upper);
    isAny = both(isAny, less(lower, upper));
    return Interval{lower, upper};
  };
  const Interval down = named("row", rows);
  const Interval across = named("column", columns);
  const Interval along = named("term", terms);
  out.push_back(
      b.when(isAny, BlockEmitter(*this, along).run(down, across, columnLimit, termLimit, scratch)));
  return out;
}

}  // namespace weft
