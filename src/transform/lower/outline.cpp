#include "transform/lower/outline.h"

#include <fmt/core.h>

#include <ranges>

#include "analysis/visibility.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/lower/plain_storage.h"

namespace weft {
namespace {

constexpr int kScratchAlignment = 64;

/// Whether `code`, a part of `versioned`, cannot be written in its place as C with OpenMP.
bool mustMove(const Stmt* code, const Versioned* versioned) {
  return findNode(code,
                  [](Node* node) {
                    return is<WithScratch, Await, Splat, Lanes>(node) ||
                           (is<For>(node) && as<For>(node)->schedule() == Schedule::Pipeline);
                  }) ||
         !unnameableVariables(code, versioned->original()->statements()[0]).empty();
}

/// A variable of the caller, as the outlined function receives it.
struct Capture {
  Variable* outer;
  Variable* parameter;
  bool isByReference;
  bool addressMatters;
};

class Outliner {
 public:
  Outliner(Unit* destination, const OutlineOptions& options)
      : destination_(destination),
        options_(options),
        arena_(destination->arena()),
        b_(arena_),
        address_(pointerTo(VoidType::make(arena_))) {}

  Function* outline(Versioned* versioned) {
    name_ = fmt::format("{}{}", options_.prefix, ++nests_);
    parts_ = 0;
    const Statements steps = versioned->fast()->statements();
    auto moved = std::ranges::find_if(steps, is<Require>);
    const bool canStay =
        moved != steps.end() && std::none_of(steps.begin(), moved + 1, [&](Stmt* step) {
          return mustMove(step, versioned) || !options_.canStay(step);
        });
    Block* body = b_.block({canStay ? moved + 1 : steps.begin(), steps.end()});
    useBuiltins(body);
    for (WithScratch* scratch : collect<WithScratch>(body)) lowerScratch(scratch);
    rewrite<Require>(body, [&](Require* require) {
      return b_.when(logicalNot(require->condition()), {Return::make(arena_, b_.truth(false))});
    });
    body->addToStatements(Return::make(arena_, b_.truth(true)));
    for (For* loop : collect<For>(body)) {
      if (isThreaded(loop)) outlineLoop(loop);
    }
    const std::vector<Variable*> unnameable =
        unnameableVariables(body, versioned->original()->statements()[0]);
    for (Variable* variable : unnameable) {
      const bool isPart = variable->storage() != nullptr;
      substitute(body, variable,
                 isPart ? placeInStorage(variable, ownNameFor(variable->storage()))
                        : ownNameFor(variable));
    }
    const std::vector<Capture> captures = capture(body, true, true);
    Function* entry =
        makeEntry(define(name_ + "_body", intType(arena_), parametersOf(captures), body));
    callFrom(versioned->fast(), entry, captures);
    return entry;
  }

 private:
  Function* declareFunction(const std::string& name, Type* result,
                            const std::vector<Type*>& parameters) {
    auto* function =
        Function::make(arena_, name, FunctionType::make(arena_, result, parameters, false, true));
    function->setLinkage(Linkage::Internal);
    cast<FileSet>(destination_->parent())->addToSymbols(function);
    destination_->addToSymbols(function);
    return function;
  }

  Function* define(const std::string& name, Type* result, const std::vector<Variable*>& parameters,
                   Block* body) {
    std::vector<Type*> types(parameters.size());
    std::ranges::transform(parameters, types.begin(),
                           [](Variable* parameter) { return withoutExtents(parameter->type()); });
    Function* function = declareFunction(name, result, types);
    function->setParameters(parameters);
    function->setBody(body);
    function->setHome(destination_);
    return function;
  }

  static Type* withoutExtents(Type* type) {
    if (extentsOf(type).empty()) return type;
    Type* element = withoutExtents(elementOf(type));
    return is<PointerType>(type) ? pointerTo(element)
                                 : arrayOf(element, as<ArrayType>(type)->length());
  }

  Value call(Function* function, const std::vector<Expr*>& arguments) {
    return Call::make(arena_, function->type()->result(), reference(function), arguments);
  }

  Expr* reference(Function* function) {
    return FunctionRef::make(arena_, pointerTo(function->type()), function);
  }

  /// A function that the run time or the host compiler declares.
  Function* provided(const std::string& name, Type* result, const std::vector<Expr*>& arguments) {
    Function*& function = provided_[name];
    if (function != nullptr) return function;
    std::vector<Type*> types(arguments.size());
    std::ranges::transform(arguments, types.begin(), &Expr::type);
    function = declareFunction(name, result, types);
    function->addToAnnotations(Note::make(arena_, "runtime", ""));
    return function;
  }

  Stmt* callRuntime(const std::string& name, const std::vector<Expr*>& arguments) {
    return b_.evaluate(call(provided(name, VoidType::make(arena_), arguments), arguments));
  }

  /// The generated unit includes no header.
  void useBuiltins(Block* body) {
    for (Call* use : collect<Call>(body)) {
      const std::string& name = cast<FunctionRef>(use->callee())->function()->name();
      if (name.starts_with("__builtin_")) continue;
      use->setCallee(reference(provided("__builtin_" + name, use->type(), use->arguments())));
    }
  }

