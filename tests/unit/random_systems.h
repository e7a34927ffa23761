#pragma once

#include <random>

#include "math/system.h"

namespace weft {

/// Sparse rows with small coefficients, as subscripts and loop bounds give.
inline System randomSystem(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  System system{static_cast<std::size_t>(2 + below(5))};
  const int steepest = below(2) == 0 ? 1 : 5;
  const auto row = [&](int terms) {
    Vector entries(system.unknowns + 1);
    for (; terms > 0; --terms)
      entries[random() % system.unknowns] = (1 + below(steepest)) * ((2 * below(2)) - 1);
    entries.back() = below(25) - 8;
    return entries;
  };
  for (int count = below(3); count > 0; --count) system.equalities.push_back(row(1 + below(4)));
  for (int count = 2 + below(9); count > 0; --count)
    system.inequalities.push_back(row(1 + below(3)));
  return system;
}

/// How many to try: WEFT_SYSTEMS, or `usual`.
inline int numberOfSystems(int usual) {
  const char* wanted = std::getenv("WEFT_SYSTEMS");
  return wanted ? std::stoi(wanted) : usual;
}

}  // namespace weft
