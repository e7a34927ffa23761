// An array expression becomes its shape and a function that makes the code for one element. Its
// scalar parts are evaluated first, once.
#include <fmt/core.h>

#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {
namespace {

using Form = Term::Form;

Indices with(Indices indices, std::size_t position, Expr* added) {
  indices.insert(indices.begin() + static_cast<std::ptrdiff_t>(position), added);
  return indices;
}

Indices without(Indices indices, std::size_t position) {
  indices.erase(indices.begin() + static_cast<std::ptrdiff_t>(position));
  return indices;
}

std::size_t dimensionOf(const Term& term) {
  const auto number = term.isAbsent() ? 1 : integerOf(term);
  if (!number) throw Unsupported{"a dimension that is not a constant"};
  return *number - 1;
}

}  // namespace

bool isElemental(const Term& term) {
  if (term.form == Form::Call) return term.entity->isElemental;
  return !isOneOf(term.text,
                  {"transpose", "spread",   "cshift", "eoshift", "reshape", "matmul",  "pack",
                   "unpack",    "transfer", "shape",  "lbound",  "ubound",  "sum",     "product",
                   "maxval",    "minval",   "maxloc", "minloc",  "findloc", "count",   "any",
                   "all",       "norm2",    "parity", "iall",    "iany",    "iparity", "reduce"});
}

Elements Lowering::elements(const Term& term, Statements& out) {
  if (term.rank == 0) {
    Operand value = term.isAbsent() ? Operand{nullptr} : scalar(term, out);
    if (value.value != nullptr) value.value = settled(value.value, out);
    if (value.second != nullptr) value.second = settled(value.second, out);
    return {{}, [=](const Indices&, Statements&) { return value; }};
  }
  if (isDesignator(term)) {
    const Places all = places(term, out);
    return {all.shape, [=, this, type = term.type](const Indices& at, Statements& steps) {
              return load(all.at(at, steps), type, all.length);
            }};
  }
  if (term.form == Form::Constant || term.form == Form::List) {
    Indices shape;
    for (const std::int64_t extent : term.shape) shape.push_back(b_.integer(extent));
    Expr* length =
        term.type.category == Category::Character && !shape.empty() ? shape.back() : nullptr;
    if (term.form == Form::List) shape = {b_.integer(std::ssize(term.operands))};
    shape.resize(term.rank);
    if (term.form == Form::List && term.type.category == Category::Character)
      throw Unsupported{"a list of strings"};
    Variable* array = term.form == Form::List
                          ? temporaryArray("list", typeOf(term.type), shape, out)
                          : table(term, "constants");
    for (const Term& item : term.operands) {
      const Operand value = scalar(item, out);
      store(Value(array)[&item - term.operands.data()], term.type, nullptr, value, out);
    }
    return {shape, [=, this, type = term.type](const Indices& at, Statements&) {
              return load(elementAt(array, at), type, length);
            }};
  }
  if (term.form != Form::Operation && term.form != Form::Call) throw Unsupported{term.text};
  if (const Indices shape = term.form == Form::Call ? resultShapeOf(term.entity) : Indices();
      !shape.empty()) {
    Expr* array = call(term, nullptr, out).value;
    return {shape, [=, this, type = term.type](const Indices& at, Statements&) {
              return load(elementAt(clone(array), at), type, nullptr);
            }};
  }
  if (!isElemental(term)) {
    auto result = term.form == Form::Call ? std::nullopt : reduced(term, out);
    if (!result && term.form != Form::Call) result = transformed(term, out);
    if (!result)
      throw Unsupported{
          fmt::format("the array that '{}' returns", term.entity ? term.entity->name : term.text)};
    return *result;
  }
  std::vector<Elements> operands;
  Indices shape;
  for (const Term& operand : term.operands) {
    operands.push_back(elements(operand, out));
    if (shape.empty()) shape = operands.back().shape;
  }
  if (std::ssize(shape) != term.rank)
    throw Unsupported{fmt::format("the intrinsic '{}'", term.text)};
  return {shape, [=, this, &term](const Indices& at, Statements& steps) {
            std::vector<Operand> values;
            for (const Elements& operand : operands) values.push_back(operand.at(at, steps));
            return apply(term, values, steps);
          }};
}

std::optional<Elements> Lowering::transformed(const Term& term, Statements& out) {
  const std::string& name = term.text;
  if (!isOneOf(name, {"transpose", "spread", "cshift"}) ||
      (name == "cshift" && term.operands[1].rank > 0))
    return std::nullopt;
  const Elements source = elements(term.operands[0], out);
  if (name == "transpose") {
    return Elements{{source.shape[1], source.shape[0]}, [=](const Indices& at, Statements& steps) {
                      return source.at({at[1], at[0]}, steps);
                    }};
  }
  const bool spreads = name == "spread";
  const std::size_t dimension = dimensionOf(term.operands[spreads ? 1 : 2]);
  const Value amount = settled(index(term.operands[spreads ? 2 : 1], out), out);
  if (spreads) {
    return Elements{with(source.shape, dimension, amount),
                    [=](const Indices& at, Statements& steps) {
                      return source.at(without(at, dimension), steps);
                    }};
  }
  const Value extent = source.shape[dimension];
  const Value length = maximum(extent, 1);
  const Value shift = b_.let(out, "shift", (amount % length + length) % length);
  return Elements{source.shape, [=](Indices at, Statements& steps) {
                    const Value moved = at[dimension] + shift;
                    at[dimension] = choose(less(moved, extent), moved, moved - extent);
                    return source.at(at, steps);
                  }};
}

