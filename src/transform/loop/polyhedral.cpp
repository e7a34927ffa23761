#include "transform/loop/polyhedral.h"

#include <fmt/core.h>
#include <isl/ast_build.h>
#include <isl/constraint.h>
#include <isl/options.h>
#include <isl/schedule.h>

#include <condition_variable>
#include <ctime>
#include <thread>

#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/isl_loops.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

constexpr unsigned long kMostOperations = 3000000;
constexpr std::size_t kMostInstances = 12;
constexpr std::size_t kMostAccesses = 150;
constexpr std::size_t kMostIndices = 27;
constexpr std::clock_t kMostTime = 3 * CLOCKS_PER_SEC;

struct ContextDeleter {
  void operator()(isl_ctx* context) const { isl_ctx_free(context); }
};

isl_ctx* newContext() {
  isl_ctx* context = isl_ctx_alloc();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context, kMostOperations);
  isl_options_set_schedule_maximize_band_depth(context, 1);
  isl_options_set_schedule_whole_component(context, 1);
  isl_options_set_schedule_treat_coalescing(context, 0);
  isl_options_set_schedule_max_coefficient(context, 4);
  isl_options_set_schedule_max_constant_term(context, 10);
  isl_options_set_ast_build_atomic_upper_bound(context, 1);
  return context;
}

/// isl counts its operations but not the length of its numbers, so one that it counts can take any
/// time. This stops it when the limits on a nest's size have failed to.
std::jthread watchOver(isl_ctx* context) {
  return std::jthread([context, start = std::clock()](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!stop.stop_requested() && std::clock() - start < kMostTime)
      sleeper.wait_for(lock, stop, std::chrono::milliseconds(100), [] { return false; });
    if (!stop.stop_requested()) isl_ctx_abort(context);
  });
}

/// isl fails when it runs out of operations, in whichever function it happens to be.
template <class Step>
auto limited(const Step& step) try {
  return step();
} catch (const isl::exception&) {
  throw WorkLimit("the polyhedral model is too complex");
}

class IslNest : public PolyhedralNest {
 public:
  IslNest(const For* root, const Dependences& dependences, bool keepsBodiesWhole)
      : context_(newContext()),
        names_(root->arena()),
        root_(root),
        dependences_(dependences),
        keepsBodiesWhole_(keepsBodiesWhole) {}

  bool findBand() {
    addLoop(root_, {});
    std::size_t indices = 0;
    for (const Instance& instance : instances_) indices += instance.domain.loops.size();
    const bool scatters = std::ranges::any_of(dependences_.accesses(), [](const Access& access) {
      return access.isWrite && access.privateDepth == 0 && !access.isAffine();
    });
    // Steep bounds make isl's numbers grow without limit, within its count of operations.
    if (dependences_.isTiledByHand() || scatters || indices > kMostIndices ||
        instances_.size() > kMostInstances || dependences_.accesses().size() > kMostAccesses ||
        instances_[0].domain.loops.empty()) {
      return false;
    }
    for (const Instance& instance : instances_) addParameters(instance.domain.constraints);
    findDependences();
    const isl::schedule found =
        isl::schedule_constraints::on_domain(sourceOrder(all(), {}).domain())
            .set_validity(order_)
            .set_proximity(order_)
            .set_coincidence(order_)
            .compute_schedule();
    const isl::schedule_node top = found.root().child(0);
    if (!top.isa<isl::schedule_node_band>()) return false;
    const auto band = top.as<isl::schedule_node_band>();
    if (band.n_member() < 2 || !band.permutable()) return false;
    for (int dimension = 0; dimension < static_cast<int>(band.n_member()); ++dimension) {
      isl::manage(isl_union_pw_aff_get_pw_aff_list(band.partial_schedule().at(dimension).get()))
          .foreach ([&](const isl::pw_aff& part) {
            Instance& instance = instanceNamed(tupleNameOf(part));
            instance.band.push_back(
                names_.polynomialOf(onlyPiece(part), indicesOf(instance.domain.loops)));
          });
    }
    return std::ranges::all_of(
        instances_, [&](const Instance& each) { return each.band.size() == band.n_member(); });
  }

