// The contents of a profile file. docs/profiles.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace weft::profile {

/// How often each counter of a function was reached: each of its paths, or else statements.
using Spectrum = std::map<std::int64_t, std::int64_t>;

/// The key of the caller, which is "-" if it is unknown, and the number of the call in it.
using CallSite = std::pair<std::string, std::int64_t>;

struct FunctionCounts {
  /// The counters below this are reached once for each call.
  std::int64_t entryCounters = 0;
  /// An estimate for the code that one count stands for.
  double cyclesPerCount = 0;
  bool countsPaths = true;
  std::map<CallSite, Spectrum> spectra;
  Spectrum total;

  std::int64_t callsIn(const Spectrum& spectrum) const;
};

struct Profile {
  /// Throws InputError if the file is missing, truncated, newer or no profile at all.
  explicit Profile(const std::string& path);

  std::string path;
  /// By key: the name, a slash, and a checksum of the code.
  std::map<std::string, FunctionCounts> functions;
  /// The keys of the functions that each call has reached, and how often.
  std::map<CallSite, std::map<std::string, std::int64_t>> targets;
};

/// From 0, if the two share no path, to 1, if they have the same paths in the same proportions.
double overlapOf(const Spectrum& one, const Spectrum& other);

}  // namespace weft::profile
