#include "commands/region_view.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "analysis/profile/attach.h"
#include "driver/native.h"
#include "driver/reports.h"
#include "ir/queries.h"
#include "support/text.h"
#include "transform/lower/plain_storage.h"

namespace weft {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kPage =
#include "commands/region_view.inc"
    ;

std::string nameIn(const std::string& key) { return key.substr(0, key.rfind('/')); }

}  // namespace

RegionView::RegionView(const profile::Profile& profile, const Words& plugins, bool isAggressive)
    : options_{.profile = &profile,
               .policy = &regionPolicyIn(plugins),
               .isAggressive = isAggressive,
               .addsHints = true,
               .maps = &maps_} {}

void RegionView::add(Program& program) {
  if (program.files()->units().size() != 1) throw InputError("give each file of the program apart");
  Unit* unit = program.files()->units()[0];
  std::cerr << profile::attach(*options_.profile, {unit});
  program.lowerExtensions();
  if (isFortran(unit)) makeStoragePlain(unit);
  Registry registry = program.registry();
  RegionProgram formed(RegionProgram::store(program.files()), registry.catalog(), options_);
  for (std::size_t done = 0; done < formed.unit()->symbols().size(); ++done) {
    const auto* function = as<Function>(formed.unit()->symbols()[done]);
    if (function && function->body()) formed.lendBody(function, [] {});
  }
  const RegionStatistics own = formed.statistics();
  using Sums = RegionStatistics;
  for (const auto count :
       {&Sums::regions, &Sums::interprocedural, &Sums::blocks, &Sums::inlined, &Sums::partlyInlined,
        &Sums::cloned, &Sums::originalSize, &Sums::addedSize})
    sums_.*count += own.*count;
  sums_.peakBytes = std::max(sums_.peakBytes, own.peakBytes);
}

std::string RegionView::statistics() const { return withRegionStatistics("{}", sums_); }

std::string RegionView::page() const {
  Json data = Json::parse(statistics());
  Json& sources = data["sources"] = Json::object();
  data["functions"] = data["calls"] = Json::array();
  for (const RegionMap& map : maps_) {
    Json blocks = Json::array();
    for (const RegionMap::Block& block : map.blocks) {
      const std::string& file = block.start.file;
      if (!sources.contains(file))
        sources[file] =
            std::string(withoutByteOrderMark(fs::is_regular_file(file) ? readFile(file) : ""));
      blocks.push_back({block.function, file, block.start.line, block.lastLine,
                        std::round(block.count), block.region, block.depth, block.successors,
                        block.callees, block.notes});
    }
    data["functions"].push_back(
        {{"name", map.function}, {"key", nameIn(map.key)}, {"blocks", blocks}});
  }
  for (const auto& [site, targets] : options_.profile->targets) {
    for (const auto& [callee, count] : targets)
      data["calls"].push_back({nameIn(site.first), nameIn(callee), count});
  }
  // Without a '<', nothing in it can end the script.
  const std::string text =
      replaceAll(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
  return replaceAll(std::string(kPage), "%DATA%", text);
}

}  // namespace weft
