// Hazard: at() throws in the middle of a loop, which leaves exactly the earlier stores.
#include <stdexcept>
#include <vector>

#include "digest.hpp"

static void scale(std::vector<double>& to, const std::vector<double>& from, int n, int shift) {
  for (int i = 0; i < n; ++i) to.at(i) = from.at(i + shift) * 1.5 + i;
}

int main() {
  std::vector<double> a(size(), 2), b(size());
  for (int shift : {0, 1000, -1}) {
    try {
      scale(b, a, size(), shift);
    } catch (const std::out_of_range& error) {
      std::puts(error.what());
    }
    show(b);
    a.swap(b);
  }
}
