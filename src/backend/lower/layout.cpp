// Sizes and alignments. The IR has those of records from the front end, and the rest follow from
// the width of a word.
#include "backend/lower/module.h"
#include "ir/types.h"

namespace weft {
namespace {

using Kind = quads::Shape::Kind;

std::int64_t requestedBy(const Symbol* symbol) {
  std::int64_t most = 1;
  const std::string& text = symbol->attributes();
  for (std::size_t at = 0; (at = text.find("aligned(", at)) != std::string::npos; ++at)
    most = std::max<std::int64_t>(most, std::strtol(text.c_str() + at + 8, nullptr, 0));
  return most;
}

Kind kindOf(const Type* type) {
  return is<VoidType>(type)                   ? Kind::Nothing
         : is<FloatType>(type)                ? (bitsOf(type) > 64 ? Kind::LongDouble : Kind::Float)
         : is<IntegerType, PointerType>(type) ? Kind::Integer
         : is<ComplexType>(type)              ? Kind::Complex
         : is<VectorType>(type)               ? Kind::Vector
                                              : Kind::Record;
}

void addLeaves(const Module& module, const Type* type, std::int64_t offset,
               std::vector<quads::Shape::Leaf>& out) {
  const Type* part = is<ComplexType>(type) ? as<ComplexType>(type)->element()
                     : is<ArrayType>(type) ? elementOf(type)
                                           : nullptr;
  const std::size_t first = out.size();
  for (std::int64_t at = 0; part && at < module.bytesOf(type); at += module.bytesOf(part))
    addLeaves(module, part, offset + at, out);
  for (const Field* field :
       is<RecordType>(type) ? as<RecordType>(type)->record()->fields() : std::vector<Field*>()) {
    if (field->bitWidth() < 0)
      addLeaves(module, field->type(), offset + field->bitOffset() / 8, out);
    for (std::int64_t bit = field->bitOffset(); bit < field->bitOffset() + field->bitWidth();
         bit += 8 - bit % 8)
      out.push_back({offset + bit / 8, 1, Kind::Integer});
  }
  for (std::size_t at = first; at < out.size(); ++at) {
    out[at].isInUnion |= is<RecordType>(type) && as<RecordType>(type)->record()->isUnion();
    out[at].isInComplex |= is<ComplexType>(type);
  }
  if (!part && !is<RecordType, VoidType>(type))
    out.push_back({offset, module.bytesOf(type), kindOf(type)});
}

}  // namespace

std::int64_t Module::bytesOf(const Type* type) const {
  if (is<PointerType>(type)) return target.wordBytes();
  if (is<VoidType, FunctionType>(type)) return 1;
  if (const auto* array = as<ArrayType>(type))
    return std::max<std::int64_t>(array->length(), 0) * bytesOf(array->element());
  return weft::bytesOf(type).value_or(0);
}

std::int64_t Module::alignmentOf(const Type* type) const {
  if (is<ArrayType>(type)) return alignmentOf(elementOf(type));
  if (is<ComplexType>(type)) return alignmentOf(as<ComplexType>(type)->element());
  if (is<OpaqueType>(type)) return target.wordBytes();
  if (!is<RecordType>(type))
    return std::clamp<std::int64_t>(bytesOf(type), 1,
                                    is<VectorType>(type) ? 2 * target.wordBytes() : 16);
  const Record* record = as<RecordType>(type)->record();
  std::int64_t most = requestedBy(record);
  for (const Field* field : record->fields()) {
    const bool isPacked = attributeOf(field, "packed") || attributeOf(record, "packed");
    const std::int64_t own = std::max(
        isPacked || field->name().empty() ? 1 : alignmentOf(field->type()), requestedBy(field));
    most = std::max(most, record->packing() > 0 ? std::min(own, record->packing()) : own);
  }
  return most;
}

std::int64_t Module::alignmentOf(const Variable* variable) const {
  // The x86-64 convention promises this of arrays, and it lets records be copied by words.
  const std::int64_t bytes = bytesOf(variable->type());
  const std::int64_t usual = isScalar(variable->type()) || bytes < target.wordBytes() ? 1
                             : bytes >= 16 ? 2 * target.wordBytes()
                                           : target.wordBytes();
  return std::max({alignmentOf(variable->type()), requestedBy(variable), usual});
}

quads::Shape Module::shapeOf(const Type* type) const {
  quads::Shape shape{kindOf(type), is<VoidType>(type) ? 0 : bytesOf(type), alignmentOf(type)};
  if (shape.bytes <= 32) addLeaves(*this, type, 0, shape.leaves);
  return shape;
}

}  // namespace weft
