// Calls. Arguments go by address, with the lengths of strings after them, as gfortran passes them.
// An assumed-shape array is not passed as gfortran does: it goes as its address, extents and row
// lengths, and an array result as a bare address. Both are for the inliner alone.
#include <fmt/core.h>

#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;

/// The function in gfortran's library that stands for an intrinsic which is passed by name.
std::string specificSymbol(std::string name, const TypeSpec& result) {
  static const std::map<std::string, std::string> irregular = {
      {"cabs", "abs_c4"},     {"aimag", "aimag_c4"}, {"conjg", "conjg_4"},  {"nint", "nint_4_4"},
      {"idnint", "nint_4_8"}, {"dint", "aint_r8"},   {"dnint", "anint_r8"}, {"dprod", "dprod_r8"},
      {"index", "index_4"},   {"len", "len_1"},      {"amod", "mod_r4"},    {"alog", "log_r4"},
      {"alog10", "log10_r4"}};
  if (const auto found = irregular.find(name); found != irregular.end())
    return "_gfortran_specific__" + found->second;
  const char letter = result.category == Category::Integer ? 'i'
                      : result.category == Category::Real  ? 'r'
                                                           : 'c';
  if (name[0] == (letter == 'r' && result.kind == 8 ? 'd' : letter)) name.erase(0, 1);
  return fmt::format("_gfortran_specific__{}_{}{}", name, letter, result.kind);
}

}  // namespace

Indices Lowering::resultShapeOf(const Entity* procedure) const {
  const Entity* result = procedure->result;
  if (result == nullptr || source_.isWholeProgram || result->shape != Entity::Shape::Explicit ||
      result->type.category == Category::Character)
    return {};
  Indices shape;
  for (const auto& [lower, upper] : result->bounds) {
    const auto first = lower.isAbsent() ? 1 : integerOf(lower);
    const auto last = integerOf(upper);
    if (!first || !last || *last < *first) return {};
    shape.push_back(b_.integer(*last - *first + 1));
  }
  return shape;
}

Type* Lowering::resultOf(const Entity* procedure) {
  if (!resultShapeOf(procedure).empty()) return VoidType::make(arena_);
  if (const Entity* result = procedure->result;
      result && (!result->bounds.empty() || result->shape != Entity::Shape::Explicit))
    throw Unsupported{fmt::format("the array or pointer that '{}' returns", procedure->name)};
  if (contains(procedure->members, nullptr)) return intType(arena_);
  const Category category = procedure->type.category;
  return category == Category::None || category == Category::Character ? VoidType::make(arena_)
                                                                       : typeOf(procedure->type);
}

Function* Lowering::function(const Entity* entity) {
  Symbol*& known = symbols_[entity->linkName];
  if (is<Variable>(known)) throw Unsupported{"a procedure with the name of a COMMON block"};
  if (known != nullptr) return cast<Function>(known);
  auto* made = Function::make(arena_, entity->name,
                              FunctionType::make(arena_, VoidType::make(arena_), {}, false, false));
  if (entity->hasSymbol) made->setAssemblerName(entity->linkName);
  addGlobal(known = made, entity->hasSymbol ? Linkage::External : Linkage::Internal);
  return made;
}

Expr* Lowering::procedureAddress(const Term& name) {
  if (name.entity == nullptr) {
    Entity specific{Entity::Kind::Procedure, name.text};
    specific.linkName = specificSymbol(name.text, name.type);
    specific.hasSymbol = true;
    return procedureAddress({Form::Name, {}, 0, "", &specific});
  }
  if (name.entity->kind != Entity::Kind::Procedure || !name.entity->isPlain)
    throw Unsupported{fmt::format("a call of '{}'", name.entity->name)};
  if (!name.entity->isDummy) {
    Function* callee = function(name.entity);
    return FunctionRef::make(arena_, pointerTo(callee->type()), callee);
  }
  const auto passed = here_.parameters.find(name.entity);
  if (passed != here_.parameters.end()) return Value(passed->second);
  if (name.entity->owner != here_.procedure || !source_.isWholeProgram)
    throw Unsupported{fmt::format("a call of the dummy procedure '{}'", name.entity->name)};
  return convert(pointerTo(VoidType::make(arena_)), b_.integer(0));
}

void Lowering::addShapedArgument(const Term& actual, const Entity* dummy,
                                 std::vector<Expr*>& arguments, Statements& out) {
  const Places all = isDesignator(actual) ? places(actual, out) : Places{.isBlock = false};
  if (source_.isWholeProgram || !all.isBlock || all.length ||
      (dummy->isContiguous && !all.isContiguous))
    throw Unsupported{"an argument that needs a descriptor"};
  Expr* first = all.at(Indices(all.shape.size(), b_.integer(0)), out);
  arguments.push_back(addressOf(first));
  for (Expr* extent : all.shape)
    arguments.push_back(variableOf(extent) ? extent : maximum(extent, 0).get());
  std::vector<Value> rows;
  for (const Type* type = elementOf(cast<Index>(first)->base()->type()); is<ArrayType>(type);
       type = elementOf(type)) {
    const auto* row = as<ArrayType>(type);
    rows.insert(rows.begin(), row->extent() ? Value(row->extent()) : b_.integer(row->length()));
  }
  for (std::size_t at = 0; !dummy->isContiguous && at + 1 < all.shape.size(); ++at)
    arguments.push_back(rows.at(at));
}

