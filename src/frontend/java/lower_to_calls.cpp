// What the Java nodes mean in the core: arithmetic, and calls of a virtual machine. Its functions
// are declared and never defined, so the C that results is for reading and for analysis.
#include <fmt/core.h>

#include "frontend/java/import.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft::java {
namespace {

Type* referenceType(const Node* node) { return storedType(node->arena(), kObject); }

Value textOf(const Node* site, const std::string& text) {
  Type* character = IntegerType::make(site->arena(), "char", 8, true);
  return convert(
      pointerTo(character),
      StringConstant::make(site->arena(), arrayOf(character, std::ssize(text) + 1), text));
}

Value nameOf(const Type* reference) {
  return textOf(reference, classOfDescriptor(cast<JavaReference>(reference)->descriptor()));
}

template <class Access>
Value memberOf(const Access* access) {
  return textOf(access,
                fmt::format("{}.{}:{}", access->owner(), access->member(), access->descriptor()));
}

/// Evaluates `operands` from left to right, which C does not promise, and then `use` of them.
Expr* inOrder(const std::vector<Expr*>& operands,
              const std::function<Value(std::vector<Value>)>& use) {
  if (operands.empty()) return use({});
  const Builder b(operands[0]);
  Statements steps;
  std::vector<Value> values;
  for (Expr* operand : operands) {
    const bool isPlain = is<VariableRef, IntConstant, FloatConstant>(operand);
    values.push_back(isPlain ? Value(operand) : b.let(steps, "operand", operand));
  }
  const Value result = use(values);
  if (steps.empty()) return result;
  steps.push_back(b.evaluate(result));
  return BlockExpr::make(result->arena(), result->type(), b.block(steps));
}

/// Declares the function in the unit of `site`, at its first use.
Value callMachine(const Node* site, const std::string& name, Type* result,
                  const std::vector<Value>& arguments) {
  Unit* unit = enclosing<Function>(site)->home();
  for (Symbol* known : unit->symbols()) {
    if (known->name() == name) return Builder(site).call(cast<Function>(known), arguments);
  }
  std::vector<Type*> parameters;
  for (const Value& argument : arguments) parameters.push_back(argument->type());
  auto* function = Function::make(
      site->arena(), name, FunctionType::make(site->arena(), result, parameters, false, true));
  function->setLinkage(Linkage::External);
  if (name == "java_try") function->setAttributes("__attribute__((returns_twice))");
  cast<FileSet>(unit->parent())->addToSymbols(function);
  unit->addToSymbols(function);
  return Builder(site).call(function, arguments);
}

/// The machine checks an access and gives the address.
Value placeOf(const Node* site, const Expr* access, std::vector<Value> operands) {
  const auto* field = as<JavaFieldValue>(access);
  if (field != nullptr) operands.push_back(memberOf(field));
  const char* name = !field ? "java_element" : field->object() ? "java_field" : "java_static_field";
  return convert(pointerTo(access->type()),
                 callMachine(site, name, referenceType(site), operands))[0];
}

Expr* lowerLoad(const Expr* access) {
  // A place is lowered with its store.
  const auto* store = as<JavaStore>(access->parent());
  if (store != nullptr && store->place() == access) return nullptr;
  return inOrder(access->operands(),
                 [&](const auto& operands) { return placeOf(access, access, operands); });
}

Stmt* lowerStore(const JavaStore* store) {
  const Builder b(store);
  const Expr* place = store->place();
  std::vector<Expr*> operands = place->operands();
  operands.push_back(store->value());
  return b.evaluate(inOrder(operands, [&](std::vector<Value> values) -> Value {
    if (is<JavaElement>(place) && is<JavaReference>(place->type()))
      return callMachine(store, "java_store_reference", VoidType::make(store->arena()), values);
    const Value value = values.back();
    values.pop_back();
    return assignmentOf(b.assign(placeOf(store, place, values), value));
  }));
}

Expr* lowerInvoke(const JavaInvoke* call) {
  constexpr const char* kFinders[] = {"java_static_method", "java_special_method",
                                      "java_virtual_method", "java_interface_method",
                                      "java_dynamic_method"};
  return inOrder(call->arguments(), [&](const std::vector<Value>& arguments) -> Value {
    std::vector<Value> sought = {memberOf(call)};
    if (call->dispatch() != JavaDispatch::Static && call->dispatch() != JavaDispatch::Dynamic)
      sought.emplace_back(clone(arguments[0].get()));
    std::vector<Type*> parameters;
    for (const Value& argument : arguments) parameters.push_back(argument->type());
    Type* type = FunctionType::make(call->arena(), call->type(), parameters, false, true);
    const Value code = callMachine(call, kFinders[static_cast<int>(call->dispatch())],
                                   referenceType(call), sought);
    return Call::make(call->arena(), call->type(), convert(pointerTo(type), code),
                      {arguments.begin(), arguments.end()});
  });
}

/// A node that is one call, with `more` after its operands.
Expr* asCall(const Expr* expr, const std::string& name, const std::vector<Value>& more = {}) {
  return inOrder(expr->operands(), [&](std::vector<Value> operands) {
    operands.insert(operands.end(), more.begin(), more.end());
    return callMachine(expr, name, expr->type(), operands);
  });
}

std::string suffixOf(const Type* type) {
  return is<FloatType>(type) ? as<FloatType>(type)->name() : as<IntegerType>(type)->name();
}

Expr* lowerCompare(const JavaCompare* order) {
  const Builder b(order);
  return inOrder(order->operands(), [&](const std::vector<Value>& sides) {
    const Value unordered = Value(order->whenUnordered()).typed(order->type());
    return choose(
        less(sides[0], sides[1]), -1,
        choose(less(sides[1], sides[0]), 1, choose(equal(sides[0], sides[1]), 0, unordered)));
  });
}

/// As with `setjmp`, `java_try` returns again at an exception. The frame ends however the block
/// does.
Stmt* lowerTry(const JavaTry* attempt) {
  const Builder b(attempt);
  Variable* frame = b.variable("frame", referenceType(attempt));
  frame->setAttributes("__attribute__((cleanup(java_end_try)))");
  callMachine(attempt, "java_end_try", VoidType::make(attempt->arena()), {addressOf(frame)});
  const Value isCaught = callMachine(attempt, "java_try", intType(attempt->arena()),
                                     {addressOf(frame), textOf(attempt, attempt->caught())});
  return b.block({b.declare(frame), b.when(isCaught, attempt->handler()->statements(),
                                           attempt->body()->statements())});
}

Stmt* asStatement(const Stmt* site, const std::string& name, Expr* operand) {
  return Builder(site).evaluate(callMachine(site, name, VoidType::make(site->arena()), {operand}));
}

}  // namespace

