#include "transform/nest/local_arrays.h"

#include <fmt/core.h>

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/scalar/sequence_side_effects.h"

namespace weft {
namespace {

constexpr std::int64_t kLargestLocal = std::int64_t{128} * 1024;

bool isNull(const Expr* expr) {
  while (is<Convert>(expr)) expr = as<Convert>(expr)->operand();
  return isConstant(expr, 0);
}

/// Evaluates the test that `pointer`, which is not null, is part of. False if it is part of none.
bool foldNullTest(Expr* pointer) {
  const Builder b(pointer);
  Node* user = pointer->parent();
  const auto* test = as<Binary>(user);
  if (test && (test->op() == BinaryOp::Equal || test->op() == BinaryOp::NotEqual) &&
      std::ranges::any_of(test->operands(), isNull)) {
    user->replaceWith(b.truth(test->op() == BinaryOp::NotEqual));
  } else if (is<Unary>(user)) {
    user->replaceWith(b.truth(false));
  } else if (is<If>(user) || (test && test->op() >= BinaryOp::And && test->op() <= BinaryOp::Or)) {
    pointer->replaceWith(b.truth(true));
  } else {
    return false;
  }
  return true;
}

/// Whether `pointer` can only lead to memory that was allocated within `root`.
bool isOwnMemory(const Expr* pointer, const Block* root, VariableSet& assumed) {
  while (is<Convert>(pointer)) pointer = as<Convert>(pointer)->operand();
  const Variable* variable = variableOf(pointer);
  if (variable == nullptr || !isWithin(variable, root)) return false;
  if (findNote(variable, kHeapNote) || !assumed.insert(variable).second) return true;
  const auto* declare = as<Declare>(variable->parent());
  return Escapes(root).isPrivateScalar(variable) && declare &&
         (!declare->value() || isOwnMemory(declare->value(), root, assumed)) &&
         std::ranges::all_of(collect<Assign>(root), [&](const Assign* store) {
           return variableOf(store->target()) != variable ||
                  (store->op() == BinaryOp::None && isOwnMemory(store->value(), root, assumed));
         });
}

void settle(Declare* declare) {
  const Builder b(declare);
  Variable* block = declare->variable();
  std::vector<Expr*> pointers;
  for (Expr* use : collect<VariableRef>(declare->parent())) {
    if (variableOf(use) != block) continue;
    while (is<Convert>(use->parent()) && is<PointerType>(as<Expr>(use->parent())->type()))
      use = as<Expr>(use->parent());
    if (!foldNullTest(use)) pointers.push_back(use);
  }
  if (pointers.empty()) return;
  Type* element = unqualified(elementOf(pointers[0]->type()));
  const bool hasOneType = std::ranges::all_of(pointers, [&](const Expr* pointer) {
    return unqualified(elementOf(pointer->type())) == element;
  });
  const bool isCleared = findNote(block, kHeapNote)->value() == "calloc";
  if (!hasOneType || bytesOf(element).value_or(0) == 0 || (isCleared && !isScalar(element))) {
    throw Obstacle{"it allocates memory that is not one plain array", "allocate it before the loop",
                   positionOf(declare)};
  }
  Statements steps;
  Variable* length = b.let(steps, "length", extentsOf(block->type())[0] / sizeOf(element));
  block->setType(ArrayType::make(block->arena(), element, -1, length));
  declare->insertBefore(steps[0]);
  for (Expr* pointer : pointers) pointer->replaceWith(convert(pointer->type(), block));
  if (!isCleared) return;
  declare->insertAfter(b.loop("at", 0, length, [&](const Value& at) {
    return Statements{b.assign(Value(block)[at], convert(element, b.truth(false)))};
  }));
}

}  // namespace

int settleAllocations(Block* root) {
  for (Call* call : collect<Call>(root)) {
    if (!isLibraryCall(call, {"free"})) continue;
    if (VariableSet assumed; !isOwnMemory(call->arguments()[0], root, assumed)) {
      throw Obstacle{"it calls 'free', which changes the heap",
                     "move the call into a loop of its own", positionOf(call)};
    }
    enclosing<Stmt>(call)->detach();
  }
  int count = 0;
  for (Declare* declare : collect<Declare>(root)) {
    if (findNote(declare->variable(), kHeapNote) == nullptr) continue;
    settle(declare);
    ++count;
  }

  return count;
}

void placeLocalArrays(Workbench& bench) {
  const Builder b(bench.region);
  for (Declare* declare : collect<Declare>(bench.region)) {
    const Variable* local = declare->variable();
    // Arrays that were widened for lanes come several at a time.
    const bool isWidened = is<VectorType>(elementOf(local->type()));
    const Value fits = atMost(sizeOf(local->type()), isWidened ? kLargestLocal / 8 : kLargestLocal);
    if (isConstant(fits, 1) || !isInvariant(fits, changedVariables(bench.region))) continue;
    const auto* array = as<ArrayType>(local->type());
    if (array == nullptr || declare->value() != nullptr || bench.context.settings.isPortable) {
      if (isConstant(fits, 0)) {
        throw Obstacle{
            fmt::format("the local '{}' is too large for a worker's stack", local->name()),
            "declare it outside the loop", positionOf(local)};
      }
      bench.nest.require(fits);
      continue;
    }
    const Value length = array->extent() ? toIndex(array->extent()) : b.integer(array->length());
    const Value memory =
        std::ranges::any_of(loopsAround(declare), isThreaded)
            ? bench.scratch.allocatePerWorker(local->name(), array->element(), length)
            : bench.scratch.allocate(local->name(), array->element(), length);
    Statements steps;
    Variable* pointer = b.let(steps, local->name(), memory);
    rewrite<VariableRef>(declare->parent(), [&](VariableRef* use) -> Expr* {
      if (use->variable() != local) return nullptr;
      if (use->owningField().role != Role::Located) return Value(pointer);
      return convert(pointerTo(local->type()), pointer)[0];
    });
    declare->replaceWith(steps[0]);
  }
}

}  // namespace weft
