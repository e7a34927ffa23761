// Definitions of procedures. Each ENTRY is a copy of the whole body that starts with a jump.
#include <fmt/core.h>

#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {

void Lowering::preventInlining(const std::string& reason) const {
  if (here_.function != nullptr && findNote(here_.function, kNoInliningNote) == nullptr)
    here_.function->addToAnnotations(Note::make(arena_, kNoInliningNote, reason));
}

void Lowering::addParameters() {
  const auto add = [&](const std::string& name, Type* type) {
    Variable* parameter = Variable::make(arena_, name, type);
    here_.function->addToParameters(parameter);
    return parameter;
  };
  const Entity* result = here_.entry->result;
  if (result && result->type.category == Category::Character) {
    here_.parameters[result] = add(result->name, pointerTo(byte_));
    here_.lengths[result] = add(result->name + "_given_length", lengthType());
  } else if (!resultShapeOf(here_.entry).empty()) {
    if (isShared(result)) preventInlining("returns a large or shared array");
    here_.parameters[result] = add(result->name, pointerTo(typeOf(result->type)));
  }
  for (const Entity* dummy : here_.entry->members) {
    if (dummy == nullptr) continue;
    Variable* parameter = here_.parameters[dummy] =
        add(dummy->name, pointerTo(VoidType::make(arena_)));
    try {
      if (dummy->kind != Entity::Kind::Variable || dummy->shape == Entity::Shape::Deferred)
        continue;
      Type* element = qualified(typeOf(dummy->type), false, dummy->isVolatile, false);
      const bool isOne = dummy->bounds.empty() && dummy->type.category != Category::Character;
      parameter->setType(isOne ? element : pointerTo(element));
      parameter->setIsByReference(isOne && !dummy->isValue);
    } catch (const Unsupported& unsupported) {
      preventInlining("takes " + unsupported.description);
    }
    const std::size_t rank = dummy->shape == Entity::Shape::Assumed ? dummy->bounds.size() : 0;
    for (std::size_t at = 1; at <= rank; ++at)
      here_.shapes[dummy].push_back(
          add(fmt::format("{}_extent{}", dummy->name, at), indexType(arena_)));
    for (std::size_t at = 1; at < rank && !dummy->isContiguous; ++at)
      here_.shapes[dummy].push_back(
          add(fmt::format("{}_row{}", dummy->name, at), indexType(arena_)));
    if (rank > 0 && source_.isWholeProgram) throw Unsupported{"an assumed-shape array"};
  }
  for (const Entity* dummy : here_.entry->members) {
    if (dummy && dummy->type.category == Category::Character)
      here_.lengths[dummy] = add(dummy->name + "_given_length", lengthType());
  }
}

void Lowering::define(const Procedure& procedure, const Entity* entry) {
  Entity main{Entity::Kind::Procedure, "main_program"};
  main.linkName = "MAIN__";
  here_ = {&procedure, entry ? entry : &main};
  here_.names = procedure.names;
  Function* defined = here_.function = function(here_.entry);
  if (defined->body() != nullptr)
    throw InputError(rangeOf(here_.entry->location).position(), "this procedure is defined twice");
  defined->setSource(rangeOf(here_.entry->location));
  defined->setHome(unit_);
  if (here_.entry->isPure) defined->addToAnnotations(Note::make(arena_, kPureNote, ""));
  Type* result = VoidType::make(arena_);
  try {
    addParameters();
    result = resultOf(here_.entry);
  } catch (const Unsupported& unsupported) {
    if (source_.isWholeProgram)
      throw InputError(positionOf(defined),
                       "Weft cannot print this as C: " + unsupported.description);
    preventInlining("has " + unsupported.description);
  }
  std::vector<Type*> types;
  for (const Variable* parameter : defined->parameters()) types.push_back(passedType(parameter));
  defined->setType(FunctionType::make(arena_, result, types, false, true));

  // The results of all entries share their memory.
  const Entity* own = here_.entry->result;
  for (const Entity* other : own&& source_.isWholeProgram && !procedure.entries.empty()
                                 ? procedure.entries
                                 : std::vector<const Entity*>()) {
    for (const Entity* twin : {other->result, procedure.entity->result}) {
      if (twin->type.category == own->type.category && twin->type.kind == own->type.kind)
        here_.aliases[twin] = own;
    }
  }
  if (!procedure.entries.empty() && !source_.isWholeProgram) preventInlining("has an ENTRY");
  Statements start;
  if (entry != procedure.entity) start.push_back(Goto::make(arena_, label(entry->name)));
  Block* body = block(procedure.body);
  Statements end;
  add({Statement::Kind::Return, {}, "", "", "", {Term()}}, end);
  Statements all = here_.prologue;
  for (const Statements& part : {start, body->statements(), end})
    all.insert(all.end(), part.begin(), part.end());
  body->setStatements(all);
  defined->setBody(body);

  std::set<const Label*> targets;
  for (const Goto* jump : collect<Goto>(body)) targets.insert(jump->label());
  for (const auto& [name, place] : here_.labels) {
    if (!targets.contains(place)) place->detach();
    // Its statement is within something opaque.
    else if (!isWithin(place, body))
      end[0]->insertBefore(place);
  }
  if (procedure.isMain && source_.isWholeProgram) addMain(defined);
}

void Lowering::addReturn(const Term& alternative, Statements& out) {
  Type* type = here_.function->type()->result();
  const Entity* result = here_.entry->result;
  Expr* value = nullptr;
  if (result != nullptr && is<VoidType>(type)) {
    if (!source_.isWholeProgram && resultShapeOf(here_.entry).empty())
      out.push_back(
          OpaqueStmt::make(arena_, "a result that is not a number", variablesOf({result})));
  } else if (result != nullptr) {
    value = clone(object(result).base);
  } else if (!is<VoidType>(type)) {
    value = convert(
        type, alternative.isAbsent() ? b_.truth(false).get() : scalar(alternative, out).value);
  }
  out.push_back(Return::make(arena_, value));
}

void Lowering::addMain(Function* program) {
  Type* number = intType(arena_);
  Type* nothing = VoidType::make(arena_);
  Variable* count = Variable::make(arena_, "count", number);
  Variable* words = Variable::make(
      arena_, "words", pointerTo(pointerTo(IntegerType::make(arena_, "char", 8, true))));
  // Allow every standard, give backtraces, keep the sign of zero, and report all flags but inexact.
  const std::vector<int> settings = {0, 4095, 0, 1, 1, 0, 31};
  const std::string_view bytes(reinterpret_cast<const char*>(settings.data()),
                               settings.size() * sizeof(int));
  Variable* options = table({Term::Form::Constant,
                             {Category::Integer, 4},
                             1,
                             std::string(bytes),
                             nullptr,
                             {},
                             {std::ssize(settings)}},
                            "options");
  auto* main = Function::make(
      arena_, "main", FunctionType::make(arena_, number, {number, words->type()}, false, true));
  main->setAssemblerName("main");
  main->setParameters({count, words});
  main->setBody(b_.block(
      {b_.evaluate(hostCall("_gfortran_set_args", nothing, {Value(count), Value(words)})),
       b_.evaluate(hostCall("_gfortran_set_options", nothing,
                            {Value(settings.size()).typed(number), addressOf(options)})),
       b_.evaluate(Call::make(arena_, nothing,
                              FunctionRef::make(arena_, pointerTo(program->type()), program), {})),
       Return::make(arena_, b_.truth(false))}));
  main->setHome(unit_);
  addGlobal(main, Linkage::External);
}

}  // namespace weft::fortran
