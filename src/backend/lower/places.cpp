// Variables, addresses, and moving values between memory and registers.
#include <bit>

#include "analysis/effects/library.h"
#include "backend/lower/lowerer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using quads::roundedUp;

constexpr std::int64_t kMostCopiedWords = 16;

std::int64_t alignmentAt(std::int64_t alignment, std::int64_t offset) {
  return offset == 0
             ? alignment
             : std::min(alignment,
                        std::int64_t{1} << std::countr_zero(static_cast<std::uint64_t>(offset)));
}

}  // namespace

Lowerer::Form Lowerer::formOf(const Type* type) const {
  if (is<VoidType>(type)) return Form::Nothing;
  if (is<IntegerType>(type))
    return bitsOf(type) > 8 * target_.wordBytes() ? Form::Pair : Form::Scalar;
  if (is<FloatType>(type) && (bitsOf(type) < 32 || as<FloatType>(type)->name() == "__float128"))
    refuseConstruct(at_, "'" + as<FloatType>(type)->name() + "'");
  const bool isVector = is<VectorType>(type) && module_.bytesOf(type) == 16 &&
                        target_.supports(Op::Load, Mode::Vector, 16);
  return isVector || is<PointerType>(type) || (is<FloatType>(type) && bitsOf(type) <= 64)
             ? Form::Scalar
             : Form::InMemory;
}

quads::Mode Lowerer::modeOf(const Type* type) const {
  if (is<FloatType>(type)) return bitsOf(type) == 32 ? Mode::F32 : Mode::F64;
  return is<VectorType>(type)                          ? Mode::Vector
         : is<IntegerType>(type) && bitsOf(type) <= 32 ? Mode::I32
                                                       : out_.word;
}

quads::Operand Lowerer::symbol(const quads::Symbol& wanted) {
  const auto [entry, isNew] = symbols_.try_emplace(wanted.name, procedure_.symbols.size());
  if (isNew) procedure_.symbols.push_back(wanted);
  return {Operand::Kind::Symbol, entry->second};
}

quads::Operand Lowerer::constant(Mode mode, std::int64_t value) {
  const Operand bits =
      Operand::constant(mode == Mode::I32 ? static_cast<std::int32_t>(value) : value);
  return isInteger(mode) ? bits : out_.compute(Op::Copy, mode, bits);
}

quads::Operand Lowerer::sizeOf(Type* type) {
  const auto* array = as<ArrayType>(type);
  if (array == nullptr || extentsOf(type).empty() ||
      (is<PointerType>(array->element()) && !array->extent()))
    return Operand::constant(module_.bytesOf(type));
  const Operand length = array->extent() ? asWord(load(placeOf(array->extent(), at_)))
                                         : Operand::constant(array->length());
  return out_.compute(Op::Multiply, out_.word, length, sizeOf(array->element()));
}

quads::Operand Lowerer::asWord(const Datum& value) {
  return convert(integer(8 * target_.wordBytes(), isSignedInteger(value.type)), value).low;
}

Lowerer::Place Lowerer::behind(const Operand& pointer, Type* type) const {
  return {type, pointer, 0, module_.alignmentOf(type)};
}

Lowerer::Place Lowerer::temporary(Type* type) {
  const std::int64_t word = target_.wordBytes();
  const std::int64_t alignment = std::clamp(module_.alignmentOf(type), word, 2 * word);
  return {unqualified(type), out_.reserve(roundedUp(module_.bytesOf(type), word), alignment), 0,
          alignment};
}

Lowerer::Place Lowerer::holderFor(Type* type, const std::string& name) {
  const Form form = formOf(type);
  if (form == Form::InMemory) return temporary(type);
  Place place{.type = unqualified(type), .isRegister = true};
  if (form != Form::Nothing)
    place.address = Operand::of(procedure_.newRegister(modeOf(type), name));
  if (form == Form::Pair)
    place.high = Operand::of(procedure_.newRegister(out_.word, name.empty() ? "" : name + ".high"));
  return place;
}

