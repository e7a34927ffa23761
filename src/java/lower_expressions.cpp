// The objects, arrays and calls of a kernel.
#include <fmt/core.h>

#include <limits>

#include "analysis/effects/effects.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "java/lowerer.h"
#include "support/text.h"
#include "transform/inline/inline_call.h"

namespace weft::java {
namespace {

using enum BinaryOp;

constexpr std::size_t kMostInlinedNodes = 20000;
/// Together these must fit the stack that runtime/java.h asks for.
constexpr std::int64_t kLongestLocalArray = 4096;
constexpr int kMostLocalArrays = 8;

/// Such as "Math.sin".
std::string spell(const JavaInvoke* call) {
  return call->owner().substr(call->owner().rfind('/') + 1) + "." + call->member();
}

/// `value`, after the checks in `dropped`.
Expr* afterChecksOf(Expr* dropped, Expr* value) {
  if (dropped == nullptr || !holds<JavaWithin>(dropped)) return value;
  return Binary::make(value->arena(), value->type(), Comma, dropped, value);
}

bool isNull(const Expr* expr) {
  return is<JavaLiteral>(expr) && as<JavaLiteral>(expr)->which() == JavaLiteralKind::Null;
}

}  // namespace

Expr* within(Expr* value, std::int64_t least, Expr* limit) {
  return JavaWithin::make(value->arena(), value->type(), value, least, limit);
}

Expr* unchecked(const Expr* expr) {
  Evaluate* holder = Evaluate::make(expr->arena(), clone(expr));
  rewrite<Expr>(holder, [](Expr* part) -> Expr* {
    if (const Binary* comma = asBinary(part, Comma)) return comma->right();
    return is<JavaWithin>(part) ? as<JavaWithin>(part)->value() : nullptr;
  });
  return holder->expression();
}

std::vector<Expr**> Lowerer::Operand::parts() {
  std::vector<Expr**> all;
  // An assignment changes the pointer last, since the others may be read through the old one.
  for (Expr*& extent : extents) all.push_back(&extent);
  if (lengths != nullptr) all.push_back(&lengths);
  if (value != nullptr) all.push_back(&value);
  return all;
}

Lowerer::Operand Lowerer::operand(const Expr* expr, Statements& out) {
  if (const Variable* variable = variableOf(expr)) return read(variable, expr);
  if (is<Convert>(expr) && is<JavaReference>(expr->type()))
    return operand(as<Convert>(expr)->operand(), out);
  if (is<JavaElement>(expr)) {
    const std::vector<Operand> all = operands(expr->operands(), out);
    return element(all[0], all[1].value, expr);
  }
  if (const auto* length = as<JavaLength>(expr)) {
    const Operand array = operand(length->array(), out);
    if (array.extents.empty()) refuse(expr, "Weft cannot tell the type of an array");
    readsRowLengths_ |= array.isRow;
    return {afterChecksOf(array.value, array.extents[0])};
  }
  if (const auto* access = as<JavaFieldValue>(expr))
    return field(access, operands(expr->operands(), out).data(), false);
  if (const auto* call = as<JavaInvoke>(expr)) {
    Expr* result = libraryCall(call, out);
    return result ? Operand{result} : inlined(call, out);
  }
  if (is<JavaNew>(expr)) return localArray(as<JavaNew>(expr), out);
  if (is<Select>(expr)) return selection(as<Select>(expr), out);
  if (is<Binary>(expr)) return {operation(as<Binary>(expr), out)};
  if (is<JavaCast, JavaInstanceOf>(expr)) refuse(expr, "it tests the class of an object");
  if (is<JavaLiteral, JavaCaught>(expr))
    refuse(expr, "it uses a string, or another object that is no input");
  return {arithmetic(expr, out)};
}

std::vector<Lowerer::Operand> Lowerer::operands(const std::vector<Expr*>& all, Statements& out) {
  const int storesBefore = stores_;
  std::vector<Statements> steps(all.size());
  std::vector<Operand> values;
  for (std::size_t at = 0; at < all.size(); ++at) values.push_back(operand(all[at], steps[at]));
  for (std::size_t at = 0; at < all.size(); ++at) {
    out.insert(out.end(), steps[at].begin(), steps[at].end());
    // An inlined method may change what an operand reads.
    if (stores_ == storesBefore || values[at].isFixed) continue;
    for (Expr** part : values[at].parts()) *part = Value(b_.let(out, "operand", *part));
  }
  return values;
}

Lowerer::Operand Lowerer::element(const Operand& array, Expr* index, const Node* site) {
  if (array.extents.empty()) refuse(site, "Weft cannot tell the type of an array");
  Expr* position = within(index, 0, array.extents[0]);
  Operand result{Value(array.value)[position], {array.extents.begin() + 1, array.extents.end()}};
  result.value->setSource(site->source());
  result.isRow = !result.extents.empty();
  if (array.lengths != nullptr) result.extents = {Value(array.lengths)[clone(position)]};
  return result;
}

std::vector<const JavaClass*> Lowerer::lineageOf(const std::string& name) const {
  std::vector<const JavaClass*> lineage;
  for (auto at = classes_.find(name); at != classes_.end() && !contains(lineage, at->second);
       at = classes_.find(at->second->superclass()))
    lineage.push_back(at->second);
  return lineage;
}

void Lowerer::requireInitialized(const std::string& name) {
  const std::vector<const JavaClass*> running = lineageOf(kernel_.method->owner());
  for (const JavaClass* each : lineageOf(name)) {
    if (contains(running, each)) return;
    // An interface or a superclass from elsewhere may have an initializer too.
    const bool isQuiet =
        std::ranges::count(each->methods(), "<clinit>", &JavaMethod::member) == 0 &&
        each->interfaces().empty() &&
        (each->superclass() == "java/lang/Object" || classes_.contains(each->superclass()));
    if (!isQuiet && !contains(kernel_.initialized, each->name()))
      kernel_.initialized.push_back(each->name());
  }
}

Lowerer::Operand Lowerer::field(const JavaFieldValue* access, const Operand* object,
                                bool isStored) {
  for (const JavaClass* owner : lineageOf(access->owner())) {
    for (const JavaField* each : owner->fields()) {
      if (each->name() != access->member() || each->descriptor() != access->descriptor()) continue;
      if ((each->flags() & kVolatile) != 0)
        refuse(access, fmt::format("'{}' is volatile", each->name()),
               "copy it to a local variable before the loop");
      if (access->object() && object->object < 0)
        refuse(access, "Weft cannot tell the type of an object");
      if (!access->object()) requireInitialized(owner->name());
      Operand value = inputFor({access->object() ? object->object : Input::kStaticField,
                                -1,
                                {owner->name(), each->name(), each->descriptor()}},
                               access);
      if (isStored)
        kernel_.inputs[std::ranges::find(inputs_, value.value, &Operand::value) - inputs_.begin()]
            .result = 0;
      for (Expr** part : value.parts()) *part = clone(*part);
      return value;
    }
    // An interface's constant would hide a field of the superclass.
    if (!access->object() && !owner->interfaces().empty()) break;
  }
  refuse(access,
         fmt::format("it uses the field '{}', which is declared outside the jar or in an interface",
                     access->member()),
         "copy it to a local variable before the loop");
}

Lowerer::Operand Lowerer::localArray(const JavaNew* made, Statements& out) {
  const std::string& descriptor = cast<JavaReference>(made->type())->descriptor();
  if (descriptor.size() != 2 || made->lengths().size() != 1 || ++localArrays_ > kMostLocalArrays)
    refuse(made, "it makes objects", "make them before the loop");
  Type* element = storedType(arena_, descriptor.substr(1));
  Expr* wanted = number(made->lengths()[0], out);
  const std::int64_t count = constantOf(wanted).value_or(1);
  if (count < 1 || count > kLongestLocalArray)
    refuse(made, "it makes a large array", "make it before the loop");
  Variable* extent =
      is<IntConstant>(wanted)
          ? nullptr
          : b_.let(out, "length",
                   within(wanted, 1, Value(kLongestLocalArray + 1).typed(wanted->type())));
  const Value length = extent ? Value(extent) : Value(wanted);
  Variable* array =
      b_.variable("scratch", ArrayType::make(arena_, element, extent ? -1 : count, extent));
  out.push_back(b_.declare(array));
  const Value at = b_.let(out, "at", b_.truth(false));
  Loop* clearing = b_.whileLoop(less(at, length), {b_.assign(Value(array)[at], 0)});
  clearing->setStep(assignmentOf(b_.add(at, 1)));
  out.push_back(clearing);
  return {.value = Value(array), .extents = {length}, .isFixed = true, .isLocalArray = true};
}

Lowerer::Operand Lowerer::selection(const Select* select, Statements& out) {
  Expr* condition = number(select->condition(), out);
  Statements yes;
  Statements no;
  const Operand first = operand(select->whenTrue(), yes);
  const Operand second = operand(select->whenFalse(), no);
  if (yes.empty() && no.empty() && !is<JavaReference>(select->type()))
    return {Select::make(arena_, select->type(), condition, first.value, second.value)};
  const Variable* chosen = Variable::make(arena_, "chosen", select->type());
  assignments_[chosen] = 2;
  assign(chosen, first, select, yes);
  assign(chosen, second, select, no);
  out.push_back(b_.when(condition, yes, no));
  return read(chosen, select);
}

Expr* Lowerer::operation(const Binary* expr, Statements& out) {
  if (is<JavaReference>(expr->left()->type())) {
    if (!isNull(expr->right())) refuse(expr, "it compares references");
    return afterChecksOf(operand(expr->left(), out).value, b_.truth(expr->op() == NotEqual));
  }
  // An int that counts up to a long only gets there if that is an int too.
  const auto* counter = as<Convert>(expr->left());
  if (is<Loop>(expr->parent()) && expr->op() == Less && counter &&
      counter->operand()->type() == intType(arena_) && counter->type() == indexType(arena_) &&
      is<VariableRef>(expr->right())) {
    constexpr std::int64_t kGreatest = std::numeric_limits<std::int32_t>::max();
    Expr* left = number(counter->operand(), out);
    Expr* bound = within(number(expr->right(), out), -kGreatest, b_.integer(kGreatest));
    return less(left, convert(left->type(), bound));
  }
  if (expr->op() != And && expr->op() != Or) return arithmetic(expr, out);
  Expr* left = number(expr->left(), out);
  Statements more;
  Expr* right = number(expr->right(), more);
  if (more.empty()) return Binary::make(arena_, expr->type(), expr->op(), left, right);
  const Value result = b_.let(out, "test", b_.truth(expr->op() == Or));
  more.push_back(b_.assign(result, right));
  out.push_back(expr->op() == And ? b_.when(left, more) : b_.when(left, {}, more));
  return clone(result.get());
}

const JavaMethod* Lowerer::findMethod(const std::string& owner, const JavaInvoke* call) const {
  for (const JavaClass* each : lineageOf(owner)) {
    for (const JavaMethod* method : each->methods()) {
      if (method->member() == call->member() && method->descriptor() == call->descriptor())
        return method;
    }
  }
  return nullptr;
}

const JavaMethod* Lowerer::targetOf(const JavaInvoke* call, const std::vector<Operand>& arguments) {
  const JavaMethod* named = findMethod(call->owner(), call);
  const bool isVirtual =
      call->dispatch() == JavaDispatch::Virtual || call->dispatch() == JavaDispatch::Interface;
  if (!isVirtual || !classes_.contains(call->owner()) ||
      (named && (named->flags() & (kPrivate | kFinal)) != 0))
    return named;
  // The object is taken to be of the class that is named, or else of the only one that can stand
  // for it.
  std::vector<std::string> candidates;
  for (const auto& [name, each] : classes_) {
    const auto isNamed = [&](const JavaClass* base) {
      return base->name() == call->owner() ||
             contains(split(base->interfaces(), ';'), call->owner());
    };
    if ((each->flags() & (kAbstract | kInterface)) == 0 &&
        std::ranges::any_of(lineageOf(name), isNamed))
      candidates.push_back(name);
  }
  if (contains(candidates, call->owner())) candidates = {call->owner()};
  if (arguments[0].object >= 0) {
    std::string& exact = kernel_.inputs[arguments[0].object].exactClass;
    if (exact.empty() && candidates.size() == 1) exact = candidates[0];
    const JavaMethod* found = findMethod(exact, call);
    // Whether a method overrides one that is not public depends on their packages.
    const auto packageOf = [](const JavaMethod* method) {
      return method->owner().substr(0, method->owner().rfind('/') + 1);
    };
    constexpr int kPublicOrProtected = 0x5;
    if (found && (!named || (named->flags() & kPublicOrProtected) != 0 ||
                  packageOf(found) == packageOf(named)))
      return found;
  }
  refuse(call, fmt::format("it calls '{}', which depends on the class of the object", spell(call)),
         "call a final or static method");
}

Lowerer::Operand Lowerer::inlined(const JavaInvoke* call, Statements& out) {
  const auto refuseCall = [&](const std::string& why) {
    refuse(call, fmt::format("it calls '{}', which {}", spell(call), why),
           "move the call into a loop of its own");
  };
  if (call->dispatch() == JavaDispatch::Dynamic) refuse(call, "it makes a string or a lambda");
  if (!classes_.contains(call->owner())) refuseCall("is outside the jar");
  std::vector<Operand> arguments = operands(call->arguments(), out);
  const JavaMethod* method = targetOf(call, arguments);
  if (method == nullptr || method->body() == nullptr) refuseCall("has no code in the jar");

  if ((method->flags() & kSynchronized) != 0) refuseCall("takes a lock");
  if (std::ranges::count(calls_, method, &ActiveCall::method) > 0) refuseCall("is recursive");
  if (method->parameters().size() != arguments.size()) refuseCall("takes other arguments");
  inlinedNodes_ += collect<Expr>(method).size();
  if (inlinedNodes_ > kMostInlinedNodes) refuseCall("is too large to inline");
  if (call->dispatch() == JavaDispatch::Static) requireInitialized(method->owner());

  // The arguments are lowered already, so the copy's parameters are given their values here.
  std::vector<Expr*> standIns;
  for (Variable* parameter : method->parameters()) standIns.push_back(Value(parameter));
  const Block* body = bodyForCall(method, standIns);
  admit(body);
  const auto start = std::ssize(out);
  scopes_.push_back({nullptr});
  Statements rest = body->statements();
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Variable* parameter = cast<Declare>(rest[at])->variable();
    const bool isPlain = is<IntConstant, FloatConstant>(arguments[at].value) ||
                         (variableOf(arguments[at].value) && !holds<JavaStore, JavaInvoke>(body));
    if (isPlain && !is<JavaReference>(parameter->type()) && assignments_[parameter] == 1) {
      variables_[parameter] = arguments[at];
    } else {
      assign(parameter, arguments[at], call, out);
    }
  }
  rest.erase(rest.begin(), rest.begin() + std::ssize(arguments));

  const std::size_t returns = collect<Return>(body).size();
  const auto* last = returns == 1 ? as<Return>(rest.back()) : nullptr;
  if (last != nullptr) rest.pop_back();
  if (last == nullptr && is<JavaReference>(call->type())) refuseCall("chooses among references");
  const ActiveCall active{method, Variable::make(arena_, method->member(), call->type()),
                          Label::make(arena_, "returned")};

  calls_.push_back(active);
  if (last == nullptr && !is<VoidType>(call->type())) read(active.result, call);
  for (const Stmt* stmt : rest) add(stmt, out);
  Operand result = last && last->value() ? operand(last->value(), out) : Operand();
  calls_.pop_back();
  out.insert(out.begin() + start, scopes_.back().declarations.begin(),
             scopes_.back().declarations.end());
  scopes_.pop_back();
  if (last != nullptr) return result;
  out.push_back(active.end);
  return is<VoidType>(call->type()) ? result : read(active.result, call);
}

}  // namespace weft::java
