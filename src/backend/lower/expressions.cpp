// Expressions, as values and as conditions.
#include "analysis/effects/library.h"
#include "analysis/profile/counts.nodes.h"
#include "backend/lower/lowerer.h"
#include "ir/constants.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {

using enum BinaryOp;

Lowerer::Datum Lowerer::value(const Expr* expr) {
  if (expr->source().file != nullptr) at_ = expr;
  Type* type = unqualified(expr->type());
  if (const auto known = constantOf(expr))
    return isSignedInteger(type) || bitsOf(type) <= 64
               ? number(type, *known)
               : convert(type, number(integer(64, false), *known));
  if (is<FloatType>(type) && formOf(type) == Form::Scalar &&
      is<FloatConstant, Convert, Unary, Call>(expr)) {
    if (const auto bits = bitsOfConstant(expr)) return {type, constant(modeOf(type), *bits)};
  }
  const bool isSpecial = is<Call>(expr) && is<FloatType>(type) && module_.isStatic(expr);
  if (is<FloatConstant>(expr) && is<ComplexType>(type) &&
      !is<FloatType>(as<ComplexType>(type)->element()))
    return assemble(type, [&](int at) {
      return number(as<ComplexType>(type)->element(),
                    at == 0 ? 0 : std::stol(as<FloatConstant>(expr)->literal()));
    });
  if (is<FloatConstant>(expr) || isSpecial)
    return load(
        behind(out_.compute(Op::Copy, out_.word, symbol(module_.useObject(expr, false))), type));
  if (is<VariableRef, Index, Member, Lanes, StringConstant, Temporary, Aggregate>(expr))
    return load(placeOf(expr));
  if (const auto* e = as<Binary>(expr)) return binary(e);
  if (const auto* e = as<Unary>(expr)) return unary(e);
  if (const auto* e = as<Assign>(expr)) return assign(e);
  if (const auto* e = as<Call>(expr)) return call(e);
  if (const auto* e = as<Select>(expr)) return select(e);
  if (const auto* e = as<Intrinsic>(expr)) return intrinsic(e);
  if (const auto* e = as<Convert>(expr)) return convert(type, value(e->operand()));
  if (const auto* e = as<Reinterpret>(expr)) return reinterpret(type, value(e->operand()));
  if (const auto* e = as<AddressOf>(expr)) return {type, addressOf(placeOf(e->place()))};
  if (const auto* e = as<FunctionRef>(expr))
    return {type, out_.compute(Op::Copy, out_.word, symbol(module_.use(e->function())))};
  if (const auto* e = as<LabelAddress>(expr))
    return {type, out_.compute(Op::Copy, out_.word, {Operand::Kind::Label, labelOf(e->label())})};
  if (const auto* e = as<NextArgument>(expr)) return nextArgument(listOf(e->list()), type);
  if (const auto* e = as<Splat>(expr))
    return convert(type, convert(laneOf(type), value(e->scalar())));
  if (const auto* e = as<BlockExpr>(expr)) {
    const std::vector<Stmt*> all = e->body()->statements();
    const auto* last = all.empty() || is<VoidType>(type) ? nullptr : as<Evaluate>(all.back());
    const Exits exits = exits_;
    for (const Stmt* stmt : std::span(all).first(all.size() - (last ? 1 : 0)))
      statement(stmt, exits);
    exits_ = exits;
    return last ? copyOf(convert(type, value(last->expression()))) : Datum{type};
  }
  refuseConstruct(expr, is<OpaqueExpr>(expr) ? as<OpaqueExpr>(expr)->description()
                                             : std::string(expr->kind().name));
}

/// One that later assignments leave alone.
Lowerer::Datum Lowerer::copyOf(const Datum& datum) {
  const Place holder = holderFor(datum.type);
  store(holder, datum);
  return load(holder);
}

Lowerer::Datum Lowerer::truthOf(const std::function<void(int)>& jumpIfFalse) {
  Type* type = intType(arena_);
  return choose(
      type, jumpIfFalse, [&] { return number(type, 1); }, [&] { return number(type, 0); });
}

