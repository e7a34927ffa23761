// Calls, entries and returns, as the target's convention has them.
#include "analysis/effects/library.h"
#include "analysis/preconditions/preconditions.h"
#include "backend/lower/lowerer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "support/text.h"
#include "transform/inline/inline_call.h"
#include "transform/region/rewriting.h"

namespace weft {
namespace {

using quads::Passing;
using quads::Transfer;

// In nodes of the IR, and in quadruples.
constexpr std::size_t kAlwaysWorthIt = 45, kWorthItIfAsked = 220, kWorthItOnce = 4000;
constexpr std::size_t kLargestCaller = 40000;

}  // namespace

std::vector<Lowerer::Datum> Lowerer::argumentsOf(const Call* call) {
  const std::vector<Expr*> given = call->arguments();
  std::vector<Datum> arguments(given.size());
  const bool haveEffects = std::ranges::any_of(given, holds<Assign, Call>) && given.size() > 1;
  for (std::size_t done = 0; done < given.size(); ++done) {
    const std::size_t at = target_.evaluatesArgumentsBackwards ? given.size() - 1 - done : done;
    arguments[at] = value(given[at]);
    if (is<ArrayType>(arguments[at].type))
      arguments[at] = convert(pointerTo(elementOf(arguments[at].type)), arguments[at]);
    if (haveEffects && formOf(arguments[at].type) != Form::InMemory)
      arguments[at] = copyOf(arguments[at]);
  }
  return arguments;
}

Lowerer::Datum Lowerer::call(const Call* made) {
  const Function* callee = calleeOf(made);
  const bool isKnown =
      callee && !callee->body() && (callee->isLibrary() || callee->name().starts_with("__"));
  if (const auto result = isKnown ? builtin(made, callee->name()) : std::nullopt) return *result;
  if (shouldInline(made)) return expand(made);
  const Operand address = callee ? symbol(module_.use(callee)) : copyOf(value(made->callee())).low;
  const std::vector<Datum> arguments = argumentsOf(made);
  const auto* type = cast<FunctionType>(elementOf(made->callee()->type()));
  // Without a prototype, the callee may be variadic for all that is known.
  const bool mayVary =
      type->isVariadic() || (!type->hasPrototype() && target_.evaluatesArgumentsBackwards);
  return call(address, unqualified(made->type()), arguments,
              mayVary ? static_cast<int>(type->parameters().size()) : -1);
}

Lowerer::Datum Lowerer::callLibrary(const std::string& name, Type* result,
                                    const std::vector<Datum>& arguments) {
  return call(symbol({name}), result, arguments);
}

/// The parts of `value` that go in registers.
std::vector<Transfer> Lowerer::piecesOf(const Datum& value, const Passing& passing) {
  const Form form = formOf(value.type);
  std::vector<Transfer> transfers;
  std::optional<Place> stored;
  for (const auto& [offset, mode, location] : passing.pieces) {
    if (form != Form::InMemory && mode == modeOf(value.type)) {
      transfers.push_back({offset == 0 ? value.low : value.high, mode, location});
      continue;
    }
    // A copy, unless the piece can be read where the value lies.
    const bool isReadable =
        form == Form::InMemory && offset + quads::bytesOf(mode) <= module_.bytesOf(value.type) &&
        (target_.allowsUnaligned || value.place.alignment >= quads::bytesOf(mode));
    if (!isReadable && !stored) stored = inMemory(form == Form::InMemory ? copyOf(value) : value);
    const Place& place = isReadable ? value.place : *stored;
    const auto* complex = as<ComplexType>(value.type);
    const bool isSmallPart =
        complex && isInteger(mode) && passing.pieces.size() == 2 && module_.bytesOf(complex) <= 4;
    const int bytes = isSmallPart ? static_cast<int>(module_.bytesOf(complex) / 2) : 0;
    transfers.push_back(
        {out_.load(mode, place.address, place.offset + offset, bytes, {place.memory.object}), mode,
         location});
  }
  return transfers;
}

void Lowerer::fromPieces(const Place& place, const Passing& passing,
                         const std::vector<Operand>& pieces) {
  Type* type = unqualified(place.type);
  const Form form = formOf(type);
  const Operand incoming{Operand::Kind::Frame, Operand::Incoming, passing.stackOffset};
  Place onStack{
      .type = type, .address = incoming, .alignment = target_.wordBytes(), .isInUnion = true};
  if (form == Form::Nothing) return;
  if (pieces.empty() && passing.secondPartAt == 0)
    return passing.stackOffset < 0 ? void() : store(place, load(onStack));
  if (form != Form::InMemory && passing.pieces[0].mode == modeOf(type) && passing.stackOffset < 0)
    return store(place, form == Form::Pair      ? Datum{type, pieces[0], pieces[1]}
                        : is<IntegerType>(type) ? narrowed(type, pieces[0])
                                                : Datum{type, pieces[0]});
  Place whole = temporary(type);
  whole.isInUnion = true;
  const std::int64_t bytes = module_.bytesOf(type);
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const auto& [offset, mode, location] = passing.pieces[at];
    const bool isSmallPart = is<ComplexType>(type) && pieces.size() == 2 && bytes <= 4;
    out_.store(mode, whole.address, offset, pieces[at],
               isSmallPart ? static_cast<int>(bytes / 2) : 0);
  }
  if (passing.stackOffset >= 0)
    copyBytes(part(whole, type, passing.stackFrom), &onStack,
              passing.secondPartAt > 0 ? bytes / 2 : bytes - passing.stackFrom);
  onStack.offset = target_.wordBytes();
  if (passing.secondPartAt > 0)
    copyBytes(part(whole, type, passing.secondPartAt), &onStack, bytes / 2);
  store(place, load(whole));
}

