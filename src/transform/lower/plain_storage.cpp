#include "transform/lower/plain_storage.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/lower/symbols.h"

namespace weft {
namespace {

/// gfortran puts automatic arrays and large temporaries there, and they can outgrow the stack.
class HeapArrays {
 public:
  HeapArrays(Unit* unit, int addressBytes)
      : b_(unit),
        address_(pointerTo(VoidType::make(unit->arena()))),
        allocate_(libraryFunction(unit, "__builtin_malloc", address_,
                                  {integerType(unit->arena(), 8 * addressBytes, false)})),
        free_(libraryFunction(unit, "__builtin_free", VoidType::make(unit->arena()), {address_})) {}

  void move(Function* function) {
    std::vector<Variable*> blocks;
    for (Declare* declare : collect<Declare>(function)) {
      const Variable* array = declare->variable();
      if (!belongsThere(array) || declare->value() != nullptr) continue;
      Variable* block = blocks.emplace_back(b_.variable("memory", address_));
      Variable* pointer = b_.variable(array->name(), pointerTo(array->type()));
      // The declaration may be in a loop, or be left by a jump.
      const Value bytes = sizeOf(array->type());
      replaceWithAll(declare, {release(block), b_.assign(block, b_.call(allocate_, {bytes})),
                               b_.declare(pointer, convert(pointer->type(), block))});
      substitute(function, array, Value(pointer)[0]);
      function->body()->statements()[0]->insertBefore(
          b_.declare(block, convert(address_, b_.integer(0))));
    }
    for (Return* exit : blocks.empty() ? std::vector<Return*>() : collect<Return>(function)) {
      Statements steps;
      if (exit->value() != nullptr) exit->setValue(Value(b_.let(steps, "result", exit->value())));
      for (Variable* block : blocks) steps.push_back(release(block));
      steps.push_back(clone(exit));
      exit->replaceWith(b_.block(steps));
    }
  }

 private:
  static bool belongsThere(const Variable* variable) {
    constexpr std::int64_t kLargestOnStack = 65536;
    const Type* type = variable->type();
    return is<ArrayType>(type) && !variable->isStatic() && bitsOf(elementOf(type)) != 8 &&
           (!bytesOf(type) || (variable->isHidden() && bytesOf(type) > kLargestOnStack));
  }

  Stmt* release(Variable* block) const { return b_.evaluate(b_.call(free_, {block})); }

  Builder b_;
  Type* address_;
  Function* allocate_;
  Function* free_;
};

}  // namespace

Value placeInStorage(const Variable* variable, Variable* storage) {
  const Value bytes = convert(pointerTo(elementOf(storage->type())), storage);
  return convert(pointerTo(variable->type()), bytes + variable->storageOffset())[0];
}

void makeStoragePlain(Unit* unit, int addressBytes) {
  HeapArrays heap(unit, addressBytes);
  for (Function* function : definedFunctions(unit)) {
    if (!function->name().starts_with("weft_")) heap.move(function);
    function->setSpellings({});
    rewrite<VariableRef>(function, [](const VariableRef* use) -> Expr* {
      Variable* variable = use->variable();
      if (variable->storage() != nullptr) return placeInStorage(variable, variable->storage());
      if (!variable->isByReference()) return nullptr;
      return Value(VariableRef::make(use->arena(), passedType(variable), variable))[0];
    });
    for (Variable* parameter : function->parameters()) {
      parameter->setType(passedType(parameter));
      parameter->setIsByReference(false);
    }
  }
  std::vector<Symbol*> symbols = unit->symbols();
  std::erase_if(symbols, [](const Symbol* symbol) {
    return is<Variable>(symbol) && as<Variable>(symbol)->storage();
  });
  unit->setSymbols(symbols);
  for (Symbol*& symbol : symbols) {
    if (startsWithOneOf(symbol->name(), {"__builtin_", "weft_"})) continue;
    if (symbol->linkage() == Linkage::Internal) symbol->setAssemblerName("");
    symbol->setName(fmt::format("{}_{}",
                                replaceAll(replaceAll(symbol->name(), " ", "_"), "**", "power"),
                                &symbol - symbols.data()));
  }
}

}  // namespace weft
