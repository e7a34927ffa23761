// A Fortran program after name resolution and typing, as plain data. The files in flang/ fill it
// in; the others lower it to IR, and so need none of Flang's slow headers.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace weft::fortran {

struct Entity;
struct Procedure;

struct Location {
  std::string file;
  int line = 0;
  int column = 0;
  /// Byte offsets in the file that is being compiled. Equal for text from an INCLUDE.
  unsigned begin = 0;
  unsigned end = 0;
};

enum class Category { None, Integer, Real, Complex, Logical, Character, Derived };

struct TypeSpec {
  Category category = Category::None;
  int kind = 0;
  const Entity* derived = nullptr;
};

struct Term {
  enum class Form {
    Absent,
    /// `text` says what it is.
    Unknown,
    /// `text` holds the bytes of the elements.
    Constant,
    Name,
    /// The component `entity` of the operand.
    Component,
    /// An array, then its subscripts.
    Element,
    /// First, last and stride.
    Triplet,
    /// A string, then its first and last position.
    Substring,
    /// The operator or intrinsic procedure `text`.
    Operation,
    Call,
    /// The statement label `text`.
    Label,
    Star,
    /// Variable, first, last, step, then the items.
    ImpliedDo,
    /// An array constructor of scalars.
    List
  };

  Form form = Form::Absent;
  TypeSpec type = {};
  int rank = 0;
  std::string text = {};
  const Entity* entity = nullptr;
  std::vector<Term> operands = {};
  /// Of a constant. For strings, the length follows.
  std::vector<std::int64_t> shape = {};
  /// The source of a constant that the host may round differently, and so must evaluate itself.
  std::string spelling = {};

  bool isAbsent() const { return form == Form::Absent; }
};

struct Bounds {
  Term lower;
  Term upper;
};

struct Entity {
  enum class Kind { Unknown, Variable, NamedConstant, Procedure, StatementFunction, Type };
  enum class Shape { Explicit, Assumed, Deferred };

  Kind kind = Kind::Unknown;
  std::string name;
  Location location;
  /// Null for what belongs to a module or the whole program.
  const Procedure* owner = nullptr;
  /// The host's symbol. For what has none, a key that is the same in all files.
  std::string linkName;
  bool hasSymbol = false;

  /// Of a variable, or of a function's result.
  TypeSpec type;
  Term length;
  Shape shape = Shape::Explicit;
  std::vector<Bounds> bounds;
  Term initial;

  bool isDummy = false;
  bool isValue = false;
  bool isOptional = false;
  bool isSaved = false;
  bool isTarget = false;
  bool isPointer = false;
  bool isAllocatable = false;
  bool isContiguous = false;
  bool isVolatile = false;
  /// Read under another name, by a NAMELIST or an ASSOCIATE.
  bool hasOtherNames = false;

  /// The COMMON block or group of equivalenced variables that it lies in.
  const Entity* storage = nullptr;
  /// Within that, or within its derived type.
  std::int64_t offset = 0;
  std::int64_t bytes = 0;

  /// The components of a type, or the dummy arguments of a procedure with an explicit interface.
  /// Null stands for an alternate return.
  std::vector<const Entity*> members;
  /// A type with a C-like layout, or a procedure that takes its arguments in the usual way.
  bool isPlain = true;
  bool isElemental = false;
  bool isPure = false;
  const Entity* result = nullptr;
};

struct Statement {
  enum class Kind {
    Nothing,
    /// `text` says what it is.
    Unknown,
    /// Target and value.
    Assignment,
    Call,
    /// A condition for each block, except perhaps the last.
    If,
    /// The value, then for each block a List of Triplets, which is empty for the default.
    Select,
    /// An ImpliedDo without items, a condition, or nothing.
    Do,
    /// An ImpliedDo without items for each index, then a mask or Absent.
    Concurrent,
    Forall,
    /// A mask for each block, except perhaps the last.
    Where,
    Block,
    /// `text` names the construct, if any.
    Cycle,
    Exit,
    /// A Label.
    Goto,
    /// A value, then Labels.
    ComputedGoto,
    ArithmeticIf,
    AssignedGoto,
    /// A variable and a Label.
    AssignLabel,
    Return,
    /// `text` is "stop" or "error_stop".
    Stop,
    /// `text` is the keyword, and `terms` are the items.
    InputOutput,
    /// A Name.
    Entry
  };

  Kind kind = Kind::Nothing;
  Location location = {};
  std::string label = {};
  /// The name of a construct.
  std::string name = {};
  std::string text = {};
  std::vector<Term> terms = {};
  std::vector<std::vector<Statement>> blocks = {};
  std::map<std::string, Term> specifiers = {};
  /// The variables that its own text may name.
  std::vector<const Entity*> mentions = {};
  bool isConstruct = false;
  /// The loops within an Unknown construct.
  int hiddenLoops = 0;
  /// A DO loop that ends on the same statement as the one around it.
  bool sharesEnd = false;
};

struct Procedure {
  const Entity* entity = nullptr;
  bool isMain = false;
  const Procedure* host = nullptr;
  /// Whether Flang could not read an internal procedure, which may then use any variable.
  bool hasUnreadParts = false;
  std::vector<const Entity*> entries;
  std::vector<Statement> body;
  /// The text of each FORMAT, by label.
  std::map<std::string, std::string> formats;
  /// What each variable that is visible throughout is called here.
  std::map<const Entity*, std::string> names;
};

/// A program unit that Flang could not read.
struct Omission {
  Location location;
  std::string name;
  std::string reason;
};

struct Program {
  std::deque<Entity> entities;
  std::deque<Procedure> procedures;
  std::vector<Omission> omissions;
  /// The interface of each module that it defines, in Flang's notation.
  std::map<std::string, std::string> modules;
};

}  // namespace weft::fortran
