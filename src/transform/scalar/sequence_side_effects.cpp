#include "transform/scalar/sequence_side_effects.h"

#include <fmt/core.h>

#include "analysis/dependence/access.h"
#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "analysis/visibility.h"
#include "cxx/cxx.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "support/text.h"
#include "transform/inline/call_order.h"
#include "transform/inline/expand_memory_call.h"
#include "transform/inline/inline_call.h"
#include "transform/scalar/avoid_branches.h"
#include "transform/scalar/structure_jumps.h"

namespace weft {
namespace {

constexpr std::size_t kMostInlinedNodes = 50000;
constexpr std::int64_t kMostLinks = 16;

/// Code that goes from record to record is costly to inline, and next to never parallel.
std::int64_t linksFollowedBy(const Function* function) {
  return std::ranges::count_if(collect<Member>(function), [](const Member* member) {
    const auto* target =
        as<RecordType>(is<PointerType>(member->type()) ? elementOf(member->type()) : nullptr);
    // C++ reaches plain arrays through references and containers.
    if (annotationOf<cxx::Reference>(member->field()) || isLibraryPart(member->field()))
      return false;
    return target && std::ranges::any_of(target->record()->fields(), is<PointerType>, &Field::type);
  });
}

void checkSupported(const Node* node) {
  const auto refuse = [&](const std::string& reason, const std::string& remedy = "") {
    throw Obstacle{reason, remedy, positionOf(node)};
  };
  if (const auto* opaque = as<OpaqueStmt>(node)) refuse("it holds " + opaque->description());
  if (const auto* opaque = as<OpaqueExpr>(node)) refuse("it holds " + opaque->description());

  if (is<Assembly, NextArgument, ComputedGoto, LabelAddress, Versioned, For>(node) ||
      isForeign(node)) {
    refuse(fmt::format("it holds a construct that Weft does not move ({})", node->kind().name));
  }
  const Variable* variable = is<Variable>(node) ? as<Variable>(node) : variableOf(node);
  if (variable != nullptr && (variable->isSpecial() || (variable == node && variable->isStatic() &&
                                                        !isConstantTable(variable)))) {
    refuse(fmt::format("'{}' is not an ordinary variable", variable->name()));
  }
  const auto* expr = as<Expr>(node);
  if (expr == nullptr) return;
  const Type* type = expr->type();
  if (type->isVolatile() || type->isAtomic()) {
    refuse(fmt::format("'{}' is volatile or atomic", spell(expr)),
           "copy it to an ordinary variable before the loop");
  }
  const bool isWideField = is<Member>(node) && as<Member>(node)->field()->bitWidth() > 32;
  if (is<VectorType, OpaqueType, ComplexType>(type) || isWideField ||
      (is<FloatType>(type) && bitsOf(type) != 32 && bitsOf(type) != 64)) {
    refuse(fmt::format("'{}' has a type that Weft does not move between threads", spell(expr)));
  }
}

Obstacle unfollowed(const Goto* jump) {
  return {fmt::format("it jumps to '{}'", replaceAll(jump->label()->name(), "label_", "")), "",
          positionOf(jump)};
}

class Sequencer {
 public:
  Sequencer(const Block* root, FileSet* files)
      : arena_(root->arena()),
        b_(arena_),
        root_(root),
        files_(files),
        changed_(changedVariables(root)),
        escapes_(root) {}

  Statements lower(const Block* block) {
    Statements out;
    for (Stmt* stmt : block->statements()) add(stmt, out);
    return withoutLabels(out);
  }

  /// Makes the variables that `tree` declares Weft's own.
  void admit(Node* tree) {
    for (const Label* label : collect<Label>(tree)) labels_.insert(label);
    for (Variable* variable : collect<Variable>(tree)) {
      if (variable->isStatic() && isConstantTable(variable)) {
        variable->parent()->detach();
        variable->setLinkage(Linkage::Internal);
        files_->addToSymbols(variable);
      } else if (!variable->isStatic()) {
        variable->setIsRestrict(false);
        variable->setType(unqualified(variable->type()));
      }
      variable->setIsHidden(true);
    }
  }

 private:
  /// Looks at all of `tree` but the branches and bodies, which get their own turn.
  static void checkOwnParts(const Node* tree) {
    walk(tree, [&](Node* node) {
      const auto* select = as<Select>(node->parent());
      const bool isApart =
          is<Stmt>(node) || (select && is<VoidType>(select->type()) && node != select->condition());
      if (isApart && node != tree) return false;
      checkSupported(node);
      return true;
    });
  }

