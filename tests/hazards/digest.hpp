// What the C++ hazards share.
#pragma once

#include <cstdio>

// A size that no compiler can see through, and that is large enough for threads.
inline int size() {
  static volatile int value = 300000;
  return value;
}

template <class Range>
void show(const Range& range) {
  unsigned long hash = 1;
  for (const auto& element : range) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(&element);
    for (unsigned at = 0; at < sizeof element; ++at) hash = (hash ^ bytes[at]) * 1099511628211UL;
  }
  std::printf("%lx\n", hash);
}