/// On MIPS a `va_list` is a plain pointer, which its builtins change in place.
static bool isArgumentList(const Variable* variable, const Function* function) {
  return is<PointerType>(variable->type()) && is<VoidType>(elementOf(variable->type())) &&
         findNode(function, [&](Node* node) {
           if (variableOf(node) != variable) return false;
           const Function* callee =
               is<Call>(node->parent()) ? calleeOf(as<Call>(node->parent())) : nullptr;
           return is<NextArgument>(node->parent()) ||
                  (callee && callee->name().starts_with("__builtin_va_"));
         });
}

Lowerer::Place Lowerer::declare(const Variable* variable) {
  Type* type = variable->type();
  if (attributeOf(variable, "cleanup")) refuseConstruct(variable, "the attribute 'cleanup'");
  const bool hasEscaped =
      here().escapes.hasAddressTaken(variable) || isArgumentList(variable, here().function);
  const bool isSubscripted = is<VectorType>(type) && findNode(here().function, [&](Node* node) {
                               return variableOf(node) == variable && is<Index>(node->parent());
                             });
  if (formOf(type) != Form::InMemory && !hasEscaped && !isSubscripted && !type->isVolatile() &&
      !procedure_.returnsTwice)
    return here().places[variable] = holderFor(type, variable->name());
  const std::int64_t bytes = module_.bytesOf(type);
  const std::int64_t alignment = module_.alignmentOf(variable);
  const std::int64_t natural = std::min<std::int64_t>(alignment, 2 * target_.wordBytes());
  Place place{type, out_.reserve(std::max<std::int64_t>(bytes + alignment - natural, 1), natural),
              0, alignment};
  // Larger ones, and long doubles, are handed to routines by address.
  const bool isPrivate = !hasEscaped && !procedure_.returnsTwice && bytes <= kMostCopiedWords &&
                         module_.alignmentOf(type) < 16;
  const int number = static_cast<int>(procedure_.localBytes) + 1;
  place.memory.object = isPrivate ? -2 * number : 2 * number;
  return here().places[variable] = place;
}

Lowerer::Place Lowerer::placeOf(const Variable* variable, const Node* user) {
  if (!variable->isStatic() && variable->linkage() == Linkage::None) {
    const auto found = here().places.find(variable);
    if (found == here().places.end())
      refuseConstruct(user, "this use of a variable before its declaration");
    Place place = found->second;
    if (place.alignment > 2 * target_.wordBytes() && place.address.kind == Operand::Kind::Frame)
      place.address = out_.compute(Op::And, out_.word,
                                   out_.plus(place.address, place.alignment - 1), -place.alignment);
    return place;
  }
  if (variable->assemblerName().starts_with('%') || variable->assemblerName().starts_with('$'))
    refuseConstruct(user, "a global register variable");
  Place place =
      behind(out_.compute(Op::Copy, out_.word, symbol(module_.use(variable))), variable->type());
  // Odd numbers, beside the even ones of locals.
  if (!variable->isSpecial())
    place.memory.object = objects_.try_emplace(variable, 2 * objects_.size() + 1).first->second;
  if (variable->home() == module_.unit || variable->linkage() != Linkage::External)
    place.alignment = module_.alignmentOf(variable);
  return place;
}

Lowerer::Place Lowerer::part(Place whole, Type* type, std::int64_t offset) const {
  whole.memory.isVolatile |= whole.type->isVolatile();
  whole.type = type;
  whole.offset += offset;
  whole.alignment = alignmentAt(whole.alignment, offset);
  return whole;
}

Lowerer::Place Lowerer::element(const Index* index) {
  const Expr* base = index->base();
  Type* type = base->type();
  Place place = is<PointerType>(type) ? behind(value(base).low, elementOf(type)) : placeOf(base);
  const Variable* pointer = is<PointerType>(type) ? variableOf(base) : nullptr;
  if (pointer && pointer->isRestrict() && pointer->parent() == function_ &&
      activations_.size() == 1)
    place.memory.object = objects_.try_emplace(pointer, 2 * objects_.size() + 1).first->second;
  place.isInUnion |= is<VectorType>(type);
  if (elements_.contains(index)) place.element = elements_[index];
  for (const Expr* subscript : index->subscripts()) {
    type = elementOf(type);
    const Operand size = sizeOf(type);
    std::int64_t known = 0;
    // A constant term goes into the displacement.
    for (const Binary* sum = nullptr;
         (sum = as<Binary>(subscript)) && sum->op() <= BinaryOp::Subtract && !sum->wraps() &&
         size.isConstant() &&
         std::abs(constantOf(sum->right()).value_or(INT32_MAX) / 2) < INT8_MAX * 8;
         subscript = sum->left())
      known += *constantOf(sum->right()) * (sum->op() == BinaryOp::Add ? 1 : -1);
    const Operand position = asWord(value(subscript));
    const bool isSmall =
        position.isConstant() && size.isConstant() && std::abs(position.value / 2) < INT16_MAX;
    place = part(place, type, (known + (isSmall ? position.value : 0)) * size.value);
    if (isSmall) continue;
    place.address = out_.compute(Op::Add, out_.word, place.address,
                                 out_.compute(Op::Multiply, out_.word, position, size));
    place.alignment = std::min(place.alignment, size.isConstant() ? alignmentAt(16, size.value)
                                                                  : module_.alignmentOf(type));
  }
  return place;
}

