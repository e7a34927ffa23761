// Lowers a Fortran program to IR. `a(i, j)` becomes `a[j - 1][i - 1]`, array statements become
// loops, complex numbers pairs, and strings an address and a length. What is not modelled throws
// Unsupported, and its statement becomes opaque.
#pragma once

#include <functional>
#include <ranges>
#include <set>

#include "frontend/fortran/source.h"
#include "frontend/fortran/syntax.h"
#include "ir/builder.h"
#include "ir/notes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft::fortran {

struct Unsupported {
  std::string description;
};

struct Operand {
  Expr* value;
  /// The imaginary part of a complex number, or the length of a string.
  Expr* second = nullptr;
};

/// Positions from zero, or extents, fastest dimension first.
using Indices = std::vector<Expr*>;

/// A variable, or a component that is not laid out as in C and so stands alone.
struct Object {
  const Entity* root = nullptr;
  Expr* base = nullptr;
  Indices lowers = {};
  /// The last is null for an assumed size.
  Indices extents = {};
  Expr* length = nullptr;
  bool isContiguous = true;
  bool mayBeAliased = false;
  std::string path = "@";
  /// The source text for each of its variables. In these and the conditions, '@' is the root.
  std::vector<std::pair<Variable*, std::string>> spellings = {};
  std::vector<std::string> conditions = {};
};

/// The places that a designator names. A scalar has no dimensions.
struct Places {
  Indices shape = {};
  std::function<Expr*(const Indices&, Statements&)> at = {};
  Expr* length = nullptr;
  /// Its dimensions are the first ones of an array, with strides of one.
  bool isBlock = true;
  bool isContiguous = true;
};

/// The values of an expression.
struct Elements {
  Indices shape;
  std::function<Operand(const Indices&, Statements&)> at;
};

class Lowering {
 public:
  Lowering(const Program& program, const FortranSource& source, FileSet* files);
  Unit* run();

 private:
  using Body = std::function<void(const Indices&, Statements&)>;
  using Mask = std::function<Expr*(const Indices&)>;

  struct Construct {
    std::string name;
    bool isLoop;
    Label* cycle = nullptr;
    Label* exit = nullptr;
  };

  /// The procedure that is being lowered.
  struct Context {
    const Procedure* procedure = nullptr;
    const Entity* entry = nullptr;
    Function* function = nullptr;
    Statements prologue = {};
    std::map<std::string, Object> locals = {};
    std::map<const Entity*, Variable*> parameters = {};
    std::map<const Entity*, Variable*> lengths = {};
    /// The parameters that hold the extents and row lengths of an assumed-shape array.
    std::map<const Entity*, std::vector<Variable*>> shapes = {};
    std::map<const Entity*, const Entity*> aliases = {};
    std::map<const Entity*, std::string> names = {};
    SourceRange position = {};
    /// The scalar that the current statement assigns.
    const Variable* assigned = nullptr;
    std::map<std::string, Label*> labels = {};
    std::vector<Construct> constructs = {};
    /// The values of statement functions' arguments and FORALL's indices.
    std::map<const Entity*, Operand> bindings = {};
  };

  // import.cpp
  SourceRange rangeOf(const Location& location, bool withText = false) const;
  void addGlobal(Symbol* symbol, Linkage linkage);
  void addSpellings(const Context& context);
  void findHostVariables();

  // types_and_constants.cpp
  Type* typeOf(const TypeSpec& type);
  Record* recordOf(const Entity* type);
  Type* declaredType(const Entity* entity, const Indices& extents, Expr* length);
  Expr* member(Expr* record, std::size_t position) const;
  Expr* constant(Type* type, std::string_view bytes);
  Operand constant(const Term& term);
  Variable* table(const Term& constant, const std::string& name);
  Variable* staticVariable(const Entity* entity, Type* type);
  Variable* storageOf(const Entity* entity);

  // variables.cpp
  const Object& object(const Term& term);
  const Object& object(const Entity* entity, Statements* declarations = nullptr);
  bool isShared(const Entity* entity) const;
  Object declare(const Entity* entity, Statements& out);
  Object describe(const Entity* entity, Object made, const std::string& path);
  Indices addDescribedShape(const Entity* entity, Object& made, const std::string& path,
                            const std::function<Variable*(const std::string&)>& make);
  Variable* described(const std::string& name, Type* type, const std::string& key);
  Expr* inquiry(const std::string& text, Type* type, const Object* about);
  std::vector<Variable*> variablesOf(const std::vector<const Entity*>& entities);

  // designators.cpp
  Places places(const Term& term, Statements& out, bool isPartOfArray = false);
  Places subscripted(const Term& array, std::span<const Term> subscripts, bool isSection,
                     Statements& out);
  Operand load(Expr* place, const TypeSpec& type, Expr* length);
  void store(Expr* place, const TypeSpec& type, Expr* length, const Operand& value,
             Statements& out);