Lowerer::Datum Lowerer::binary(const Binary* binary) {
  Type* type = unqualified(binary->type());
  if (binary->op() == Comma) return value(binary->left()), value(binary->right());
  if (binary->op() == And || binary->op() == Or)
    return convert(type, truthOf([&](int no) { jumpIf(binary, false, no); }));
  // gcc works in the width of such a field, and Clang, which gave the types, does not.
  for (const Expr* side : binary->op() <= ShiftLeft ? binary->operands() : std::vector<Expr*>()) {
    const Expr* bare =
        is<Convert>(side) && as<Convert>(side)->isImplicit() ? side->operands()[0] : side;
    const std::int64_t width = isBitField(bare) ? as<Member>(bare)->field()->bitWidth() : 0;
    if (width > 32 && width < bitsOf(bare->type()) && !isSignedInteger(bare->type()))
      refuseConstruct(binary, "arithmetic on a bit-field of over 32 bits");
  }
  Datum left = value(binary->left());
  if (holds<BlockExpr>(binary->right())) left = copyOf(left);
  return operate(binary->op(), type, left, value(binary->right()), binary->wraps());
}

Lowerer::Datum Lowerer::unary(const Unary* unary) {
  Type* type = unqualified(unary->type());
  if (unary->op() >= UnaryOp::Real && is<ComplexType>(unary->operand()->type()))
    return load(placeOf(unary));
  const Datum operand = value(unary->operand());
  switch (unary->op()) {
    case UnaryOp::Negate: return negate(operand);
    case UnaryOp::Not:
      return convert(type, operate(Equal, intType(arena_), operand, number(operand.type, 0)));
    case UnaryOp::Imaginary: return number(type, 0);
    case UnaryOp::Complement:
      if (is<ComplexType>(type))
        return assemble(type, [&](int at) {
          return at == 0 ? partOf(operand, 0) : negate(partOf(operand, 1));
        });
      if (formOf(type) == Form::Scalar && bitsOf(laneOf(type)) >= 32)
        return {type, out_.compute(Op::Complement, modeOf(type), operand.low)};
      return operate(BitXor, operand, -1);
    default: return operand;
  }
}

Lowerer::Datum Lowerer::assign(const Assign* assign) {
  Type* type = unqualified(assign->target()->type());
  if (assign->target()->type()->isAtomic() && assign->op() != None)
    refuseConstruct(assign, "an atomic update");
  // As gcc does, it finds the place before it calls a function for the value, unless it is an
  // update.
  const bool isValueFirst = assign->op() != None || !is<Call>(assign->value());
  std::optional<Datum> result = isValueFirst ? std::optional(value(assign->value())) : std::nullopt;
  if (result && !isPure(assign->target())) result = copyOf(*result);
  const Place place = placeOf(assign->target());
  if (!result) result = value(assign->value());
  std::optional<Datum> old;
  if (assign->op() != None) {
    old = assign->yieldsOldValue() ? copyOf(load(place)) : load(place);
    Type* operation = unqualified(assign->operationType());
    const bool keepsType =
        is<PointerType>(operation) || assign->op() == ShiftLeft || assign->op() == ShiftRight;
    result = operate(assign->op(), operation, convert(operation, *old),
                     keepsType ? *result : convert(operation, *result), assign->wraps());
  }
  result = convert(type, *result);
  store(place, *result);
  if (assign->yieldsOldValue()) return *old;
  if (place.isRegister) return load(place);
  if (place.bitField == nullptr || isBoolean(type)) return *result;
  Type* whole = integer(std::max<std::int64_t>(bitsOf(type), 32), isSignedInteger(type));
  const std::int64_t spare = bitsOf(whole) - place.bitField->bitWidth();
  return convert(type,
                 operate(ShiftRight, operate(ShiftLeft, convert(whole, *result), spare), spare));
}

