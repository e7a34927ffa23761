#include "transform/parallel/reductions.h"

#include "analysis/dataflow/liveness.h"
#include "analysis/effects/library.h"
#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

using enum BinaryOp;
using enum CarriedScalar::Use;

// The same for any number of threads, so that regrouped sums are too.
constexpr int kChunks = 128;

std::vector<VariableRef*> usesOf(const Node* tree, const Variable* variable, Role role) {
  std::vector<VariableRef*> uses = collect<VariableRef>(tree);
  std::erase_if(
      uses, [&](VariableRef* use) { return use->variable() != variable || roleOf(use) != role; });
  return uses;
}

/// The one operation on the way from a read of a variable up to its assignment, or None.
BinaryOp operationAbove(const VariableRef* read) {
  const Type* type = read->type();
  BinaryOp found = None;
  const Node* node = read;
  for (; is<Binary, Convert>(node->parent()); node = node->parent()) {
    const Type* through = as<Expr>(node->parent())->type();
    const bool keepsLowBits =
        is<IntegerType>(type) && is<IntegerType>(through) && bitsOf(through) >= bitsOf(type);
    if (!keepsLowBits && through != unqualified(read->type())) return None;
    const auto* step = as<Binary>(node->parent());
    if (step == nullptr) continue;
    const BinaryOp op = step->op() == Subtract && step->left() == node ? Add : step->op();
    const bool canRegroup = op == Add || op == Multiply || (op >= BitAnd && op <= BitXor);
    if (!canRegroup || (found != None && found != op)) return None;
    found = op;
  }
  const auto* assign = as<Assign>(node->parent());
  const bool isUpdate = assign && variableOf(assign->target()) == read->variable() &&
                        usesOf(assign, read->variable(), Role::Read).size() == 1;
  return isUpdate ? found : None;
}

/// The ordering by which `if (x op v) { ...; v = x; ... }` replaces v, or None.
BinaryOp orderingAround(const VariableRef* read) {
  const auto* test = as<Binary>(read->parent());
  const auto* branch = test ? as<If>(test->parent()) : nullptr;
  if (!branch || test->op() < Less || test->op() > GreaterEqual ||
      !branch->whenFalse()->statements().empty())
    return None;
  const Expr* candidate = test->left() == read ? test->right() : test->left();
  const Statements body = branch->whenTrue()->statements();
  const bool replaces = std::ranges::any_of(body, [&](const Stmt* stmt) {
    const Assign* assign = assignmentOf(stmt);
    return assign && variableOf(assign->target()) == read->variable() &&
           equalTrees(assign->value(), candidate);
  });
  const bool onlySetsScalars = std::ranges::all_of(body, [&](const Stmt* stmt) {
    return assignmentOf(stmt) && variableOf(assignmentOf(stmt)->target());
  });
  // A chunk takes the branch more often than the whole loop would, so that must not show.
  const bool isQuiet = std::ranges::all_of(body, [&](const Stmt* stmt) {
    const Expr* value = onlySetsScalars ? assignmentOf(stmt)->value() : nullptr;
    return value && (equalTrees(value, candidate) || isHarmless(value) || isLoad(value));
  });
  if (!replaces || !isQuiet || !isInvariant(candidate, changedVariables(branch))) return None;
  return test->left() == read ? mirrored(test->op()) : test->op();
}

/// Max or Min for a read in `v = fmax(v, x)` or its like, else None.
BinaryOp boundAround(const VariableRef* read) {
  const Node* call = read->parent();
  const auto* assign = as<Assign>(call->parent());
  if (!assign || variableOf(assign->target()) != read->variable() ||
      usesOf(call, read->variable(), Role::Read).size() != 1)
    return None;
  return isMathCall(call, "fmax") ? Max : isMathCall(call, "fmin") ? Min : None;
}

