// Works out the initial values of static objects.
#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "analysis/effects/library.h"
#include "backend/lower/module.h"
#include "ir/constants.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

using enum BinaryOp;
using Wide = __int128;
using Real = __float128;

// The C library hides its declaration from Clang.
extern "C" Real readQuadruplePrecision(const char* text, char** end) __asm__("strtof128");

/// A number, or an address as a symbol and an offset.
struct Known {
  Wide integer = 0;
  Real real = 0;
  Real imaginary = 0;
  std::string symbol = {};

  bool isTrue() const { return integer != 0 || real != 0 || imaginary != 0 || !symbol.empty(); }
};

struct NotConstant {
  const Node* node;
};

const Type* partOf(const Type* type) {
  return is<ComplexType>(type) ? as<ComplexType>(type)->element() : type;
}

Real rounded(Real value, const Type* type) {
  return bitsOf(type) == 32   ? static_cast<float>(value)
         : bitsOf(type) == 64 ? static_cast<double>(value)
                              : value;
}

class Evaluator {
 public:
  /// Without a module there are no addresses. `isTrial` leaves no trace in it.
  Evaluator(Module* module, bool isTrial) : module_(module), isTrial_(isTrial) {}

  Known valueOf(const Expr* expr) const {
    const Type* type = expr->type();
    if (const auto value = constantOf(expr))
      return cut(
          {isSignedInteger(type) || bitsOf(type) < 64 ? Wide(*value)
                                                      : Wide(static_cast<std::uint64_t>(*value))},
          type);
    if (const auto* real = as<FloatConstant>(expr)) {
      const char* digits = real->literal().c_str();
      const std::int64_t bits = bitsOf(partOf(type));
      const Real value = bits == 32   ? std::strtof(digits, nullptr)
                         : bits == 64 ? std::strtod(digits, nullptr)
                                      : readQuadruplePrecision(digits, nullptr);
      return is<ComplexType>(type) ? Known{0, 0, value} : Known{0, value};
    }
    if (const auto* conversion = as<Convert>(expr))
      return is<ArrayType>(conversion->operand()->type())
                 ? addressOf(conversion->operand())
                 : converted(valueOf(conversion->operand()), conversion);
    if (const auto* address = as<AddressOf>(expr)) return addressOf(address->place());
    if (const auto* use = as<FunctionRef>(expr)) return named(use->function(), expr);
    if (const auto* label = as<LabelAddress>(expr); label && module_ && !isTrial_)
      return {.symbol = module_->labelNames.at(label->label())};
    if (const auto* select = as<Select>(expr))
      return valueOf(!valueOf(select->condition()).isTrue() ? select->whenFalse()
                     : select->whenTrue()                   ? select->whenTrue()
                                                            : select->condition());
    if (const auto* operation = as<Binary>(expr)) return cut(binary(operation), type);
    if (const auto* operation = as<Unary>(expr)) return cut(unary(operation), type);
    if (const auto* call = as<Call>(expr); call && calleeOf(call)) {
      const std::string& name = calleeOf(call)->name();
      if (startsWithOneOf(name, {"__builtin_inf", "__builtin_huge_val"}))
        return {0, std::numeric_limits<double>::infinity()};
      if (name.starts_with("__builtin_nan")) return {0, std::numeric_limits<double>::quiet_NaN()};
    }
    const Variable* variable = variableOf(expr);
    if (variable && variable->type()->isConst() && !variable->type()->isVolatile() &&
        variable->initializer() && isScalar(type))
      return valueOf(variable->initializer());
    throw NotConstant{expr};
  }

 private:
  static Known cut(Known value, const Type* type) {
    const int spare =
        is<IntegerType>(type) && value.symbol.empty() ? 128 - static_cast<int>(bitsOf(type)) : 0;
    const auto raised = static_cast<unsigned __int128>(value.integer) << spare;
    value.integer = isSignedInteger(type) ? static_cast<Wide>(raised) >> spare
                                          : static_cast<Wide>(raised >> spare);
    return {value.integer, rounded(value.real, partOf(type)),
            rounded(value.imaginary, partOf(type)), value.symbol};
  }

