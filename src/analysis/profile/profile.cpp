#include "analysis/profile/profile.h"

#include <fmt/core.h>

#include <sstream>

#include "support/error.h"
#include "support/files.h"

namespace weft::profile {
namespace {

constexpr int kFormatVersion = 1;

double sumOf(const Spectrum& spectrum) {
  double sum = 0;
  for (const auto& [counter, count] : spectrum) sum += static_cast<double>(count);
  return sum;
}

bool readFunction(std::istream& words, Profile& profile) {
  std::string key;
  std::string kind;
  std::int64_t ignored = 0;
  words >> key;
  FunctionCounts& function = profile.functions[key];
  words >> ignored >> ignored >> function.entryCounters >> function.cyclesPerCount >> kind;
  function.countsPaths = kind == "paths";
  return function.countsPaths || kind == "statements";
}

/// Adds each count to `sum`.
bool readCounts(std::istream& words, Profile& profile, std::uint64_t& sum) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 48;
  std::string key;
  CallSite site;
  if (!(words >> key >> site.first >> site.second) || !profile.functions.contains(key))
    return false;
  FunctionCounts& function = profile.functions[key];
  std::int64_t counter = 0;
  std::int64_t count = 0;
  while (!(words >> std::ws).eof()) {
    if (!(words >> counter >> count) || counter < 0 || count < 0 || count > kLargest) return false;
    function.spectra[site][counter] += count;
    function.total[counter] += count;
    if (counter < function.entryCounters) profile.targets[site][key] += count;
    sum += count;
  }
  return true;
}

}  // namespace

std::int64_t FunctionCounts::callsIn(const Spectrum& spectrum) const {
  std::int64_t calls = 0;
  for (auto at = spectrum.begin(); at != spectrum.end() && at->first < entryCounters; ++at)
    calls += at->second;
  return calls;
}

Profile::Profile(const std::string& path) : path(path) {
  std::istringstream lines(readFile(path));
  int number = 0;
  bool isInRun = false;
  std::uint64_t sum = 0;
  const auto require = [&](bool holds, std::string_view message) {
    if (!holds) throw InputError({path, std::max(number, 1), 1}, message);
  };
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream words(line);
    std::string first;
    std::uint64_t value = 0;
    words >> first;
    if (!isInRun) {
      require(first == "weft-profile" && words >> value, "this is not a profile of Weft's");
      require(value == kFormatVersion,
              fmt::format("the profile has format {}; this Weft reads up to {}", value,
                          kFormatVersion));
      isInRun = true, sum = 0;
    } else if (first == "end" && words >> value && value == sum) {
      isInRun = false;
    } else {
      require(first == "function" ? readFunction(words, *this)
                                  : first == "counts" && readCounts(words, *this, sum),
              "the profile is truncated or damaged");
    }
  }
  require(number > 0 && !isInRun, "the profile is truncated");
}

double overlapOf(const Spectrum& one, const Spectrum& other) {
  const double first = sumOf(one);
  const double second = sumOf(other);
  double shared = 0;
  for (const auto& [counter, count] : one) {
    if (other.contains(counter))
      shared += std::min(static_cast<double>(count) / first,
                         static_cast<double>(other.at(counter)) / second);
  }
  return shared;
}

}  // namespace weft::profile