  /// Runs `lower` for a branch. If that meets an obstacle, requires the branch not to be taken.
  Statements lowerOrAvoid(const Node* branch, const Value& isTaken, Statements& out,
                          const std::function<Statements()>& lower) {
    const bool endsAll = isFatal(branch);
    const std::size_t depth = calls_.size();
    try {
      return lower();
    } catch (const Obstacle& obstacle) {
      const bool dependsOnData = findNode(isTaken, [](Node* node) {
        const auto* element = as<Index>(node);
        return is<Call>(node) || (element && !is<IntConstant>(element->subscripts()[0]));
      });
      if (dependsOnData || (!endsAll && !isInvariant(isTaken, changed_))) throw;
      calls_.resize(depth);
      out.push_back(avoidBranch(clone(isTaken.get()), {obstacle, endsAll}));
      return {};
    }
  }

  void addIf(const If* branch, Statements& out) {
    Expr* condition = value(branch->condition(), out);
    const auto side = [&](const Block* block, const Value& isTaken) {
      return lowerOrAvoid(block, isTaken, out, [&] { return lower(block); });
    };
    const std::size_t first = out.size();
    const Statements whenTrue = side(branch->whenTrue(), condition);
    const Statements whenFalse = side(branch->whenFalse(), logicalNot(clone(condition)));
    // One of the two is always taken.
    if (out.size() == first + 2)
      throw Obstacle(avoidedBranchOf(cast<Require>(out[first])).value().obstacle);
    out.push_back(b_.when(condition, whenTrue, whenFalse));
  }

  void add(Stmt* stmt, Statements& out) {
    checkOwnParts(stmt);
    const std::size_t first = out.size();
    if (const auto* block = as<Block>(stmt)) {
      for (Stmt* part : block->statements()) add(part, out);
    } else if (const auto* evaluate = as<Evaluate>(stmt)) {
      discard(evaluate->expression(), out);
    } else if (auto* declare = as<Declare>(stmt)) {
      if (declare->value()) declare->setValue(value(declare->value(), out));
      if (declare->value() && annotationOf<cxx::Reference>(declare->variable()))
        declare->setValue(withSettledPlace(declare->value(), out));
      out.push_back(declare);
    } else if (const auto* branch = as<If>(stmt)) {
      addIf(branch, out);
    } else if (findNote(stmt, kOnceNote) && stmt->parent() != root_) {
      add(stmt->blocks()[0], out);
    } else if (auto* loop = as<Loop>(stmt)) {
      addLoop(loop, out);
    } else if (const auto* choice = as<Switch>(stmt)) {
      const Value chosen = b_.let(out, "choice", value(choice->value(), out));
      append(out, withoutJumps(lower(switchAsBranches(choice, chosen)), Break::kKind));
    } else if (auto* exit = as<Return>(stmt)) {
      addReturn(exit, out);
    } else if (const auto* jump = as<Goto>(stmt); jump && !labels_.contains(jump->label())) {
      throw unfollowed(jump);
    } else if (is<Case>(stmt)) {
      throw Obstacle{"a switch jumps into it", "", positionOf(stmt)};
    } else if (!is<DeclareType>(stmt)) {
      out.push_back(stmt);
    }
    for (Stmt* made : std::span(out).subspan(first)) {
      if (made->source().file == nullptr) made->setSource(stmt->source());
    }
  }

  static void append(Statements& out, const Statements& more) {
    out.insert(out.end(), more.begin(), more.end());
  }

  Statements withoutJumps(const Statements& statements, const Kind& kind) {
    Statements out;
    Block* block = b_.block(statements);
    structureJumps(
        block, [&](const Node* node) { return &node->kind() == &kind; },
        b_.let(out, "left", b_.truth(false)));
    append(out, block->statements());
    return out;
  }

  void addReturn(Return* exit, Statements& out) {
    if (calls_.empty()) throw Obstacle{"it can return early", "", positionOf(exit)};
    Variable* result = calls_.back().result;
    if (exit->value() && result) {
      out.push_back(b_.assign(result, withSettledPlace(value(exit->value(), out), out)));
    } else if (exit->value()) {
      discard(exit->value(), out);
    }
    out.push_back(Return::make(arena_, nullptr));
  }

