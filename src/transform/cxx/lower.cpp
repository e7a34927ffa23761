#include "transform/cxx/lower.h"

#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// The member of this name in `object` or in its parts, or null.
Expr* memberNamed(Expr* object, std::string_view name) {
  const auto* type = as<RecordType>(object->type());
  for (Field* field : type ? type->record()->fields() : std::vector<Field*>()) {
    Expr* member = Member::make(object->arena(), field->type(), clone(object), field);
    if (Expr* found = field->name() == name ? member : memberNamed(member, name)) return found;
  }
  return nullptr;
}

/// The record that `constructor` builds, if it only gives members values from its arguments.
Expr* asAggregate(const Function* constructor) {
  if (constructor->body() == nullptr || constructor->isReplaceable()) return nullptr;
  const Variable* self = constructor->parameters()[0];
  auto* type = cast<RecordType>(elementOf(self->type()));
  const std::vector<Field*> fields = type->record()->fields();
  auto* result = Aggregate::make(type->arena(), type, {});
  std::int64_t last = -1;
  for (const Stmt* stmt : constructor->body()->statements()) {
    const Assign* store = assignmentOf(stmt);
    const auto* member = store ? as<Member>(store->target()) : nullptr;
    if (!member || !equalTrees(member->base(), Value(constructor->parameters()[0])[0]) ||
        !isPure(store->value()) || mentions(store->value(), self))
      return nullptr;
    const std::int64_t position = std::ranges::find(fields, member->field()) - fields.begin();
    if (std::exchange(last, position) >= position) return nullptr;
    result->addToInitializers(Initializer::make(type->arena(), position, clone(store->value())));
  }
  return result;
}

class Lowerer {
 public:
  explicit Lowerer(FileSet* files) : arena_(files->arena()), b_(arena_), helpers_(files) {}

  /// Callees go first, so that they are as small as can be when they are inlined.
  void lower(Function* function) {
    if (function == nullptr || function->body() == nullptr || !seen_.insert(function).second)
      return;
    for (const auto* built : collect<cxx::Construct>(function)) lower(built->constructor());
    for (Stmt* stmt : collect<Stmt>(function->body())) constructInPlace(stmt);
    changes += rewrite<Annotated>(function->body(), [&](Annotated* node) {
      Node* result = lowered(node);
      if (result != nullptr) result->setSource(node->source());
      return result;
    });
    for (const Call* call : collect<Call>(function)) lower(calleeOf(call));
    changes += inlineAccessors(function);
  }

  int changes = 0;

 private:
  Node* lowered(Node* node) {
    if (const auto* built = as<cxx::Construct>(node)) return construct(built);
    if (const auto* choice = as<cxx::Extreme>(node)) return extreme(choice);
    if (const auto* fill = as<cxx::FillVector>(node)) return fillVector(fill);
    if (const auto* operation = as<cxx::ComplexOperation>(node))
      return lowerComplex(operation, helpers_);
    // Where nothing is thrown, a `try` is its body. It stays opaque to the loops around it.
    if (const auto* guarded = as<cxx::Try>(node))
      return b_.block({guarded->handlers(), guarded->body()});
    if (const auto* thrown = as<cxx::Throw>(node))
      return helpers_.call("__cxa_throw", thrown->type(), {thrown->exception()});
    return nullptr;
  }

  Stmt* runConstructor(const cxx::Construct* built, const Value& object,
                       std::vector<Value> arguments) {
    arguments.insert(arguments.begin(), addressOf(object));
    Expr* call = b_.call(built->constructor(), arguments);
    call->setSource(built->source());
    return b_.evaluate(call);
  }

  /// A constructor may keep `this`, so a variable or member is not built elsewhere and copied.
  void constructInPlace(Stmt* stmt) {
    auto* declare = as<Declare>(stmt);
    const Assign* store = assignmentOf(stmt);
    const auto* built = as<cxx::Construct>(declare ? declare->value()
                                           : store ? store->value()
                                                   : nullptr);
    if (!built || (store && !built->isInPlace()) || asAggregate(built->constructor())) return;
    const std::vector<Expr*> arguments = built->arguments();
    Stmt* call = runConstructor(built, declare ? Value(declare->variable()).get() : store->target(),
                                {arguments.begin(), arguments.end()});
    ++changes;
    if (store != nullptr) return void(stmt->replaceWith(call));
    declare->setValue(nullptr);
    declare->insertAfter(call);
  }

