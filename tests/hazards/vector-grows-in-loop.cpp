// Hazard: the body changes the vector that it runs over.
#include <vector>

#include "digest.hpp"

int main() {
  const std::size_t n = size();
  std::vector<double> a(10, 1.5), b(n, 2), c(n / 2, 5);
  for (std::size_t i = 0; i < a.size(); ++i)
    if (a.size() < n) a.push_back(a[i] + 0.25);
  for (std::size_t i = 0; i < b.size(); ++i) {
    b[i] += i;
    if (i % 3 == 0) b.pop_back();
  }
  for (std::size_t i = 0; i < n / 2; ++i) {
    a[i] = a[i] * 2 + c[i];
    a.swap(c);
  }
  for (double& each : a) each = each * each + 1;
  show(a), show(b), show(c);
}
