#include "analysis/dependence/dependences.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

constexpr std::size_t kMostAccesses = 12000;

/// Pairs grow with the square of a loop's size, and each takes a system of inequalities.
class PairBudget {
 public:
  void spend() {
    if (left_-- == 0) throw WorkLimit("the loop is too large");
  }

 private:
  std::size_t left_ = 100000;
};

class AccessCollector {
 public:
  AccessCollector(const Node* root, const AffineScope& scope) : root_(root), scope_(scope) {}

  void visit(Node* node) {
    if (const auto* assign = as<Assign>(node)) {
      visit(assign->value());
      visit(assign->target());
      return;
    }
    forEachChild(node, [&](Node* child) { visit(child); });
    const Variable* scalar = variableOf(node);
    if (auto* declare = as<Declare>(node)) {
      add(Value(declare->variable()), declare, true);
    } else if (isMemoryAccess(node) ||
               (scalar && isScalar(scalar->type()) && !scope_.isParameter(scalar) &&
                !is<For>(scalar->parent()))) {
      add(as<Expr>(node), node, roleOf(as<Expr>(node)) == Role::Written);
    }
  }

  std::vector<Access> accesses;

 private:
  void add(Expr* place, Node* site, bool isWrite) {
    if (accesses.size() == kMostAccesses) throw WorkLimit("the loop is too large");
    Access access{place,   is<Stmt>(site) ? as<Stmt>(site) : enclosing<Stmt>(site),
                  isWrite, pathOf(place),
                  {},      domainOf(site),
                  0};
    for (std::size_t at = 0; at < access.path.distinctSteps(); ++at) {
      const Path::Step& step = access.path.steps[at];
      access.subscripts.push_back(step.field ? Polynomial(step.field->bitOffset())
                                             : scope_.affine(step.subscript));
    }
    const Variable* root = access.path.root;
    const bool ownsMemory = root && (!is<PointerType>(root->type()) || access.path.steps.empty());
    if (ownsMemory && !root->isStatic() && isWithin(root, root_))
      access.privateDepth = loopsAround(root, root_).size();
    // A pointer is not the memory that it points to.
    if (root && isScalar(root->type()) && access.path.steps.empty()) access.path.table = "itself";
    accesses.push_back(std::move(access));
  }

  /// Most accesses share the domain of their block.
  Domain domainOf(const Node* site) {
    while (site != root_ && !is<Block>(site) && !is<Select, If, Loop>(site->parent()) &&
           !asBinary(as<Expr>(site->parent()), BinaryOp::And) &&
           !asBinary(as<Expr>(site->parent()), BinaryOp::Or))
      site = site->parent();
    const auto [entry, isNew] = domains_.try_emplace(site);
    if (isNew) entry->second = scope_.domainOf(site);
    return entry->second;
  }

  const Node* root_;
  const AffineScope& scope_;
  std::unordered_map<const Node*, Domain> domains_;
};

bool mayConflict(const Access& left, const Access& right) {
  return (left.isWrite || right.isWrite) && left.path.isSameArray(right.path) &&
         !areEvidentlyApart(left.path, right.path);
}

/// Gives the two sides of a dependence their own unknowns for indices, and shared ones for the
/// rest.
class PairSpace {
 public:
  std::size_t column(const Variable* variable, int side) {
    const auto key = std::pair(variable, side);
    const std::size_t found = std::ranges::find(keys_, key) - keys_.begin();
    if (found == keys_.size()) keys_.push_back(key);
    return found;
  }

  void add(Vector& row, const Polynomial& polynomial, int side, int sign) {
    row.resize(std::max<std::size_t>(row.size(), 1));
    for (const auto& [coefficient, factors] : polynomial.terms()) {
      const bool isOwn =
          !factors.empty() &&
          std::ranges::count(keys_, std::pair<const Variable*, int>(factors[0], side)) > 0;
      // The constant waits at the front until the number of unknowns is known.
      const std::size_t at = factors.empty() ? 0 : 1 + column(factors[0], isOwn ? side : -1);
      row.resize(std::max(row.size(), at + 1));
      row[at] += sign * coefficient;
    }
  }

