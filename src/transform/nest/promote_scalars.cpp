#include <fmt/core.h>

#include "analysis/dataflow/liveness.h"
#include "analysis/dependence/dependences.h"
#include "analysis/summary/ranges.h"
#include "cxx/cxx.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "transform/nest/nest.h"

namespace weft {
namespace {

/// Other threads may own a variable that the original would not have stored to.
Stmt* storeIfChanged(const Value& place, const Value& value) {
  const Builder b(place.get());
  const auto bits = [&](const Value& number) -> Value {
    if (!is<FloatType>(number->type())) return number;
    return reinterpret(integerType(number->arena(), bitsOf(number->type()), true), number);
  };
  return b.when(unequal(bits(place), bits(value)), {b.assign(place, value)});
}

/// Declares a variable for the overlap test. The scalar passes leave special variables alone.
Stmt* recordAddress(Nest& nest, Expr* place, bool isWritten) {
  const Builder b(place);
  Variable* address = b.variable(pathOf(place).root->name() + "_address");
  address->setIsSpecial(true);
  nest.promoted.push_back({clone(place), address, isWritten});
  return b.declare(address, toIndex(addressOf(place)));
}

/// The constant that a local variable of the function always has, or null.
Expr* constantValueOf(const Variable* variable) {
  const auto* declare = as<Declare>(variable->parent());
  if (declare == nullptr || declare->value() == nullptr) return nullptr;
  Expr* value = declare->value();
  if (const auto* conversion = as<Convert>(value);
      conversion && is<IntConstant>(conversion->operand())) {
    value = convert(value->type(), conversion->operand());
  }
  return is<IntConstant, FloatConstant>(value) && onlyValueOf(variable) ? value : nullptr;
}

/// The place with its last members taken off. Where one member can be read, all can.
const Expr* objectOf(const Expr* place) {
  while (is<Member>(place)) place = as<Member>(place)->base();
  return place;
}

/// Whether it is what a C++ reference refers to, which can always be read.
bool isReferent(const Expr* object) {
  const auto* element = as<Index>(object);
  const Variable* pointer = element ? variableOf(element->base()) : nullptr;
  return pointer && annotationOf<cxx::Reference>(pointer) && element->subscripts().size() == 1 &&
         isConstant(element->subscripts()[0], 0);
}

/// A condition on the parameters under which the nest is sure to touch the object of `place`.
std::optional<Value> whenTouched(const Expr* place, const std::vector<Access>& accesses,
                                 const Nest& nest) {
  const Builder b(place);
  if (is<VariableRef>(objectOf(place)) || isReferent(objectOf(place))) return b.truth(true);
  std::optional<Value> touched;
  for (const auto& [object, when] : nest.touched) {
    if (equalTrees(object, objectOf(place))) touched = when;
  }
  for (const Access& access : accesses) {
    if (!equalTrees(objectOf(access.place), objectOf(place))) continue;
    const std::vector<Variable*> indices = indicesOf(access.domain.loops);
    const bool projectsExactly =
        std::ranges::all_of(access.domain.constraints, [&](const Polynomial& bound) {
          return std::ranges::all_of(
              indices, [&](Variable* index) { return std::abs(bound.slopeOf(index)) <= 1; });
        });
    if (!access.domain.isExact || !projectsExactly) {
      if (!touched) touched = b.truth(false);
      continue;
    }
    const auto when = projectOut(access.domain.constraints, indices);
    const Value here = when ? allHold(*when, place->arena()) : b.truth(false);
    touched = touched && !equalTrees(*touched, here) ? either(*touched, here) : here;
  }
  return touched && !isConstant(*touched, 0) ? touched : std::nullopt;
}

/// For a size or pointer in a record that only some branch reads. Asking the system takes a
/// microsecond, so the nest must be deep, and must know its work without the answer.
std::optional<Value> whenReadable(const Access& access, const std::vector<Access>& accesses,
                                  const Nest& nest) {
  const Expr* place = access.place;
  const auto isBound = [&](const Access& other) {
    return is<For, Loop>(other.statement) && equalTrees(objectOf(other.place), objectOf(place));
  };
  if (!is<Member>(place) || !enclosing<Index>(place) || access.domain.loops.size() < 2 ||
      isFortran(nest.unit) || std::ranges::any_of(accesses, isBound))
    return std::nullopt;
  const Value start = toIndex(addressOf(clone(objectOf(place))));
  return nest.parameter("is_readable",
                        Builder(place).intrinsic(IntrinsicOp::IsReadable, intType(place->arena()),
                                                 {start, start + sizeOf(objectOf(place)->type())}));
}

/// Whether the nest reaches the element of `access` under that very name only.
bool hasOneName(const Access& access, const std::vector<Access>& accesses, bool& isWritten) {
  bool isOtherwiseRead = false;
  for (const Access& other : accesses) {
    if (!other.path.isSameArray(access.path) || areEvidentlyApart(other.path, access.path))
      continue;
    const bool isSame = equalTrees(other.place, access.place);
    if (other.isWrite && !isSame) return false;
    isWritten |= other.isWrite;
    isOtherwiseRead |= !isSame;
  }
  return !isWritten || !isOtherwiseRead;
}

/// The last name on the way to `member` that the user knows.
std::string nameFor(const Member* member) {
  if (!isLibraryPart(member->field())) return member->field()->name();
  return is<Member>(member->base())   ? nameFor(as<Member>(member->base()))
         : isReferent(member->base()) ? pathOf(member).root->name()
                                      : spell(member->base());
}

bool promotePlace(Nest& nest, const Access& access, const std::vector<Access>& accesses) {
  const Builder b(nest.block);
  bool isWritten = false;
  if (!hasOneName(access, accesses, isWritten)) return false;
  // A row keeps its place in a table whose other rows are written, for the dependence test.
  const bool isOneOfRows =
      is<PointerType>(access.place->type()) &&
      std::ranges::any_of(accesses, [&](const Access& other) {
        return other.isWrite && other.path.root == access.path.root &&
               other.path.lastLoad == access.path.steps.size() &&
               !areEvidentlyApart(other.path, access.path) &&
               !findNode(other.place, [&](Node* part) { return equalTrees(part, access.place); });
      });
  if (isOneOfRows) return false;
  // Loading an unchanging number early shows the analyses nothing.
  if (!isWritten && is<FloatType>(access.place->type())) return false;
  std::optional<Value> touched = whenTouched(access.place, accesses, nest);
  const bool isSure = touched.has_value();
  if (!isSure && !isWritten) touched = whenReadable(access, accesses, nest);
  if (!touched) return false;
  // Where the loop decides by its data, the early load is only right if it is known to be safe.
  const bool isCovered = isSure && std::ranges::all_of(accesses, [&](const Access& other) {
                           return other.domain.isExact || !equalTrees(other.place, access.place);
                         });
  Expr* place = clone(access.place);
  const Value loaded = choose(*touched, place, convert(place->type(), b.truth(false)));
  const auto* member = as<Member>(place);
  // Messages then speak of a row as the user does.
  const std::string name = member                           ? nameFor(member)
                           : isReferent(place)              ? access.path.root->name()
                           : is<PointerType>(place->type()) ? spell(place)
                                                            : access.path.root->name() + "_value";
  Variable* copy = nullptr;
  if (isWritten) {
    copy = b.variable(name, place->type());
    nest.loop->insertBefore(b.declare(copy, loaded));
    // Directly after the loop, before its counter changes what the place and the condition mean.
    nest.loop->insertAfter(b.when(*touched, {storeIfChanged(place, copy)}));
  } else {
    copy = nest.parameter(name, loaded);
    if (member && annotationOf<cxx::Reference>(member->field()) && isConstant(*touched, 1))
      copy->addToAnnotations(cxx::Reference::make(place->arena()));
  }
  nest.touched.emplace_back(objectOf(place), clone(touched->get()));
  if (!isCovered) nest.loop->insertBefore(Require::make(place->arena(), *touched));
  nest.loop->insertBefore(recordAddress(nest, place, isWritten));
  rewrite<Expr>(nest.loop, [&](Expr* use) -> Expr* {
    return isMemoryAccess(use) && equalTrees(use, place) ? Value(copy).get() : nullptr;
  });
  return true;
}

}  // namespace

void promoteVariables(Nest& nest, const Escapes& escapes) {
  const Builder b(nest.block);
  const VariableSet changed = changedVariables(nest.block);
  const Escapes within(nest.block);
  Statements before;
  Statements after;
  for (Variable* variable : freeVariables(nest.block)) {
    if (!isScalar(variable->type())) continue;
    if (within.hasAddressTaken(variable)) {
      throw Obstacle{fmt::format("it takes the address of '{}'", variable->name())};
    }
    const bool isShared = variable->isUnaliased()
                              ? variable->isStatic() || variable->isByReference()
                              : !escapes.isPrivateScalar(variable);
    const bool isWritten = changed.contains(variable);
    if (!isShared && !isWritten) {
      if (Expr* constant = constantValueOf(variable)) substitute(nest.block, variable, constant);
      continue;
    }
    const bool needsValue = !isWritten || isShared || isLiveAfter(nest.original, variable);
    Variable* copy = b.variable(variable->name(), variable->type());
    copy->setLowerBounds(variable->lowerBounds());
    if (annotationOf<cxx::Reference>(variable))
      copy->addToAnnotations(cxx::Reference::make(copy->arena()));
    before.push_back(b.declare(
        copy, needsValue || readsIncoming(nest.block, variable) ? Value(variable).get() : nullptr));
    substitute(nest.block, variable, copy);
    if (isWritten && needsValue)
      after.push_back(isShared ? storeIfChanged(variable, copy) : b.assign(variable, copy));
    const bool isReachable = variable->isStatic()
                                 ? !variable->type()->isConst()
                                 : variable->isByReference() || escapes.hasAddressTaken(variable);
    // Only a statement that Weft does not model can change a descriptor.
    const bool isDescriptor = is<PointerType>(variable->type()) && !variable->lowerBounds().empty();
    if (isReachable && !variable->isUnaliased() && !isDescriptor)
      before.push_back(recordAddress(nest, Value(variable), isWritten));
  }
  for (const Statements& part : {nest.block->statements(), after})
    before.insert(before.end(), part.begin(), part.end());
  nest.block->setStatements(before);
}

int promoteInvariantPlaces(Nest& nest) {
  for (int promoted = 0;; ++promoted) {
    const VariableSet changed = changedVariables(nest.loop);
    const std::vector<Access> accesses = accessesIn(nest.loop, AffineScope(nest.loop));
    std::vector<const Expr*> tried;
    const bool found = std::ranges::any_of(accesses, [&](const Access& access) {
      const Expr* place = access.place;

      const bool isCandidate =
          access.path.root && !access.path.steps.empty() && isScalar(place->type()) &&
          !isBitField(place) && isInvariant(place, changed) &&
          std::ranges::none_of(tried,
                               [&](const Expr* other) { return equalTrees(other, place); }) &&
          std::ranges::all_of(
              access.path.steps,
              [](const Path::Step& step) { return step.field || isHarmless(step.subscript); }) &&
          access.path.lastLoad == 0;
      if (isCandidate) tried.push_back(place);
      return isCandidate && promotePlace(nest, access, accesses);
    });
    if (!found) return promoted;
  }
}

}  // namespace weft
