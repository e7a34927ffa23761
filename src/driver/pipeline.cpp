#include "driver/pipeline.h"

#include <fmt/core.h>

#include "driver/native.h"
#include "emit/c_printer.h"
#include "emit/cxx_runtime.h"
#include "emit/cxx_splice.h"
#include "emit/fortran_splice.h"
#include "emit/runtime.h"
#include "emit/splice.h"
#include "emit/whole_program.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/cxx/lower.h"
#include "transform/loop/passes.h"
#include "transform/lower/outline.h"
#include "transform/lower/plain_storage.h"
#include "transform/parallel/parallelize.h"
#include "transform/scalar/scalar.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

// Keeps the host from reasoning across the call, where the two sides name records differently.
constexpr const char* kOpaqueCall = "__attribute__((noipa, noinline))";

Unit* newUnitBeside(const Unit* unit) {
  Unit* kernels = Unit::make(unit->arena(), unit->path() + ".kernels", "");
  cast<FileSet>(unit->parent())->addToUnits(kernels);
  return kernels;
}

Spliced spliceAndReport(const Unit* unit, bool quiet, Report& report) {
  Spliced spliced = isFortran(unit)         ? spliceFortran(unit, quiet)
                    : is<cxx::Source>(unit) ? spliceCxx(unit, quiet)
                                            : splice(unit, quiet);
  report.retreats.insert(report.retreats.end(), spliced.failures.begin(), spliced.failures.end());
  return spliced;
}

std::string startingAtLineOne(const Unit* unit, const std::string& text) {
  // gfortran takes the name of the file from the first of two markers.
  if (isFortran(unit))
    return lineMarker(1, unit->path()) + lineMarker(1, unit->path()) +
           std::string(withoutByteOrderMark(text));
  return fmt::format("#line 1 {}\n{}", quote(unit->path()), withoutByteOrderMark(text));
}

/// Gives a kernel the form that Fortran calls: its result goes through one more argument.
void returnThroughArgument(Function* entry) {
  const Builder b(entry);
  auto* result = cast<Return>(entry->body()->statements()[0]);
  Variable* done = b.variable("done", pointerTo(entry->type()->result()));
  result->replaceWith(b.assign(Value(done)[0], result->value()));
  entry->addToParameters(done);
  std::vector<Type*> parameters = entry->type()->parameters();
  parameters.push_back(done->type());
  entry->setType(
      FunctionType::make(entry->arena(), VoidType::make(entry->arena()), parameters, false, true));
}

/// The C for kernels, with all that it needs.
std::string printKernels(const Unit* kernels, const Unit* user) {
  const std::string code = printUnitAsC(kernels);
  return runtimeFor(code) + complexFunctionsFor(code) +
         (user->hasVectorMath() ? vectorMathFor(code) : "") + code;
}

/// Kernels are C, which cannot stand in the same file. So a loop that needs one stays as it is.
std::string translateCxx(Unit* unit, bool isTuned, Report& report) {
  if (isTuned) throw InputError({unit->path()}, "tuned C++ is two files");
  const std::vector<Function*> entries =
      outlineFastVersions(unit, newUnitBeside(unit), {.onlyTuned = true});
  for (const Function* function : definedFunctions(unit)) {
    for (const FunctionRef* use : collect<FunctionRef>(function)) {
      if (!contains(entries, use->function())) continue;
      auto* versioned = enclosing<Versioned>(use);
      report.retreats.push_back(
          diagnostic(positionOf(versioned), "error", "this loop needs --tuned"));
      versioned->replaceWith(versioned->original());
    }
  }
  const Spliced spliced = spliceAndReport(unit, false, report);
  if (!spliced.isChanged) return unit->contents();
  const std::string prologue = runtimeFor(spliced.additions) + spliced.declarations;
  return shieldedFromMacros(shieldedFromWarnings(prologue, {"unused-function"}), unit) +
         startingAtLineOne(unit, spliced.text);
}

int verifyFiles(const FileSet* files, const Pass& /*pass*/) {
  if (const auto fault = findFault(files)) throw InputError(*fault);
  return 0;
}

std::vector<Pass> scalarPasses() {
  const auto onBody = [](int (*pass)(Block*)) {
    return [pass](Function* function, PassContext&) { return pass(function->body()); };
  };
  const auto fold = [](Function* function, PassContext& context) {
    return foldConstants(function->body()) +
           (isFortran(context.unit) ? 0 : foldLargeConstants(function->body()));
  };
  return {
      {"fold", "Evaluate constant expressions and branches", fold},
      {"propagate", "Replace scalars by the constants and index arithmetic that they hold",
       onBody([](Block* body) { return propagateValues(body, Overlap::Possible); })},
      {"remove-dead-assignments", "Remove assignments to scalars that are never read",
       onBody(removeDeadAssignments)},
      {"privatize", "Declare scalars inside the loops whose iterations do not share them",
       onBody(privatizeScalars)},
  };
}