  void finish(System& system) const {
    system.unknowns = keys_.size();
    for (auto* rows : {&system.equalities, &system.inequalities}) {
      for (Vector& row : *rows) {
        row.resize(keys_.size() + 1);
        std::ranges::rotate(row, row.begin() + 1);
      }
    }
  }

 private:
  std::vector<std::pair<const Variable*, int>> keys_;
};

/// `expr` as an affine polynomial, in which `x % c` is `x` less some multiple of `c`. The multiples
/// become unknowns of one side. This tells the colours of a chessboard apart.
std::optional<Polynomial> withResidues(const Expr* expr, const AffineScope& scope, PairSpace& space,
                                       int side) {
  const SumOfParts whole(expr);
  Polynomial sum = whole.sum;
  for (const auto& [variable, part] : whole.parts) {
    const auto residue = asResidue(part);
    if (!residue || !residue->second.asConstant()) return std::nullopt;
    sum = sum.with(variable, residue->first - residue->second * variable);
  }
  const bool isKnown = std::ranges::all_of(sum.variables(), [&](const Variable* variable) {
    return scope.isParameter(variable) || is<For>(variable->parent());
  });
  if (!isKnown || !sum.isAffine()) return std::nullopt;
  for (const auto& part : whole.parts) space.column(part.first, side);
  return sum;
}

/// The tests for equality that hold at `access`, and that its domain leaves out.
std::vector<const Binary*> equalitiesAround(const Access& access) {
  std::vector<const Binary*> found;
  for (const Node* node = access.domain.unsure;
       node && !access.domain.loops.empty() && isWithin(node, access.domain.loops[0]);
       node = node->parent()) {
    const auto* branch = is<Block>(node) ? as<If>(node->parent()) : nullptr;
    const Binary* test =
        branch ? asBinary(branch->condition(),
                          node == branch->whenTrue() ? BinaryOp::Equal : BinaryOp::NotEqual)
               : nullptr;
    if (test && is<IntegerType>(test->left()->type())) found.push_back(test);
  }
  return found;
}

/// Whether a subscript that both share tells the iterations of `loop` apart.
bool staysInIteration(const Access& left, const Access& right, const For* loop) {
  for (std::size_t at = 0; at < std::min(left.subscripts.size(), right.subscripts.size()); ++at) {
    const auto& subscript = left.subscripts[at];
    if (subscript && subscript->mentions(loop->index()) && subscript == right.subscripts[at] &&
        std::ranges::all_of(subscript->variables(), [&](const Variable* variable) {
          return variable == loop->index() || !isWithin(variable, loop);
        }))
      return true;
  }
  return false;
}

}  // namespace

std::size_t Dependence::carrier() const {
  return std::ranges::find_if_not(directions, &Direction::isEqual) - directions.begin();
}

std::string Dependence::describe(const Node* original) const {
  const auto mention = [&](const Access* access) {
    const SourceRange& at = access->place->source();
    const auto* written =
        original == nullptr || !access->path.root->lowerBounds().empty()
            ? nullptr
            : as<Expr>(findNode(original, [&](Node* node) {
                return isMemoryAccess(node) && node->source().line == at.line &&
                       node->source().column == at.column && pathOf(as<Expr>(node)).root &&
                       pathOf(as<Expr>(node)).root->name() == access->path.root->name();
              }));
    const Node* site =
        access->place->parent() ? static_cast<Node*>(access->place) : access->statement;
    return fmt::format("'{}' on line {}", spell(written ? written : access->place),
                       positionOf(site).line);
  };
  return describeDependence(mention(source), source->isWrite, mention(sink), sink->isWrite,
                            directions, source->isAffine() && sink->isAffine());
}

