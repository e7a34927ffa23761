// Hazard: neighbouring elements of vector<bool> are one word.
#include <vector>

#include "digest.hpp"

int main() {
  const int n = size();
  std::vector<bool> flags(n);
  std::vector<int> counts(n);
  for (int i = 0; i < n; ++i) flags[i] = i * 7 % 11 < 5;
  for (int i = 1; i < n; ++i) flags[i] = flags[i] != flags[i - 1];
  for (auto flag : flags) flag = !flag;
  const std::vector<bool>& fixed = flags;
  for (int i = 0; i < n; ++i) counts[i] = fixed[i] ? i * 3 : -i;
  for (int i = 0; i < n; ++i) counts[i] *= i % 5;
  show(counts);
}
