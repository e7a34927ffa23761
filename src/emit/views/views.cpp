#include "emit/views/views.h"

#include <fmt/core.h>

#include "analysis/dataflow/control_flow.h"
#include "analysis/dependence/effects_graph.h"
#include "analysis/effects/library.h"
#include "emit/c_printer.h"
#include "ir/queries.h"
#include "ir/reflect.h"
#include "ir/source_text.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// Writes a statement without its blocks, an expression or a type. What C cannot say gets its kind.
std::string summarize(const Node* node, CPrinter& printer) try {
  if (const auto* opaque = as<OpaqueStmt>(node)) return fmt::format("<{}>", opaque->description());
  if (const auto* symbol = as<Symbol>(node)) return symbol->name();
  if (const auto* label = as<Label>(node)) return label->name() + ":";
  if (auto* type = as<Type>(node)) return printer.declarator(type, "");
  if (const auto* loop = as<For>(node)) {
    return fmt::format("next {} from {} below {}", loop->index()->name(),
                       printer.expression(loop->lower()), printer.expression(loop->upper()));
  }
  if (const auto* branch = as<If>(node))
    return fmt::format("if ({})", printer.expression(branch->condition()));
  if (const auto* expr = as<Expr>(node)) return printer.expression(expr);
  const auto* stmt = as<Stmt>(node);
  const std::string text = stmt && stmt->blocks().empty() ? printer.statement(stmt) : "";
  return text.empty() ? std::string(node->kind().name) : text.substr(0, text.size() - 1);
} catch (const std::exception&) {
  return fmt::format("<{}>", node->kind().name);
}

std::size_t addTree(const Node* node, Graph& graph, CPrinter& printer) {
  std::string label(node->kind().name);
  const auto fields = node->kind().fields;
  for (std::size_t slot = 0; slot < fields.size(); ++slot) {
    if (fields[slot].owns || (isUnset(node, slot) && fields[slot].name != "value")) continue;
    std::vector<std::string> values;
    for (const Node* target : node->nodesAt(slot)) values.push_back(summarize(target, printer));
    label += fmt::format("\n{}: {}", fields[slot].name,
                         values.empty() ? plainValueOf(node, slot) : join(values, ", "));
  }
  const std::size_t vertex = graph.addVertex(label, is<Expr>(node) ? "style=rounded" : "");
  for (std::size_t slot = 0; slot < fields.size(); ++slot) {
    for (const Node* child : fields[slot].owns ? node->nodesAt(slot) : std::span<Node* const>())
      graph.addEdge(vertex, addTree(child, graph, printer), std::string(fields[slot].name));
  }
  return vertex;
}

const char* kindOf(const Dependence& dependence) {
  return !dependence.source->isWrite ? "anti" : dependence.sink->isWrite ? "output" : "flow";
}

void forEachNest(const Functions& functions,
                 const std::function<void(const std::string&, Dependences&)>& visit) {
  DependenceSolver solver;
  for (const Function* function : functions) {
    for (const For* root : outermost<For>(function)) {
      Dependences dependences(root, solver);
      visit(diagnostic(positionOf(root), "nest", root->index()->name()), dependences);
    }
  }
}

}  // namespace

Graph treeOf(const Functions& functions) {
  Graph graph;
  CPrinter printer(CPrinter::Setting::Alone);
  for (const Function* function : functions) addTree(function, graph, printer);
  return graph;
}

Graph controlFlowGraphOf(const Functions& functions) {
  Graph graph;
  for (const Function* function : functions) {
    CPrinter printer(CPrinter::Setting::Alone);
    for (const Variable* variable : collect<Variable>(function))
      printer.bind(variable, variable->name());
    graph.startGroup(function->name());
    const std::vector<BasicBlock> blocks = controlFlowOf(function);
    const std::size_t first = graph.addVertex("entry", "shape=oval");
    graph.addVertex("exit", "shape=oval");
    for (const BasicBlock& block : std::span(blocks).subspan(2)) {
      std::vector<std::string> lines;
      for (const Node* step : block.steps) lines.push_back(summarize(step, printer));
      graph.addVertex(join(lines, "\n"));
    }
    // An interpreter has as many computed jumps as targets, so they meet in one place.
    std::optional<std::size_t> hub;
    for (std::size_t at = 0; at < blocks.size(); ++at) {
      std::size_t from = first + at;
      if (!blocks[at].steps.empty() && is<ComputedGoto>(blocks[at].steps.back())) {
        const bool isFirst = !hub;
        if (isFirst) hub = graph.addVertex("computed jump", "shape=oval");
        graph.addEdge(from, *hub);
        if (!isFirst) continue;
        from = *hub;
      }
      for (const auto& [to, label] : blocks[at].successors)
        graph.addEdge(from, first + to, std::string(label));
    }
  }
  return graph;
}

