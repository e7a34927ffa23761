#include "emit/dependence_view.h"

#include <fmt/core.h>

#include "analysis/dependence/dependences.h"
#include "ir/walk.h"

namespace weft {

std::string viewDependences(const FileSet* files) {
  DependenceSolver solver;
  std::string text;
  for (const For* root : outermost<For>(files)) {
    text += diagnostic(positionOf(root), "nest", root->index()->name()) + "\n";
    Dependences dependences(root, solver);
    for (const Dependence& dependence : dependences.all()) {
      const Access& source = *dependence.source;
      const Access& sink = *dependence.sink;
      const char* kind = !source.isWrite ? "anti" : sink.isWrite ? "output" : "flow";
      text += fmt::format("  {:<7}{} -> {}  {}\n", kind, spell(source.place), spell(sink.place),
                          toString(dependence.directions));
    }
  }
  return text;
}

}  // namespace weft
