// Hazard: loops that also run at compile time, and code that asks whether it does.
#include <array>
#include <type_traits>
#include <vector>

#include "digest.hpp"

constexpr double half(double x) { return std::is_constant_evaluated() ? x : x / 2; }

template <class Cells>
constexpr void ramp(Cells& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] += half(i);
}

constexpr auto kRamp = [] {
  std::array<double, 8> cells{};
  ramp(cells);
  return cells;
}();
constexpr auto square = [](auto& cells) {
  for (auto& cell : cells) cell = cell * cell + 1;
  return cells[3];
};
static_assert([] {
  auto cells = kRamp;
  return square(cells);
}() == 10);

int main() {
  std::vector<double> a(size());
  ramp(a);
  square(a);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = half(a[i]) + kRamp[i % 8];
  show(a);
}
