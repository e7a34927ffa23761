// Heat flow by Gauss-Seidel sweeps, in a class template that owns its cells through a unique_ptr.
#include <cstdio>
#include <memory>

template <class Real>
class Plate {
 public:
  explicit Plate(int side) : side_(side), cells_(new Real[side * side]()) {}

  Real& at(int i, int j) { return cells_[i * side_ + j]; }

  void relax(int sweeps) {
    for (int sweep = 0; sweep < sweeps; ++sweep)
      for (int i = 1; i < side_ - 1; ++i)
        for (int j = 1; j < side_ - 1; ++j)
          at(i, j) = (at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1)) / 4;
  }

 private:
  int side_;
  std::unique_ptr<Real[]> cells_;
};

int main() {
  const int side = 1000;
  Plate<double> plate(side);
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) plate.at(i, j) = i == 0 ? 100 : 20 + (i * j) % 5;
  plate.relax(150);
  double total = 0;
  for (int i = 0; i < side; ++i) total += plate.at(i, i);
  std::printf("%a\n", total);
}