  void lowerScratch(WithScratch* scratch) {
    Statements steps;
    std::vector<Variable*> offsets;
    Value total = b_.integer(0);
    for (const Buffer* buffer : scratch->buffers()) {
      offsets.push_back(b_.let(steps, "offset", total));
      total = offsets.back() + ceilDivide(buffer->bytes(), kScratchAlignment) * kScratchAlignment;
    }
    const std::vector<Expr*> size = {total + kScratchAlignment};
    const Value memory =
        b_.let(steps, "scratch", call(provided("weft_allocate", address_, size), size));
    steps.push_back(Require::make(arena_, unequal(toIndex(memory), 0)));
    const Value bytes = convert(pointerTo(integerType(arena_, 8, false)), memory);
    const Value padding = binary(BinaryOp::BitAnd, -toIndex(memory), kScratchAlignment - 1);
    auto offset = offsets.begin();
    for (const Buffer* buffer : scratch->buffers()) {
      Variable* pointer = buffer->pointer();
      steps.push_back(b_.declare(pointer, convert(pointer->type(), bytes + (padding + *offset++))));
    }
    steps.push_back(scratch->body());
    steps.push_back(callRuntime("weft_release", {memory}));
    scratch->replaceWith(b_.block(steps));
  }

  /// A variable of the destination that stands for an external or a constant one.
  Variable* ownNameFor(Variable* variable) {
    Variable*& own = ownNames_[variable];
    if (own != nullptr) return own;
    if (std::ranges::count(destination_->symbols(), variable) > 0) return own = variable;
    own = clone(variable);
    own->setName(fmt::format("{}_{}{}", options_.prefix, variable->name(), ownNames_.size()));
    own->setAttributes("");
    own->setAssemblerName("");
    if (variable->linkage() == Linkage::External) {
      own->setAssemblerName(linkNameOf(variable));
      own->setInitializer(nullptr);
    }
    own->setHome(own->initializer() ? destination_ : nullptr);
    cast<FileSet>(destination_->parent())->addToSymbols(own);
    destination_->addToSymbols(own);
    return own;
  }

  /// Turns the free variables of `body` into parameters, or all but those from `ownNameFor`.
  std::vector<Capture> capture(Block* body, bool isRestrict, bool keepsOwnNames = false) {
    std::unordered_set<const Variable*> assigned;
    std::unordered_set<const Variable*> located;
    for (const VariableRef* use : collect<VariableRef>(body)) {
      if (use->owningField().role == Role::Written) assigned.insert(use->variable());
      if (use->owningField().role == Role::Located) located.insert(use->variable());
    }
    std::vector<Capture> captures;
    Remapping renamed;
    for (Variable* outer : freeVariables(body)) {
      if (keepsOwnNames && std::ranges::count(ownNames_ | std::views::values, outer) > 0) continue;
      Type* type = outer->type();
      const bool addressMatters = located.contains(outer) || !isScalar(type);
      const bool isByReference = addressMatters || assigned.contains(outer);
      Type* passed =
          !isByReference ? type : pointerTo(is<ArrayType>(type) ? elementOf(type) : type);
      Variable* parameter = clone(b_.variable(outer->name(), passed), renamed);
      parameter->setIsRestrict(isRestrict && !is<FunctionType>(elementOf(passed)));
      renamed[outer] = parameter;
      captures.push_back({outer, parameter, isByReference, addressMatters});
      if (!isByReference) continue;
      rewrite<VariableRef>(body, [&](VariableRef* use) -> Expr* {
        if (use->variable() != outer) return nullptr;
        if (is<ArrayType>(type) && use->owningField().role != Role::Located)
          return Value(parameter);
        return convert(pointerTo(type), parameter)[0];
      });
    }
    body->setStatements(clone(body, renamed)->statements());
    return captures;
  }

  static std::vector<Variable*> parametersOf(const std::vector<Capture>& captures) {
    std::vector<Variable*> parameters(captures.size());
    std::ranges::transform(captures, parameters.begin(), &Capture::parameter);
    return parameters;
  }

  static Value argumentFor(const Capture& capture) {
    Type* type = capture.outer->type();
    if (is<ArrayType>(type)) return convert(pointerTo(elementOf(type)), capture.outer);
    return capture.isByReference ? addressOf(capture.outer) : Value(capture.outer);
  }

  /// Pointers cross between functions untyped, since only the callee can spell their types.
  Type* erased(Type* type) { return is<PointerType>(type) ? address_ : unqualified(type); }