/// The operation that all reads of the variable agree on, if each goes with exactly one write.
BinaryOp agreedOperation(const For* loop, const Variable* variable,
                         BinaryOp (*operationAt)(const VariableRef*)) {
  const std::vector<VariableRef*> reads = usesOf(loop, variable, Role::Read);
  if (reads.empty() || reads.size() != usesOf(loop, variable, Role::Written).size()) return None;
  const BinaryOp op = operationAt(reads[0]);
  return std::ranges::all_of(reads,
                             [&](const VariableRef* read) { return operationAt(read) == op; })
             ? op
             : None;
}

/// Adds the extreme and its companions, unless one of those is used in any other way.
void addExtreme(const For* loop, Variable* extreme, BinaryOp op, std::vector<CarriedScalar>& out) {
  std::vector<const If*> branches;
  for (const VariableRef* read : usesOf(loop, extreme, Role::Read))
    branches.push_back(enclosing<If>(read));
  std::vector<CarriedScalar> found = {{extreme, Extreme, op}};
  for (const Stmt* stmt : branches[0]->whenTrue()->statements()) {
    Variable* companion = variableOf(assignmentOf(stmt)->target());
    if (companion != extreme) found.push_back({companion, Companion, None, extreme});
  }
  for (const CarriedScalar& scalar : found) {
    const auto setsIt = [&](const If* branch) {
      return changedVariables(branch).contains(scalar.variable) &&
             branch->whenTrue()->statements().size() == found.size();
    };
    if (isWithin(scalar.variable, loop) || !std::ranges::all_of(branches, setsIt) ||
        usesOf(loop, scalar.variable, Role::Written).size() != branches.size() ||
        (scalar.variable != extreme && !usesOf(loop, scalar.variable, Role::Read).empty())) {
      return;
    }
  }
  out.insert(out.end(), found.begin(), found.end());
}

bool isMagnitude(const Expr* value) {
  const Variable* variable = variableOf(value);
  if (variable && findNote(variable, "magnitude")) return true;
  return variable ? isMagnitude(onlyValueOf(variable)) : isMathCall(value, "fabs");
}

Value identityOf(BinaryOp op, Type* type) {
  if (op == Add && is<FloatType>(type))
    return Unary::make(type->arena(), type, UnaryOp::Negate, Value(0).typed(type));
  return Value(op == Multiply ? 1 : op == BitAnd ? -1 : 0).typed(type);
}

class Chunker {
 public:
  Chunker(For* loop, const std::vector<CarriedScalar>& scalars,
          const std::vector<ReducedArray>& arrays)
      : b_(loop), loop_(loop), chunk_(b_.variable("chunk")), merged_(b_.variable("chunk")) {
    for (const CarriedScalar& scalar : scalars) {
      if (scalar.use == Accumulated) addAccumulator(scalar);
      if (scalar.use == Bounded) addBounded(scalar.variable);
      if (scalar.use == Extreme || scalar.use == LastValue) addChosen(scalar, scalars);
    }
    for (const ReducedArray& array : arrays) addArray(array);
  }

  For* run(const ChunkImprover& improve) {
    const Value count = b_.let(before_, "count", maximum(tripsOf(loop_), 0));
    Variable* grain = b_.let(before_, "grain", b_.integer(1));
    const Value grains = b_.let(before_, "grains", (count + grain - 1) / grain);
    const Value chunks = b_.let(before_, "chunks", minimum(grains, mostChunks_));
    const auto startOf = [&](const Value& chunk) {
      return Value(loop_->lower()) + minimum(grains * chunk / chunks * grain, count);
    };
    Statements body = start_;
    const Value from = b_.let(body, "from", startOf(chunk_));
    const Value to = b_.let(body, "to", startOf(Value(chunk_) + 1));
    For* inner = loopLike(loop_, from, to, loop_->body()->statements());
    body.push_back(inner);
    body.insert(body.end(), finish_.begin(), finish_.end());
    For* result = b_.loop(chunk_, 0, chunks, body);
    result->setAnnotations(loop_->annotations());
    before_.insert(before_.end(), {result, b_.loop(merged_, 0, chunks, merge_)});
    replaceWithAll(loop_, before_);
    // A chunk should fill its vectors, and in a long loop several at a time.
    if (const std::int64_t width = improve ? improve(inner) : 1; width > 1) {
      cast<Declare>(grain->parent())
          ->setValue(choose(atLeast(count, 32 * width), b_.integer(4 * width), b_.integer(width)));
    }
    return result;
  }

