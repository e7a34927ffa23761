// Escape times of a Julia set, in std::complex.
#include <complex>
#include <cstdio>
#include <vector>

using Complex = std::complex<double>;

static int escapeTime(Complex z, const Complex& c, int limit) {
  int steps = 0;
  while (steps < limit && std::norm(z) <= 4.0) {
    z = z * z + c;
    ++steps;
  }
  return steps;
}

int main() {
  const int width = 1400, height = 1000;
  const Complex c(-0.8, 0.156);
  std::vector<int> image(width * height);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      image[y * width + x] = escapeTime({3.2 * x / width - 1.6, 2.0 * y / height - 1.0}, c, 600);
  unsigned long hash = 0;
  for (int steps : image) hash = hash * 31 + steps;
  std::printf("%lx\n", hash);
}
