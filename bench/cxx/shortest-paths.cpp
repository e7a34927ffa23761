// Shortest paths by repeated min-plus products: a template over a vector of vectors, for two types.
#include <algorithm>
#include <cstdio>
#include <vector>

template <class T>
using Table = std::vector<std::vector<T>>;

template <class T>
Table<T> extended(const Table<T>& paths) {
  const int n = static_cast<int>(paths.size());
  Table<T> longer = paths;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) longer[i][j] = std::min(longer[i][j], paths[i][k] + paths[k][j]);
  return longer;
}

template <class T>
double meanDistance(int n) {
  Table<T> paths(n, std::vector<T>(n));
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) paths[i][j] = i == j ? 0 : T((i * 131 + j * j * 17) % 997 + 3) / 3;
  for (int round = 0; round < 3; ++round) paths = extended(paths);
  double total = 0;
  for (const auto& row : paths)
    for (T distance : row) total += distance;
  return total / n / n;
}

int main() { std::printf("%a %a\n", meanDistance<int>(500), meanDistance<float>(500)); }
