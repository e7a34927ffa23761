#include "commands/view.h"

#include <fmt/core.h>

#include "backend/stored/quadruples.h"
#include "driver/native.h"
#include "emit/fortran_splice.h"
#include "emit/views/comments.h"
#include "ir/files.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// Graphviz takes minutes to lay out more.
constexpr std::size_t kMostVertices = 4000;

Functions functionsIn(const Program& program, const View& view) {
  Functions chosen;
  for (const Unit* unit : program.files()->units()) {
    for (Function* function : definedFunctions(unit)) {
      if (view.function.empty() || function->name() == view.function) chosen.push_back(function);
    }
  }
  if (chosen.empty() && !view.function.empty())
    throw InputError(fmt::format("no function named '{}' is defined", view.function));
  return chosen;
}

std::string rendered(const Graph& graph, const std::string& form) {
  if (form == "text") return graph.toText();
  if (form == "dot") return graph.toDot();
  if (graph.size() > kMostVertices) {
    throw InputError(
        fmt::format("the graph has {} nodes, and at most {} are drawn; choose one function",
                    graph.size(), kMostVertices));
  }
  std::optional<Process> dot;
  try {
    dot.emplace(Words{"dot", "-T" + form}, graph.toDot());
  } catch (const InputError&) {
    throw InputError("pictures need 'dot', from the package graphviz");
  }
  const Outcome outcome = dot->finish();
  if (outcome.status != 0) throw InputError("Graphviz failed: " + outcome.errors);
  return outcome.output;
}

std::string asFortran(const Program& program) {
  const std::unique_ptr<Program> lowered = program.copy();
  lowered->lowerExtensions();
  std::string text;
  for (const Unit* unit : lowered->files()->units()) {
    if (!isFortran(unit))
      throw InputError({unit->path()}, "only Fortran can be printed as Fortran");
    text += printUnitAsFortran(unit);
  }
  return text;
}

std::string belowTrees(const Program& program, const View& view) {
  const std::unique_ptr<Program> lowered = program.copy();
  const auto* stored = as<stored::Quadruples>(findNode(lowered->files(), is<stored::Quadruples>));
  if (stored == nullptr) lowered->lowerExtensions();
  if (view.name == "assembly" && lowered->files()->units().size() != 1)
    throw InputError("assembly takes one source file at a time");
  std::string quadruples;
  const auto observe = [&](std::string_view pass, const quads::Procedure& procedure) {
    if (pass == "lowering" &&
        (view.function.empty() || isOneOf(procedure.name, {view.function, view.function + "_"})))
      quadruples += toString(procedure);
  };
  for (Unit* unit : lowered->files()->units()) {
    const std::string assembly =
        generateAssembly(unit, stored ? stored->target() : view.target,
                         {.options = {view.name == "assembly"}, .observer = observe});
    if (view.name == "assembly") return assembly;
  }
  return quadruples;
}

}  // namespace

std::string textOf(const Program& program, const View& view, const std::string& form) {
  if (view.name == "tree") return rendered(treeOf(functionsIn(program, view)), form);
  if (view.name == "cfg") return rendered(controlFlowGraphOf(functionsIn(program, view)), form);
  if (view.name == "calls") return rendered(callGraphOf(functionsIn(program, view)), form);
  if (view.name == "effects-graph")
    return rendered(effectsGraphOf(functionsIn(program, view)), form);
  if (view.name == "deps") {
    const std::unique_ptr<Program> normal = program.copy();
    normal->run({normal->registry().select("normalize")}, {});
    const Functions functions = functionsIn(*normal, view);
    return form == "text" ? listDependences(functions)
                          : rendered(dependenceGraphOf(functions), form);
  }
  if (form != "text")
    throw InputError(fmt::format("the view '{}' is text, not a graph", view.name));
  const std::map<std::string, Commentary> commentaries = {
      {"preconditions", Commentary::Preconditions},
      {"effects", Commentary::Effects},
      {"regions", Commentary::Regions}};
  if (commentaries.contains(view.name)) {
    std::string text;
    for (const Unit* unit : program.files()->units())
      text += commented(unit, functionsIn(program, view), commentaries.at(view.name));
    return text;
  }
  if (view.name == "ir" && !view.function.empty())
    return writeTextForm(functionsIn(program, view)[0]);
  if (view.name == "quads") return functionsIn(program, view), belowTrees(program, view);
  if (!view.function.empty())
    throw InputError(fmt::format("the view '{}' shows whole files", view.name));
  if (view.name == "assembly") return belowTrees(program, view);
  return view.name == "c"         ? program.asC()
         : view.name == "fortran" ? asFortran(program)
                                  : writeTextForm(program.files());
}

void show(const Program& program, const View& view) {
  const std::string suffix = replaceAll(fs::path(view.output).extension(), ".", "");
  const std::string form = !view.format.empty()              ? view.format
                           : contains(kGraphFormats, suffix) ? suffix
                                                             : "text";
  if (!contains(kViews, view.name))
    throw InputError(fmt::format("unknown view '{}'; there are {}", view.name, join(kViews, ", ")));
  if (!contains(kGraphFormats, form))
    throw InputError(
        fmt::format("unknown format '{}'; there are {}", form, join(kGraphFormats, ", ")));
  writeFile(view.output, textOf(program, view, form));
}

}  // namespace weft