Lowerer::Datum Lowerer::select(const Select* select) {
  Type* type = unqualified(select->type());
  if (is<VectorType>(select->condition()->type())) {
    const Datum mask = value(select->condition());
    const Datum yes = reinterpret(mask.type, value(select->whenTrue()));
    const Datum no = reinterpret(mask.type, value(select->whenFalse()));
    return reinterpret(
        type, operate(BitXor, mask.type, no,
                      operate(BitAnd, mask.type, mask, operate(BitXor, mask.type, yes, no))));
  }
  const auto side = [&](const Expr* expr) { return [=, this] { return value(expr); }; };
  if (const auto known = constantOf(select->condition());
      known && select->whenTrue() && !holds<Label>(select))
    return convert(type, value(*known != 0 ? select->whenTrue() : select->whenFalse()));
  if (select->whenTrue())
    return choose(
        type, [&](int no) { jumpIf(select->condition(), false, no); }, side(select->whenTrue()),
        side(select->whenFalse()));
  const Datum first = value(select->condition());
  return choose(
      type, [&](int no) { compare(Equal, first, number(first.type, 0), true, no); },
      [&] { return first; }, side(select->whenFalse()));
}

void Lowerer::jumpIf(const Expr* condition, bool truth, int label, int likelihood) {
  jumpByParts(condition, truth, label, likelihood);
  const auto* seen = annotationOf<profile::Outcomes>(condition);
  if (seen == nullptr) return;
  const auto [yes, no] = std::pair(seen->whenTrue(), seen->whenFalse());
  weighLastBranch(truth ? yes : no, truth ? no : yes);
}

void Lowerer::weighLastBranch(double taken, double notTaken) {
  quads::Quad& last = procedure_.steps.back();
  if (last.op == Op::Branch && taken + notTaken > 0)
    last.weights = {static_cast<float>(taken), static_cast<float>(notTaken)};
}

void Lowerer::jumpByParts(const Expr* condition, bool truth, int label, int likelihood) {
  const auto* test = as<Binary>(condition);
  const auto* negation = as<Unary>(condition);
  const auto* hint = as<Call>(condition);
  if (negation && negation->op() == UnaryOp::Not)
    return jumpIf(negation->operand(), !truth, label, likelihood);
  if (is<Convert>(condition) &&
      (holdsAllOf(condition->type(), condition->operands()[0]->type()) ||
       isBoolean(condition->type())) &&
      !is<ArrayType>(condition->operands()[0]->type()))
    return jumpIf(condition->operands()[0], truth, label, likelihood);
  if (hint && calleeOf(hint) && calleeOf(hint)->name() == "__builtin_expect" &&
      isPure(hint->arguments()[1])) {
    const Expr* expected = hint->arguments()[1];
    const auto known = constantOf(is<Convert>(expected) ? expected->operands()[0] : expected);
    return jumpIf(hint->arguments()[0], truth, label, !known ? 0 : (*known != 0) == truth ? 1 : -1);
  }
  if (const auto* choice = as<Select>(condition); choice && choice->whenTrue() &&
                                                  is<IntegerType>(choice->type()) &&
                                                  !constantOf(choice->condition())) {
    const int second = newLabel();
    const int past = newLabel();
    jumpIf(choice->condition(), false, second);
    jumpIf(choice->whenTrue(), truth, label, likelihood);
    out_.jump(past);
    out_.place(second);
    jumpIf(choice->whenFalse(), truth, label, likelihood);
    return out_.place(past);
  }
  if (test && test->op() == Comma)
    return value(test->left()), jumpIf(test->right(), truth, label, likelihood);
  if (test && (test->op() == And || test->op() == Or)) {
    const bool decides = test->op() == Or;
    const int past = decides == truth ? label : newLabel();
    // Of two tests, each is likely to go the way that both must.
    const bool isOpen = (likelihood > 0) == (decides == truth);
    jumpIf(test->left(), decides, past, isOpen ? 0 : -std::abs(likelihood));
    jumpIf(test->right(), truth, label, likelihood);
    if (past != label) out_.place(past);
    return;
  }
  if (test && (test->op() == Equal || test->op() == NotEqual) && isConstant(test->right(), 0))
    return jumpIf(test->left(), truth == (test->op() == NotEqual), label, likelihood);
  const bool compares = test && isComparison(test->op());
  Datum left = value(compares ? test->left() : condition);
  if (compares && holds<BlockExpr>(test->right())) left = copyOf(left);
  compare(compares ? test->op() : NotEqual, left,
          compares ? value(test->right()) : number(left.type, 0), truth, label, likelihood);
}