std::string describeDependence(const std::string& source, bool sourceWrites,
                               const std::string& sink, bool sinkWrites,
                               const DirectionVector& directions, bool isSure) {
  const auto carrier = std::ranges::find_if_not(directions, &Direction::isEqual);
  const auto distance = carrier != directions.end() ? carrier->distance : 0;
  const std::string when = !distance        ? "in an earlier iteration"
                           : *distance == 0 ? "in the same iteration"
                                            : fmt::format("{} iteration{} earlier", *distance,
                                                          *distance == 1 ? "" : "s");
  const std::string verb = sinkWrites ? "overwrite" : "read";
  return fmt::format("{} {} what {} {} {}", sink, isSure ? verb + "s" : "may " + verb, source,
                     sourceWrites ? "wrote" : "read", when);
}

std::vector<Access> accessesIn(const Node* root, const AffineScope& scope) {
  AccessCollector collector(root, scope);
  collector.visit(const_cast<Node*>(root));
  return std::move(collector.accesses);
}

Dependences::Dependences(const For* root, DependenceSolver& solver)
    : scope_(root), accesses_(accessesIn(root, scope_)), solver_(solver) {
  const std::vector<For*> outer = loopsAround(root);
  if (!outer.empty()) context_ = AffineScope(outer.front()).domainOf(root).constraints;
}

Dependences::Dependences(const Stmt* root, DependenceSolver& solver, const VariableSet& unsteady,
                         Constraints facts)
    : scope_(root, unsteady),
      context_(std::move(facts)),
      accesses_(accessesIn(root, scope_)),
      solver_(solver) {}

System Dependences::conflictsOf(const Access& source, const Access& sink,
                                std::size_t& depth) const {
  const std::array<const Access*, 2> sides = {&source, &sink};
  depth = std::ranges::mismatch(source.domain.loops, sink.domain.loops).in1 -
          source.domain.loops.begin();
  PairSpace space;
  for (std::size_t level = 0;
       level < std::max(source.domain.loops.size(), sink.domain.loops.size()); ++level) {
    for (const int side : {0, 1}) {
      const std::vector<For*>& loops = sides[side]->domain.loops;
      if (level < loops.size()) space.column(loops[level]->index(), side);
    }
  }
  System system;
  const auto equate = [&](const Polynomial& left, const Polynomial& right) {
    space.add(system.equalities.emplace_back(), left, 0, 1);
    space.add(system.equalities.back(), right, 1, -1);
  };
  for (std::size_t level = 0; level < std::min(source.privateDepth, depth); ++level) {
    equate(source.domain.loops[level]->index(), source.domain.loops[level]->index());
  }
  for (std::size_t at = 0; at < std::min(source.subscripts.size(), sink.subscripts.size()); ++at) {
    const auto subscript = [&](int side) {
      const auto& known = sides[side]->subscripts[at];
      return known ? known
                   : withResidues(sides[side]->path.steps[at].subscript, scope_, space, side);
    };
    const auto left = subscript(0);
    const auto right = subscript(1);
    if (left && right) equate(*left, *right);
  }
  for (const int side : {0, 1}) {
    for (const Binary* test : equalitiesAround(*sides[side])) {
      const auto left = withResidues(test->left(), scope_, space, side);
      const auto right = withResidues(test->right(), scope_, space, side);
      if (left && right) space.add(system.equalities.emplace_back(), *left - *right, side, 1);
    }
    for (const Polynomial& bound : sides[side]->domain.constraints) {
      space.add(system.inequalities.emplace_back(), bound, side, 1);
    }
  }
  for (const Polynomial& fact : context_) space.add(system.inequalities.emplace_back(), fact, 0, 1);
  space.finish(system);
  return system;
}