/// gfortran runs through the elements in order, and so does this.
std::optional<Elements> Lowering::reduced(const Term& term, Statements& out) {
  const std::string& name = term.text;
  const bool isOfMask = isOneOf(name, {"count", "any", "all"});
  const bool isExtreme = name == "maxval" || name == "minval";
  if (!isOfMask && !isExtreme && !isOneOf(name, {"sum", "product", "dot_product"}))
    return std::nullopt;
  const TypeSpec type = term.type;
  const bool isDot = name == "dot_product";
  const auto argument = [&](std::size_t at) {
    return at < term.operands.size() ? term.operands[at] : Term();
  };
  // Without a dimension, Flang puts the mask in its place.
  const bool hasDimension = !isDot && argument(1).type.category == Category::Integer;
  const std::size_t maskAt = hasDimension || argument(1).isAbsent() ? 2 : 1;
  const bool hasMask = !isDot && !isOfMask && !argument(maskAt).isAbsent();
  if (type.category == Category::Character || (isDot && type.category == Category::Logical) ||
      (isExtreme && type.category == Category::Real && (hasMask || hasDimension)))
    throw Unsupported{fmt::format("this use of '{}'", name)};
  const Elements source = elements(term.operands[0], out);
  const Elements other =
      isDot || hasMask ? elements(term.operands[isDot ? 1 : maskAt], out) : Elements();
  const std::size_t dimension = hasDimension ? dimensionOf(term.operands[1]) : 0;
  const auto operation = [=](const std::string& text) {
    return Term{Form::Operation, type, 0, text, nullptr, {{Form::Name, type}, {Form::Name, type}}};
  };

  const auto total = [=, this, &term](const Indices& outer, Statements& steps) {
    Type* kind = typeOf(type);
    const bool isReal = is<FloatType>(kind);
    Variable* sum = b_.variable(name, kind);
    steps.push_back(b_.declare(sum));
    const std::int64_t most =
        (std::int64_t{1} << ((8 * type.kind) - 2)) - 1 + (std::int64_t{1} << ((8 * type.kind) - 2));
    Expr* start = !isExtreme ? b_.integer(name == "product" || name == "all" ? 1 : 0).get()
                  : isReal   ? FloatConstant::make(arena_, kind, "1e99999")
                             : Value(name == "maxval" ? -most - 1 : most).typed(kind);
    if (isReal && name == "maxval") start = negated(start);
    store(Value(sum), type, nullptr, converted({start}, {Category::Integer, 8}, type), steps);
    Variable* numbers = isExtreme && isReal ? b_.let(steps, "numbers", b_.integer(0)) : nullptr;
    forEach(
        hasDimension ? Indices{source.shape[dimension]} : source.shape,
        [&](const Indices& inner, Statements& body) {
          const Indices at = hasDimension ? with(outer, dimension, inner[0]) : inner;
          Expr* isOn = hasMask ? other.at(at, body).value : b_.truth(true).get();
          Statements update;
          Operand next = source.at(at, update);
          if (isOfMask) next = {unequal(next.value, 0)};
          next = converted(next, term.operands[0].type, type);
          if (isDot && next.second) next.second = negated(next.second);
          if (isDot)
            next =
                apply(operation("*"),
                      {next, converted(other.at(at, update), term.operands[1].type, type)}, update);
          if (isExtreme) {
            const Value candidate = b_.let(update, "candidate", next.value);
            if (numbers)
              update.push_back(b_.assign(numbers, numbers + toIndex(equal(candidate, candidate))));
            update.push_back(b_.when(
                binary(name == "maxval" ? BinaryOp::Greater : BinaryOp::Less, candidate, sum),
                {b_.assign(sum, candidate)}));
          } else {
            const char* text = name == "product" ? "*"
                               : name == "any"   ? "ior"
                               : name == "all"   ? "iand"
                                                 : "+";
            store(Value(sum), type, nullptr,
                  apply(operation(text), {load(Value(sum), type, nullptr), next}, update), update);
          }
          body.push_back(hasMask ? static_cast<Stmt*>(b_.when(isOn, update)) : b_.block(update));
        },
        steps);
    if (numbers == nullptr) return load(Value(sum), type, nullptr);
    // Nothing but NaNs gives a NaN, and nothing at all the largest number.
    Value isEmpty = b_.truth(false);
    for (Expr* extent : source.shape) isEmpty = either(isEmpty, atMost(extent, 0));
    Expr* huge = FloatConstant::make(arena_, kind,
                                     type.kind == 4 ? "3.4028235e38" : "1.7976931348623157e308");
    Expr* notANumber = Reinterpret::make(arena_, kind,
                                         Value(type.kind == 4 ? 0x7fc00000 : 0x7ff8000000000000)
                                             .typed(integerType(arena_, 8 * type.kind, true)));
    return Operand{choose(unequal(numbers, 0), sum,
                          choose(isEmpty, name == "maxval" ? negated(huge) : huge, notANumber))};
  };
  return Elements{hasDimension ? without(source.shape, dimension) : Indices(), total};
}

void Lowering::forEach(const Indices& shape, const Body& body, Statements& out) {
  Indices at;
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension)
    at.push_back(Value(b_.variable(std::string(1, static_cast<char>('i' + dimension)))));
  Statements steps;
  body(at, steps);
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    Variable* counter = variableOf(at[dimension]);
    Loop* loop = Loop::make(arena_, less(counter, shape[dimension]), b_.block(steps));
    loop->addToSetup(b_.declare(counter, b_.integer(0)));
    loop->setStep(Assign::make(arena_, counter->type(), Value(counter), Value(counter) + 1));
    loop->addToAnnotations(Note::make(arena_, kImpliedNote, ""));
    loop->setSource(here_.position);
    steps = {loop};
  }
  out.insert(out.end(), steps.begin(), steps.end());
}

}  // namespace weft::fortran
