#include "analysis/dependence/effects_graph.h"

#include <fmt/core.h>

#include "analysis/effects/library.h"
#include "analysis/effects/names.h"
#include "ir/queries.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// Every way in which a later instance of `sink` can follow one of `source`.
std::vector<DirectionVector> allDirections(const Touch& source, const Touch& sink,
                                           std::size_t ownLoops) {
  const std::vector<For*> one = loopsAround(source.site);
  const std::size_t depth = std::ranges::mismatch(one, loopsAround(sink.site)).in1 - one.begin();
  std::vector<DirectionVector> all;
  DirectionVector vector(depth, {true, true, true});
  for (std::size_t level = 0; level < depth; ++level) {
    vector[level] = {.canBeLess = true};
    if (level >= ownLoops) all.push_back(vector);
    vector[level] = {.canBeEqual = true, .distance = 0};
  }
  if (&source < &sink || enclosing<Loop>(source.site)) all.push_back(vector);
  return all;
}

std::string nameFor(const Touch& touch) {
  const Function* callee = is<Call>(touch.site) ? calleeOf(as<Call>(touch.site)) : nullptr;
  if (touch.reach == Touch::Reach::Rounding && !callee) return "floating-point arithmetic";
  if (callee == nullptr) return fmt::format("'{}'", touch.spelling());
  return callee->name().find(' ') != std::string::npos
             ? callee->name()
             : fmt::format("the call of '{}'", callee->name());
}

}  // namespace

std::string_view Edge::label() const {
  if (kind != Kind::Store) return kind == Kind::Type ? "type" : "environment";
  return !sourceWrites ? "anti" : sinkWrites ? "output" : "flow";
}

std::string Edge::describe() const {
  const int from = positionOf(source).line;
  const int to = positionOf(sink).line;
  if (kind != Kind::Store)
    return fmt::format("line {} uses {} {}, which line {} declares", to,
                       kind == Kind::Type ? "the type" : "the variable", sinkName, from);
  return describeDependence(fmt::format("{} on line {}", sourceName, from), sourceWrites,
                            fmt::format("{} on line {}", sinkName, to), sinkWrites, directions,
                            isCertain);
}

std::vector<Edge> storeEdgesOf(Model& model, const Store& store) {
  std::vector<Edge> edges;
  const auto add = [&](const Touch& source, const Touch& sink) {
    const Access* one = model.accessOf(source);
    const Access* other = model.accessOf(sink);
    const bool isAnalysed = one && other && one->path.isSameArray(other->path);
    if (!isAnalysed && !store.mayOverlap(source, sink)) return;
    std::size_t ownLoops = 0;
    for (const Touch* touch : {&source, &sink}) {
      if (touch->reach == Touch::Reach::Variable && !touch->variable->isStatic())
        ownLoops = std::max(ownLoops, loopsAround(touch->variable).size());
    }
    std::vector<DirectionVector> vectors;
    if (isAnalysed) {
      for (const Dependence& each : model.dependences().between(*one, *other))
        vectors.push_back(each.directions);
    } else {
      vectors = allDirections(source, sink, ownLoops);
    }
    for (const DirectionVector& vector : vectors) {
      edges.push_back({Edge::Kind::Store, model.originalOf(source.site),
                       model.originalOf(sink.site), vector, nameFor(source), nameFor(sink),
                       source.isWrite, sink.isWrite,
                       isAnalysed && one->isAffine() && other->isAffine(), ownLoops > 0});
    }
  };
  // A declaration without a value stores nothing.
  const auto stores = [](const Touch& touch) {
    return !is<Declare>(touch.site) || as<Declare>(touch.site)->value();
  };
  for (const Touch& source : model.touches()) {
    for (const Touch& sink : model.touches()) {
      if ((source.isWrite || sink.isWrite) && stores(source) && stores(sink)) add(source, sink);
    }
  }
  // Flows tell the user most.
  std::ranges::stable_partition(edges, [](const Edge& edge) { return edge.label() == "flow"; });
  return edges;
}

std::vector<Edge> nameEdgesOf(const Stmt* code) {
  std::vector<Edge> edges;
  for (const NameUse& use : namesUsedIn(code)) {
    auto* source = as<Stmt>(use.declaration);
    Stmt* sink = is<Stmt>(use.site) ? as<Stmt>(use.site) : enclosing<Stmt>(use.site);
    if (source == nullptr || source == sink || !isWithin(source, code)) continue;
    const std::string name = fmt::format("'{}'", use.name.substr(use.name.find(' ') + 1));
    edges.push_back({.kind = use.isOfType() ? Edge::Kind::Type : Edge::Kind::Environment,
                     .source = source,
                     .sink = sink,
                     .sourceName = name,
                     .sinkName = name,
                     .isLocal = true});
  }
  return edges;
}

std::vector<std::vector<std::size_t>> cyclesInOrder(
    std::size_t size, const std::vector<std::pair<std::size_t, std::size_t>>& edges) {
  std::vector reaches(size, std::vector<bool>(size));
  for (const auto& [from, to] : edges) reaches[from][to] = true;
  for (std::size_t via = 0; via < size; ++via) {
    reaches[via][via] = true;
    for (std::vector<bool>& row : reaches) {
      for (std::size_t to = 0; row[via] && to < size; ++to) row[to] = row[to] || reaches[via][to];
    }
  }
  std::vector<std::vector<std::size_t>> cycles;
  std::vector<bool> isPlaced(size);
  const auto isReady = [&](std::size_t candidate) {
    for (std::size_t other = 0; other < size; ++other) {
      if (!isPlaced[other] && reaches[other][candidate] && !reaches[candidate][other]) return false;
    }
    return !isPlaced[candidate];
  };
  for (std::size_t next = 0; next < size;) {
    if (!isReady(next)) {
      ++next;
      continue;
    }
    std::vector<std::size_t>& cycle = cycles.emplace_back();
    for (std::size_t other = 0; other < size; ++other) {
      if (!reaches[next][other] || !reaches[other][next]) continue;
      cycle.push_back(other);
      isPlaced[other] = true;
    }
    next = 0;
  }
  return cycles;
}

}  // namespace weft
