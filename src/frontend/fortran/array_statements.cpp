// Assignment, WHERE and FORALL. Each evaluates all of its right side before it stores, so it goes
// through a copy wherever the two sides might meet.
#include "frontend/fortran/lowering.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;

bool areSame(const Term& left, const Term& right) {
  return left.form == right.form && left.entity == right.entity && left.form != Form::Call &&
         (left.form == Form::Name || left.text == right.text) &&
         std::ranges::equal(left.operands, right.operands, areSame);
}

/// The variable and the components on the way to a designator.
std::vector<const Entity*> pathOf(const Term& term) {
  std::vector<const Entity*> path =
      term.form == Form::Name ? std::vector<const Entity*>() : pathOf(term.operands[0]);
  if (term.entity != nullptr) path.push_back(term.entity);
  return path;
}

bool mayShareMemory(const Term& left, const Term& right) {
  const std::vector<const Entity*> one = pathOf(left);
  const std::vector<const Entity*> other = pathOf(right);
  if (one.empty() || other.empty()) return true;
  const auto isExposed = [](const Entity* entity) { return entity->isPointer || entity->isTarget; };
  const auto mayPoint = [](const Entity* entity) {
    return entity->isPointer || (entity->isTarget && entity->isDummy);
  };
  if ((std::ranges::any_of(one, mayPoint) && std::ranges::any_of(other, isExposed)) ||
      (std::ranges::any_of(other, mayPoint) && std::ranges::any_of(one, isExposed)))
    return true;
  if (one[0] != other[0]) {
    return one[0]->storage && one[0]->storage == other[0]->storage &&
           one[0]->offset < other[0]->offset + other[0]->bytes &&
           other[0]->offset < one[0]->offset + one[0]->bytes;
  }
  const auto [a, b] = std::ranges::mismatch(one, other);
  return a == one.end() || b == other.end();
}

/// Whether each element of the one is that of the other, or none is.
bool areAligned(const Term& left, const Term& right) {
  if (areSame(left, right)) return true;
  if (left.form != Form::Element || right.form != Form::Element ||
      !areSame(left.operands[0], right.operands[0]))
    return false;
  return std::ranges::equal(left.operands, right.operands, [](const Term& a, const Term& b) {
    return (a.rank == 0 && b.rank == 0) || areSame(a, b);
  });
}

/// Whether storing one element of `target` may change what `value` gives for another. In a FORALL,
/// scalars vary too.
bool conflicts(const Term& target, const Term& value, bool isAligned, bool inForall) {
  if (value.rank == 0 && !inForall) return false;
  if (isDesignator(value) && mayShareMemory(target, value)) {
    const bool hasVector = std::ranges::any_of(target.operands, [&](const Term& part) {
      return &part != target.operands.data() && part.rank > 0 && part.form != Form::Triplet;
    });
    if (!isAligned || hasVector || !(inForall ? areSame(target, value) : areAligned(target, value)))
      return true;
  }
  if (value.form == Form::Call) {
    const std::vector<const Entity*> path = pathOf(target);
    if (path.empty() || path[0]->owner == nullptr || path[0]->storage ||
        value.entity->owner != nullptr || std::ranges::any_of(path, &Entity::isPointer) ||
        path[0]->isTarget)
      return true;
  }
  const bool keepsPlaces =
      isAligned && !isDesignator(value) && (value.form == Form::Triplet || isElemental(value));
  return std::ranges::any_of(value.operands, [&](const Term& operand) {
    const bool isBase = isDesignator(value) && &operand == value.operands.data();
    // Of a designator's base, only the subscripts are read.
    const auto inSubscripts = [&](const auto& self, const Term& base) -> bool {
      return std::ranges::any_of(base.operands, [&](const Term& part) {
        return &part == base.operands.data() ? self(self, part)
                                             : conflicts(target, part, false, inForall);
      });
    };
    return isBase ? inSubscripts(inSubscripts, operand)
                  : conflicts(target, operand, keepsPlaces, inForall);
  });
}

