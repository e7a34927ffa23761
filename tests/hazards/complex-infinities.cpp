// Hazard: complex products and quotients of infinities, NaNs and signed zeros.
#include <complex>
#include <vector>

#include "digest.hpp"

int main() {
  using Complex = std::complex<double>;
  const double special[] = {0.0, -0.0, 1.5, -2, INFINITY, -INFINITY, NAN, 1e300, 1e-300};
  const int n = size() / 4;
  std::vector<Complex> a(n), b(n), c(4 * n);
  for (int i = 0; i < n; ++i) {
    a[i] = {special[i % 9], special[i / 9 % 9]};
    b[i] = {special[i / 81 % 9], special[i / 729 % 9]};
  }
  for (int i = 0; i < n; ++i) {
    c[4 * i] = a[i] * b[i];
    c[4 * i + 1] = a[i] / b[i];
    c[4 * i + 2] = (a[i] + b[i].real()) * b[i].imag() - std::conj(b[i]);
    c[4 * i + 3] = std::sqrt(a[i]) + std::abs(b[i]);
  }
  std::vector<double> parts;
  for (const Complex& z : c)
    for (double part : {z.real(), z.imag()}) parts.push_back(part != part ? 42 : part);
  show(parts);
}
