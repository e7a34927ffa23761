// Variables. A descriptor is not modelled: its address, bounds and row lengths become variables
// that the IR never assigns, and that the user's text can evaluate at any statement.
#include <fmt/core.h>

#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {
namespace {

// gfortran keeps larger local arrays in static memory, where programs come to rely on their values.
constexpr std::int64_t kLargestAutomatic = 65536;

std::string keyOf(const Entity* entity) {
  return fmt::format("{}:{}:{}:{}", entity->location.file, entity->location.line,
                     entity->location.column, entity->name);
}

/// The text for the distance in bytes between neighbours along a dimension.
std::string strideText(const std::string& array, std::size_t rank, std::size_t dimension) {
  std::vector<std::string> first;
  for (std::size_t at = 0; at < rank; ++at)
    first.push_back(fmt::format("lbound({}, {})", array, at + 1));
  std::vector<std::string> next = first;
  next[dimension] += " + 1";
  return fmt::format("(loc({0}({1})) - loc({0}({2})))", array, join(next, ", "), join(first, ", "));
}

void addPresence(const Entity* entity, const std::string& path, Object& object) {
  if (entity->isOptional) object.conditions.push_back("present(" + path + ")");
  if (entity->isAllocatable) object.conditions.push_back("allocated(" + path + ")");
  if (entity->isPointer) object.conditions.push_back("associated(" + path + ")");
}

void setBase(Object& object, Variable* variable, const Entity* entity, const std::string& path,
             bool mayBeAliased) {
  std::vector<std::string> lowers;
  for (const Expr* lower : object.lowers)
    lowers.push_back(variableOf(lower) ? variableOf(lower)->name()
                                       : std::to_string(constantOf(lower).value()));
  variable->setLowerBounds(join(lowers, " "));
  const bool isPointer = is<PointerType>(variable->type());
  variable->setIsRestrict(isPointer && !mayBeAliased);
  variable->setIsUnaliased(!isPointer && isScalar(variable->type()) && !mayBeAliased &&
                           !entity->storage);
  object.base = Value(variable);
  object.spellings.emplace_back(variable, path);
}

}  // namespace

bool Lowering::isShared(const Entity* entity) const {
  const bool isLarge = entity->bytes > kLargestAutomatic && !entity->isDummy &&
                       entity->shape == Entity::Shape::Explicit && !source_.isRecursive;
  const Procedure* owner = entity->owner;
  // With ENTRY, the text has dummies and results that this function does not.
  const bool belongsToEntry =
      owner && !source_.isWholeProgram && !owner->entries.empty() &&
      (entity->isDummy || std::ranges::count(owner->entries, entity, &Entity::result) > 0 ||
       (owner->entity && owner->entity->result == entity));
  return owner == nullptr || entity->isSaved || entity->storage || entity->hasOtherNames ||
         isLarge || owner->hasUnreadParts || hostVariables_.contains(entity) || belongsToEntry ||
         entity->kind == Entity::Kind::NamedConstant;
}

const Object& Lowering::object(const Term& term) {
  if (term.form == Term::Form::Name && term.entity != nullptr) {
    here_.names.emplace(term.entity, term.text);
    return object(term.entity);
  }
  if (term.form != Term::Form::Component)
    throw Unsupported{term.form == Term::Form::Unknown
                          ? term.text
                          : "an array of objects with allocatable parts"};
  const Object& parent = object(term.operands[0]);
  if (term.operands[0].rank > 0) throw Unsupported{"an array of objects with allocatable parts"};

  const std::string path = parent.path + "%" + term.entity->name;
  std::map<std::string, Object>& objects = isShared(parent.root) ? shared_ : here_.locals;
  const std::string key = keyOf(parent.root) + path;
  if (!objects.contains(key)) {
    objects[key] = describe(
        term.entity,
        {.root = parent.root, .mayBeAliased = parent.mayBeAliased, .conditions = parent.conditions},
        path);
  }
  return objects[key];
}

const Object& Lowering::object(const Entity* entity, Statements* declarations) {
  if (entity->kind != Entity::Kind::Variable && entity->kind != Entity::Kind::NamedConstant)
    throw Unsupported{"a coarray, an assumed rank or another unusual variable"};
  if (here_.aliases.contains(entity)) entity = here_.aliases[entity];
  std::map<std::string, Object>& objects = isShared(entity) ? shared_ : here_.locals;
  const std::string key = keyOf(entity);
  if (objects.contains(key)) return objects[key];

  const bool isFixed = std::ranges::all_of(entity->bounds,
                                           [](const Bounds& each) {
                                             return integerOf(each.lower) && integerOf(each.upper);
                                           }) &&
                       (entity->type.category != Category::Character || integerOf(entity->length));
  const bool isOutOfSight =
      isShared(entity) && (entity->isDummy || !isFixed) && entity->kind == Entity::Kind::Variable;
  Object made = entity->shape == Entity::Shape::Deferred || !hasLayout(entity->type) ||
                        isOutOfSight || entity->isOptional
                    ? describe(entity, {entity}, "@")
                    : declare(entity, declarations ? *declarations : here_.prologue);
  return objects[key] = made;
}

