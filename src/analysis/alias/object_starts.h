#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "analysis/effects/effects.h"

namespace weft {

/// Finds pointers that can only be null or point to the start of a variable or a heap block,
/// following them through assignments, calls, members and elements. Two such pointers that
/// differ lead into different objects, whatever their subscripts. That covers swapped buffers,
/// which a points-to analysis would merge.
class ObjectStarts {
 public:
  explicit ObjectStarts(const Unit* unit);

  bool isStart(const Expr* pointer) const;

  /// The value of an integer that is only ever given one constant, from 0 to kLargestConstant.
  std::optional<std::int64_t> constantIn(const Variable* variable, int depth = 0) const;
  static constexpr std::int64_t kLargestConstant = 32;

  /// Whether any code could hold a pointer to this variable.
  bool isReachable(const Variable* variable) const;

 private:
  void record(const Node* node);
  void recordCall(const Call* call);
  void recordConversion(const Convert* conversion);
  /// Code that Weft cannot see may write the records within `type`.
  void expose(const Type* type);
  bool isStart(const Expr* pointer, std::unordered_set<const Node*>& assumed) const;

  Escapes escapes_;
  /// Whether code that is not in the IR may store to any member or element.
  bool isPartial_;
  /// What may be stored in each variable, member or type of element, or returned from each
  /// function.
  std::unordered_map<const Node*, std::vector<const Expr*>> values_;
  /// The variables, members, records and functions that are also set in ways that are not followed.
  std::unordered_set<const Node*> unknown_;
};

}  // namespace weft