Graph callGraphOf(const Functions& functions) {
  Graph graph;
  std::unordered_map<const Function*, std::size_t> vertices;
  const auto vertexOf = [&](const Function* function) {
    if (!vertices.contains(function)) {
      vertices[function] = graph.addVertex(function ? function->name() : "(a pointer)",
                                           function && function->body() ? "" : "style=dashed");
    }
    return vertices[function];
  };
  for (const Function* caller : functions) {
    const std::size_t from = vertexOf(caller);
    std::map<std::size_t, int> calls;
    for (const FunctionRef* use : collect<FunctionRef>(caller))
      calls.try_emplace(vertexOf(use->function()));
    for (const Call* call : collect<Call>(caller)) ++calls[vertexOf(calleeOf(call))];
    for (const auto& [to, count] : calls) {
      graph.addEdge(from, to,
                    count == 0  ? "address"
                    : count > 1 ? fmt::format("{} calls", count)
                                : "",
                    count == 0 ? "style=dotted" : "");
    }
  }
  return graph;
}

Graph effectsGraphOf(const Functions& functions) {
  constexpr const char* kStyles[] = {
      "color=black", "color=blue, fontcolor=blue, style=dashed",
      "color=darkgreen, fontcolor=darkgreen, style=dotted, penwidth=2"};
  Graph graph;
  CallEffects calls;
  DependenceSolver solver;
  for (const Function* function : functions) {
    graph.startGroup(function->name());
    const Store store(function, calls);
    std::vector<Edge> edges = nameEdgesOf(function->body());
    try {
      Model model(function->body(), store, {}, solver);
      std::ranges::move(storeEdgesOf(model, store), std::back_inserter(edges));
    } catch (const WorkLimit&) {
      graph.addVertex("too large for the edges of the store", "shape=plain");
    }
    CPrinter printer(CPrinter::Setting::Alone);
    for (const Variable* variable : collect<Variable>(function))
      printer.bind(variable, variable->name());
    std::unordered_map<const Stmt*, std::size_t> vertices;
    for (const Stmt* stmt : collect<Stmt>(function->body())) {
      if (is<Block>(stmt) || is<Loop>(stmt->parent())) continue;
      const std::string_view text = stmt->isChanged() ? "" : textOf(stmt, function->home());
      const std::size_t head = stmt->blocks().empty() ? text.size() : text.find_first_of("{\n");
      vertices[stmt] = graph.addVertex(text.empty() ? summarize(stmt, printer)
                                                    : std::string(text.substr(0, head)));
    }
    const auto vertexOf = [&](const Stmt* stmt) {
      while (stmt != nullptr && !vertices.contains(stmt)) stmt = enclosing<Stmt>(stmt);
      return stmt ? std::optional(vertices[stmt]) : std::nullopt;
    };
    std::set<std::tuple<std::size_t, std::size_t, std::string>> drawn;
    for (const Edge& edge : edges) {
      const auto from = vertexOf(edge.source);
      const auto to = vertexOf(edge.sink);
      const std::string label =
          fmt::format("{} {}{}", edge.label(), replaceAll(edge.sinkName, "'", ""),
                      edge.directions.empty() ? "" : " " + toString(edge.directions));
      if (from && to && (from != to || edge.kind == Edge::Kind::Store) &&
          drawn.emplace(*from, *to, label).second)
        graph.addEdge(*from, *to, label, kStyles[static_cast<int>(edge.kind)]);
    }
  }
  return graph;
}

Graph dependenceGraphOf(const Functions& functions) {
  Graph graph;
  forEachNest(functions, [&](const std::string& title, Dependences& dependences) {
    CPrinter printer(CPrinter::Setting::Alone);
    graph.startGroup(title);
    std::unordered_map<const Stmt*, std::size_t> vertices;
    for (const Access& access : dependences.accesses()) {
      if (!vertices.contains(access.statement))
        vertices[access.statement] = graph.addVertex(summarize(access.statement, printer));
    }
    for (const Dependence& dependence : dependences.all()) {
      graph.addEdge(vertices[dependence.source->statement], vertices[dependence.sink->statement],
                    fmt::format("{} {} {}", kindOf(dependence), spell(dependence.sink->place),
                                toString(dependence.directions)),
                    dependence.isFlow()          ? ""
                    : dependence.source->isWrite ? "style=dotted"
                                                 : "style=dashed");
    }
  });
  return graph;
}

std::string listDependences(const Functions& functions) {
  std::string text;
  forEachNest(functions, [&](const std::string& title, Dependences& dependences) {
    text += title + "\n";
    for (const Dependence& dependence : dependences.all()) {
      text +=
          fmt::format("  {:<7}{} -> {}  {}\n", kindOf(dependence), spell(dependence.source->place),
                      spell(dependence.sink->place), toString(dependence.directions));
    }
  });
  return text;
}

}  // namespace weft