  const std::vector<Instance>& instances() const override { return instances_; }
  std::size_t depth() const override { return instances_[0].band.size(); }

  bool isIndependent(std::size_t dimension) const override {
    return !movesAlong(order_, dimension, false);
  }

  bool isRecurrence(std::size_t dimension) const override {
    return std::ranges::any_of(instances_, [&](const Instance& instance) {
      if (instance.domain.loops.size() < depth()) return false;
      const isl::union_set own = sourceOrder({&instance}, {}).domain();
      return movesAlong(order_.intersect_domain(own).intersect_range(own), dimension, true);
    });
  }

  std::vector<Variable*> setTiles(const std::vector<std::int64_t>& sizes) override {
    sizes_ = sizes;
    for (std::size_t at = 0; at < sizes.size(); ++at)
      tiles_.push_back(Builder(root_).variable(fmt::format("tile{}", at)));
    return tiles_;
  }

  Constraints inTile(const Instance& instance) const override {
    Constraints constraints = instance.domain.constraints;
    for (std::size_t at = 0; at < tiles_.size(); ++at) {
      const Polynomial offset = instance.band[at] - Polynomial(tiles_[at]) * sizes_[at];
      constraints.insert(constraints.end(), {offset, sizes_[at] - 1 - offset});
    }
    return constraints;
  }

  Statements overTiles(const std::vector<Polynomial>& order, const Statements& body) override {
    return limited([&] {
      std::string pieces;
      for (const Instance& instance : instances_) {
        const auto shadow = projectOut(inTile(instance), indicesOf(instance.domain.loops));
        if (shadow)
          pieces += fmt::format("T{} : {}; ", names_.listOf(tiles_), names_.textOf(*shadow));
      }
      const isl::set tiles = isl::set(context_.get(), withParameters(pieces, false)).coalesce();
      const isl::union_map schedule(
          context_.get(),
          withParameters(fmt::format("T{} -> {}", names_.listOf(tiles_), tuple(order)), false));
      // Atomic loops make one nest, where isl would otherwise split the tiles into cases.
      const std::string options = fmt::format("{{ {} -> atomic[level] }}", names_.listOf(tiles_));
      return generate(schedule.intersect_domain(tiles), options,
                      [&](const std::string&, const std::vector<Value>& numbers) {
                        return instantiate(body, tiles_, numbers);
                      });
    });
  }

  Statements overPoints(const std::vector<const Instance*>& chosen,
                        const std::vector<std::vector<int>>& order) override {
    if (chosen.empty()) return {};
    return limited([&] {
      return generate(sourceOrder(chosen, order), "{ }",
                      [&](const std::string& name, const std::vector<Value>& indices) {
                        const Instance& instance = instanceNamed(name);
                        return instantiate(instance.code, indicesOf(instance.domain.loops),
                                           indices);
                      });
    });
  }

  Value isEntangled(const std::vector<const Instance*>& accumulators) override {
    return limited([&] {
      isl::union_map others = order_;
      for (const Instance* instance : accumulators) {
        const isl::union_map updated =
            writes_.intersect_domain(sourceOrder({instance}, {}, false).domain());
        others = others.subtract(updated.apply_range(updated.reverse()));
      }
      std::string pieces;
      for (const Instance& instance : instances_) {
        pieces += fmt::format("{} -> {} : {}; ", nameOf(instance), names_.listOf(tiles_),
                              names_.textOf(inTile(instance)));
      }
      const isl::union_map tileOf(context_.get(), withParameters(pieces, false));
      Value entangled = Builder(root_).truth(false);
      others.apply_range(tileOf).intersect(tileOf).range().foreach_set([&](const isl::set& tiles) {
        tiles.project_out_all_params().coalesce().foreach_basic_set(
            [&](const isl::basic_set& piece) {
              const Value here = onPlaneOf(piece);
              if (!findNode(entangled, [&](Node* part) { return equalTrees(part, here); }))
                entangled = either(entangled, here);
            });
      });
      return entangled;
    });
  }

