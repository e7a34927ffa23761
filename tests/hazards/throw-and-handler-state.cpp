// Hazard: a handler reads variables that a loop set, and a loop throws by its data.
#include <vector>

#include "digest.hpp"

[[gnu::noinline]] static void fail() { throw 1; }

int main() {
  const int n = size();
  std::vector<double> a(n);
  int i = -5;
  long total = 0;
  try {
    for (i = 0; i < n; ++i) total += i % 7, a[i] = i * 0.25;
    fail();
    i = 0, total = 0;
  } catch (int) {
    std::printf("%d %ld\n", i, total);
  }
  try {
    for (int k = 0; k < n; ++k) {
      if (a[k] > 40000) throw k;
      a[k] = -a[k];
    }
  } catch (int where) {
    std::printf("%d\n", where);
  }
  try {
    for (int k = 0; k < n; ++k) {
      if (k >= n / 2) throw k;
      a[k] += 3;
    }
  } catch (int where) {
    std::printf("%d\n", where);
  }
  show(a);
}