Lowerer::Datum Lowerer::call(const Operand& callee, Type* result, const std::vector<Datum>& given,
                             int fixed) {
  std::vector<quads::Shape> shapes;
  for (const Datum& argument : given) shapes.push_back(module_.shapeOf(argument.type));
  const quads::Signature signature = target_.signatureOf(module_.shapeOf(result), shapes, fixed);
  procedure_.outgoingBytes = std::max(procedure_.outgoingBytes, signature.stackBytes);
  quads::Quad made{.op = Op::Call, .a = callee, .arguments = signature.extras};
  // All that may call a routine comes before any argument is on the stack.
  std::vector<Datum> arguments = given;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (!extentsOf(given[at].type).empty() && !is<PointerType>(given[at].type))
      refuseConstruct(at_, "an argument of variable size");
    if (signature.arguments[at].isIndirect)
      arguments[at] = {pointerTo(given[at].type), addressOf(inMemory(copyOf(given[at])))};
    std::ranges::copy(piecesOf(arguments[at], signature.arguments[at]),
                      std::back_inserter(made.arguments));
  }
  for (std::size_t at = 0; at < given.size(); ++at) {
    const Passing& passing = signature.arguments[at];
    if (passing.stackOffset < 0) continue;
    const Datum& argument = arguments[at];
    const std::int64_t bytes = module_.bytesOf(argument.type);
    Place slot{.type = argument.type,
               .address = {Operand::Kind::Frame, Operand::Outgoing, passing.stackOffset},
               .alignment = target_.wordBytes(),
               .isInUnion = true};
    if (formOf(argument.type) == Form::Scalar && isInteger(modeOf(argument.type))) {
      out_.store(out_.word, slot.address, 0,
                 asWord({bytes <= 4 ? intType(arena_) : argument.type, argument.low}));
    } else if (formOf(argument.type) != Form::InMemory && passing.stackFrom == 0) {
      slot.alignment = 16;
      store(slot, argument);
    } else {
      const Place source = part(inMemory(argument), argument.type, passing.stackFrom);
      const Place second = part(source, argument.type, passing.secondPartAt);
      copyBytes(slot, &source, passing.secondPartAt > 0 ? bytes / 2 : bytes - passing.stackFrom);
      if (passing.secondPartAt > 0)
        copyBytes(part(slot, argument.type, target_.wordBytes()), &second, bytes / 2);
    }
  }
  Place holder = signature.result.isIndirect ? temporary(result) : holderFor(result);
  holder.isInUnion = true;
  std::vector<Operand> pieces;
  if (signature.result.isIndirect)
    made.arguments.push_back({holder.address, out_.word, signature.resultAddress});
  for (const Passing::Piece& piece :
       signature.result.isIndirect ? std::vector<Passing::Piece>() : signature.result.pieces)
    made.results.push_back(
        {pieces.emplace_back(out_.fresh(piece.mode)), piece.mode, piece.location});
  out_.add(std::move(made));
  for (int at = 0; at < signature.result.partsOnFloatStack; ++at)
    call(symbol(module_.useLongHelper("pop", at_)), VoidType::make(arena_),
         {{pointerTo(result), out_.plus(holder.address, 16 * at)}});
  if (!pieces.empty()) fromPieces(holder, signature.result, pieces);
  return load(holder);
}

