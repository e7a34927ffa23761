// Hazard: a local vector is empty, has a bad length, or is kept after its iteration.
#include <stdexcept>
#include <vector>

#include "digest.hpp"

static void sums(std::vector<double>& out, int length) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::vector<double> terms(length, 0.5), zeros(length);
    for (int k = 1; k < length; ++k) terms[k] += terms[k - 1] * i + zeros[k]++;
    std::vector<double> copy = terms;
    for (double term : copy) out[i] += term + copy.size();
  }
}

int main() {
  std::vector<double> a(size() / 50);
  for (int length : {20, 0, 1, -1}) {
    try {
      sums(a, length);
    } catch (const std::length_error&) {
      std::puts("too long");
    }
    show(a);
  }
  std::vector<std::vector<double>> kept(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::vector<double> row(30);
    for (int k = 0; k < 30; ++k) row[k] = a[i] + k;
    kept[i].swap(row);
  }
  show(kept[0]), show(kept[17]);
}