std::vector<Dependence> Dependences::between(const Access& source, const Access& sink) {
  if (!mayConflict(source, sink)) return {};
  std::size_t depth = 0;
  const System system = conflictsOf(source, sink, depth);
  // A loop that is not counted can run the later of two statements first.
  const Loop* repeater = enclosing<Loop>(source.statement);
  while (repeater && enclosing<Loop>(repeater) && !isWithin(sink.statement, repeater))
    repeater = enclosing<Loop>(repeater);
  const bool comesFirst = &source < &sink || (repeater && isWithin(sink.statement, repeater));
  std::vector<Dependence> found;
  for (DirectionVector& vector : solver_.directions(system, depth, comesFirst)) {
    found.push_back({&source, &sink, std::move(vector)});
  }
  return found;
}

const std::vector<Dependence>& Dependences::all() {
  if (all_) return *all_;
  std::vector<Dependence> found;
  PairBudget budget;
  for (const Access& source : accesses_) {
    for (const Access& sink : accesses_) {
      if (!mayConflict(source, sink)) continue;
      budget.spend();
      for (Dependence& dependence : between(source, sink)) found.push_back(std::move(dependence));
    }
  }
  return all_.emplace(std::move(found));
}

std::vector<Dependence> Dependences::carried() {
  std::vector<Dependence> found;
  PairBudget budget;
  for (const Access& source : accesses_) {
    for (const Access& sink :
         std::span(accesses_).first(source.privateDepth == 0 ? accesses_.size() : 0)) {
      if (!mayConflict(source, sink) || source.domain.loops.empty() ||
          staysInIteration(source, sink, source.domain.loops[0]))
        continue;
      budget.spend();
      for (Dependence& dependence : between(source, sink)) {
        if (dependence.isCarriedByRoot()) found.push_back(std::move(dependence));
      }
    }
  }
  return found;
}

std::optional<Dependence> Dependences::findCarried(const VariableSet& ignored) {
  std::vector<const Access*> shared;
  std::unordered_map<const Variable*, std::vector<const Access*>> byRoot;
  for (const Access& access : accesses_) {
    if (access.privateDepth > 0 || access.domain.loops.empty() ||
        ignored.contains(access.path.root))
      continue;
    std::vector<const Access*>& earlier = byRoot[access.path.root];
    const auto isRepeat = [&](const Access* other) {
      return other->isWrite == access.isWrite && access.isAlike(*other);
    };
    if (std::ranges::any_of(earlier, isRepeat)) continue;
    earlier.push_back(&access);
    shared.push_back(&access);
  }
  PairBudget budget;
  // A value that flows from one iteration to another is the most telling obstacle.
  for (const bool wantsFlow : {true, false}) {
    for (const Access* source : shared) {
      for (const Access* sink : byRoot[source->path.root]) {
        if ((source->isWrite && !sink->isWrite) != wantsFlow || !mayConflict(*source, *sink) ||
            staysInIteration(*source, *sink, source->domain.loops[0]))
          continue;
        budget.spend();
        std::size_t depth = 0;
        System system = conflictsOf(*source, *sink, depth);
        system.inequalities.push_back(difference(system, 0, 1, -1));
        if (solver_.isFeasible(system)) return between(*source, *sink).front();
      }
    }
  }
  return std::nullopt;
}

bool Dependences::isTiledByHand() const {
  constexpr std::int64_t kSteepest = 4;
  for (const Access& access : accesses_) {
    for (const Polynomial& bound : access.domain.constraints) {
      const auto isSteep = [&](const For* loop) {
        return std::abs(bound.slopeOf(loop->index())) > kSteepest;
      };
      if (std::ranges::any_of(access.domain.loops, isSteep)) return true;
    }
  }
  return false;
}

bool Dependences::canMeet(const Access& left, const Access& right, std::size_t depth) {
  if (!left.path.isSameArray(right.path) || areEvidentlyApart(left.path, right.path)) return false;
  std::size_t common = 0;
  System system = conflictsOf(left, right, common);
  for (std::size_t level = 0; level < std::min(depth, common); ++level) {
    system.equalities.push_back(difference(system, level, 1, 0));
  }
  return solver_.isFeasible(system);
}

}  // namespace weft
