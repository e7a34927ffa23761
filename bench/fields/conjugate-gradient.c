/* Conjugate gradients on a matrix-free seven-point operator. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static void apply(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) {
    int c = (i * n + j) * n + k;
    double s = 6.1 * x[c];
    if (i > 0) s -= x[c - n * n];
    if (i < n - 1) s -= x[c + n * n];
    if (j > 0) s -= x[c - n];
    if (j < n - 1) s -= x[c + n];
    if (k > 0) s -= x[c - 1];
    if (k < n - 1) s -= x[c + 1];
    y[c] = s;
  }
}
static double dot(int n, const double *a, const double *b) { double s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s; }
static void axpby(int n, double a, const double *x, double b, double *y) { for (int i = 0; i < n; i++) y[i] = a * x[i] + b * y[i]; }
int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 80, size = n * n * n;
  double *x = calloc(size, 8), *r = malloc(size * 8), *p = malloc(size * 8), *q = malloc(size * 8);
  for (int i = 0; i < size; i++) p[i] = r[i] = i % 17 - 8;
  double rr = dot(size, r, r);
  for (int it = 0; it < 200; it++) {
    apply(n, p, q);
    double alpha = rr / dot(size, p, q);
    axpby(size, alpha, p, 1, x); axpby(size, -alpha, q, 1, r);
    double next = dot(size, r, r);
    axpby(size, 1, r, next / rr, p);
    rr = next;
  }
  printf("%.17g %.17g\n", sqrt(rr), x[size / 3]);
}
