// Hazard: a constructor keeps the address of its object, or of a temporary.
#include <array>
#include <vector>

#include "digest.hpp"

struct Cursor {
  double cells[2];
  double* current;
  explicit Cursor(double x) : cells{x, -x}, current(&cells[1]) {}
};
struct View {
  const double& value;
  double twice() const { return 2 * value; }
};

int main() {
  const int n = size();
  std::vector<double> a(n);
  for (int i = 0; i < n; ++i) {
    Cursor cursor(i);
    cursor.cells[1] += 0.5;
    a[i] = *cursor.current;
  }
  for (int i = 0; i < n; ++i) {
    double x = a[i];
    const View view{x};
    const double& kept = x + 1;
    x *= 3;
    a[i] = view.twice() + kept;
  }
  for (int i = 0; i < n; ++i)
    for (double term : std::array{a[i], 0.5 * i, 2.0}) a[i] = a[i] / 2 + term;
  show(a);
}
