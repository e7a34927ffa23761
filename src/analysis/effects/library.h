// What Weft knows of the C library.
#pragma once

#include <optional>

#include "ir/nodes.h"

namespace weft {

/// A function of its arguments alone, apart from errno and the exception flags.
struct MathFunction {
  enum class Errors : std::uint8_t { None, DomainOnly, RangeOnly, Several };

  std::string name;  // without `__builtin_` and the `f` of single precision
  Errors errors;
  int cycles;
};

std::optional<MathFunction> mathFunctionOf(const Call* call);

/// Whether `node` calls the C library's function of one of these names.
bool isLibraryCall(const Node* node, std::initializer_list<std::string_view> names);

bool isMathCall(const Node* node, std::string_view name);

/// The function that `call` names, or null if it calls through a pointer.
Function* calleeOf(const Call* call);

/// Whether a call of `function` never returns.
bool endsProgram(const Function* function);

/// Completes "it calls f, which ...", for a function whose body is not known.
std::string describeEffect(const Function* function);

}  // namespace weft
