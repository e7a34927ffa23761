// What the procedures of one file share: the layout of types, the names of symbols, and data.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "backend/machine/target.h"
#include "ir/nodes.h"

namespace weft {

struct NativeOptions {
  bool optimizes = true;
  /// Another module may replace what this one exports.
  bool isShared = false;
};

[[noreturn]] void refuseConstruct(const Node* where, std::string_view what);

/// The value of an attribute such as `section("x")`, "" if it has none, or nothing if it is absent.
std::optional<std::string> attributeOf(const Symbol* symbol, std::string_view name);

class Module {
 public:
  Module(const Unit* unit, const quads::Target& target, const NativeOptions& options);

  const Unit* const unit;
  const quads::Target& target;
  const NativeOptions options;

  // layout.cpp
  /// Of a type whose size is a constant.
  std::int64_t bytesOf(const Type* type) const;
  std::int64_t alignmentOf(const Type* type) const;
  std::int64_t alignmentOf(const Variable* variable) const;
  quads::Shape shapeOf(const Type* type) const;

  // module.cpp
  /// Also has the symbol written out, if this file defines it.
  quads::Symbol use(const Symbol* symbol);
  quads::Symbol useLongHelper(const std::string& operation, const Node* user);
  /// A name for a constant object: a string, or a compound literal or table of numbers.
  quads::Symbol useObject(const Expr* value, bool isWritable);
  /// The symbol or the constant that `use` or `useObject` gave this name, or null.
  const Node* originOf(const std::string& name) const;
  /// The next function that is to be compiled, or null.
  const Function* nextFunction();
  /// Writes out the static variables of the functions so far, whose nodes may then be released.
  void forgetLocals();
  /// How often `function` is called, or 0 if its address is taken too.
  int callsOf(const Function* function) const;
  /// The directives that go before its code.
  std::string headerOf(const Symbol* symbol);
  /// All data, and whatever else the functions have come to need.
  std::string finish();
  static std::string labelPrefixOf(int number);

  /// The assembler's names of the labels whose addresses are taken.
  std::unordered_map<const Label*, std::string> labelNames;

  // data.cpp
  /// Whether the linker can work out `value`.
  bool isStatic(const Expr* value) const;
  /// The directives for `value` as an object of `type`, which is zero if `value` is null.
  std::string imageOf(const Type* type, const Expr* value, bool& hasAddresses);

 private:
  std::string dataFor(const Variable* variable);
  void addNextVariable();

  std::unordered_map<const Symbol*, quads::Symbol> symbols_;
  std::unordered_map<std::string, const Node*> origins_;
  std::unordered_map<const Function*, int> calls_;
  std::deque<const Symbol*> pending_;
  std::deque<const Variable*> variables_;
  std::map<std::string, std::string> objects_;
  std::set<std::string> helpers_;
  std::string trailer_;
  std::vector<const Symbol*> locals_;
};

/// The bits of a `float` or a `double`, if `value` is a constant.
std::optional<std::int64_t> bitsOfConstant(const Expr* value);

}  // namespace weft
