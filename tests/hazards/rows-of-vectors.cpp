// Hazard: rows differ in length, and a row is reached by two ways.
#include <vector>

#include "digest.hpp"

using Rows = std::vector<std::vector<double>>;

static void transpose(Rows& to, const Rows& from, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) to[i][j] = from[j][i] * 0.5 + j;
}
static void addRow(Rows& all, const std::vector<double>& row, int n) {
  for (auto& each : all)
    for (int j = 0; j < n; ++j) each[j] += row[j];
}

int main() {
  const int n = size() / 600;
  Rows a, b(n, std::vector<double>(n, 1));
  for (int i = 0; i < n; ++i) a.emplace_back(n + i % 7, i);
  for (auto& row : a)
    for (double& cell : row) cell = cell / 3 + row.size();
  transpose(b, a, n), transpose(a, a, n);
  addRow(b, a[3], n), addRow(a, a[n / 2], n);
  for (int i = 0; i < n; i += 99) show(a[i]), show(b[i]);
}