 private:
  /// `position` alternates statement numbers and indices, and gives the order in the source.
  void addLoop(const For* loop, std::vector<Polynomial> position) {
    Constraints unused;
    if (!dependences_.scope().addBounds(loop, unused))
      return addInstance({const_cast<For*>(loop)}, position);
    position.emplace_back(loop->index());
    addBlock(loop->body(), position);
  }

  void addBlock(const Block* block, const std::vector<Polynomial>& outer) {
    const Statements all = block->statements();
    // Fewer instances make isl much quicker. Only a contraction needs to stand alone.
    if (keepsBodiesWhole_ && !all.empty() && !holds<For>(block)) {
      std::vector<Polynomial> position = outer;
      position.emplace_back(0);
      return addInstance(all, position);
    }
    for (auto first = all.begin(); first != all.end();) {
      std::vector<Polynomial> position = outer;
      position.emplace_back(first - all.begin());
      auto end = first + 1;
      for (auto member = first; member != end; ++member) {
        for (auto user = end; is<Declare>(*member) && user != all.end(); ++user) {
          if (mentions(*user, as<Declare>(*member)->variable())) end = user + 1;
        }
      }
      const auto* branch = as<If>(*first);
      if (is<For>(*first)) {
        addLoop(as<For>(*first), position);
      } else if (branch && holds<For>(branch) &&
                 std::ranges::all_of(branch->blocks(), [&](const Block* side) {
                   return side->statements().empty() || dependences_.scope().domainOf(side).isExact;
                 })) {
        for (const Block* side : branch->blocks()) addBlock(side, position);
      } else {
        addInstance({first, end}, position);
      }
      first = end;
    }
  }

  void addInstance(const Statements& code, const std::vector<Polynomial>& position) {
    instances_.push_back({code, dependences_.scope().domainOf(code[0])});
    positions_.push_back(position);
  }

  void addParameters(const Constraints& constraints) {
    for (const Polynomial& constraint : constraints) {
      for (Variable* variable : constraint.variables()) {
        if (dependences_.scope().isParameter(variable) && !contains(parameters_, variable))
          parameters_.push_back(variable);
      }
    }
  }

  /// Each parameter slows isl down, and shifting a whole array, as by its lower bound, changes no
  /// dependence.
  Polynomial sharedOffset(const Access& access, std::size_t dimension) const {
    Polynomial offset =
        dimension < access.subscripts.size() ? access.subscripts[dimension].value_or(0) : 0;
    for (const For* loop : access.domain.loops) offset = offset.with(loop->index(), 0);
    return offset;
  }

