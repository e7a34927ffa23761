#include "transform/inline/inline_call.h"

#include <fmt/core.h>

#include "analysis/dependence/access.h"
#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "analysis/visibility.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "support/text.h"

namespace weft {

Expr* withSettledPlace(Expr* argument, Statements& out) {
  const auto* address = as<AddressOf>(argument);
  if (address == nullptr) return argument;
  const Builder b(argument);
  if (const auto* temporary = as<Temporary>(address->place()))
    return addressOf(b.let(out, "argument", temporary->value()));
  Expr* place = clone(address->place());
  for (const Expr* part = place; is<Index, Member>(part); part = part->operands()[0]) {
    for (Expr* subscript : is<Index>(part) ? as<Index>(part)->subscripts() : std::vector<Expr*>())
      subscript->replaceWith(Value(b.let(out, "position", subscript)));
  }
  return addressOf(place);
}

Function* inlinableCallee(const Call* call) {
  Function* callee = calleeOf(call);
  if (callee == nullptr) {
    throw Obstacle{fmt::format("it calls through the pointer '{}'", spell(call->callee())),
                   "call the function by name", positionOf(call)};
  }
  const auto refuse = [&](std::string_view why, const std::string& remedy) {
    throw Obstacle{fmt::format("it calls '{}', which {}", callee->name(), why), remedy,
                   positionOf(call)};
  };
  if (callee->name().find(' ') != std::string::npos)
    throw Obstacle{"it holds " + callee->name(), "move that into a loop of its own",
                   positionOf(call)};
  if (const Note* note = findNote(callee, kNoInliningNote)) refuse(note->value(), "");
  if (callee->body() == nullptr) {
    const std::string effect = describeEffect(callee);
    refuse(effect,
           effect.ends_with("see") && !callee->isLibrary()
               ? "define the function in this file, compile both files in one command, or use -flto"
               : "move the call into a loop of its own");
  }
  if (callee->isReplaceable()) refuse("the linker may replace", "make the function 'static'");
  const bool matches = std::ranges::equal(
      call->arguments(), callee->parameters(), [](Expr* argument, Variable* parameter) {
        Type* passed = passedType(parameter);
        return is<RecordType>(passed) ? unqualified(argument->type()) == unqualified(passed)
                                      : &argument->type()->kind() == &passed->kind();
      });
  if (unqualified(call->type()) != unqualified(callee->type()->result()))
    refuse("is declared here with another result than it has", "correct the declaration");
  if (callee->type()->isVariadic() || !matches) refuse("takes a varying list of arguments", "");
  if (callee->attributes().find("target") != std::string::npos)
    refuse("is built for another target", "");
  for (const Variable* local : collect<Variable>(callee->body())) {
    if (!local->isStatic() || isConstantTable(local)) continue;
    refuse(fmt::format("keeps '{}' from one call to the next", local->name()),
           fmt::format("make '{}' automatic, or move it to file scope", local->name()));
  }
  return callee;
}

Expr* inlineAsExpression(const Call* call, bool (*mayCopy)(const Expr*)) {
  const Function* callee = inlinableCallee(call);
  const Statements body = callee->body()->statements();
  const auto* result = body.size() == 1 ? as<Return>(body[0]) : nullptr;
  if (!result || !result->value() || !isPure(result->value())) return nullptr;
  const std::vector<Variable*> parameters = callee->parameters();
  const std::vector<Expr*> arguments = call->arguments();
  const Escapes escapes(callee);
  Value value = clone(result->value());
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    // An argument that could raise a flag must be evaluated exactly once.
    const bool isCheap = isHarmless(arguments[at]) ||
                         (isPure(arguments[at]) && isLoad(arguments[at])) ||
                         (mayCopy && mayCopy(arguments[at]));
    if (!isCheap || !escapes.isPrivateScalar(parameters[at]) ||
        !extentsOf(parameters[at]->type()).empty())
      return nullptr;
    value = substituted(value, parameters[at], convert(parameters[at]->type(), arguments[at]));
  }
  return value;
}

Block* bodyForCall(const Function* callee, const std::vector<Expr*>& arguments, bool keepsText) {
  const Builder b(callee);
  std::vector<Variable*> knownExtents;
  for (const Expr* argument : arguments) {
    for (const Expr* part : collect<Expr>(argument)) {
      for (Variable* extent : extentsOf(part->type())) knownExtents.push_back(extent);
    }
  }
  const VariableSet changed = changedVariables(callee->body());
  Remapping renamed;
  std::vector<std::pair<const Variable*, Expr*>> places;
  Statements body;
  auto argument = arguments.begin();
  for (const Variable* parameter : callee->parameters()) {
    // Sharing the caller's extent gives both sides the same array type.
    Variable* given = variableOf(*argument);
    Expr* value = keepsText ? *argument : withSettledPlace(*argument, body);
    if (parameter->isByReference()) {
      const bool isAsDeclared =
          is<AddressOf>(value) && elementOf(value->type()) == parameter->type();
      places.emplace_back(parameter, isAsDeclared
                                         ? as<AddressOf>(value)->place()
                                         : Value(b.let(body, parameter->name(),
                                                       convert(passedType(parameter), value)))[0]
                                               .get());
    } else if (given && !keepsText && contains(knownExtents, given) &&
               !changed.contains(parameter) &&
               unqualified(given->type()) == unqualified(parameter->type())) {
      renamed[parameter] = given;
    } else {
      auto* local = cast<Variable>(cloneNode(parameter, renamed));
      body.push_back(b.declare(local, keepsText ? value : convert(local->type(), value).get()));
    }
    ++argument;
  }
  Block* copy = keepsText ? cloneWithText(callee->body(), renamed) : clone(callee->body(), renamed);
  rewrite<Versioned>(copy, [](const Versioned* versioned) { return versioned->original(); });
  for (const auto& [parameter, place] : places) substitute(copy, parameter, place);
  // The type of a parameter can name an extent that the body declares.
  for (Stmt* declaration : body) redirectAll(declaration, renamed);
  for (Stmt* stmt : copy->statements()) body.push_back(stmt);
  return b.block(body);
}

}  // namespace weft
