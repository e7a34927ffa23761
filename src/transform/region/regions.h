// Region-based compilation, after Hank and the DIRECT project. A region is a set of blocks that run
// about equally often, in one function or across calls. The function in which its seed lies wraps
// it, with copies of the callees that it reaches into, so no other pass knows of regions.
#pragma once

#include <map>
#include <set>

#include "analysis/profile/profile.h"
#include "ir/lazy_file.h"
#include "transform/region/policy.h"

namespace weft {

/// What became of one function, for people to look at.
struct RegionMap {
  struct Block {
    std::string function;
    Position start;
    int lastLine;
    double count;
    /// -1 if it never ran.
    int region;
    /// How many inlined calls it lies in.
    int depth;
    std::vector<std::pair<std::size_t, double>> successors = {};
    /// The first blocks of what is inlined here.
    std::vector<std::size_t> callees = {};
    std::vector<std::string> notes = {};
  };

  std::string function;
  /// In the profile.
  std::string key;
  std::vector<Block> blocks = {};
};

struct RegionStatistics {
  std::int64_t regions = 0;
  std::int64_t interprocedural = 0;
  std::int64_t blocks = 0;
  std::int64_t inlined = 0;
  std::int64_t partlyInlined = 0;
  std::int64_t cloned = 0;
  /// In expressions.
  std::int64_t originalSize = 0;
  std::int64_t addedSize = 0;
  std::size_t peakBytes = 0;
};

struct RegionOptions {
  const profile::Profile* profile;
  const RegionPolicy* policy;
  /// Hank's way: inline whole callees everywhere first, and keep it all in memory.
  bool isAggressive = false;
  bool evaluatesArgumentsBackwards = true;
  /// The bodies are for a C compiler, which takes its odds from hints.
  bool addsHints = false;
  /// Gets a map of each function that ran.
  std::vector<RegionMap>* maps = nullptr;
};

/// A file whose functions are loaded, formed into regions and released one at a time.
class RegionProgram {
 public:
  /// The profile must have been attached to the first unit of `stored`.
  RegionProgram(std::string stored, Catalog& catalog, const RegionOptions& options);

  /// The binary form of `files`, made ready for that.
  static std::string store(FileSet* files);

  Unit* unit() const { return file_->files()->units()[0]; }
  /// Gives `function` its body while `use` runs. More functions may join the unit.
  void lendBody(const Function* function, const std::function<void()>& use);
  RegionStatistics statistics() const;

 private:
  friend class RegionFormer;

  /// A copy of `original` for one call.
  struct Clone {
    Function* original;
    profile::CallSite site;
    std::map<std::size_t, std::int64_t> constants;
  };

  void findGoingRate();
  /// It rises as the growth runs out, which keeps some for the hot calls of later functions.
  double goingRate() const;
  Block* load(const Function* function);
  void form(Function* function);
  void loadSmallCallees(const Block* body, std::map<Function*, Block*>& lent);
  /// Makes a lasting function of the unit from `made`.
  Function* adopt(const Function* made, const std::string& name);

  std::string stored_;
  RegionOptions options_;
  Arena arena_;
  std::unique_ptr<LazyFile> file_;
  RegionStatistics statistics_;
  std::map<std::string, Function*> byKey_;
  double goingRate_ = 1;
  std::int64_t growth_ = 0;
  Function* expect_ = nullptr;
  /// Those whose real bodies are in the unit.
  std::set<const Function*> resident_;
  std::map<const Function*, Clone> clones_;
  std::map<std::pair<const Function*, profile::CallSite>, Function*> clonesBySite_;
  std::map<const Function*, std::vector<Function*>> coldParts_;
  /// Without those parts, for each function that has been loaded to be inlined.
  std::map<const Function*, std::int64_t> hotSizes_;
};

}  // namespace weft
