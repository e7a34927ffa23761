// Hazard: two references name one vector, or one is an element of the other.
#include <vector>

#include "digest.hpp"

static void smooth(std::vector<double>& to, const std::vector<double>& from) {
  for (std::size_t i = 1; i + 1 < from.size(); ++i) to[i] = (from[i - 1] + from[i + 1]) / 2 + 1;
}
static void divide(std::vector<double>& all, const double& divisor) {
  for (double& each : all) each /= divisor;
}
static void count(std::vector<int>& all, const int& limit, int& total) {
  for (int i = 0; i < limit; ++i) all[i] = i % 100 + 90000, total += i & 3;
}

int main() {
  std::vector<double> a(size(), 3), b(size());
  smooth(b, a), smooth(a, a), divide(b, a[7]), divide(a, a[size() / 2]);
  show(a), show(b);
  std::vector<int> c(size(), size());
  int total = 0;
  count(c, size(), total), count(c, size(), c[1000]);
  c[5000] = size();
  count(c, c[5000], total);
  show(c);
  std::printf("%d\n", total);
}