void Lowerer::enter() {
  const FunctionType* type = function_->type();
  const std::vector<Variable*> parameters = function_->parameters();
  // An old-style definition is given its arguments promoted.
  std::vector<Type*> passed;
  std::vector<quads::Shape> shapes;
  for (const Variable* parameter : parameters) {
    Type* own = unqualified(parameter->type());
    const std::vector<Type*> declared = type->parameters();
    const bool isWidened = is<FloatType>(own) && bitsOf(own) == 32 &&
                           (!type->hasPrototype() || bitsOf(declared.at(passed.size())) == 64);
    shapes.push_back(module_.shapeOf(
        passed.emplace_back(isWidened ? FloatType::make(arena_, "double", 64) : own)));
  }
  signature_ = target_.signatureOf(module_.shapeOf(type->result()), shapes,
                                   type->isVariadic() ? static_cast<int>(shapes.size()) : -1);
  out_.add({.op = Op::Entry});
  if (type->isVariadic()) variadicArea_ = target_.saveVariadicRegisters(out_, signature_);
  if (signature_.result.isIndirect)
    resultAddress_ = out_.receive(out_.word, signature_.resultAddress);
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const Passing& passing = signature_.arguments[at];
    std::vector<Operand> pieces;
    for (const Passing::Piece& piece : passing.pieces)
      pieces.push_back(out_.receive(piece.mode, piece.location));
    const Place place = (declare(parameters[at]), placeOf(parameters[at], function_));
    const bool isAsDeclared = passed[at] == unqualified(place.type) && !passing.isIndirect;
    const Place holder =
        isAsDeclared ? place : holderFor(passing.isIndirect ? pointerTo(passed[at]) : passed[at]);
    fromPieces(holder, passing, pieces);
    if (!isAsDeclared)
      store(place, passing.isIndirect ? load(behind(holder.address, passed[at]))
                                      : convert(place.type, load(holder)));
  }
  // After `longjmp`, no register has what it had.
  if (procedure_.returnsTwice && signature_.result.isIndirect)
    resultAddress_ = addressOf(inMemory({pointerTo(type->result()), resultAddress_}));
}

void Lowerer::leave() {
  const Datum result = load(here().result);
  quads::Quad made{.op = Op::Return};
  if (signature_.result.isIndirect) {
    const Operand address =
        procedure_.returnsTwice ? out_.load(out_.word, resultAddress_, 0) : resultAddress_;
    store(behind(address, result.type), result);
    made.arguments = {{address, out_.word, signature_.result.pieces[0].location}};
  } else {
    made.arguments = piecesOf(result, signature_.result);
  }
  for (int at = signature_.result.partsOnFloatStack; at-- > 0;)
    call(symbol(module_.useLongHelper("push", function_)), VoidType::make(arena_),
         {{pointerTo(result.type), out_.plus(addressOf(result.place), 16 * at)}});
  out_.add(std::move(made));
}

bool Lowerer::shouldInline(const Call* call) const {
  const Function* callee = calleeOf(call);
  if (!callee || !callee->body() || procedure_.returnsTwice ||
      std::ranges::count(activations_, callee, &Activation::function) > 0)
    return false;
  const bool isForced = attributeOf(callee, "always_inline").has_value();
  if (!isForced && (!module_.options.optimizes || attributeOf(callee, "noinline") ||
                    attributeOf(callee, "cold") || procedure_.steps.size() > kLargestCaller))
    return false;
  std::size_t size = 0;
  const bool isOnlyCall = callee->linkage() == Linkage::Internal && module_.callsOf(callee) == 1 &&
                          activations_.back().isOnlyCopy;
  const std::size_t limit = isForced                                        ? SIZE_MAX
                            : isOnlyCall                                    ? kWorthItOnce
                            : callee->isInline() && activations_.size() < 6 ? kWorthItIfAsked
                            : activations_.size() < 5                       ? kAlwaysWorthIt
                                                                            : 0;
  if (findNode(callee,
               [&](Node* node) {
                 return (!is<Convert, Block>(node) && ++size > limit) || needsOwnFrame(node);
               }) ||
      returnsTwice(callee))
    return false;
  try {
    inlinableCallee(call);
  } catch (const Obstacle&) {
    return false;
  }
  return true;
}

/// Lowers the callee's body in place, with registers and labels of its own.
Lowerer::Datum Lowerer::expand(const Call* call) {
  const Function* callee = calleeOf(call);
  const std::vector<Datum> arguments = argumentsOf(call);
  const Exits exits = exits_;
  const bool isOnlyCopy =
      here().isOnlyCopy && callee->linkage() == Linkage::Internal && module_.callsOf(callee) == 1;
  activations_.push_back({.function = callee,
                          .escapes = Escapes(callee),
                          .onReturn = newLabel(),
                          .result = holderFor(call->type()),
                          .isOnlyCopy = isOnlyCopy});
  auto argument = arguments.begin();
  for (const Variable* parameter : callee->parameters()) {
    declare(parameter);
    store(placeOf(parameter, call), convert(parameter->type(), *argument++));
  }
  statement(callee->body(), {});
  out_.place(here().onReturn);
  const Place result = here().result;
  activations_.pop_back();
  exits_ = exits;
  return load(result);
}

}  // namespace weft