/// `value` is given if the call is elemental.
void Lowering::addArgument(const Term& actual, const Entity* dummy, const Operand* value,
                           std::vector<Expr*>& arguments, std::vector<Expr*>& lengths,
                           Statements& out) {
  const bool isVariable = dummy && dummy->kind != Entity::Kind::Procedure;
  if (actual.isAbsent() ||
      (isVariable &&
       (dummy->kind != Entity::Kind::Variable || dummy->isOptional ||
        dummy->shape == Entity::Shape::Deferred || (dummy->type.derived && dummy->type.kind != 0))))
    throw Unsupported{"an optional, allocatable, pointer or polymorphic argument"};
  if (actual.form == Form::Name &&
      (!actual.entity || actual.entity->kind == Entity::Kind::Procedure)) {
    arguments.push_back(procedureAddress(actual));
    if (actual.type.category == Category::Character)
      lengths.push_back(b_.integer(integerOf(actual.entity->length).value_or(0)));
    return;
  }
  if (isVariable && dummy->shape == Entity::Shape::Assumed)
    return addShapedArgument(actual, dummy, arguments, out);
  const bool isString = actual.type.category == Category::Character;
  const bool isByValue = isVariable && dummy->isValue;
  if (isByValue && isString) throw Unsupported{"a string passed by value"};
  if (!value && !isByValue && isDesignator(actual) &&
      !(actual.form == Form::Name && here_.bindings.contains(actual.entity))) {
    // An assumed size has no shape, and needs none here.
    const Object* whole = actual.form == Form::Name && actual.rank > 0 ? &object(actual) : nullptr;
    const Places all = whole && whole->base ? Places{whole->lowers,
                                                     [&](const Indices& at, Statements&) {
                                                       return elementAt(clone(whole->base), at);
                                                     },
                                                     whole->length, true, whole->isContiguous}
                                            : places(actual, out);
    if (!all.isContiguous) throw Unsupported{"a section that is copied for a call"};
    Expr* place = all.at(Indices(all.shape.size(), b_.integer(0)), out);
    arguments.push_back(isString ? convert(pointerTo(byte_), place) : addressOf(place));
    if (isString) lengths.push_back(all.length);
    return;
  }
  if (!value && actual.rank > 0) throw Unsupported{"an array expression as an argument"};
  const Operand given = value ? *value : scalar(actual, out);
  if (isString) {
    arguments.push_back(given.value);
    return lengths.push_back(given.second);
  }
  Expr* copy = given.second ? packed(given) : convert(typeOf(actual.type), given.value).get();
  arguments.push_back(
      isByValue
          ? copy
          : addressOf(is<Temporary>(copy) ? copy : Temporary::make(arena_, copy->type(), copy))
                .get());
}

Operand Lowering::call(const Term& term, const std::vector<Operand>* values, Statements& out) {
  const Entity* callee = term.entity;
  if (callee->kind == Entity::Kind::StatementFunction) {
    const auto outer = here_.bindings;
    auto inner = outer;
    for (std::size_t at = 0; at < callee->members.size(); ++at) {
      const Entity* dummy = callee->members[at];
      Operand value =
          converted(scalar(term.operands.at(at), out), term.operands[at].type, dummy->type);
      if (dummy->type.category == Category::Character) value.second = index(dummy->length, out);
      inner[dummy] = {reusable(value.value, out),
                      value.second ? reusable(value.second, out) : nullptr};
    }
    here_.bindings = inner;
    const Operand result = converted(scalar(callee->initial, out), callee->initial.type, term.type);
    here_.bindings = outer;
    if (term.type.category != Category::Character) return result;
    const Operand fitted = temporaryString(index(callee->length, out), out);
    copyString(fitted, result, out);
    return fitted;
  }

  std::vector<Expr*> arguments;
  std::vector<Expr*> lengths;
  Type* result = resultOf(callee);
  // A result that goes through memory.
  std::optional<Operand> stored;
  if (const Indices shape = resultShapeOf(callee); !shape.empty()) {
    stored = {Value(temporaryArray(callee->name, typeOf(callee->type), shape, out))};
    arguments = {addressOf(elementAt(stored->value, Indices(shape.size(), b_.integer(0))))};
  } else if (callee->type.category == Category::Character) {
    const auto passed = here_.lengths.find(callee);
    if (callee->length.isAbsent() && passed == here_.lengths.end())
      throw Unsupported{"a string result of unknown length"};
    stored = temporaryString(
        callee->length.isAbsent() ? toIndex(passed->second).get() : index(callee->length, out),
        out);
    arguments = {stored->value, asLength(stored->second)};
  }
  for (std::size_t at = 0; at < term.operands.size(); ++at) {
    const Term& actual = term.operands[at];
    if (callee->isElemental && actual.rank > 0 && !values)
      throw Unsupported{"an elemental call on arrays"};
    if (actual.form == Form::Label) {
      result = intType(arena_);
    } else {
      addArgument(actual, at < callee->members.size() ? callee->members[at] : nullptr,
                  values ? &(*values)[at] : nullptr, arguments, lengths, out);
    }
  }
  for (Expr* length : lengths) arguments.push_back(asLength(length));

  // Each call has the type that its own procedure sees.
  std::vector<Type*> types;
  for (const Expr* argument : arguments) types.push_back(unqualified(argument->type()));
  Type* seen = pointerTo(FunctionType::make(arena_, result, types, false, true));
  Expr* address = procedureAddress({Form::Name, {}, 0, "", callee});
  address = is<FunctionRef>(address)
                ? FunctionRef::make(arena_, seen, as<FunctionRef>(address)->function())
                : convert(seen, address).get();
  Expr* made = Call::make(arena_, result, address, arguments);
  made->setSource(here_.position);
  if (stored) out.push_back(b_.evaluate(made));
  return stored                                       ? *stored
         : callee->type.category == Category::Complex ? unpacked(made, out)
                                                      : Operand{made};
}

}  // namespace weft::fortran