Object Lowering::declare(const Entity* entity, Statements& out) {
  Object made{entity};
  const auto named = [&](Expr* value, const std::string& suffix, const std::string& text) -> Expr* {
    if (is<IntConstant>(value)) return value;
    Variable* variable = b_.let(out, entity->name + suffix, value);
    variable->setIsUnaliased(true);
    made.spellings.emplace_back(variable, text);
    return Value(variable);
  };

  const auto bound = [&](const Term& term) -> Expr* {
    try {
      return index(term, out);
    } catch (const Unsupported& unsupported) {
      return OpaqueExpr::make(arena_, indexType(arena_), unsupported.description, {});
    }
  };
  const bool isAssumed = entity->shape == Entity::Shape::Assumed;
  for (const auto& [lower, upper] : entity->bounds) {
    const std::size_t number = made.lowers.size() + 1;
    made.lowers.push_back(named(lower.isAbsent() ? b_.integer(1).get() : bound(lower),
                                fmt::format("_lower{}", number),
                                fmt::format("lbound(@, {}, 8)", number)));
    if (isAssumed) continue;
    made.extents.push_back(upper.isAbsent()
                               ? nullptr
                               : named(maximum(Value(bound(upper)) - made.lowers.back() + 1, 0),
                                       fmt::format("_extent{}", number),
                                       fmt::format("size(@, {}, 8)", number)));
  }
  const auto parameter = here_.parameters.find(entity);
  const bool isPassed = parameter != here_.parameters.end();
  if (entity->type.category == Category::Character) {
    const bool isAssumedLength = entity->length.isAbsent();
    if (isAssumedLength && !isPassed && entity->kind == Entity::Kind::Variable && !entity->isDummy)
      throw Unsupported{"a string of unknown length"};
    made.length = named(
        !isAssumedLength ? maximum(bound(entity->length), 0)
        : isPassed       ? toIndex(here_.lengths.at(entity))
                   : b_.integer(entity->initial.shape.empty() ? 0 : entity->initial.shape.back()),
        "_length", "len(@, 8)");
  }

  Indices rows = made.extents;
  if (isAssumed) {
    auto next = here_.shapes.at(entity).begin();
    rows = addDescribedShape(entity, made, "@", [&](const std::string&) { return *next++; });
  }
  Variable* variable = nullptr;
  if (entity->kind == Entity::Kind::NamedConstant) {
    variable = table(entity->initial, entity->name);
    made.base = Value(variable);
    for (std::size_t at = 0; at < made.extents.size(); ++at)
      made.extents[at] = b_.integer(entity->initial.shape.at(at));
    return made;
  }
  if (isShared(entity)) {
    variable = staticVariable(entity, declaredType(entity, rows, made.length));
  } else if ((entity->isDummy || isPassed) && !rows.empty()) {
    rows.back() = nullptr;
    Type* type = declaredType(entity, rows, made.length);
    variable = isPassed ? parameter->second : nullptr;
    if (variable == nullptr || variable->type() != type) {
      Expr* address = convert(type, variable ? Value(variable) : b_.integer(0));
      if (variable != nullptr) variable->setName(entity->name + "_data");
      variable = Variable::make(arena_, entity->name, type);
      out.push_back(b_.declare(variable, address));
    }
  } else if (isPassed) {
    variable = parameter->second;
  } else {
    variable = Variable::make(arena_, entity->name, declaredType(entity, rows, made.length));
    // A dummy of another ENTRY may be a bound.
    out.push_back(b_.declare(variable, entity->isDummy && isScalar(variable->type())
                                           ? Value(0).typed(variable->type())
                                           : nullptr));
  }
  variable->setSource(rangeOf(entity->location));
  setBase(made, variable, entity, "@", entity->isTarget);
  return made;
}