  void findDependences() {
    std::string reads;
    std::string sureWrites;
    std::string writes;
    const std::vector<Access>& accesses = dependences_.accesses();
    for (const Access& access : accesses) {
      const auto owner = std::ranges::find_if(instances_, [&](const Instance& instance) {
        return std::ranges::any_of(instance.code,
                                   [&](Stmt* stmt) { return isWithin(access.statement, stmt); });
      });
      if (owner == instances_.end() || isWithin(access.path.root, root_)) continue;
      std::size_t rank = 0;
      std::ptrdiff_t array = -1;
      bool isWritten = false;
      for (const Access& other : accesses) {
        if (!other.path.isSameArray(access.path)) continue;
        rank = std::max(rank, other.subscripts.size());
        array = &other - accesses.data();
        isWritten |= other.isWrite;
      }
      if (!isWritten) continue;
      std::vector<std::string> element;
      bool isSure =
          access.domain.isExact && access.path.distinctSteps() == access.path.steps.size();
      for (std::size_t at = 0; at < rank; ++at) {
        const bool isKnown = at < access.subscripts.size() && access.subscripts[at];
        isSure &= isKnown;
        if (!isKnown) continue;
        const Polynomial position = *access.subscripts[at] - sharedOffset(accesses[array], at);
        addParameters({position});
        element.push_back(fmt::format("e{} = {}", at, names_.textOf(position)));
      }
      addParameters(access.domain.constraints);
      element.push_back(names_.textOf(access.domain.constraints));
      std::string coordinates;
      for (std::size_t at = 0; at < rank; ++at)
        coordinates += fmt::format("{}e{}", at > 0 ? ", " : "", at);
      std::string inner = "unused";
      for (const For* loop : std::span(access.domain.loops).subspan(owner->domain.loops.size()))
        inner += ", " + names_.nameOf(loop->index());
      const std::string relation = fmt::format("{} -> A{}[{}] : exists {} : {}; ", nameOf(*owner),
                                               array, coordinates, inner, join(element, " and "));
      (access.isWrite ? writes : reads) += relation;
      if (access.isWrite && isSure) sureWrites += relation;
    }
    const auto parsed = [&](const std::string& text) {
      return isl::union_map(context_.get(), withParameters(text, false)).coalesce();
    };
    writes_ = parsed(writes);
    const auto flow = [&](const isl::union_map& sinks, const isl::union_map& sources) {
      return isl::union_access_info(sinks)
          .set_must_source(parsed(sureWrites))
          .set_may_source(sources)
          .set_schedule_map(sourceOrder(all(), {}))
          .compute_flow()
          .may_dependence();
    };
    order_ = flow(parsed(reads), writes_).unite(flow(writes_, parsed(reads + writes))).coalesce();
  }

  /// Maps instances to their time: first the rows of `order`, then their place in the source.
  isl::union_map sourceOrder(const std::vector<const Instance*>& chosen,
                             const std::vector<std::vector<int>>& order,
                             bool withinTile = true) const {
    std::string pieces;
    const std::size_t length =
        std::ranges::max(positions_, {}, &std::vector<Polynomial>::size).size();
    for (const Instance* instance : chosen) {
      std::vector<Polynomial> time;
      for (const std::vector<int>& weights : order) {
        Polynomial& sum = time.emplace_back();
        for (std::size_t at = 0; at < weights.size(); ++at)
          sum = sum + instance->band[at] * weights[at];
      }
      const std::vector<Polynomial>& position = positions_[instance - instances_.data()];
      time.insert(time.end(), position.begin(), position.end());
      time.resize(order.size() + length);
      pieces +=
          fmt::format("{} -> {} : {}; ", nameOf(*instance), tuple(time),
                      names_.textOf(withinTile ? inTile(*instance) : instance->domain.constraints));
    }
    return isl::union_map(context_.get(), withParameters(pieces, withinTile));
  }

  /// Whether one of `pairs` is apart in this dimension of the band, and if `only`, in no other.
  bool movesAlong(const isl::union_map& pairs, std::size_t dimension, bool only) const {
    return limited([&] {
      std::string pieces;
      for (const Instance& instance : instances_)
        pieces += fmt::format("{} -> {}; ", nameOf(instance), tuple(instance.band));
      const isl::union_map band(context_.get(), withParameters(pieces, false));
      std::vector<std::string> steps;
      for (std::size_t at = 0; at < depth(); ++at)
        steps.push_back(at == dimension || !only ? fmt::format("d{}", at) : "0");
      const isl::union_set moving(
          context_.get(), fmt::format("{{ [{}] : d{} > 0 }}", join(steps, ", "), dimension));
      return !pairs.apply_domain(band).apply_range(band).deltas().intersect(moving).is_empty();
    });
  }

  /// Whether the tile numbers satisfy the equalities of `piece`.
  Value onPlaneOf(const isl::basic_set& piece) const {
    const isl::basic_set plane =
        isl::manage(isl_basic_set_remove_divs(piece.affine_hull().release()));
    const std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> equalities(
        isl_basic_set_get_constraint_list(plane.get()), isl_constraint_list_free);
    Value all = Builder(root_).truth(true);
    for (int at = 0; at < isl_constraint_list_size(equalities.get()); ++at) {
      isl_constraint* equality = isl_constraint_list_get_at(equalities.get(), at);
      const isl::aff side = isl::manage(isl_constraint_get_aff(equality));
      isl_constraint_free(equality);
      all = both(all, equal(names_.polynomialOf(side, tiles_).toValue(root_->arena()), 0));
    }
    return all;
  }