 private:
  /// A variable of each chunk, and its value for the chunk that is being merged.
  std::pair<Variable*, Value> perChunk(const std::string& name, const Value& initial) {
    Variable* own = b_.let(start_, name, initial);
    Variable* all = b_.variable(name + "_of_chunk", arrayOf(own->type(), kChunks));
    before_.push_back(b_.declare(all));
    finish_.push_back(b_.assign(Value(all)[chunk_], own));
    return {own, Value(all)[merged_]};
  }

  /// An element that no chunk changed is left alone, since the range may be wider than the array.
  void addArray(const ReducedArray& reduced) {
    Type* part = elementOf(reduced.copies->type());
    const auto copyFor = [&](Variable* chunk, const Value& position) {
      return Value(reduced.copies)[Value(chunk) * reduced.length + position];
    };
    start_.push_back(b_.loop("at", 0, reduced.length, [&](const Value& at) {
      return Statements{b_.assign(copyFor(chunk_, at), identityOf(reduced.op, part))};
    }));
    rewrite<Evaluate>(loop_, [&](const Evaluate* stmt) -> Stmt* {
      const Assign* update = assignmentOf(stmt);
      auto* place = update ? as<Index>(update->target()) : nullptr;
      if (place == nullptr || variableOf(place->base()) != reduced.array) return nullptr;
      const auto* step = cast<Binary>(update->value());
      const Value position = toIndex(place->subscripts()[0]) - reduced.first;
      const Value own = copyFor(chunk_, position);
      const Value amount = convert(part, step->right());
      Stmt* result = b_.assign(own, binary(step->op(), clone(own.get()), amount));
      if (!reduced.isGuess) return result;
      const Value outside = b_.intrinsic(IntrinsicOp::AddAtomically, VoidType::make(part->arena()),
                                         {addressOf(place), step->op() == Add ? amount : -amount});
      return b_.when(both(atLeast(position, 0), less(position, reduced.length)), {result},
                     {b_.evaluate(outside)});
    });
    merge_.push_back(b_.loop("at", 0, reduced.length, [&](const Value& at) {
      const Value total = Value(reduced.array)[at + reduced.first];
      const Value result = copyFor(merged_, at);
      return Statements{b_.when(
          unequal(result, identityOf(reduced.op, part)),
          {b_.assign(total,
                     convert(total->type(), binary(reduced.op, convert(part, total), result)))})};
    }));
    mostChunks_ = kArrayChunks;
  }

  void addAccumulator(const CarriedScalar& scalar) {
    Variable* variable = scalar.variable;
    Type* type = variable->type();
    Type* part = accumulatorFor(type);
    const auto [own, result] = perChunk(variable->name(), identityOf(scalar.op, part));
    // With a total of its own, an iteration that counts in its inner loops can be a vector lane.
    Variable* target = own;
    if (is<IntegerType>(type) && depthOf(loop_) > 1) {
      Statements first;
      target = b_.let(first, variable->name(), identityOf(scalar.op, part));
      loop_->body()->statements()[0]->insertBefore(first[0]);
      loop_->body()->addToStatements(b_.assign(own, binary(scalar.op, own, target)));
    }
    for (const VariableRef* write : usesOf(loop_, variable, Role::Written)) {
      auto* update = cast<Assign>(write->parent());
      update->replaceWith(Assign::make(part->arena(), part, Value(target),
                                       accumulated(update->value(), variable, target)));
    }
    merge_.push_back(
        b_.assign(variable, convert(type, binary(scalar.op, convert(part, variable), result))));
  }