Lowerer::Place Lowerer::placeOf(const Expr* expr) {
  if (const Variable* variable = variableOf(expr)) return placeOf(variable, expr);
  if (const auto* index = as<Index>(expr)) return element(index);
  if (const auto* member = as<Member>(expr)) {
    const Field* field = member->field();
    Place place = part(placeOf(member->base()), member->type(), field->bitOffset() / 8);
    place.isInUnion |= cast<Record>(field->parent())->isUnion();
    place.bitField = field->bitWidth() >= 0 ? field : nullptr;
    return place;
  }
  if (const auto* lanes = as<Lanes>(expr)) return part(placeOf(lanes->first()), expr->type(), 0);
  if (const auto* half = as<Unary>(expr);
      half && half->op() >= UnaryOp::Real && is<ComplexType>(half->operand()->type())) {
    Place place = part(placeOf(half->operand()), expr->type(),
                       half->op() == UnaryOp::Real ? 0 : module_.bytesOf(expr->type()));
    return place.isInUnion = true, place;
  }
  if (is<StringConstant>(expr))
    return behind(out_.compute(Op::Copy, out_.word, symbol(module_.useObject(expr, false))),
                  expr->type());
  if (!is<Temporary, Aggregate>(expr)) return inMemory(value(expr));
  const Place place = temporary(expr->type());
  initialize(place, is<Temporary>(expr) ? expr->operands()[0] : expr);
  return place;
}

Lowerer::Place Lowerer::inMemory(const Datum& value) {
  if (formOf(value.type) == Form::InMemory) return value.place;
  Place place = temporary(value.type);
  place.isInUnion = true;
  store(place, value);
  return place;
}

quads::Operand Lowerer::addressOf(const Place& place) {
  check(!place.isRegister, "a register has no address");
  return out_.plus(place.address, place.offset);
}

quads::Memory Lowerer::memoryOf(const Place& place) const {
  quads::Memory memory = place.memory;
  const Type* type = place.type;
  memory.isVolatile |= type->isVolatile() || type->isAtomic();
  if (module_.unit->hasStrictAliasing() && !isFortran(module_.unit) && !place.isInUnion &&
      !place.bitField && isScalar(type))
    memory.type = is<PointerType>(type) ? 1
                  : bitsOf(type) <= 8
                      ? 0
                      : static_cast<int>(bitsOf(type)) + (is<FloatType>(type) ? 1 : 0);
  return memory;
}

/// In pieces as large as the alignment allows, none of which reaches past the bits.
Lowerer::Datum Lowerer::loadBits(const Place& place, Type* type, std::int64_t bit,
                                 std::int64_t width) {
  const std::int64_t bits = std::max<std::int64_t>(bitsOf(type), 32);
  Type* whole = integer(bits, false);
  std::optional<Datum> all;
  for (std::int64_t at = 0, size = 0, end = (bit + width + 7) / 8; at < end; at += size) {
    size = std::min<std::int64_t>(
        {4, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(end - at)),
         target_.allowsUnaligned ? 4 : alignmentAt(place.alignment, at)});
    quads::Memory memory = memoryOf(place);
    memory.type = 0;
    Datum piece{integer(32, false), out_.load(Mode::I32, place.address, place.offset + at,
                                              static_cast<int>(size), memory)};
    piece = at == 0 ? convert(whole, operate(BinaryOp::ShiftRight, piece, bit))
                    : operate(BinaryOp::ShiftLeft, convert(whole, piece), 8 * at - bit);
    all = all ? operate(BinaryOp::BitOr, whole, *all, piece) : piece;
  }
  Datum result = all.value_or(number(whole, 0));
  if (isSignedInteger(type) || width > 62) {
    result = operate(BinaryOp::ShiftLeft, result, bits - width);
    result.type = integer(bits, isSignedInteger(type));
    result = operate(BinaryOp::ShiftRight, result, bits - width);
  } else if ((bit + width) % 8 != 0) {
    result = operate(BinaryOp::BitAnd, result, (std::int64_t{1} << width) - 1);
  }
  return result.type = type, result;
}