Lowerer::Datum Lowerer::intrinsic(const Intrinsic* intrinsic) {
  Type* type = intrinsic->type();
  std::vector<Datum> arguments;
  for (const Expr* argument : intrinsic->arguments()) arguments.push_back(value(argument));
  const auto perLane = [&](const std::string& name) {
    return assemble(type, [&](int at) {
      return callLibrary(name + (bitsOf(laneOf(type)) == 32 ? "f" : ""), laneOf(type),
                         {partOf(arguments[0], at)});
    });
  };
  const auto isOff = [&](std::size_t mask, int at) {
    return [=, this, &arguments](int no) {
      compare(Equal, partOf(arguments[mask], at), number(laneOf(arguments[mask].type), 0), true,
              no);
    };
  };
  const auto elementAt = [&](const Datum& position) {
    return behind(operateOnPointers(Add, arguments[0].type, arguments[0], position).low,
                  elementOf(arguments[0].type));
  };
  switch (intrinsic->op()) {
    case IntrinsicOp::Workers: return callLibrary("weft_workers", type, arguments);
    case IntrinsicOp::TrapsAreOff: return callLibrary("weft_traps_are_off", type, arguments);
    case IntrinsicOp::ExceptionFlags: return callLibrary("weft_status", type, arguments);
    case IntrinsicOp::SetExceptionFlags: return callLibrary("weft_set_status", type, arguments);
    case IntrinsicOp::RowsAreDisjoint:
      return callLibrary("weft_rows_are_disjoint", type, arguments);
    case IntrinsicOp::IsReadable: return callLibrary("weft_is_readable", type, arguments);
    case IntrinsicOp::AddAtomically:
      return callLibrary("weft_add_" + std::to_string(bitsOf(arguments[1].type)),
                         VoidType::make(arena_), arguments);
    case IntrinsicOp::Floor: return perLane("floor");
    case IntrinsicOp::Ceiling: return perLane("ceil");
    case IntrinsicOp::Truncate: return perLane("trunc");
    case IntrinsicOp::SquareRoot:
      if (formOf(type) == Form::Scalar)
        return {type,
                out_.compute(Op::SquareRoot, Mode::Vector, arguments[0].low, {}, laneDetail(type))};
      return assemble(type, [&](int at) {
        return Datum{laneOf(type), out_.compute(Op::SquareRoot, modeOf(laneOf(type)),
                                                partOf(arguments[0], at).low)};
      });
    case IntrinsicOp::AnyLane: {
      if (formOf(arguments[0].type) == Form::Scalar) {
        const Operand bits = out_.fresh(Mode::I32);
        out_.add({Op::AnyLane, Mode::Vector, bits.id, arguments[0].low});
        return convert(type, operate(NotEqual, intType(arena_), {intType(arena_), bits},
                                     number(intType(arena_), 0)));
      }
      Datum any = partOf(arguments[0], 0);
      for (int at = 1; at < cast<VectorType>(arguments[0].type)->lanes(); ++at)
        any = operate(BitOr, any.type, any, partOf(arguments[0], at));
      return convert(type, operate(NotEqual, intType(arena_), any, number(any.type, 0)));
    }
    case IntrinsicOp::MaskedLoad:
    case IntrinsicOp::Gather:
      return assemble(type, [&](int at) {
        const Datum position =
            arguments.size() == 4 ? partOf(arguments[1], at) : number(intType(arena_), at);
        return choose(
            laneOf(type), isOff(arguments.size() - 2, at),
            [&] { return load(elementAt(position)); },
            [&] { return partOf(arguments.back(), at); });
      });
    case IntrinsicOp::MaskedStore:
      for (int at = 0; at < cast<VectorType>(arguments[2].type)->lanes(); ++at) {
        const int past = newLabel();
        isOff(1, at)(past);
        store(elementAt(number(intType(arena_), at)), partOf(arguments[2], at));
        out_.place(past);
      }
      return {type};
    default: refuseConstruct(intrinsic, "a parallel loop that has not been outlined");
  }
}

}  // namespace weft