  static Known converted(Known value, const Convert* conversion) {
    const Type* from = partOf(conversion->operand()->type());
    const Type* type = conversion->type();
    if (isBoolean(type)) return {value.isTrue()};
    if (is<ComplexType>(type) && !is<FloatType>(partOf(type))) throw NotConstant{conversion};
    if (is<FloatType>(partOf(type)) && !is<FloatType>(from))
      value = {0, isSignedInteger(from)
                      ? static_cast<Real>(value.integer)
                      : static_cast<Real>(static_cast<unsigned __int128>(value.integer))};
    if (!is<FloatType>(partOf(type)) && is<FloatType>(from))
      value = {static_cast<Wide>(value.real)};
    if (!is<ComplexType>(type)) value.imaginary = 0;
    return cut(value, type);
  }

  Known named(const Symbol* symbol, const Node* user) const {
    if (module_ == nullptr) throw NotConstant{user};
    return {.symbol = isTrial_ ? symbol->name() : module_->use(symbol).name};
  }

  Known addressOf(const Expr* place) const {
    if (module_ == nullptr) throw NotConstant{place};
    if (const Variable* variable = variableOf(place);
        variable && variable->isStatic() && !variable->isThreadLocal())
      return named(variable, place);
    if (is<StringConstant>(place) || (is<Temporary>(place) && !isTrial_))
      return {.symbol = isTrial_
                            ? "text"
                            : module_
                                  ->useObject(is<Temporary>(place) ? place->operands()[0] : place,
                                              is<Temporary>(place))
                                  .name};
    if (!is<Member, Index>(place)) throw NotConstant{place};
    const Expr* base = place->operands()[0];
    Known address = is<PointerType>(base->type()) ? valueOf(base) : addressOf(base);
    if (const auto* member = as<Member>(place)) address.integer += member->field()->bitOffset() / 8;
    const Type* type = base->type();
    for (const Expr* subscript :
         is<Index>(place) ? as<Index>(place)->subscripts() : std::vector<Expr*>())
      address.integer += valueOf(subscript).integer * module_->bytesOf(type = elementOf(type));
    return address;
  }

  Known unary(const Unary* operation) const {
    const Known value = valueOf(operation->operand());
    if (!value.symbol.empty() && operation->op() != UnaryOp::Not) throw NotConstant{operation};
    const bool isComplex = is<ComplexType>(operation->type());
    switch (operation->op()) {
      case UnaryOp::Negate: return {-value.integer, -value.real, isComplex ? -value.imaginary : 0};
      case UnaryOp::Complement:
        return isComplex ? Known{0, value.real, -value.imaginary} : Known{~value.integer};
      case UnaryOp::Not: return {!value.isTrue()};
      case UnaryOp::Imaginary: return {0, value.imaginary};
      default: return {value.integer, value.real};
    }
  }

  static Known compare(BinaryOp op, auto a, auto b) {
    return {op == Less           ? a < b
            : op == LessEqual    ? a <= b
            : op == Greater      ? a > b
            : op == GreaterEqual ? a >= b
                                 : (a == b) == (op == Equal)};
  }