/// Returns the lengths of the rows in memory.
Indices Lowering::addDescribedShape(const Entity* entity, Object& made, const std::string& path,
                                    const std::function<Variable*(const std::string&)>& make) {
  const std::size_t rank = entity->bounds.size();
  const auto named = [&](const std::string& suffix, const std::string& text) -> Expr* {
    Variable* variable = make(suffix);
    variable->setIsUnaliased(true);
    made.spellings.emplace_back(variable, text);
    return Value(variable);
  };
  for (std::size_t at = 1; at <= rank; ++at) {
    const auto& [lower, upper] = entity->bounds[at - 1];
    const auto first =
        lower.isAbsent() && entity->shape == Entity::Shape::Assumed ? 1 : integerOf(lower);
    if (made.lowers.size() < at)
      made.lowers.push_back(
          first ? b_.integer(*first).get()
                : named(fmt::format("_lower{}", at), fmt::format("lbound({}, {}, 8)", path, at)));
    const bool isOpen = entity->shape == Entity::Shape::Explicit && upper.isAbsent();
    made.extents.push_back(
        isOpen ? nullptr
        : first && integerOf(upper)
            ? maximum(b_.integer(*integerOf(upper) - *first + 1), 0).get()
            : named(fmt::format("_extent{}", at), fmt::format("size({}, {}, 8)", path, at)));
  }
  Indices rows = made.extents;
  made.isContiguous =
      entity->isContiguous || (!entity->isPointer && entity->shape != Entity::Shape::Assumed);
  if (made.isContiguous || rank == 0) return rows;
  if (entity->type.category == Category::Character) throw Unsupported{"a section of strings"};
  made.conditions.push_back(
      fmt::format("{} == {}", strideText(path, rank, 0), bytesOf(typeOf(entity->type)).value()));
  for (std::size_t at = 1; at < rank; ++at) {
    const std::string outer = strideText(path, rank, at);
    const std::string inner = strideText(path, rank, at - 1);
    made.conditions.push_back(fmt::format("{0} > 0 .and. mod({0}, {1}) == 0", outer, inner));
    rows[at - 1] = named(fmt::format("_row{}", at), fmt::format("{} / {}", outer, inner));
  }
  made.isContiguous = rank == 1;
  return rows;
}

Object Lowering::describe(const Entity* entity, Object made, const std::string& path) {
  if (entity->kind != Entity::Kind::Variable) throw Unsupported{"a procedure pointer"};
  if (source_.isWholeProgram)
    throw Unsupported{fmt::format("'{}', which needs a descriptor or a host", entity->name)};
  made.path = path;
  made.mayBeAliased |= entity->isPointer || entity->isTarget;
  addPresence(entity, path, made);
  const Procedure* owner = made.root->owner;
  if (owner && made.root->isDummy && !owner->entries.empty() && path == "@" &&
      entity->bounds.empty())
    made.conditions.emplace_back("loc(@) /= 0");
  if (owner == here_.procedure && !made.root->isSaved)
    preventInlining(fmt::format("has a descriptor or a host's variable in '{}'", made.root->name));
  if (!hasLayout(entity->type)) return made;

  const std::string name = replaceAll(path, "@", made.root->name);
  const std::string key = made.root->linkName.empty() ? "" : made.root->linkName + path;
  const Indices rows = addDescribedShape(entity, made, path, [&](const std::string& suffix) {
    return described(name + suffix, indexType(arena_), key.empty() ? "" : key + suffix);
  });
  if (entity->type.category == Category::Character) {
    if (!integerOf(entity->length)) throw Unsupported{"a string of unknown length"};
    made.length = b_.integer(*integerOf(entity->length));
  }
  Indices open = rows;
  if (!open.empty()) open.back() = nullptr;
  Variable* variable = described(name, declaredType(entity, open, made.length), key);
  variable->setSource(rangeOf(made.root->location));
  setBase(made, variable, entity, path, made.mayBeAliased);
  return made;
}

Variable* Lowering::described(const std::string& name, Type* type, const std::string& key) {
  Variable* variable = Variable::make(arena_, name, type);
  variable->setIsStatic(true);
  variable->setAssemblerName(key);
  variable->addToAnnotations(Note::make(arena_, kDescribedNote, ""));
  addGlobal(variable, key.empty() ? Linkage::Internal : Linkage::External);
  return variable;
}

/// A value that no modelled statement changes, and that the user's text gives as `text`.
Expr* Lowering::inquiry(const std::string& text, Type* type, const Object* about) {
  if (source_.isWholeProgram) throw Unsupported{"a question about a descriptor"};
  Object& object = here_.locals[(about ? keyOf(about->root) : "") + text];
  if (object.base != nullptr) return clone(object.base);
  Variable* variable = described("value", type, "");
  variable->setIsUnaliased(true);
  object = {about ? about->root : nullptr, Value(variable)};
  object.spellings = {{variable, text}};
  // The object's own presence is what is asked about.
  if (about != nullptr && !about->conditions.empty()) {
    const auto own = std::ranges::find(about->conditions, text);
    object.conditions.assign(about->conditions.begin(), own);
  }
  here_.names.emplace(nullptr, "");
  return clone(object.base);
}

std::vector<Variable*> Lowering::variablesOf(const std::vector<const Entity*>& entities) {
  std::vector<Variable*> variables;
  for (const Entity* entity : entities) {
    if (entity->kind != Entity::Kind::Variable) continue;
    try {
      Variable* variable = variableOf(object(entity).base);
      if (variable != nullptr && !contains(variables, variable)) variables.push_back(variable);
    } catch (const Unsupported& unsupported) {
      if (source_.isWholeProgram)
        throw InputError(rangeOf(entity->location).position(),
                         "Weft cannot print this as C: " + unsupported.description);
    }
  }
  return variables;
}

}  // namespace weft::fortran
