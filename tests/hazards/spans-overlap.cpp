// Hazard: spans and iterators into one vector overlap.
#include <span>
#include <vector>

#include "digest.hpp"

static void add(std::span<float> to, std::span<const float> from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = to[i] * 0.5f + from[i];
}
template <class Iterator>
static void blend(Iterator first, Iterator last, Iterator out) {
  for (; first != last; ++first, ++out) *out = *first * 0.75f + 1;
}

int main() {
  const int n = size();
  std::vector<float> a(2 * n, 1);
  const std::span<float> all(a);
  for (int shift : {n, 1, 0}) {
    add(all.subspan(shift, n), all.first(n));
    blend(a.begin(), a.begin() + n, a.begin() + shift);
    show(a);
  }
  blend(a.rbegin(), a.rbegin() + n, a.rbegin() + 3);
  show(a);
}