  // expressions.cpp
  Operand scalar(const Term& term, Statements& out);
  Expr* index(const Term& term, Statements& out) { return toIndex(scalar(term, out).value); }
  Expr* guarded(const Term& term);
  Expr* reusable(Expr* value, Statements& out);
  Expr* settled(Expr* value, Statements& out);
  Operand converted(const Operand& value, const TypeSpec& from, const TypeSpec& to);
  Operand apply(const Term& term, const std::vector<Operand>& operands, Statements& out);
  Expr* arithmetic(BinaryOp op, Expr* left, Expr* right) const;
  Expr* negated(Expr* value) const;
  Expr* power(Expr* base, Expr* exponent, Statements& out);
  /// That of the lengths of strings, as they are passed.
  Type* lengthType() const { return integerType(arena_, 8 * source_.addressBytes, true); }
  Expr* asLength(const Value& length) const { return convert(lengthType(), length); }
  Expr* hostCall(const std::string& symbol, Type* result, const std::vector<Expr*>& arguments,
                 const std::string& name = "");
  Expr* mathCall(const std::string& name, const std::vector<Expr*>& arguments,
                 Type* result = nullptr);

  // intrinsics.cpp
  std::optional<Operand> applyInquiry(const Term& term, Statements& out);
  Expr* extremeOf(bool isMaximum, Type* type, std::vector<Expr*> x, Statements& out);
  Expr* applyNumeric(const Term& term, const std::vector<Expr*>& x, Statements& out);
  Expr* applyBitwise(const std::string& name, const std::vector<Expr*>& x, Statements& out);

  // complex_numbers.cpp
  Operand applyComplex(const Term& term, const std::vector<Operand>& operands, Statements& out);
  Expr* packed(const Operand& number);
  Operand unpacked(Expr* record, Statements& out);

  // strings.cpp
  Operand applyString(const Term& term, const std::vector<Operand>& operands, Statements& out);
  Operand text(std::string_view bytes);
  Operand temporaryString(Expr* length, Statements& out);
  void copyString(const Operand& to, const Operand& from, Statements& out);

  // array_expressions.cpp
  Elements elements(const Term& term, Statements& out);
  std::optional<Elements> transformed(const Term& term, Statements& out);
  std::optional<Elements> reduced(const Term& term, Statements& out);
  void forEach(const Indices& shape, const Body& body, Statements& out);

  // array_statements.cpp
  void addAssignment(const Term& target, const Term& value, const Mask& mask, Statements& out);
  void assignAll(const Places& target, const TypeSpec& type, const Elements& value,
                 const Mask& mask, bool needsCopy, Statements& out);
  Variable* temporaryArray(const std::string& name, Type* element, const Indices& shape,
                           Statements& out);
  void addWhere(const Statement& statement, const Mask& outer, Statements& out);
  void addForall(const Statement& statement, Statements& out);

  // calls.cpp
  Function* function(const Entity* entity);
  /// Empty unless the procedure returns an array of constant shape.
  Indices resultShapeOf(const Entity* procedure) const;
  Type* resultOf(const Entity* procedure);
  Expr* procedureAddress(const Term& name);
  Operand call(const Term& term, const std::vector<Operand>* values, Statements& out);
  void addArgument(const Term& actual, const Entity* dummy, const Operand* value,
                   std::vector<Expr*>& arguments, std::vector<Expr*>& lengths, Statements& out);
  void addShapedArgument(const Term& actual, const Entity* dummy, std::vector<Expr*>& arguments,
                         Statements& out);

  // procedures.cpp
  void define(const Procedure& procedure, const Entity* entry);
  void addParameters();
  void addReturn(const Term& alternative, Statements& out);
  void addMain(Function* program);
  void preventInlining(const std::string& reason) const;

  // statements.cpp
  Block* block(const std::vector<Statement>& statements);
  void add(const Statement& statement, Statements& out);
  void addOpaque(const Statement& statement, const std::string& description, Statements& out);
  Expr* header(const Term& term, const Statement& statement, Statements& out);
  void addIf(const Statement& statement, std::size_t branch, Statements& out);
  void addSelect(const Statement& statement, Statements& out);
  Loop* counting(Expr* counter, const Indices& bounds, Statements setup);
  Loop* loopOf(const Statement& statement, const Term& control);
  void addConstruct(const Statement& statement, Statements& out);
  void addJump(const Statement& statement, Statements& out);
  void addStop(const Statement& statement, Statements& out);
  Label* label(const std::string& name);
  Stmt* jump(const Term& target) { return Goto::make(arena_, label(target.text)); }

  // input_output.cpp
  friend class Transfer;
  void addInputOutput(const Statement& statement, Statements& out);

  const Program& program_;
  const FortranSource& source_;
  FileSet* files_;
  Arena& arena_;
  Builder b_;
  Unit* unit_;
  Type* byte_;
  Context here_;
  std::map<std::string, Object> shared_;
  std::map<std::string, Symbol*> symbols_;
  std::map<const void*, Record*> records_;
  /// The variables that are used beyond the statements of their own procedure.
  std::set<const Entity*> hostVariables_;
};

/// The element of an array, or of what a pointer points to, at these positions.
inline Expr* elementAt(Value array, const Indices& positions) {
  for (Expr* position : std::views::reverse(positions)) array = array[position];
  return array;
}

std::optional<std::int64_t> integerOf(const Term& term);
/// None if the IR has no such operator.
BinaryOp operatorNamed(const std::string& name);
/// Whether an operation or call works on each element by itself.
bool isElemental(const Term& term);

/// Whether gfortran lays the type out as C would.
inline bool hasLayout(const TypeSpec& type) {
  return type.category != Category::Derived || (type.kind == 0 && type.derived->isPlain);
}

inline bool isDesignator(const Term& term) {
  using enum Term::Form;
  return term.form == Name || term.form == Component || term.form == Element ||
         term.form == Substring;
}

}  // namespace weft::fortran