  void addBounded(Variable* variable) {
    Call* merge = clone(cast<Call>(usesOf(loop_, variable, Role::Read)[0]->parent()));
    const auto otherIn = [&](const Call* call) {
      return call->arguments()[variableOf(call->arguments()[0]) == variable ? 1 : 0];
    };
    const std::vector<VariableRef*> reads = usesOf(loop_, variable, Role::Read);
    const bool areMagnitudes =
        isMathCall(merge, "fmax") && std::ranges::all_of(reads, [&](const VariableRef* read) {
          return isMagnitude(otherIn(cast<Call>(read->parent())));
        });
    const Value none = Value(-1).typed(variable->type());
    const auto [own, result] = perChunk(variable->name(), areMagnitudes ? none : variable);
    otherIn(merge)->replaceWith(result);
    merge_.push_back(
        b_.when(areMagnitudes ? atLeast(result, 0) : b_.truth(true), {b_.assign(variable, merge)}));
    // Without NaNs and negative zeros, a comparison will do, and the host can make vectors of that.
    for (const VariableRef* read : areMagnitudes ? reads : std::vector<VariableRef*>()) {
      Statements steps;
      const Value raw = b_.let(steps, "size", otherIn(cast<Call>(read->parent())));
      Variable* size = b_.let(steps, "size", choose(equal(raw, raw), raw, none));
      size->addToAnnotations(Note::make(own->arena(), "magnitude", ""));
      steps.push_back(b_.when(less(own, size), {b_.assign(own, size)}));
      replaceWithAll(enclosing<Stmt>(read), steps);
    }
    own->addToAnnotations(Note::make(own->arena(), kPartialNote, ""));
    substitute(loop_, variable, own);
  }

  /// `value` with `own` for `variable`, and the operations between them done in its type.
  static Value accumulated(Expr* value, const Variable* variable, Variable* own) {
    if (variableOf(value) == variable) return own;
    if (!mentions(value, variable)) return convert(own->type(), value);
    if (const auto* conversion = as<Convert>(value))
      return accumulated(conversion->operand(), variable, own);
    const auto* step = cast<Binary>(value);
    return binary(step->op(), accumulated(step->left(), variable, own),
                  accumulated(step->right(), variable, own));
  }

  /// Each chunk starts from the incoming value, and says whether it replaced it. Merging applies
  /// the loop's own test, so ties and NaNs come out as they would have.
  void addChosen(const CarriedScalar& scalar, const std::vector<CarriedScalar>& all) {
    std::vector<CarriedScalar> members;
    std::ranges::copy_if(all, std::back_inserter(members), [&](const CarriedScalar& member) {
      return &member == &scalar || member.leader == scalar.variable;
    });
    // With copies of its own, an iteration that does more than one assignment can be a vector lane.
    if (depthOf(loop_) > 1 ||
        (scalar.use == LastValue && !usesOf(loop_, scalar.variable, Role::Read).empty())) {
      Statements first;
      Stmt* merge = choosing(members, [&](const std::string& name, const Value& initial) {
        // What the loop has so far is no input to the iteration, so that the value before it will
        // do.
        Variable* own = b_.let(
            first, name, variableOf(initial) ? Value(b_.let(before_, name, initial)) : initial);
        return std::pair(own, Value(own));
      });
      for (Stmt* stmt : first) loop_->body()->statements()[0]->insertBefore(stmt);
      loop_->body()->addToStatements(merge);
    }
    merge_.push_back(choosing(members, [&](const std::string& name, const Value& initial) {
      return perChunk(name, initial);
    }));
  }

  using CopyMaker = std::function<std::pair<Variable*, Value>(const std::string&, const Value&)>;