  Expr* construct(const cxx::Construct* built) {
    Function* constructor = built->constructor();
    const auto define = [&](const std::vector<Value>& arguments) -> Statements {
      if (Expr* value = asAggregate(constructor)) {
        for (std::size_t at = 0; at < arguments.size(); ++at)
          substitute(value, constructor->parameters()[at + 1], arguments[at]);
        return {b_.returning(value)};
      }
      Variable* object = b_.variable(constructor->name(), built->type());
      return {b_.declare(object), runConstructor(built, object, arguments),
              b_.returning(Value(object))};
    };
    return helpers_.call(constructor->name(), built->type(), built->arguments(), define,
                         constructor);
  }

  Expr* extreme(const cxx::Extreme* choice) {
    const bool isMaximum = choice->isMaximum();
    return helpers_.call(isMaximum ? "max" : "min", choice->type(), choice->operands(),
                         [&](const std::vector<Value>& x) -> Statements {
                           const Value takesSecond =
                               isMaximum ? less(x[0], x[1]) : less(x[1], x[0]);
                           return {b_.returning(choose(takesSecond, x[1], x[0]))};
                         });
  }

  /// As memory from `malloc`, which a nest turns into a local array if it does not get out.
  Stmt* fillVector(const cxx::FillVector* fill) {
    Expr* start = memberNamed(fill->vector(), "_M_start");
    if (start == nullptr) return OpaqueStmt::make(arena_, "a vector of an unknown library", {});
    Statements steps;
    Value length = fill->length();
    std::optional<Value> source;
    if (fill->original() != nullptr) {
      Expr* other = Value(b_.let(steps, "original", fill->original()))[0];
      source = b_.let(steps, "elements", memberNamed(other, "_M_start"));
      length = Value(memberNamed(other, "_M_finish")) - *source;
    }
    length = b_.let(steps, "length", length);
    const Value value = source ? *source : Value(b_.let(steps, "value", fill->fill()));
    const Value bytes = saturatingProduct(length, sizeOf(elementOf(start->type())));
    auto* allocation =
        cast<Call>(helpers_.call("malloc", pointerTo(VoidType::make(arena_)), {bytes}));
    Variable* vector = variableOf(fill->vector());
    const Value memory = b_.let(steps, vector->name(), convert(start->type(), allocation));
    for (Symbol* owner : std::vector<Symbol*>{calleeOf(allocation), vector, variableOf(memory)})
      annotate(owner, cxx::OwnsBlock::make(arena_));
    const Value at = b_.let(steps, "at", b_.integer(0));
    Loop* loop = b_.whileLoop(less(at, length),
                              {b_.assign(memory[at], source ? value[at] : value), b_.add(at, 1)});
    loop->addToAnnotations(Note::make(arena_, kImpliedNote, ""));
    steps.insert(steps.end(), {loop, b_.assign(start, memory)});
    for (const char* end : {"_M_finish", "_M_end_of_storage"})
      steps.push_back(b_.assign(memberNamed(fill->vector(), end), memory + length));
    return b_.block(steps);
  }

  Arena& arena_;
  Builder b_;
  Helpers helpers_;
  std::unordered_set<const Function*> seen_;
};

}  // namespace

Expr* Helpers::call(const std::string& name, Type* result, const std::vector<Expr*>& arguments,
                    const Definition& define, const Node* variant) {
  Arena& arena = files_->arena();
  const Builder b(arena);
  std::vector<Type*> types;
  for (const Expr* argument : arguments) types.push_back(unqualified(argument->type()));
  FunctionType* type = FunctionType::make(arena, result, types, false, true);
  Function*& function = made_[{name, type, variant}];
  if (function == nullptr) {
    function = Function::make(arena, name, type);
    function->setLinkage(Linkage::Internal);
    function->setIsLibrary(!define);
    files_->addToSymbols(function);
    std::vector<Value> parameters;
    for (Type* each : define ? types : std::vector<Type*>()) {
      function->addToParameters(b.variable("operand", each));
      parameters.emplace_back(function->parameters().back());
    }
    if (define) function->setBody(b.block(define(parameters)));
  }
  return b.call(function, {arguments.begin(), arguments.end()});
}

int lowerCxx(FileSet* files) {
  Lowerer lowerer(files);
  for (const Unit* unit : files->units()) {
    if (!is<cxx::Source>(unit)) continue;
    for (Function* function : definedFunctions(unit)) lowerer.lower(function);
  }
  return lowerer.changes;
}

}  // namespace weft