  Known binary(const Binary* operation) const {
    const BinaryOp op = operation->op();
    Known left = valueOf(operation->left());
    if (op == And || op == Or)
      return {left.isTrue() == (op == And) ? valueOf(operation->right()).isTrue() : left.isTrue()};
    Known right = valueOf(operation->right());
    const Type* type = operation->left()->type();
    if (is<VectorType>(type)) throw NotConstant{operation};
    if (is<FloatType>(partOf(type))) {
      const bool isComplex = is<ComplexType>(operation->type());
      if (isComparison(op) && left.imaginary == right.imaginary)
        return compare(op, left.real, right.real);
      if (op == Add) return {0, left.real + right.real, left.imaginary + right.imaginary};
      if (op == Subtract) return {0, left.real - right.real, left.imaginary - right.imaginary};
      if (op == Multiply && isComplex)
        return {0, left.real * right.real - left.imaginary * right.imaginary,
                left.real * right.imaginary + left.imaginary * right.real};
      if ((op != Multiply && op != Divide) || isComplex) throw NotConstant{operation};
      return {0, op == Multiply ? left.real * right.real : left.real / right.real};
    }
    if (is<ComplexType>(type) || (is<PointerType>(type) && !module_)) throw NotConstant{operation};
    const Type* pointer = is<PointerType>(operation->type()) ? operation->type() : nullptr;
    if (pointer)
      (is<PointerType>(type) ? right : left).integer *=
          module_ ? module_->bytesOf(elementOf(pointer)) : throw NotConstant{operation};
    const Wide a = left.integer;
    const Wide b = right.integer;
    if (op == Add && (left.symbol.empty() || right.symbol.empty()))
      return {a + b, 0, 0, left.symbol + right.symbol};
    if (op == Subtract && right.symbol.empty()) return {a - b, 0, 0, left.symbol};
    if (left.symbol != right.symbol ||
        (!left.symbol.empty() && op != Subtract && !isComparison(op)) ||
        ((op == Divide || op == Remainder) && b == 0))
      throw NotConstant{operation};
    switch (op) {
      case Subtract:
        return {(a - b) / (is<PointerType>(type) ? module_->bytesOf(elementOf(type)) : 1)};
      case Multiply: return {static_cast<Wide>(static_cast<unsigned __int128>(a) * b)};
      case Divide: return {a / b};
      case Remainder: return {a % b};
      case ShiftLeft: return {a << (b & 127)};
      case ShiftRight:
        return {isSignedInteger(type)
                    ? a >> (b & 127)
                    : static_cast<Wide>(static_cast<unsigned __int128>(a) >> (b & 127))};
      case BitAnd: return {a & b};
      case BitOr: return {a | b};
      case BitXor: return {a ^ b};
      default: return isComparison(op) ? compare(op, a, b) : throw NotConstant{operation};
    }
  }

  Module* module_;
  bool isTrial_;
};

/// The bytes of an object, with the addresses among them.
class Image {
 public:
  Image(Module& module, bool isTrial) : module_(module), evaluator_(&module, isTrial) {}

  void add(const Type* type, const Expr* value, std::int64_t offset, const Field* field = nullptr) {
    if (const auto* text = as<StringConstant>(value)) {
      const std::size_t room = module_.bytesOf(module_.bytesOf(type) > 0 ? type : text->type());
      return write(offset, text->bytes().data(), std::min(text->bytes().size(), room), room);
    }
    if (is<Temporary>(value) && !isScalar(type)) return add(type, value->operands()[0], offset);
    if (const auto* aggregate = as<Aggregate>(value)) {
      const std::vector<Field*> fields =
          is<RecordType>(type) ? as<RecordType>(type)->record()->fields() : std::vector<Field*>();
      for (const Initializer* part : aggregate->initializers()) {
        const Field* member = fields.empty() ? nullptr : fields.at(part->position());
        const Type* own = member ? member->type() : elementOf(type);
        add(own, part->value(),
            offset + (member ? member->bitOffset() / 8 : part->position() * module_.bytesOf(own)),
            member);
      }
      return;
    }
    const Known known = evaluator_.valueOf(value);
    const std::int64_t bytes = module_.bytesOf(partOf(type));
    if (!known.symbol.empty() && bytes != module_.target.wordBytes()) throw NotConstant{value};
    if (!known.symbol.empty())
      addresses[offset] =
          fmt::format("{}{:+}", known.symbol, static_cast<std::int64_t>(known.integer));
    if (field != nullptr && field->bitWidth() >= 0) {
      write(offset, "", 0, (field->bitOffset() % 8 + field->bitWidth() + 7) / 8);
      for (std::int64_t bit = 0, at = field->bitOffset() % 8; bit < field->bitWidth(); ++bit, ++at)
        contents[offset + at / 8] |= static_cast<char>((known.integer >> bit & 1) << at % 8);
    } else if (is<FloatType>(partOf(type))) {
      writeReal(offset, known.real, bytes, value);
      if (is<ComplexType>(type)) writeReal(offset + bytes, known.imaginary, bytes, value);
    } else if (isScalar(type)) {
      write(offset, &known.integer, bytes);
    } else {
      throw NotConstant{value};
    }
  }