bool readsOwnSubscripts(const Term& target, bool inForall) {
  return std::ranges::any_of(target.operands, [&](const Term& part) {
    return &part != target.operands.data() && conflicts(target, part, false, inForall);
  });
}

}  // namespace

Variable* Lowering::temporaryArray(const std::string& name, Type* element, const Indices& shape,
                                   Statements& out) {
  for (Expr* extent : shape) {
    const Value length = maximum(extent, 1);
    element = ArrayType::make(arena_, element, constantOf(length).value_or(-1),
                              is<IntConstant>(length) ? nullptr : b_.let(out, "length", length));
  }
  Variable* array = b_.variable(name, element);
  out.push_back(b_.declare(array));
  return array;
}

void Lowering::assignAll(const Places& target, const TypeSpec& type, const Elements& value,
                         const Mask& mask, bool needsCopy, Statements& out) {
  if (needsCopy) {
    if (type.category == Category::Character)
      throw Unsupported{"an overlapping assignment of strings"};
    Variable* copy = temporaryArray("copy", typeOf(type), target.shape, out);
    assignAll({target.shape, [&](const Indices& at, Statements&) { return elementAt(copy, at); }},
              type, value, mask, false, out);
    assignAll(
        target, type,
        {{},
         [&](const Indices& at, Statements&) { return load(elementAt(copy, at), type, nullptr); }},
        mask, false, out);
    return;
  }
  // The two sides have one shape, and a constant on either tells the analyses more.
  Indices shape = target.shape;
  for (std::size_t at = 0; at < std::min(shape.size(), value.shape.size()); ++at) {
    if (is<IntConstant>(value.shape[at])) shape[at] = value.shape[at];
  }
  forEach(
      shape,
      [&](const Indices& at, Statements& body) {
        Statements steps;
        const Operand element = value.at(at, steps);
        Expr* place = target.at(at, steps);
        store(place, type, target.length, element, steps);
        body = mask ? Statements{b_.when(mask(at), steps)} : steps;
      },
      out);
}

void Lowering::addAssignment(const Term& target, const Term& value, const Mask& mask,
                             Statements& out) {
  if (!isDesignator(target))
    throw Unsupported{target.form == Form::Unknown ? target.text
                                                   : "an assignment to a part of a number"};
  const bool mayAllocate =
      target.form != Form::Element && target.entity && target.entity->isAllocatable && !mask;
  if (target.rank == 0) {
    here_.assigned = target.form == Form::Name ? variableOf(object(target).base) : nullptr;
    const Operand result = converted(scalar(value, out), value.type, target.type);
    const Places place = places(target, out);
    return store(place.at({}, out), target.type, place.length, result, out);
  }
  if (readsOwnSubscripts(target, false)) throw Unsupported{"an array that subscripts itself"};
  const Elements source = elements(value, out);
  const Places all = places(target, out);
  Value differs = b_.truth(false);
  for (std::size_t at = 0; mayAllocate && at < source.shape.size(); ++at) {
    if (!equalTrees(all.shape[at], source.shape[at]))
      differs = either(differs, unequal(all.shape[at], source.shape[at]));
  }
  if (!isConstant(differs, 0))
    out.push_back(b_.when(
        differs, {OpaqueStmt::make(arena_, "an assignment that gives an array a new shape", {})}));
  const auto element = [&](const Indices& at, Statements& steps) {
    return converted(source.at(at, steps), value.type, target.type);
  };
  assignAll(all, target.type, {source.shape, element}, mask, conflicts(target, value, true, false),
            out);
}

