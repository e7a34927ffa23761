#include "transform/region/regions.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/effects/library.h"
#include "analysis/profile/counts.nodes.h"
#include "analysis/profile/paths.h"
#include "ir/files.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/lower/symbols.h"
#include "transform/region/former.h"
#include "transform/region/rewriting.h"

namespace weft {
namespace {

constexpr std::string_view kSmallNote = "small";

}  // namespace

std::string RegionProgram::store(FileSet* files) {
  constexpr std::size_t kLargestSmall = 70, kLargestInline = 220;
  for (Function* function : definedFunctions(files->units()[0])) {
    hoistStatics(function);
    if (collect<Expr>(function).size() <= (function->isInline() ? kLargestInline : kLargestSmall) ||
        function->attributes().find("always_inline") != std::string::npos)
      annotate(function, Note::make(files->arena(), kSmallNote, ""));
    // The loop passes have had it.
    auto* profiled = annotationOf<profile::Profiled>(function);
    if (profiled && (!profile::hasKnownFlow(function) ||
                     profile::PathGraph(function).shape() != profiled->shape()))
      profiled->detach();
  }
  return writeBinaryForm(files);
}

RegionProgram::RegionProgram(std::string stored, Catalog& catalog, const RegionOptions& options)
    : stored_(std::move(stored)), options_(options), file_(openLazily(arena_, catalog, stored_)) {
  for (Function* function : definedFunctions(unit())) {
    const auto* profiled = annotationOf<profile::Profiled>(function);
    if (profiled == nullptr) continue;
    byKey_[profiled->key()] = function;
    statistics_.originalSize += profiled->size();
  }
  growth_ = options.policy->growthFor(statistics_.originalSize);
  findGoingRate();
  Type* number = integerType(arena_, 64, true);
  if (options.addsHints)
    expect_ = libraryFunction(unit(), "__builtin_expect_with_probability", number,
                              {number, number, FloatType::make(arena_, "double", 64)});
  for (std::size_t done = 0; options.isAggressive && done < unit()->symbols().size(); ++done) {
    auto* function = as<Function>(unit()->symbols()[done]);
    if (function && function->body() && resident_.insert(function).second) form(function);
  }
}

void RegionProgram::findGoingRate() {
  // Below this share of all calls, a call is not worth a copy however much room there is.
  constexpr double kLeastShare = 2e-6;
  std::vector<std::pair<double, std::int64_t>> rates;
  double calls = 0;
  for (const auto& [site, targets] : options_.profile->targets) {
    for (const auto& [callee, count] : targets) {
      calls += static_cast<double>(count);
      if (!byKey_.contains(site.first) || !byKey_.contains(callee)) continue;
      const std::int64_t size = annotationOf<profile::Profiled>(byKey_[callee])->size() + 1;
      rates.emplace_back(static_cast<double>(count) / static_cast<double>(size), size);
    }
  }
  std::ranges::sort(rates, std::greater());
  goingRate_ = std::max(calls * kLeastShare, 0.5);
  // Copies within copies take the other half.
  std::int64_t room = growth_ / 2;
  const auto last =
      std::ranges::find_if(rates, [&](const auto& each) { return (room -= each.second) < 0; });
  if (last != rates.end()) goingRate_ = std::max(goingRate_, last->first);
}

double RegionProgram::goingRate() const {
  const double left =
      1 - static_cast<double>(statistics_.addedSize) / static_cast<double>(growth_ + 1);
  return goingRate_ / std::pow(std::max(left, 0.01), 3);
}

Block* RegionProgram::load(const Function* function) {
  const auto found = clones_.find(function);
  if (found == clones_.end()) return file_->bodyOf(function);
  Block* body = file_->bodyOf(found->second.original);
  Remapping renamed;
  for (std::size_t at = 0; at < function->parameters().size(); ++at)
    renamed[found->second.original->parameters()[at]] = function->parameters()[at];
  redirectAll(body, renamed);
  return body;
}

void RegionProgram::form(Function* function) {
  function->setBody(load(function));
  if (annotationOf<profile::Profiled>(function)) formRegions(function, *this);
  if (expect_ != nullptr) addBranchHints(function->body(), expect_);
}

/// The back end inlines these wherever they are called, as it does without a profile.
void RegionProgram::loadSmallCallees(const Block* body, std::map<Function*, Block*>& lent) {
  for (const Call* call : collect<Call>(body)) {
    Function* callee = calleeOf(call);
    if (!callee || !findNote(callee, kSmallNote) || resident_.contains(callee) ||
        !lent.try_emplace(callee, callee->body()).second)
      continue;
    callee->setBody(load(callee));
    if (const auto* profiled = annotationOf<profile::Profiled>(callee)) {
      const profile::PathGraph graph(callee);
      graph.annotate(graph.countsOf(options_.profile->functions.at(profiled->key()).total));
    }
    loadSmallCallees(callee->body(), lent);
  }
}

void RegionProgram::lendBody(const Function* wanted, const std::function<void()>& use) {
  auto* function = const_cast<Function*>(wanted);
  std::map<Function*, Block*> lent;
  arena_.makesTransient = true;
  if (!resident_.contains(function)) {
    lent[function] = function->body();
    form(function);
  }
  if (!options_.addsHints) loadSmallCallees(function->body(), lent);
  use();
  for (const auto& [borrower, standIn] : lent) borrower->setBody(standIn);
  arena_.makesTransient = false;
  arena_.releaseTransient();
}

Function* RegionProgram::adopt(const Function* made, const std::string& name) {
  const bool wasTransient = std::exchange(arena_.makesTransient, false);
  Function* function = clone(made);
  arena_.makesTransient = wasTransient;
  function->setName(fmt::format("{}{}", name, unit()->symbols().size()));
  function->setAssemblerName("");
  function->setLinkage(Linkage::Internal);
  function->setIsInline(false);
  function->setHome(unit());
  addToUnit(unit(), function);
  return function;
}

RegionStatistics RegionProgram::statistics() const {
  RegionStatistics all = statistics_;
  all.peakBytes = arena_.peakBytes();
  return all;
}

}  // namespace weft