  /// The task that the run time calls unpacks an array of addresses and calls the loop.
  void outlineLoop(For* loop) {
    const bool isPipeline = loop->schedule() == Schedule::Pipeline;
    check(loop->step() == 1 && loop->reductions().empty(), "the loop is not ready for threads");
    const auto controls = [&] {
      return std::vector{b_.variable("from"), b_.variable("to"), b_.variable("worker"),
                         b_.variable("job", address_)};
    };
    std::vector<Variable*> parameters = controls();
    const Value job = parameters[3];
    rewrite<Intrinsic>(loop, [&](Intrinsic* use) -> Expr* {
      return use->op() == IntrinsicOp::Worker ? Value(parameters[2]).get() : nullptr;
    });
    rewrite<Await>(loop, [&](Await* wait) {
      return callRuntime("weft_await", {job, Value(loop->index()), wait->stage()});
    });
    rewrite<Advance>(loop, [&](Advance* post) {
      return callRuntime("weft_advance", {job, Value(loop->index()), post->stage()});
    });
    For* part = b_.loop(loop->index(), parameters[0], parameters[1], loop->body()->statements());
    if (findNote(loop, "simd") != nullptr) part->setSchedule(Schedule::Simd);
    Block* body = b_.block({part});
    // Other threads write what a pipeline reads later, which `restrict` would deny.
    const std::vector<Capture> captures = capture(body, !isPipeline);
    const std::string name = fmt::format("{}_loop{}", name_, ++parts_);
    Type* nothing = VoidType::make(arena_);
    Function* worker = define(name + "_body", nothing, parametersOf(captures), body);
    worker->setAttributes("__attribute__((noipa, noinline))");

    std::vector<Variable*> received = controls();
    Variable* slots = b_.variable("arguments", pointerTo(address_));
    Statements launch;
    std::vector<Initializer*> addresses;
    std::vector<Expr*> arguments;
    for (const Capture& capture : captures) {
      const auto control = std::ranges::find(parameters, capture.outer);
      if (control != parameters.end()) {
        arguments.push_back(Value(received[control - parameters.begin()]));
        continue;
      }
      const Value value = argumentFor(capture);
      const Value copy =
          b_.let(launch, capture.outer->name(), convert(erased(value->type()), value));
      const auto position = std::ssize(addresses);
      addresses.push_back(Initializer::make(arena_, position, convert(address_, addressOf(copy))));
      arguments.push_back(convert(pointerTo(copy->type()), Value(slots)[position])[0]);
    }
    received.insert(received.begin(), slots);
    Function* task =
        define(name, nothing, received, b_.block({b_.evaluate(call(worker, arguments))}));
    Type* table = arrayOf(address_, std::ssize(addresses) + 1);
    const Value packed = b_.let(launch, "arguments", Aggregate::make(arena_, table, addresses));
    launch.push_back(
        callRuntime(isPipeline                   ? "weft_pipeline"
                    : findNote(loop, "reversed") ? "weft_reverse_for"
                                                 : "weft_parallel_for",
                    {reference(task), convert(slots->type(), packed), loop->lower(), loop->upper(),
                     loop->work(), b_.truth(findNote(loop, "backwards"))}));
    loop->replaceWith(b_.block(launch));
  }

  Function* makeEntry(Function* body) {
    std::vector<Variable*> parameters;
    std::vector<Expr*> arguments;
    for (const Variable* typed : body->parameters()) {
      parameters.push_back(b_.variable(typed->name(), erased(typed->type())));
      arguments.push_back(Value(parameters.back()));
    }
    Function* entry = define(name_, intType(arena_), parameters,
                             b_.block({Return::make(arena_, call(body, arguments))}));
    entry->setLinkage(options_.linkage);
    entry->setAttributes(options_.attributes);
    return entry;
  }

  /// Results come back through copies, so that the user's variables can stay in registers.
  void callFrom(Block* fast, Function* entry, const std::vector<Capture>& captures) {
    Statements steps = fast->statements();
    Statements results;
    std::vector<Expr*> arguments;
    for (const Capture& capture : captures) {
      Value argument = argumentFor(capture);
      if (capture.isByReference && !capture.addressMatters) {
        Variable* copy = b_.let(steps, capture.outer->name(), capture.outer);
        results.push_back(b_.assign(capture.outer, copy));
        argument = addressOf(copy);
      }
      arguments.push_back(convert(erased(argument->type()), argument));
    }
    steps.push_back(Require::make(arena_, call(entry, arguments)));
    steps.insert(steps.end(), results.begin(), results.end());
    fast->setStatements(steps);
  }

  Unit* destination_;
  const OutlineOptions& options_;
  Arena& arena_;
  Builder b_;
  Type* address_;
  std::unordered_map<std::string, Function*> provided_;
  std::unordered_map<const Variable*, Variable*> ownNames_;
  std::string name_;
  int nests_ = 0;
  int parts_ = 0;
};

}  // namespace

std::vector<Function*> outlineFastVersions(Unit* unit, Unit* destination,
                                           const OutlineOptions& options) {
  Outliner outliner(destination, options);
  std::vector<Function*> entries;
  for (const Function* function : definedFunctions(unit)) {
    for (Versioned* versioned : collect<Versioned>(function)) {
      if (options.onlyTuned && !mustMove(versioned->fast(), versioned)) continue;
      entries.push_back(outliner.outline(versioned));
    }
  }
  return entries;
}

}  // namespace weft
