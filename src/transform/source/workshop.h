// Offers code to a source transformation: all of it, or what the user picked by option or pragma.
#pragma once

#include "analysis/dependence/effects_graph.h"
#include "analysis/preconditions/preconditions.h"
#include "transform/nest/versioning.h"
#include "transform/source/editing.h"

namespace weft {

/// An obstacle that no test at run time would remove.
struct Refusal : Obstacle {};

/// The analyses of a function as it is now.
struct Workshop {
  Workshop(Function* function, PassContext& context, const Pass& pass, bool isPicked);

  Function* function;
  const Unit* unit;
  PassContext& context;
  /// With the options of the pragma, if one picked the code.
  const Pass& pass;
  /// Whether the user asked for this very statement.
  bool isPicked;
  Preconditions& preconditions;
  DependenceSolver& solver;
  Store store;

  Namer& namer() { return namer_ ? *namer_ : namer_.emplace(function); }

  /// Throws Obstacle unless the header of `loop` counts, could be run again, and can be rewritten.
  CountedLoop counted(Loop* loop) const;
  /// The store dependences within `loop`, whose iterations are about to change their order.
  std::vector<Edge> edgesOf(const Loop* loop, const Facts* facts = nullptr);
  /// Throws Obstacle if the value that the counter is left with matters.
  void requireDeadCounter(const CountedLoop& loop, const Stmt* after) const;

 private:
  std::optional<Namer> namer_;
};

/// Throws Obstacle if a macro holds part of it.
void requireRewritableHeader(const CountedLoop& counted);

/// Whether `value + amount` stays in the range of its type.
bool canOffset(const Expr* value, std::int64_t amount, const Facts& facts);

/// Throws Obstacle at a jump into or out of `stmt`. A loop may `continue` itself if `mayContinue`.
void requireNoJumps(const Stmt* stmt, bool mayContinue);

/// Whether a `break`, `continue` or `case` belongs to a statement within `stmt`.
bool isBoundWithin(const Node* jump, const Stmt* stmt);

[[noreturn]] void refuse(const Edge& edge, std::string_view when = "");

/// Whether `unit` refers to a function of one of these names.
bool usesAny(const Unit* unit, std::initializer_list<std::string_view> names);

struct SourceTransformation {
  enum class Order : std::uint8_t {
    OutermostOnly,
    OuterFirst,
    InnerFirst,
    InnermostOnly,
    WholeBody
  };

  /// Such as "distributed".
  std::string action;
  Order order;
  /// Is given a loop; with WholeBody, the body or any statement. Throws Obstacle and changes
  /// nothing if it does not apply.
  void (*apply)(Stmt*, Workshop&);
  /// The same under tests at run time, for what cannot be proved.
  void (*guarded)(Workbench&) = nullptr;
  bool takesAnyStatement = order == Order::WholeBody;
};

/// A pass with the options `function`, `line` and `label` beside its own.
Pass sourcePass(std::string name, std::string summary, const SourceTransformation& transformation,
                std::vector<PassOption> options = {});

}  // namespace weft