  Statements generate(const isl::union_map& schedule, const std::string& options,
                      const IslNames::InstanceMaker& make) {
    const isl::ast_build build = isl::manage(isl_ast_build_set_options(
        isl::ast_build::from_context(isl::set::universe(schedule.space())).release(),
        isl::union_map(context_.get(), options).release()));
    return names_.statementsOf(build.node_from_schedule_map(schedule), make);
  }

  Statements instantiate(const Statements& code, const std::vector<Variable*>& indices,
                         const std::vector<Value>& values) const {
    Remapping renamed;
    Block* copy = Builder(root_).block();
    for (const Stmt* stmt : code) copy->addToStatements(cast<Stmt>(cloneNode(stmt, renamed)));
    for (std::size_t at = 0; at < indices.size(); ++at) substitute(copy, indices[at], values[at]);
    for (Expr* expr : outermost<Expr>(copy)) expr->replaceWith(normalized(expr));
    return copy->statements();
  }

  static std::string tupleNameOf(const isl::pw_aff& part) {
    return isl_set_get_tuple_name(part.domain().get());
  }

  static isl::aff onlyPiece(const isl::pw_aff& part) {
    std::vector<isl::aff> pieces;
    isl::pw_multi_aff(part).foreach_piece(
        [&](const isl::set&, const isl::multi_aff& value) { pieces.push_back(value.at(0)); });
    if (pieces.size() != 1) throw WorkLimit("the schedule has several pieces");
    return pieces[0];
  }

  std::vector<const Instance*> all() const {
    std::vector<const Instance*> pointers(instances_.size());
    std::ranges::transform(instances_, pointers.begin(),
                           [](const Instance& instance) { return &instance; });
    return pointers;
  }

  std::string nameOf(const Instance& instance) const {
    return fmt::format("S{}{}", &instance - instances_.data(),
                       names_.listOf(indicesOf(instance.domain.loops)));
  }

  Instance& instanceNamed(const std::string& name) {
    return instances_.at(std::stoul(name.substr(1)));
  }

  std::string tuple(const std::vector<Polynomial>& entries) const {
    std::vector<std::string> texts(entries.size());
    std::ranges::transform(entries, texts.begin(), [&](const Polynomial& entry) {
      return "(" + names_.textOf(entry) + ")";
    });
    return "[" + join(texts, ", ") + "]";
  }

  std::string withParameters(const std::string& pieces, bool includingTiles) const {
    std::vector<Variable*> variables = parameters_;
    if (includingTiles) variables.insert(variables.end(), tiles_.begin(), tiles_.end());
    return fmt::format("{} -> {{ {} }}", names_.listOf(variables), pieces);
  }

  std::unique_ptr<isl_ctx, ContextDeleter> context_;
  std::jthread watchdog_ = watchOver(context_.get());
  mutable IslNames names_;
  const For* root_;
  const Dependences& dependences_;
  bool keepsBodiesWhole_;
  std::vector<Variable*> parameters_;
  std::vector<Instance> instances_;
  std::vector<std::vector<Polynomial>> positions_;
  isl::union_map writes_;
  isl::union_map order_;
  std::vector<std::int64_t> sizes_;
  std::vector<Variable*> tiles_;
};

}  // namespace

std::unique_ptr<PolyhedralNest> PolyhedralNest::schedule(const For* root,
                                                         const Dependences& dependences,
                                                         bool keepsBodiesWhole) try {
  auto nest = std::make_unique<IslNest>(root, dependences, keepsBodiesWhole);
  return limited([&] { return nest->findBand(); }) ? std::move(nest) : nullptr;
} catch (const WorkLimit&) {
  return nullptr;
}

}  // namespace weft
