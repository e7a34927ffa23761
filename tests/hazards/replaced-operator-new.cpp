// Hazard: the program counts its allocations, those of a scratch vector too.
#include <cstdlib>
#include <vector>

#include "digest.hpp"

static long allocations;
[[gnu::noipa]] void* operator new(std::size_t bytes) { return ++allocations, std::malloc(bytes); }
[[gnu::noipa]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noipa]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main() {
  const int length = size() / 10000;
  std::vector<double> a(size() / 10);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::vector<double> powers(length, 1);
    for (int k = 1; k < length; ++k) powers[k] = powers[k - 1] * 0.5 + i;
    a[i] = powers[i % length];
  }
  for (double& each : a) each = each / 3 + 1;
  std::printf("%ld\n", allocations);
  show(a);
}