  std::string contents;
  std::map<std::int64_t, std::string> addresses;

 private:
  void write(std::int64_t offset, const void* from, std::size_t bytes, std::size_t room = 0) {
    contents.resize(std::max<std::size_t>(contents.size(), offset + std::max(bytes, room)));
    std::memcpy(contents.data() + offset, from, bytes);
  }

  void writeReal(std::int64_t offset, Real value, std::int64_t bytes, const Node* where) {
    const auto single = static_cast<float>(value);
    const auto twice = static_cast<double>(value);
    auto bits = std::bit_cast<unsigned __int128>(value);
    if (bytes == 16 && module_.target.signOfLongDouble == 9) {
      // The x87 format has 64 bits of significand, the first of them explicit.
      const auto top = static_cast<std::uint16_t>(bits >> 112);
      const auto significand = ((bits << 16 >> 64) + 1) / 2 + ((top & 0x7fff) != 0 ? 1UL << 63 : 0);
      const bool carries = significand >> 64 != 0;
      bits = static_cast<unsigned __int128>(top + (carries ? 1 : 0)) << 64 |
             significand >> (carries ? 1 : 0);
    }
    if (bytes < 4) throw NotConstant{where};
    write(offset,
          bytes == 4   ? static_cast<const void*>(&single)
          : bytes == 8 ? static_cast<const void*>(&twice)
                       : &bits,
          bytes);
  }

  Module& module_;
  Evaluator evaluator_;
};

}  // namespace

std::optional<std::int64_t> bitsOfConstant(const Expr* value) try {
  // Arithmetic is left to the run, where it may round another way or raise a flag.
  if (holds<Binary, VariableRef>(value)) return std::nullopt;
  const Real real = Evaluator(nullptr, true).valueOf(value).real;
  return bitsOf(value->type()) == 32 ? std::bit_cast<std::int32_t>(static_cast<float>(real))
                                     : std::bit_cast<std::int64_t>(static_cast<double>(real));
} catch (const NotConstant&) {
  return std::nullopt;
}

bool Module::isStatic(const Expr* value) const try {
  Image(const_cast<Module&>(*this), true).add(value->type(), value, 0);
  return true;
} catch (const NotConstant&) {
  return false;
}

std::string Module::imageOf(const Type* type, const Expr* value, bool& hasAddresses) try {
  constexpr std::size_t kShortestRun = 32;
  Image image(*this, false);
  if (value != nullptr) image.add(type, value, 0);
  hasAddresses = !image.addresses.empty();
  // An initializer may go on into a flexible array.
  const std::size_t size =
      std::max<std::size_t>({image.contents.size(), static_cast<std::size_t>(bytesOf(type)),
                             is<ArrayType>(type) && as<ArrayType>(type)->length() < 0 && !value
                                 ? static_cast<std::size_t>(bytesOf(elementOf(type)))
                                 : 1});
  std::string text;
  for (std::size_t at = 0; at < size;) {
    const auto address = image.addresses.lower_bound(static_cast<std::int64_t>(at));
    const std::size_t end = address == image.addresses.end() ? size : address->first;
    const std::size_t zeros = std::min(image.contents.find_first_not_of('\0', at), end) - at;
    if (at == end) {
      text += fmt::format("\t.{}byte {}\n", target.wordBytes(), address->second);
      at += target.wordBytes();
    } else if (zeros >= kShortestRun || at + zeros == end) {
      text += fmt::format("\t.skip {}\n", zeros);
      at += zeros;
    } else {
      const std::string piece = image.contents.substr(at, std::min(end - at, 2 * kShortestRun));
      text += "\t.ascii \"";
      for (const char c : piece)
        text += std::isalnum(static_cast<unsigned char>(c)) != 0 || c == ' '
                    ? std::string(1, c)
                    : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
      text += "\"\n";
      at += piece.size();
    }
  }
  return text;
} catch (const NotConstant& failure) {
  refuseConstruct(failure.node, "this initial value");
}

}  // namespace weft