void Lowerer::storeBits(const Place& place, const Datum& value, std::int64_t bit,
                        std::int64_t width) {
  Type* word = integer(32, false);
  const Datum whole =
      convert(integer(std::max<std::int64_t>(bitsOf(value.type), 32), false), value);
  quads::Memory memory = memoryOf(place);
  memory.type = 0;
  for (std::int64_t at = 0, size = 0, end = (bit + width + 7) / 8; at < end; at += size) {
    size = std::min<std::int64_t>(
        {4, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(end - at)),
         target_.allowsUnaligned ? 4 : alignmentAt(place.alignment, at)});
    Datum piece = at == 0 ? operate(BinaryOp::ShiftLeft, convert(word, whole), bit)
                          : convert(word, operate(BinaryOp::ShiftRight, whole, 8 * at - bit));
    const std::int64_t all = (std::int64_t{1} << 8 * size) - 1;
    const std::int64_t mask = all >> std::max<std::int64_t>(8 * (at + size) - bit - width, 0) &
                              all << (at == 0 ? bit : 0);
    if (mask != all) {
      const Datum old{word, out_.load(Mode::I32, place.address, place.offset + at,
                                      static_cast<int>(size), memory)};
      piece = operate(BinaryOp::BitOr, word, operate(BinaryOp::BitAnd, old, all & ~mask),
                      operate(BinaryOp::BitAnd, piece, mask));
    }
    out_.store(Mode::I32, place.address, place.offset + at, piece.low, static_cast<int>(size),
               memory);
  }
}

Lowerer::Datum Lowerer::load(const Place& place) {
  Type* type = unqualified(place.type);
  const Form form = formOf(type);
  if (place.isRegister || form == Form::Nothing) return {type, place.address, place.high};
  if (form == Form::InMemory) return {.type = type, .place = place};
  if (place.bitField)
    return loadBits(place, type, place.bitField->bitOffset() % 8, place.bitField->bitWidth());
  const std::int64_t bytes = module_.bytesOf(type);
  const Mode mode = modeOf(type);
  if (!target_.allowsUnaligned &&
      place.alignment < std::min<std::int64_t>(bytes, quads::bytesOf(mode))) {
    const Place aligned = temporary(type);
    copyBytes(aligned, &place, bytes);
    return load(aligned);
  }
  if (form == Form::Pair)
    return {type, out_.load(mode, place.address, place.offset, 0, memoryOf(place)),
            out_.load(mode, place.address, place.offset + bytes / 2, 0, memoryOf(place))};
  const Operand loaded =
      out_.load(mode, place.address, place.offset,
                static_cast<int>(isSignedInteger(type) ? -bytes : bytes), memoryOf(place));
  procedure_.steps.back().element = place.element;
  return {type, loaded};
}

void Lowerer::store(const Place& place, const Datum& value) {
  const Form form = formOf(place.type);
  if (form == Form::Nothing) return;
  if (place.isRegister) {
    // The upper word may be made of the old lower one.
    const Operand high =
        form == Form::Pair ? out_.compute(Op::Copy, out_.word, value.high) : Operand();
    out_.copy(place.address, value.low);
    if (form == Form::Pair) out_.copy(place.high, high);
    return;
  }
  if (place.bitField)
    return storeBits(place, value, place.bitField->bitOffset() % 8, place.bitField->bitWidth());
  const std::int64_t bytes = module_.bytesOf(place.type);
  const Mode mode = modeOf(place.type);
  if (form == Form::InMemory ||
      (!target_.allowsUnaligned &&
       place.alignment < std::min<std::int64_t>(bytes, quads::bytesOf(mode)))) {
    const Place source = inMemory(value);
    return copyBytes(place, &source, bytes);
  }
  out_.store(mode, place.address, place.offset, value.low,
             static_cast<int>(form == Form::Pair ? bytes / 2 : bytes), memoryOf(place));
  procedure_.steps.back().element = place.element;
  if (form == Form::Pair)
    out_.store(mode, place.address, place.offset + bytes / 2, value.high, 0, memoryOf(place));
}

