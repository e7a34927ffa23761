/* Hazard: a worker's flag must reach the caller, and lanes or padding that the program never
   computes must raise none. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
static volatile int size = 400000, order = 203;
static double x[400000], y[400000], a[203][203], b[203][203], c[203][203];
static void show(const char *what) {
  printf("%s: %d%d%d\n", what, !!fetestexcept(FE_DIVBYZERO), !!fetestexcept(FE_OVERFLOW), !!fetestexcept(FE_INVALID));
  feclearexcept(FE_ALL_EXCEPT);
}
__attribute__((noinline)) void invert(int n) {
  for (int i = 0; i < n; i++) y[i] = 1 / x[i] + 1 / (x[i] + 9) + 1 / (x[i] + 7);
}
__attribute__((noinline)) void square_while_small(int n) {
  for (int i = 0; i < n; i++) {
    double v = x[i];
    int steps = 0;
    while (steps < 40 && v < 1e200) v = v * v + 0.2, steps++;
    y[i] = v > 1e100 ? steps : sqrt(v);
  }
}
__attribute__((noinline)) void lower_product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
int main(void) {
  int n = size, m = order;
  for (int i = 0; i < n; i++) x[i] = i % 3 ? 0.25 : 1e250;
  x[n - 5] = 0;
  feclearexcept(FE_ALL_EXCEPT);
  invert(n), show("inverse");
  square_while_small(n), show("squares");
  /* Only products above the diagonal would overflow. */
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++) a[i][j] = i < 99 ? 1e200 : 1, b[i][j] = j >= 99 ? 1e200 : 1;
  lower_product(m), show("product");
  printf("%a %a %a\n", y[3], y[4], c[100][99]);
  return 0;
}
