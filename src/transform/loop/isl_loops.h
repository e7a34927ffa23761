// Carries variables and polynomials into isl's notation, and its generated loops back into IR.
#pragma once

#include <isl/cpp.h>

#include "analysis/dependence/domain.h"

namespace weft {

class IslNames {
 public:
  explicit IslNames(Arena& arena) : arena_(arena) {}

  std::string nameOf(Variable* variable);
  std::string listOf(const std::vector<Variable*>& variables);
  std::string textOf(const Polynomial& polynomial);
  std::string textOf(const Constraints& constraints);
  Variable* variableNamed(const std::string& name) const;

  /// `value`, whose inputs are `indices` and whose parameters are named by this object.
  Polynomial polynomialOf(const isl::aff& value, const std::vector<Variable*>& indices) const;

  /// Makes the code for one instance from its tuple's name and the values of its indices.
  using InstanceMaker = std::function<Statements(const std::string&, const std::vector<Value>&)>;
  Statements statementsOf(const isl::ast_node& node, const InstanceMaker& make);

 private:
  Value valueOf(const isl::ast_expr& expr);

  Arena& arena_;
  std::vector<Variable*> variables_;
  std::unordered_map<std::string, Variable*> iterators_;
};

}  // namespace weft
