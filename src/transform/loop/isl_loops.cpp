#include "transform/loop/isl_loops.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "support/text.h"

namespace weft {
namespace {

std::int64_t wholeNumber(const isl::val& value) {
  if (!value.is_int() || value.abs().gt(1L << 40))
    throw WorkLimit("the schedule has a large coefficient");
  return value.num_si();
}

BinaryOp operatorFor(isl_ast_expr_op_type type) {
  using enum BinaryOp;
  switch (type) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then: return And;
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else: return Or;
    case isl_ast_expr_op_max: return Max;
    case isl_ast_expr_op_min: return Min;
    case isl_ast_expr_op_add: return Add;
    case isl_ast_expr_op_sub: return Subtract;
    case isl_ast_expr_op_mul: return Multiply;
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q:
    case isl_ast_expr_op_fdiv_q: return FloorDivide;
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r: return Remainder;
    case isl_ast_expr_op_eq: return Equal;
    case isl_ast_expr_op_le: return LessEqual;
    case isl_ast_expr_op_lt: return Less;
    case isl_ast_expr_op_ge: return GreaterEqual;
    case isl_ast_expr_op_gt: return Greater;
    default: internalError("isl generated an unexpected operation");
  }
}

/// `bound + 1`, pushed inside minima so that each side stays in normal form.
Value successorOf(const Value& bound) {
  const Binary* least = asBinary(bound, BinaryOp::Min);
  return least ? minimum(successorOf(least->left()), successorOf(least->right()))
               : normalized(bound + 1);
}

}  // namespace

std::string IslNames::nameOf(Variable* variable) {
  if (!contains(variables_, variable)) variables_.push_back(variable);
  return fmt::format("v{}", std::ranges::find(variables_, variable) - variables_.begin());
}

std::string IslNames::listOf(const std::vector<Variable*>& variables) {
  std::vector<std::string> names(variables.size());
  std::ranges::transform(variables, names.begin(),
                         [&](Variable* variable) { return nameOf(variable); });
  return "[" + join(names, ", ") + "]";
}

std::string IslNames::textOf(const Polynomial& polynomial) {
  std::string text = "0";
  for (const auto& [coefficient, factors] : polynomial.terms()) {
    text += fmt::format(" {} {}{}", coefficient < 0 ? '-' : '+', std::abs(coefficient),
                        factors.empty() ? "" : "*" + nameOf(factors[0]));
  }
  return text;
}

std::string IslNames::textOf(const Constraints& constraints) {
  std::string text = "0 = 0";
  for (const Polynomial& constraint : constraints)
    text += fmt::format(" and {} >= 0", textOf(constraint));
  return text;
}

Variable* IslNames::variableNamed(const std::string& name) const {
  return name[0] == 'v' ? variables_.at(std::stoul(name.substr(1))) : iterators_.at(name);
}

Polynomial IslNames::polynomialOf(const isl::aff& value,
                                  const std::vector<Variable*>& indices) const {
  if (isl_aff_dim(value.get(), isl_dim_div) > 0) throw WorkLimit("the schedule is not affine");
  Polynomial sum = wholeNumber(value.constant_val());
  for (const isl_dim_type type : {isl_dim_in, isl_dim_param}) {
    for (int at = 0; at < isl_aff_dim(value.get(), type); ++at) {
      Variable* variable = type == isl_dim_in
                               ? indices[at]
                               : variableNamed(isl_aff_get_dim_name(value.get(), type, at));
      sum = sum + Polynomial(variable) *
                      wholeNumber(isl::manage(isl_aff_get_coefficient_val(value.get(), type, at)));
    }
  }
  return sum;
}

Value IslNames::valueOf(const isl::ast_expr& expr) {
  const Builder b(arena_);
  if (expr.isa<isl::ast_expr_int>())
    return b.integer(wholeNumber(expr.as<isl::ast_expr_int>().val()));
  if (expr.isa<isl::ast_expr_id>())
    return Polynomial(variableNamed(expr.as<isl::ast_expr_id>().id().name())).toValue(arena_);
  const auto operation = expr.as<isl::ast_expr_op>();
  const isl_ast_expr_op_type type = isl_ast_expr_op_get_type(expr.get());
  Value result = valueOf(operation.arg(0));
  if (type == isl_ast_expr_op_minus) return normalized(-result);
  if (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select) {
    return choose(result, valueOf(operation.arg(1)), valueOf(operation.arg(2)));
  }
  for (int at = 1; at < static_cast<int>(operation.n_arg()); ++at) {
    const Value next = valueOf(operation.arg(at));
    result = binary(operatorFor(type), result, next);
  }
  return result;
}

Statements IslNames::statementsOf(const isl::ast_node& node, const InstanceMaker& make) {
  const Builder b(arena_);
  Statements out;
  if (node.isa<isl::ast_node_block>()) {
    node.as<isl::ast_node_block>().children().foreach ([&](const isl::ast_node& child) {
      for (Stmt* stmt : statementsOf(child, make)) out.push_back(stmt);
    });
  } else if (node.isa<isl::ast_node_if>()) {
    const auto branch = node.as<isl::ast_node_if>();
    const Value condition = valueOf(branch.cond());
    const Statements whenTrue = statementsOf(branch.then_node(), make);
    out = {b.when(condition, whenTrue,
                  branch.has_else_node() ? statementsOf(branch.else_node(), make) : Statements())};
  } else if (node.isa<isl::ast_node_for>()) {
    const auto loop = node.as<isl::ast_node_for>();
    const std::string name = loop.iterator().as<isl::ast_expr_id>().id().name();
    Variable* index = iterators_[name] = b.variable(name);
    const Value lower = valueOf(loop.init());
    const auto* test = loop.is_degenerate() ? nullptr : cast<Binary>(valueOf(loop.cond()));
    const Value upper = test && test->op() == BinaryOp::Less
                            ? Value(test->right())
                            : successorOf(test ? test->right() : clone(lower.get()));
    For* made = b.loop(index, lower, upper, statementsOf(loop.body(), make));
    made->setStep(constantOf(valueOf(loop.inc())).value());
    out = {made};
  } else {
    const auto call = node.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>();
    std::vector<Value> indices;
    for (int at = 1; at < static_cast<int>(call.n_arg()); ++at)
      indices.push_back(valueOf(call.arg(at)));
    out = make(call.arg(0).as<isl::ast_expr_id>().id().name(), indices);
  }
  return out;
}

}  // namespace weft