void Lowering::addWhere(const Statement& statement, const Mask& outer, Statements& out) {
  Mask pending = outer;
  for (std::size_t branch = 0; branch < statement.blocks.size(); ++branch) {
    Mask mask = pending;
    if (branch < statement.terms.size()) {
      const Elements test = elements(statement.terms[branch], out);
      Variable* truth = temporaryArray("mask", intType(arena_), test.shape, out);
      assignAll({test.shape, [&](const Indices& at, Statements&) { return elementAt(truth, at); }},
                {Category::Logical, 4}, test, pending, false, out);
      const auto narrowed = [=](BinaryOp op) -> Mask {
        return [=](const Indices& at) -> Expr* {
          const Value own = binary(op, elementAt(truth, at), 0);
          return pending ? both(pending(at), own) : own;
        };
      };
      mask = narrowed(BinaryOp::NotEqual);
      pending = narrowed(BinaryOp::Equal);
    }
    for (const Statement& inner : statement.blocks[branch]) {
      if (inner.kind == Statement::Kind::Where) addWhere(inner, mask, out);
      if (inner.kind == Statement::Kind::Assignment)
        addAssignment(inner.terms[0], inner.terms[1], mask, out);
      if (inner.kind == Statement::Kind::Unknown) throw Unsupported{inner.text};
    }
  }
}

void Lowering::addForall(const Statement& statement, Statements& out) {
  const std::span<const Term> controls(statement.terms.data(), statement.terms.size() - 1);
  Indices shape;
  std::vector<std::pair<Value, Value>> progressions;
  for (const Term& control : controls) {
    if (control.form != Form::ImpliedDo) throw Unsupported{control.text};
    const Value first = settled(index(control.operands[1], out), out);
    const Value step = control.operands[3].isAbsent()
                           ? b_.integer(1).get()
                           : settled(index(control.operands[3], out), out);
    shape.push_back((Value(settled(index(control.operands[2], out), out)) - first + step) / step);
    progressions.emplace_back(first, step);
  }
  const auto bind = [&](const Indices& at) {
    for (std::size_t number = 0; number < controls.size(); ++number) {
      const Term& name = controls[number].operands[0];
      here_.bindings[name.entity] = {
          convertExactly(typeOf(name.type),
                         progressions[number].first + progressions[number].second * at[number])};
    }
  };
  const auto valuesOf = [&](const Term& value, const TypeSpec& type) {
    return Elements{{}, [&, type](const Indices& at, Statements& steps) {
                      return bind(at), converted(scalar(value, steps), value.type, type);
                    }};
  };
  Mask mask;
  if (const Term& test = statement.terms.back(); !test.isAbsent()) {
    Variable* truth = temporaryArray("mask", intType(arena_), shape, out);
    assignAll({shape, [&](const Indices& at, Statements&) { return elementAt(truth, at); }},
              test.type, valuesOf(test, test.type), nullptr, false, out);
    mask = [=](const Indices& at) -> Expr* { return unequal(elementAt(truth, at), 0); };
  }
  for (const Statement& inner : statement.blocks[0]) {
    if (inner.kind == Statement::Kind::Nothing) continue;
    if (inner.kind != Statement::Kind::Assignment || !isDesignator(inner.terms[0]) ||
        inner.terms[0].type.category == Category::Character ||
        readsOwnSubscripts(inner.terms[0], true))
      throw Unsupported{"a FORALL of more than plain assignments"};
    const Term& target = inner.terms[0];
    const bool needsCopy = conflicts(target, inner.terms[1], true, true);
    if (target.rank > 0 && needsCopy) throw Unsupported{"a FORALL of overlapping sections"};
    if (target.rank > 0) {
      forEach(
          shape,
          [&](const Indices& at, Statements& body) {
            bind(at);
            Statements steps;
            addAssignment(target, inner.terms[1], nullptr, steps);
            body = mask ? Statements{b_.when(mask(at), steps)} : steps;
          },
          out);
      continue;
    }
    const auto place = [&](const Indices& at, Statements& steps) {
      return bind(at), places(target, steps).at({}, steps);
    };
    assignAll({shape, place}, target.type, valuesOf(inner.terms[1], target.type), mask, needsCopy,
              out);
  }
}

}  // namespace weft::fortran
