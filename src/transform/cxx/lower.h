// Lowers the nodes of cxx/cxx.schema to the core, where every other pass works.
#pragma once

#include <functional>
#include <map>

#include "cxx/cxx.nodes.h"
#include "ir/builder.h"

namespace weft {

/// Lowers all functions, and inlines the accessors in them. Returns the number of changes.
int lowerCxx(FileSet* files);

/// The small functions that lowered code calls, each made once.
class Helpers {
 public:
  explicit Helpers(FileSet* files) : files_(files) {}

  /// Is given the parameters, and returns the body.
  using Definition = std::function<Statements(const std::vector<Value>&)>;

  /// Calls the function of this name and signature. Without a definition, it is the library's.
  Expr* call(const std::string& name, Type* result, const std::vector<Expr*>& arguments,
             const Definition& define = {}, const Node* variant = nullptr);

 private:
  FileSet* files_;
  std::map<std::tuple<std::string, const Type*, const Node*>, Function*> made_;
};

Expr* lowerComplex(const cxx::ComplexOperation* operation, Helpers& helpers);

/// Replaces the calls of functions that only return an expression, such as `size()`, `operator[]`
/// and an iterator's `!=`, and clears away the references and temporaries that this leaves.
int inlineAccessors(Function* function);

}  // namespace weft