  void addLoop(Loop* loop, Statements& out) {
    for (Stmt* stmt : loop->setup()) add(stmt, out);
    Statements body = withoutJumps(lower(loop->body()), Continue::kKind);
    if (loop->step()) discard(loop->step(), body);
    const bool breaks = std::ranges::any_of(body, holds<Break>);
    Expr* condition = loop->condition() ? loop->condition() : b_.truth(true).get();
    Statements after;
    if (!loop->testsFirst()) {
      condition = breaks && !isPure(condition) ? testInVariable(condition, out, body, false)
                                               : value(condition, body);
    } else if (Assign* update = breaks ? nullptr : onlyUpdateIn(condition)) {
      // `while (n--)` tests the old value, and updates whether or not it goes on.
      Statements first;
      discard(clone(update), first);
      discard(clone(update), after);
      body.insert(body.begin(), first.begin(), first.end());
      Expr* tested = update->yieldsOldValue()
                         ? update->target()
                         : updatedValue(update, update->target(), update->value());
      condition = update == condition ? tested : (update->replaceWith(tested), condition);
    } else if (Statements first; !isPure(condition)) {
      Expr* inlined = value(clone(condition), first);
      condition = first.empty() ? inlined : testInVariable(condition, out, body, true);
    }
    auto* result = Loop::make(arena_, condition, b_.block(body));
    result->setTestsFirst(loop->testsFirst());
    result->setAnnotations(loop->annotations());
    if (breaks) {
      Variable* flag = b_.let(out, "left", b_.truth(false));
      result->addToAnnotations(Note::make(arena_, "leaves early", ""));
      structureJumps(result->body(), is<Break>, flag);
      result->setCondition(both(equal(flag, 0), unequal(condition, 0)));
    }
    const bool runsOnce = !loop->testsFirst() && isConstant(condition, 0);
    append(out, runsOnce ? result->body()->statements() : Statements{result});
    append(out, after);
  }

  /// Evaluates a condition with side effects at the end of the body, and first before the loop.
  Expr* testInVariable(Expr* condition, Statements& before, Statements& body, bool testsFirst) {
    const Value initial = testsFirst ? unequal(value(clone(condition), before), 0) : b_.truth(true);
    Variable* test = b_.let(before, "test", initial);
    body.push_back(b_.assign(test, unequal(value(condition, body), 0)));
    return Value(test);
  }

  /// The update of a variable that is the only side effect in a comparison.
  static Assign* onlyUpdateIn(Expr* condition) {
    const std::vector<Assign*> updates = collect<Assign>(condition);
    const bool isPlain = updates.size() == 1 && updates[0]->op() != BinaryOp::None &&
                         variableOf(updates[0]->target()) && is<IntConstant>(updates[0]->value()) &&
                         findNode(condition, [](Node* node) {
                           const auto* operation = as<Binary>(node);
                           return is<Call, Select, BlockExpr>(node) ||
                                  (operation && operation->op() >= BinaryOp::And);
                         }) == nullptr;
    return isPlain ? updates[0] : nullptr;
  }

  void discard(Expr* expr, Statements& out) {
    const SourceRange source = expr->source();
    if (auto* assign = as<Assign>(expr)) {
      assignment(assign, false, out);
    } else if (const Binary* comma = asBinary(expr, BinaryOp::Comma)) {
      discard(comma->left(), out);
      discard(comma->right(), out);
    } else if (const auto loop = is<Call>(expr) ? expandMemoryCall(as<Call>(expr)) : std::nullopt) {
      append(out, *loop);
    } else if (isLibraryCall(expr, {"free"}) &&
               std::ranges::all_of(as<Call>(expr)->arguments(), isPure)) {
      out.push_back(b_.evaluate(expr));
    } else if (is<Convert>(expr)) {
      discard(as<Convert>(expr)->operand(), out);
    } else if (Expr* rest = value(expr, out); rest && holds<Call>(rest)) {
      b_.let(out, "unused", rest);
    }
    if (!out.empty() && out.back()->source().file == nullptr) out.back()->setSource(source);
  }