void addExtension(Registry& registry) {
  registry.add(kExtension);
  registry.addLowering<JavaElement>(lowerLoad);
  registry.addLowering<JavaFieldValue>(lowerLoad);
  registry.addLowering<JavaStore>(lowerStore);
  registry.addLowering<JavaInvoke>(lowerInvoke);
  registry.addLowering<JavaCompare>(lowerCompare);
  registry.addLowering<JavaTry>(lowerTry);
  registry.addLowering<JavaLength>([](auto* length) { return asCall(length, "java_length"); });
  registry.addLowering<JavaCaught>([](auto* caught) { return asCall(caught, "java_caught"); });
  registry.addLowering<JavaCast>(
      [](auto* test) { return asCall(test, "java_cast", {nameOf(test->type())}); });
  registry.addLowering<JavaInstanceOf>(
      [](auto* test) { return asCall(test, "java_instance_of", {nameOf(test->tested())}); });
  registry.addLowering<JavaNew>([](auto* made) {
    return asCall(made, fmt::format("java_new_{}", made->lengths().size()), {nameOf(made->type())});
  });
  registry.addLowering<JavaDivide>([](auto* division) {
    const char* what = division->op() == BinaryOp::Divide ? "quotient" : "remainder";
    return asCall(division, fmt::format("java_{}_{}", suffixOf(division->type()), what));
  });
  registry.addLowering<JavaSaturate>([](auto* cut) {
    return asCall(
        cut, fmt::format("java_{}_to_{}", suffixOf(cut->operand()->type()), suffixOf(cut->type())));
  });
  registry.addLowering<JavaLiteral>([](auto* literal) -> Expr* {
    constexpr const char* kNames[] = {"",        "string", "class", "method_type", "method_handle",
                                      "constant"};
    if (literal->which() == JavaLiteralKind::Null)
      return convert(literal->type(), Builder(literal).integer(0));
    const Value value =
        callMachine(literal, fmt::format("java_{}", kNames[static_cast<int>(literal->which())]),
                    referenceType(literal), {textOf(literal, literal->text())});
    return is<JavaReference>(literal->type()) ? value
                                              : convert(pointerTo(literal->type()), value)[0];
  });
  registry.addLowering<JavaThrow>(
      [](auto* exit) { return asStatement(exit, "java_throw", exit->exception()); });
  registry.addLowering<JavaMonitor>([](auto* lock) {
    return asStatement(lock, lock->enters() ? "java_enter_monitor" : "java_exit_monitor",
                       lock->object());
  });
}

}  // namespace weft::java
