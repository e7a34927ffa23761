#include <fmt/core.h>

#include <cmath>

#include "frontend/fortran/lowering.h"

namespace weft::fortran {
namespace {

template <class Number>
Number numberIn(std::string_view bytes) {
  Number number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

/// An initial value, with a scalar repeated over `bytes`.
std::string imageOf(const Term& initial, std::int64_t bytes) {
  if (initial.form != Term::Form::Constant) throw Unsupported{initial.text};
  std::string image = initial.text;
  while (!initial.text.empty() && std::ssize(image) < bytes) image += initial.text;
  return image;
}

}  // namespace

std::optional<std::int64_t> integerOf(const Term& term) {
  if (term.form != Term::Form::Constant || term.type.category != Category::Integer || term.rank > 0)
    return std::nullopt;
  const int spare = 64 - (8 * term.type.kind);
  return static_cast<std::int64_t>(numberIn<std::uint64_t>(term.text) << spare) >> spare;
}

Type* Lowering::typeOf(const TypeSpec& type) {
  const int bits = 8 * type.kind;
  const bool isReal = type.category == Category::Real || type.category == Category::Complex;
  if (type.kind > (type.category == Category::Character ? 1 : 8) || (isReal && type.kind < 4))
    throw Unsupported{"a number of more than 8 bytes, or a wide string"};
  Type* real = FloatType::make(arena_, bits == 32 ? "float" : "double", bits == 32 ? 32 : 64);
  switch (type.category) {
    case Category::Integer: return integerType(arena_, bits, true);
    case Category::Logical: return logicalType(arena_, bits);
    case Category::Real: return real;
    case Category::Character: return byte_;
    case Category::Derived:
      if (!hasLayout(type))
        throw Unsupported{fmt::format("a whole object of type '{}'", type.derived->name)};
      return RecordType::make(arena_, recordOf(type.derived));
    case Category::None: throw Unsupported{"a value of no particular type"};
    case Category::Complex: break;
  }
  Record*& pair = records_[real];
  if (pair == nullptr) {
    pair = Record::make(arena_, fmt::format("complex{}", type.kind), false);
    pair->setFields({Field::make(arena_, "re", real, 0), Field::make(arena_, "im", real, bits)});
    pair->setBytes(2 * type.kind);
    files_->addToSymbols(pair);
  }
  return RecordType::make(arena_, pair);
}

Record* Lowering::recordOf(const Entity* type) {
  if (const auto known = records_.find(type); known != records_.end()) return known->second;
  Record* record = Record::make(arena_, type->name, false);
  record->setBytes(type->bytes);
  for (const Entity* component : type->members) {
    Statements none;
    Indices extents;
    for (const auto& [lower, upper] : component->bounds)
      extents.push_back(maximum(Value(index(upper, none)) - index(lower, none) + 1, 0));
    Expr* length = component->length.isAbsent() ? nullptr : index(component->length, none);
    record->addToFields(Field::make(
        arena_, component->name, declaredType(component, extents, length), 8 * component->offset));
  }
  files_->addToSymbols(record);
  return records_[type] = record;
}

/// Each extent is a constant or a variable. A null one makes the outermost dimension a pointer.
Type* Lowering::declaredType(const Entity* entity, const Indices& extents, Expr* length) {
  const auto row = [&](Type* element, const Expr* extent) -> Type* {
    if (extent == nullptr) return pointerTo(element);
    return ArrayType::make(arena_, element, constantOf(extent).value_or(-1), variableOf(extent));
  };
  Type* type = qualified(typeOf(entity->type), false, entity->isVolatile, false);
  if (entity->type.category == Category::Character) {
    if (length == nullptr) throw Unsupported{"a string of deferred length"};
    type = row(type, length);
  }
  for (const Expr* extent : extents) type = row(type, extent);
  return type;
}

Expr* Lowering::member(Expr* record, std::size_t position) const {
  Field* field = cast<RecordType>(record->type())->record()->fields().at(position);
  return Member::make(arena_, field->type(), record, field);
}

Expr* Lowering::constant(Type* type, std::string_view bytes) {
  if (is<IntegerType>(type))
    return Value(numberIn<std::int64_t>(bytes.substr(0, bitsOf(type) / 8))).typed(type);
  if (is<FloatType>(type)) {
    const bool isSingle = bitsOf(type) == 32;
    const double number = isSingle ? numberIn<float>(bytes) : numberIn<double>(bytes);
    if (std::isnan(number)) throw Unsupported{"a constant NaN"};
    std::string digits = std::isinf(number) ? "1e99999"
                         : isSingle ? fmt::format("{}", static_cast<float>(std::abs(number)))
                                    : fmt::format("{}", std::abs(number));
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    Expr* size = FloatConstant::make(arena_, unqualified(type), digits);
    return std::signbit(number) ? negated(size) : size;
  }
  auto* whole = Aggregate::make(arena_, type, {});
  const auto add = [&](Type* part, std::size_t offset) {
    whole->addToInitializers(Initializer::make(arena_, std::ssize(whole->initializers()),
                                               constant(part, bytes.substr(offset))));
  };
  if (const auto* record = as<RecordType>(type)) {
    for (const Field* field : record->record()->fields())
      add(field->type(), field->bitOffset() / 8);
    return whole;
  }
  const std::int64_t size = bytesOf(elementOf(type)).value();
  const auto used =
      static_cast<std::int64_t>(bytes.substr(0, bytesOf(type).value()).find_last_not_of('\0') + 1);
  for (std::int64_t at = 0; at * size < used; ++at)
    whole->addToInitializers(
        Initializer::make(arena_, at, constant(elementOf(type), bytes.substr(at * size))));
  return whole;
}

Operand Lowering::constant(const Term& term) {
  if (term.type.category == Category::Character) return text(term.text);
  Type* type = typeOf(term.type);
  if (!term.spelling.empty())
    return {inquiry(fmt::format("real({}, {})", term.spelling, term.type.kind), type, nullptr)};
  if (term.type.category != Category::Complex) return {constant(type, term.text)};
  Type* part = typeOf({Category::Real, term.type.kind});
  return {constant(part, term.text),
          constant(part, std::string_view(term.text).substr(term.type.kind))};
}

Variable* Lowering::table(const Term& values, const std::string& name) {
  Type* type = qualified(typeOf(values.type), true, false, false);
  if (values.form != Term::Form::Constant) throw Unsupported{values.text};
  std::vector<std::int64_t> shape = values.shape;
  if (values.type.category == Category::Character) std::ranges::rotate(shape, shape.end() - 1);
  for (const std::int64_t extent : shape) type = arrayOf(type, extent);
  Variable* variable = b_.variable(name, type);
  variable->setIsStatic(true);
  variable->setHome(unit_);
  variable->setInitializer(constant(type, values.text));
  addGlobal(variable, Linkage::Internal);
  return variable;
}

Variable* Lowering::staticVariable(const Entity* entity, Type* type) {
  const std::int64_t bytes = bytesOf(type).value_or(0);
  std::string key = entity->linkName;
  if (const Entity* storage = entity->storage) {
    // Procedures that declare a place alike mean the same variable, whatever they call it.
    key = fmt::format("{}+{}:{}:{}", storage->linkName, entity->offset,
                      static_cast<int>(entity->type.category), entity->type.kind);
    if (entity->type.derived != nullptr) key += entity->type.derived->name;
    for (const auto& [lower, upper] : entity->bounds)
      key += fmt::format("({}:{})", integerOf(lower).value(), integerOf(upper).value());
    key += fmt::format("{}{}", bytes, entity->isVolatile ? "!" : "");
    if (!entity->initial.isAbsent()) {
      Variable* whole = storageOf(storage);
      std::string image = whole->initializer() ? cast<StringConstant>(whole->initializer())->bytes()
                                               : std::string(storage->bytes, '\0');
      image.replace(entity->offset, bytes, imageOf(entity->initial, bytes), 0, bytes);
      whole->setInitializer(StringConstant::make(arena_, whole->type(), image));
      whole->setAttributes("__attribute__((aligned(32)))");
    }
  }
  if (!key.empty() && symbols_.contains(key)) return cast<Variable>(symbols_[key]);
  Variable* variable = Variable::make(arena_, entity->name, type);
  variable->setIsStatic(true);
  variable->setAssemblerName(key);
  if (entity->storage != nullptr) {
    variable->setStorage(storageOf(entity->storage));
    variable->setStorageOffset(entity->offset);
  } else if (entity->owner != nullptr || entity->location.file == source_.path) {
    variable->setHome(unit_);
    if (!entity->initial.isAbsent())
      variable->setInitializer(constant(type, imageOf(entity->initial, bytes)));
  }
  const bool isKnownOutside = entity->storage ? entity->storage->hasSymbol : !key.empty();
  if (!entity->storage && !entity->hasSymbol && isKnownOutside)
    variable->addToAnnotations(Note::make(arena_, kDescribedNote, ""));
  addGlobal(variable, isKnownOutside ? Linkage::External : Linkage::Internal);
  symbols_[key] = variable;
  return variable;
}

Variable* Lowering::storageOf(const Entity* entity) {
  Symbol*& known = symbols_[entity->linkName];
  if (known != nullptr) return cast<Variable>(known);
  Variable* storage = Variable::make(arena_, entity->name, arrayOf(byte_, entity->bytes));
  storage->setIsStatic(true);
  storage->setHome(unit_);
  storage->setAttributes(entity->hasSymbol ? "__attribute__((common, aligned(32)))"
                                           : "__attribute__((aligned(32)))");
  if (entity->hasSymbol) storage->setAssemblerName(entity->linkName);
  addGlobal(storage, entity->hasSymbol ? Linkage::External : Linkage::Internal);
  known = storage;
  return storage;
}

}  // namespace weft::fortran
