/* Machine learning: a Gaussian process. Builds its covariance, factors it, and predicts. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static double **matrix(int n, int m) { double **a = malloc(n * sizeof *a); for (int i = 0; i < n; i++) a[i] = calloc(m, sizeof **a); return a; }
static double kernel(const double *a, const double *b, int d) { double s = 0; for (int k = 0; k < d; k++) s += (a[k] - b[k]) * (a[k] - b[k]); return 1 / (1 + s); }
static void cholesky(double **a, int n) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++) a[j][j] -= a[j][k] * a[j][k];
    a[j][j] = sqrt(a[j][j]);
    for (int i = j + 1; i < n; i++) {
      double s = a[i][j];
      for (int k = 0; k < j; k++) s -= a[i][k] * a[j][k];
      a[i][j] = s / a[j][j];
    }
  }
}
int main(void) {
  int n = 1100, tests = 500, d = 20;
  double **x = matrix(n + tests, d), **cov = matrix(n, n), *v = malloc(n * sizeof *v), doubt = 0;
  for (int i = 0; i < n + tests; i++) for (int k = 0; k < d; k++) x[i][k] = (i * (k + 5) + k * k) % 101 * 0.01 + i * 1e-3;
  for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) cov[i][j] = kernel(x[i], x[j], d) + (i == j) * 0.1;
  cholesky(cov, n);
  for (int t = 0; t < tests; t++) {
    double known = 0;
    for (int i = 0; i < n; i++) {
      double s = kernel(x[n + t], x[i], d);
      for (int k = 0; k < i; k++) s -= cov[i][k] * v[k];
      v[i] = s / cov[i][i];
      known += v[i] * v[i];
    }
    doubt += 1 - known;
  }
  printf("%.17g\n", doubt);
}