  /// Appends the side effects of `expr` to `out`. Returns the rest, or null if it has no value.
  Expr* value(Expr* expr, Statements& out) {
    if (isPure(expr) && !is<VoidType>(expr->type()) && !findNode(expr, isComma) &&
        !holds<cxx::Materialize>(expr))
      return expr;
    if (const auto* temporary = as<cxx::Materialize>(expr))
      return Value(b_.let(out, "temporary", value(temporary->value(), out)));
    if (auto* assign = as<Assign>(expr)) return assignment(assign, true, out);
    if (isLibraryCall(expr, {"malloc", "calloc"})) return allocation(as<Call>(expr), out);
    if (auto* call = as<Call>(expr); call && !mathFunctionOf(call)) return inlineCall(call, out);
    if (const auto* select = as<Select>(expr)) return selection(select, out);
    if (const auto* block = as<BlockExpr>(expr)) return blockValue(block, out);
    if (is<Convert>(expr) && is<VoidType>(expr->type())) return discard(expr, out), nullptr;
    if (isComma(expr))
      return discard(as<Binary>(expr)->left(), out), value(as<Binary>(expr)->right(), out);
    if (const auto* test = as<Binary>(expr);
        test && (test->op() == BinaryOp::And || test->op() == BinaryOp::Or)) {
      return shortCircuit(test, out);
    }
    const std::vector<Initializer*> parts =
        is<Aggregate>(expr) ? as<Aggregate>(expr)->initializers() : std::vector<Initializer*>();
    for (Initializer* part : parts) part->setValue(value(part->value(), out));
    for (Expr* operand : expr->operands()) {
      Expr* pure = value(operand, out);
      if (pure == nullptr) throw Obstacle{"it uses a value of type void", "", positionOf(expr)};
      operand->replaceWith(pure);
    }
    return expr;
  }

  static bool isComma(const Node* node) {
    return asBinary(as<Expr>(node), BinaryOp::Comma) != nullptr;
  }

  static Expr* updatedValue(const Assign* update, Expr* target, Expr* amount) {
    Type* type = update->operationType();
    const bool isShift =
        update->op() == BinaryOp::ShiftLeft || update->op() == BinaryOp::ShiftRight;
    auto* result =
        Binary::make(type->arena(), unqualified(type), update->op(), convert(type, clone(target)),
                     isShift || is<PointerType>(type) ? Value(amount) : convert(type, amount));
    result->setWraps(update->wraps());
    return convert(target->type(), result);
  }

  Expr* assignment(Assign* assign, bool isUsed, Statements& out) {
    const bool racesWithCall =
        is<Expr>(assign->parent()) && !isComma(assign->parent()) &&
        (!variableOf(assign->target()) || variableOf(assign->target())->isStatic()) &&
        enclosing<Stmt>(assign) &&
        std::ranges::any_of(collect<Call>(enclosing<Stmt>(assign)), [&](Call* call) {
          return !mathFunctionOf(call) && !isWithin(call, assign) && !isWithin(assign, call) &&
                 enclosing<Stmt>(call) == enclosing<Stmt>(assign);
        });
    if (racesWithCall) throw unordered(assign, spell(assign->target()));
    Expr* stored = value(assign->value(), out);
    Expr* target = value(assign->target(), out);
    Expr* result = nullptr;
    if (isUsed && assign->yieldsOldValue()) result = Value(b_.let(out, "old", target));
    if (assign->op() != BinaryOp::None) stored = updatedValue(assign, target, stored);

    if (isUsed && result == nullptr) {
      result = variableOf(target) || isBitField(target)
                   ? target
                   : stored = Value(b_.let(out, "value", stored));
    }
    out.push_back(b_.assign(target, stored));
    return result;
  }

  static Obstacle unordered(const Node* node, const std::string& name) {
    return {
        fmt::format("C leaves open when the effects of '{}' happen within its expression", name),
        "give it a statement of its own", positionOf(node)};
  }

  Expr* allocation(const Call* call, Statements& out) {
    Value bytes = b_.integer(1);
    for (Expr* factor : call->arguments())
      bytes = saturatingProduct(bytes, toIndex(value(factor, out)));
    Type* byte = integerType(arena_, 8, false);
    Variable* block =
        b_.variable("memory", ArrayType::make(arena_, byte, -1, b_.let(out, "bytes", bytes)));
    block->addToAnnotations(Note::make(arena_, kHeapNote, calleeOf(call)->name()));
    out.push_back(b_.declare(block));
    return convert(call->type(), convert(pointerTo(byte), block));
  }