  /// Makes the loop work on copies of `members`. Returns the statement that merges them.
  Stmt* choosing(const std::vector<CarriedScalar>& members, const CopyMaker& makeCopy) {
    const Variable* leader = members[0].variable;
    Value wins = b_.truth(true);
    // A strict test shows by itself whether the copy was replaced.
    if (members[0].use != Extreme || (members[0].op != Less && members[0].op != Greater)) {
      const auto [isSet, wasSet] = makeCopy(leader->name() + "_is_set", b_.truth(false));
      for (const VariableRef* write : usesOf(loop_, leader, Role::Written))
        enclosing<Stmt>(write)->insertAfter(b_.assign(isSet, 1));
      wins = unequal(wasSet, 0);
    }
    Statements take;
    for (const CarriedScalar& member : members) {
      const auto [own, result] = makeCopy(member.variable->name(), member.variable);
      own->addToAnnotations(Note::make(own->arena(), kPartialNote, ""));
      substitute(loop_, member.variable, own);
      take.push_back(b_.assign(member.variable, result));
      if (member.use == Extreme) wins = both(wins, binary(member.op, result, member.variable));
    }
    return b_.when(wins, take);
  }

  Builder b_;
  For* loop_;
  Variable* chunk_;
  Variable* merged_;
  int mostChunks_ = kChunks;
  Statements before_;
  Statements start_;
  Statements finish_;
  Statements merge_;
};

}  // namespace

void exposeExtremes(For* loop) {
  const Builder b(loop);
  rewrite<Evaluate>(loop, [&](Evaluate* stmt) -> Stmt* {
    const Assign* assign = assignmentOf(stmt);
    const auto* select = assign ? as<Select>(assign->value()) : nullptr;
    Variable* variable = select && select->whenTrue() ? variableOf(assign->target()) : nullptr;
    if (variable == nullptr || isWithin(variable, loop)) return nullptr;
    if (variableOf(select->whenFalse()) == variable)
      return b.when(select->condition(), {b.assign(variable, select->whenTrue())});
    if (variableOf(select->whenTrue()) != variable) return nullptr;
    return b.when(logicalNot(select->condition()), {b.assign(variable, select->whenFalse())});
  });
}

bool takesOnlyMagnitudes(const For* loop, const Variable* variable) {
  return std::ranges::all_of(usesOf(loop, variable, Role::Written), [](const VariableRef* write) {
    return isMagnitude(cast<Assign>(write->parent())->value());
  });
}

BinaryOp accumulationOf(const For* loop, const Variable* variable) {
  const bool isNumber =
      is<IntegerType, FloatType>(variable->type()) && !isBoolean(variable->type());
  return isNumber ? agreedOperation(loop, variable, operationAbove) : None;
}

std::vector<CarriedScalar> carriedScalarsOf(const For* loop, bool mayReassociate) {
  const VariableSet changed = changedVariables(loop);
  std::vector<Variable*> candidates = freeVariables(loop);
  std::erase_if(candidates, [&](const Variable* variable) {
    return !changed.contains(variable) || !isScalar(variable->type());
  });
  std::vector<CarriedScalar> found;
  for (Variable* variable : candidates) {
    const BinaryOp ordering = agreedOperation(loop, variable, orderingAround);
    if (ordering != None) addExtreme(loop, variable, ordering, found);
  }
  for (Variable* variable : candidates) {
    if (std::ranges::count(found, variable, &CarriedScalar::variable) > 0) continue;
    const BinaryOp op = accumulationOf(loop, variable);
    if (op != None && (mayReassociate || is<IntegerType>(variable->type()))) {
      found.push_back({variable, Accumulated, op});
    } else if (agreedOperation(loop, variable, boundAround) != None) {
      found.push_back({variable, Bounded});
    } else if (!readsIncoming(loop->body(), variable)) {
      found.push_back({variable, LastValue});
    }
  }
  return found;
}

Type* accumulatorFor(Type* type) {
  if (is<FloatType>(type)) return unqualified(type);
  return integerType(type->arena(), std::max<std::int64_t>(bitsOf(type), 32), false);
}

For* splitIntoChunks(For* loop, const std::vector<CarriedScalar>& scalars,
                     const std::vector<ReducedArray>& arrays, const ChunkImprover& improve) {
  return Chunker(loop, scalars, arrays).run(improve);
}

}  // namespace weft