std::vector<Pass> nestPasses() {
  return {
      {"normalize", "Give nests counted loops, closed-form inductions and plain subscripts",
       normalizeLoops},
      {"unroll-and-jam",
       "Run several iterations of outer loops side by side",
       jamLoops,
       {{"width", "How many", "4", 2, 64}}},
      {"parallelize", "Use threads, tiles and vectors wherever they pay", parallelize},
  };
}

}  // namespace

Registry registryWith(const Words& plugins) {
  Registry registry;
  for (const Pass& pass : scalarPasses()) registry.add(pass);
  for (Pass pass : nestPasses()) {
    pass.readsOtherFunctions = true;
    registry.add(pass);
  }
  for (const Pass& pass : sourcePasses()) registry.add(pass);
  registry.add({.name = "verify",
                .summary = "Check types, scopes, ownership and labels",
                .runOnFiles = verifyFiles});
  registry.add(cxx::kExtension);
  registry.add({.name = "lower-cxx",
                .summary = "Turn C++ constructs into core nodes, and inline accessors",
                .runOnFiles = [](FileSet* files, const Pass&) { return lowerCxx(files); }});
  addCodeGeneration(registry);
  for (const std::string& path : plugins) registry.loadPlugin(path);
  return registry;
}

GeneratedFiles generateForDropIn(Unit* unit, Report& report) {
  // As long as the name that takes its place, since Fortran counts columns.
  const std::string placeholder = "weft_" + std::string(16, '@');
  Unit* kernels = newUnitBeside(unit);
  const std::vector<Function*> entries =
      outlineFastVersions(unit, kernels,
                          {.attributes = "__attribute__((weak, visibility(\"hidden\")))",
                           .linkage = Linkage::External,
                           .prefix = placeholder + "_nest",
                           .canStay = [&](const Stmt* stmt) {
                             if (is<cxx::Source>(unit)) return !holds<Aggregate, Call>(stmt);
                             return !isFortran(unit) || canSayInFortran(stmt);
                           }});
  const Spliced spliced = spliceAndReport(unit, true, report);
  if (!spliced.isChanged) return {};

  if (isFortran(unit)) std::ranges::for_each(entries, returnThroughArgument);
  GeneratedFiles files{startingAtLineOne(unit, spliced.text), runtimeFor(spliced.additions),
                       printKernels(kernels, unit)};
  if (isFortran(unit) && spliced.additions.find("weft_address") != std::string::npos)
    files.kernels +=
        "__attribute__((weak, visibility(\"hidden\"))) long weft_address(void *place) { return "
        "(long)place; }\n";
  const bool isCxx = is<cxx::Source>(unit);
  CPrinter printer(isCxx ? CPrinter::Setting::InCxx : CPrinter::Setting::Alone);
  for (Function* entry : entries) {
    entry->setAttributes("__attribute__((visibility(\"hidden\")))");
    files.header += (isCxx ? "extern \"C\" " : "") + printer.prototype(entry);
  }
  files.header += spliced.declarations;
  files.header = "#pragma GCC system_header\n" + shieldedFromMacros(files.header, unit);

  // Two objects share a name only if they share the code, and then either copy will do.
  const std::string tag =
      fmt::format("weft_{:016x}", std::hash<std::string>()(files.kernels + unit->path()));
  for (std::string* text : {&files.source, &files.header, &files.kernels}) {
    *text = replaceAll(*text, placeholder, tag);
  }
  return files;
}

std::string generateTranslation(Unit* unit, bool isTuned, Report& report) {
  if (isFortran(unit)) return spliceAndReport(unit, false, report).text;
  if (is<cxx::Source>(unit)) return translateCxx(unit, isTuned, report);
  Unit* kernels = newUnitBeside(unit);
  outlineFastVersions(unit, kernels, {.onlyTuned = !isTuned, .attributes = kOpaqueCall});
  const Spliced spliced = spliceAndReport(unit, isTuned, report);
  if (!spliced.isChanged) return unit->contents();
  std::string prologue = printUnitAsC(kernels, "weft_");
  prologue.insert(0, runtimeFor(prologue + spliced.additions));
  if (prologue.empty() && spliced.text.find("\n#line ") == std::string::npos) return spliced.text;
  if (!prologue.empty())
    prologue = isTuned ? shieldedFromWarnings(prologue)
                       : shieldedFromWarnings(prologue, {"unused-function"});
  return shieldedFromMacros(prologue, unit) + startingAtLineOne(unit, spliced.text);
}

std::string generateWholeProgram(Unit* unit, bool isTuned) {
  outlineFastVersions(unit, unit,
                      {.onlyTuned = !isTuned, .attributes = "__attribute__((noinline))"});
  if (isFortran(unit)) makeStoragePlain(unit);
  return printKernels(unit, unit);
}

}  // namespace weft