  Expr* selection(const Select* select, Statements& out) {
    if (is<VoidType>(select->type()) && select->whenTrue()) {
      addIf(b_.when(select->condition(), {b_.evaluate(select->whenTrue())},
                    {b_.evaluate(select->whenFalse())}),
            out);
      return nullptr;
    }
    Expr* condition = value(select->condition(), out);
    if (select->whenTrue() == nullptr) condition = Value(b_.let(out, "first", condition));
    Statements yes;
    Statements no;
    Expr* first = select->whenTrue() ? value(select->whenTrue(), yes)
                                     : convert(select->type(), condition).get();
    Expr* second = value(select->whenFalse(), no);
    if (first && second && yes.empty() && no.empty())
      return Select::make(arena_, select->type(), condition, first, second);
    Variable* result = first && second ? b_.variable("chosen", select->type()) : nullptr;
    if (result != nullptr) {
      out.push_back(b_.declare(result));
      yes.push_back(b_.assign(result, first));
      no.push_back(b_.assign(result, second));
    }
    out.push_back(b_.when(condition, yes, no));
    return result ? Value(result).get() : nullptr;
  }

  Expr* shortCircuit(const Binary* test, Statements& out) {
    Expr* left = value(test->left(), out);
    Statements more;
    Expr* right = value(test->right(), more);
    if (more.empty()) return Binary::make(arena_, test->type(), test->op(), left, right);
    Variable* result = b_.let(out, "test", unequal(left, 0));
    more.push_back(b_.assign(result, unequal(right, 0)));
    out.push_back(
        b_.when(test->op() == BinaryOp::And ? unequal(result, 0) : equal(result, 0), more));
    return Value(result);
  }

  Expr* blockValue(const BlockExpr* block, Statements& out) {
    Statements parts = block->body()->statements();
    const auto* last =
        is<VoidType>(block->type()) || parts.empty() ? nullptr : as<Evaluate>(parts.back());
    for (Stmt* part : parts) {
      if (part != last) add(part, out);
    }
    if (last != nullptr) checkOwnParts(last);
    return last ? Value(b_.let(out, "value", value(last->expression(), out))).get() : nullptr;
  }

  Expr* inlineCall(Call* call, Statements& out) {
    const Function* callee = inlinableCallee(call);
    if (std::ranges::count(calls_, callee, &ActiveCall::callee) > 0) {
      throw Obstacle{fmt::format("it calls '{}', which is recursive", callee->name()), "",
                     positionOf(call)};
    }
    inlinedNodes_ += collect<Expr>(callee).size();
    if (inlinedNodes_ > kMostInlinedNodes) {
      throw Obstacle{fmt::format("it calls '{}', which is too large to inline", callee->name()), "",
                     positionOf(call)};
    }
    links_ += linksFollowedBy(callee);
    if (links_ > kMostLinks) {
      throw Obstacle{fmt::format("it calls '{}', which follows too many pointers", callee->name()),
                     "", positionOf(call)};
    }
    if (orderMatters(call, escapes_)) throw unordered(call, callee->name());
    for (Expr* argument : call->arguments()) argument->replaceWith(value(argument, out));
    if (Expr* result = inlineAsExpression(call)) return checkOwnParts(result), value(result, out);

    Variable* result = is<VoidType>(call->type())
                           ? nullptr
                           : b_.variable(callee->name() + "_result", call->type());
    if (result != nullptr) out.push_back(b_.declare(result));
    Block* body = bodyForCall(callee, call->arguments());
    admit(body);
    calls_.push_back({callee, result});
    const bool entersLibrary =
        annotationOf<cxx::LibraryText>(callee) &&
        (calls_.size() == 1 || !annotationOf<cxx::LibraryText>(calls_.end()[-2].callee));
    try {
      append(out, withoutJumps(lower(body), Return::kKind));
    } catch (const Obstacle& obstacle) {
      if (!entersLibrary) throw;
      throw Obstacle{fmt::format("it calls '{}', and there {}", callee->name(), obstacle.reason),
                     "", positionOf(call)};
    }
    calls_.pop_back();
    return result ? Value(result).get() : nullptr;
  }

  struct ActiveCall {
    const Function* callee;
    Variable* result;
  };

  Arena& arena_;
  Builder b_;
  const Block* root_;
  FileSet* files_;
  VariableSet changed_;
  Escapes escapes_;
  std::unordered_set<const Label*> labels_;
  std::vector<ActiveCall> calls_;
  std::size_t inlinedNodes_ = 0;
  std::int64_t links_ = 0;
};

}  // namespace

void sequenceSideEffects(Block* root, FileSet* files) {
  Sequencer sequencer(root, files);
  sequencer.admit(root);
  root->setStatements(sequencer.lower(root));
  if (const Node* jump = findNode(root, is<Goto>)) throw unfollowed(as<Goto>(jump));
}

}  // namespace weft
