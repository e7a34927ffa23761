// Stores whose values can stay in registers, and stores that nothing reads.
#include <ranges>
#include <set>

#include "backend/optimize/edges.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {

int reloadAfterStores(Procedure& procedure) {
  const flow::Graph graph(procedure);
  const auto placeOf = [](const Quad& access) {
    return std::tuple(access.a, access.offset, access.mode, std::abs(access.detail), access.memory);
  };
  std::map<int, Quad> reloads;
  for (const flow::Graph::Loop& loop : graph.loops()) {
    std::map<decltype(placeOf({})), const Quad*> loads;
    std::vector<int> stores;
    for (const int block : loop.blocks) {
      for (int at = graph.blocks[block].begin; at < graph.blocks[block].end; ++at) {
        const Quad& quad = procedure.steps[at];
        if (quad.op == Op::Load && quad.isPure()) loads[placeOf(quad)] = &quad;
        if (quad.op == Op::Store) stores.push_back(at);
      }
    }
    for (const int at : stores) {
      if (const auto load = loads.find(placeOf(procedure.steps[at])); load != loads.end())
        reloads.emplace(at, *load->second);
    }
  }
  Insertions insertions(procedure, graph);
  for (auto& [at, load] : reloads) {
    load.result = procedure.newRegister(procedure.registers[load.result].mode);
    load.element = procedure.steps[at].element;
    insertions.after(at, load);
  }
  insertions.finish();
  return static_cast<int>(reloads.size());
}

int removeUnreadStores(Procedure& procedure) {
  const auto isLocal = [](const Operand& operand) {
    return operand.kind == Operand::Kind::Frame && operand.id == Operand::Locals;
  };
  const auto bytesAt = [](const Quad& access) {
    const std::int64_t start = access.a.value + access.offset;
    return std::views::iota(start, start + bytesOf(access.mode));
  };
  std::set<std::int64_t> read;
  for (Quad& quad : procedure.steps) {
    bool takesAddress = false;
    quad.forEachOperand([&](const Operand& each) {
      takesAddress |=
          isLocal(each) && (&each != &quad.a || (quad.op != Op::Load && quad.op != Op::Store));
    });
    if (takesAddress) return 0;
    if (quad.op == Op::Load && isLocal(quad.a)) read.insert_range(bytesAt(quad));
  }
  return static_cast<int>(std::erase_if(procedure.steps, [&](const Quad& quad) {
    return quad.op == Op::Store && isLocal(quad.a) && !quad.memory.isVolatile &&
           std::ranges::none_of(bytesAt(quad), [&](std::int64_t at) { return read.contains(at); });
  }));
}

}  // namespace weft::quads