/// Without a source, it clears them.
void Lowerer::copyBytes(const Place& target, const Place* source, std::int64_t bytes) {
  const std::int64_t word = target_.wordBytes();
  const std::int64_t unit =
      target_.allowsUnaligned
          ? word
          : std::min({word, target.alignment, source ? source->alignment : word});
  const bool isArgument =
      target.address.kind == Operand::Kind::Frame && target.address.id == Operand::Outgoing;
  const auto untyped = [&](const Place& place) {
    return quads::Memory{place.memory.object, 0, memoryOf(place).isVolatile};
  };
  const auto move = [&](const Operand& to, const Operand& from, std::int64_t at,
                        std::int64_t size) {
    const Mode mode = size == 8 ? Mode::I64 : Mode::I32;
    const Operand piece = source ? out_.load(mode, from, source->offset + at,
                                             static_cast<int>(size), untyped(*source))
                                 : Operand::constant(0);
    out_.store(mode, to, target.offset + at, piece, static_cast<int>(size), untyped(target));
  };
  std::int64_t at = 0;
  if (bytes > kMostCopiedWords * unit && !isArgument) {
    Type* address = integer(8 * word, false);
    callLibrary(source ? "memmove" : "memset", VoidType::make(arena_),
                {{address, addressOf(target)},
                 source ? Datum{address, addressOf(*source)} : number(intType(arena_), 0),
                 number(address, bytes)});
    return;
  }
  if (bytes > kMostCopiedWords * unit) {
    // A call would overwrite the other arguments.
    const Operand done = out_.compute(Op::Copy, out_.word, Operand::constant(0));
    const int again = newLabel();
    at = bytes / unit * unit;
    out_.place(again);
    move(out_.compute(Op::Add, out_.word, target.address, done),
         out_.compute(Op::Add, out_.word, source->address, done), 0, unit);
    out_.copy(done, out_.plus(done, unit));
    out_.branch(Test::Less, out_.word, done, Operand::constant(at), again);
  }
  for (std::int64_t size = unit; at < bytes; at += size) {
    size = std::min<std::int64_t>(size, std::bit_floor<std::uint64_t>(bytes - at));
    move(target.address, source ? source->address : Operand(), at, size);
  }
}

void Lowerer::initialize(const Place& place, const Expr* initial, bool isCleared) {
  const auto* aggregate = as<Aggregate>(initial);
  const std::int64_t bytes = module_.bytesOf(place.type);
  if (is<StringConstant>(initial) || (aggregate && collect<Initializer>(aggregate).size() > 8 &&
                                      !place.isRegister && module_.isStatic(aggregate))) {
    const Place source =
        behind(out_.compute(Op::Copy, out_.word, symbol(module_.useObject(initial, false))),
               initial->type());
    const std::int64_t given = std::min(bytes, module_.bytesOf(initial->type()));
    if (given < bytes && !isCleared) copyBytes(place, nullptr, bytes);
    return copyBytes(place, &source, given);
  }
  if (aggregate == nullptr || place.isRegister)
    return store(place, convert(place.type, value(initial)));
  if (!isCleared) copyBytes(place, nullptr, bytes);
  const Record* record =
      is<RecordType>(place.type) ? as<RecordType>(place.type)->record() : nullptr;
  for (const Initializer* each : aggregate->initializers()) {
    const Field* field = record ? record->fields().at(each->position()) : nullptr;
    Type* type = field ? field->type() : elementOf(place.type);
    Place inner = part(place, type,
                       field ? field->bitOffset() / 8 : each->position() * module_.bytesOf(type));
    inner.bitField = field && field->bitWidth() >= 0 ? field : nullptr;
    inner.isInUnion |= record ? record->isUnion() : is<VectorType>(place.type);
    initialize(inner, each->value(), true);
  }
}

}  // namespace weft
