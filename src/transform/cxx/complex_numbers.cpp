// Complex arithmetic on pairs of real numbers, with the results that g++ gives.
#include "ir/types.h"
#include "transform/cxx/lower.h"

namespace weft {
namespace {

bool isComplex(const Value& number) { return is<RecordType>(number->type()); }

Value partOf(const Value& number, int position) {
  if (!isComplex(number)) return position == 0 ? number : Value(Value(0).typed(number->type()));
  Field* field = cast<RecordType>(number->type())->record()->fields()[position];
  return Member::make(number->arena(), field->type(), number, field);
}

class Expansion {
 public:
  Expansion(const cxx::ComplexOperation* operation, const std::vector<Value>& operands,
            Helpers& helpers)
      : operation_(operation), x_(operands), helpers_(helpers), b_(operation) {}

  Statements run() {
    const std::string& name = operation_->name();
    if (!is<RecordType>(operation_->type())) return {b_.returning(fromHost(name, "real"))};
    const Value a = partOf(x_[0], 0);
    const Value b = partOf(x_[0], 1);
    if (name == "convert") return {result(a, b)};
    if (x_.size() == 1) return {result(fromHost(name, "real"), fromHost(name, "imag"))};
    const Value c = partOf(x_[1], 0);
    const Value d = partOf(x_[1], 1);
    // A real operand has no imaginary part at all, which matters for infinities and signed zeros.
    const bool leftIsReal = !isComplex(x_[0]);
    const bool rightIsReal = !isComplex(x_[1]);
    if (name == "+") return {result(a + c, leftIsReal ? d : rightIsReal ? b : b + d)};
    if (name == "-") {
      const Value negated = Unary::make(d->arena(), d->type(), UnaryOp::Negate, d);
      return {result(a - c, leftIsReal ? negated : rightIsReal ? b : b - d)};
    }
    if (name == "/") {
      return {rightIsReal ? result(a / c, b / c)
                          : result(fromHost("cdiv", "real"), fromHost("cdiv", "imag"))};
    }
    if (leftIsReal || rightIsReal) return {result(a * c, leftIsReal ? a * d : b * c)};
    Statements steps;
    const Value real = b_.let(steps, "real", a * c - b * d);
    const Value imaginary = b_.let(steps, "imag", a * d + b * c);
    // Two NaNs may stand for an infinity, which the host's library recovers.
    steps.push_back(b_.when(both(unequal(real, real), unequal(imaginary, imaginary)),
                            {b_.assign(real, fromHost("cmul", "real")),
                             b_.assign(imaginary, fromHost("cmul", "imag"))}));
    steps.push_back(result(real, imaginary));
    return steps;
  }

 private:
  Stmt* result(const Value& real, const Value& imaginary) const {
    Arena& arena = operation_->arena();
    Type* part = cast<RecordType>(operation_->type())->record()->fields()[0]->type();
    return b_.returning(Aggregate::make(arena, operation_->type(),
                                        {Initializer::make(arena, 0, convert(part, real)),
                                         Initializer::make(arena, 1, convert(part, imaginary))}));
  }

  /// One part of what the host computes. emit/cxx_runtime.h defines these functions.
  Value fromHost(const std::string& name, const std::string& part) const {
    std::vector<Expr*> arguments;
    for (const Value& number : x_)
      arguments.insert(arguments.end(), {partOf(number, 0), partOf(number, 1)});
    Type* type = arguments[0]->type();
    return helpers_.call("__builtin_weft_" + name + "_" + part + (bitsOf(type) == 32 ? "f" : ""),
                         type, arguments);
  }

  const cxx::ComplexOperation* operation_;
  const std::vector<Value>& x_;
  Helpers& helpers_;
  Builder b_;
};

}  // namespace

Expr* lowerComplex(const cxx::ComplexOperation* operation, Helpers& helpers) {
  return helpers.call("complex" + operation->name(), operation->type(), operation->arguments(),
                      [&](const std::vector<Value>& operands) {
                        return Expansion(operation, operands, helpers).run();
                      });
}

}  // namespace weft
