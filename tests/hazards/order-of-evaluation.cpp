// Hazard: operands and arguments with effects, and results that are references.
#include <algorithm>
#include <utility>
#include <vector>

#include "digest.hpp"

static int next(unsigned& state) { return (state = state * 69069 + 1) >> 20; }
static int mix(int a, int b) { return a * 3 - b; }
static int& larger(int& a, int& b) { return a > b ? a : b; }

int main() {
  const int n = size();
  std::vector<int> a(n), b(n);
  for (int i = 0; i < n; ++i) {
    unsigned state = i;
    a[i] = mix(next(state), next(state));
  }
  for (int i = 0; i < n; ++i) {
    unsigned state = i;
    const std::pair<int, int> both{next(state), next(state)};
    const auto [first, second] = both;
    b[i] = first * 5 - second;
  }
  for (int i = 0; i < n; ++i) {
    int x = a[i], y = b[i];
    const int& low = std::min(x, y);
    x += 1000;
    (y += 3) *= 2;
    b[i] = low + y;
  }
  for (int i = 0; i < n; ++i) larger(a[i], b[i]) -= i;
  for (int i = 0; i < n; ++i) (i % 3 ? a[i] : b[i]) += std::clamp(a[i], -50, b[i] & 1023);
  for (int i = 0; i < n; ++i) std::swap(a[i], b[n - 1 - i]);
  for (int i = 0; i < n; ++i) a[i] = std::max(a[i], b[i]) * 3;
  show(a), show(b);
}
