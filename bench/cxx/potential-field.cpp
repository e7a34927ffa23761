// The potential of point charges on a grid, by a template that applies a lambda to each cell.
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

struct Charge {
  float x, y, strength;
};

template <class Body>
void forEachCell(int rows, int columns, Body body) {
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) body(i, j);
}

int main() {
  int side = 640;
  std::vector<Charge> charges;
  for (int k = 0; k < 700; ++k)
    charges.push_back({float(k * 37 % 641) + 0.5f, float(k * 91 % 631) + 0.5f, k % 2 ? 1.f : -1.f});
  auto potential = std::make_unique<float[]>(side * side);
  const auto distance = [](float dx, float dy) { return std::sqrt(dx * dx + dy * dy); };
  forEachCell(side, side, [&](int i, int j) {
    float sum = 0;
    for (const Charge& charge : charges) sum += charge.strength / distance(charge.x - i, charge.y - j);
    potential[i * side + j] = sum;
  });
  double energy = 0;
  forEachCell(side, side, [&](int i, int j) { energy += potential[i * side + j] * (i - j); });
  std::printf("%a\n", energy);
}
