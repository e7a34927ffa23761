// Hazard: a call in a loop reaches an override.
#include <vector>

#include "digest.hpp"

struct Shape {
  double size = 2;
  virtual ~Shape() = default;
  virtual double area(int i) { return size * i; }

  void fill(std::vector<double>& out) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] += area(i);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] += Shape::area(i) / size;
  }
};
struct Growing final : Shape {
  double area(int i) override { return size += i % 3; }
};

int main() {
  std::vector<double> a(size());
  Shape plain;
  Growing growing;
  plain.fill(a), growing.fill(a);
  for (int i = 0; i < 1000; ++i) a[i] += growing.area(i);
  show(a);
}
