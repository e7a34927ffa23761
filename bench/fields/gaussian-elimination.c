/* Solves a dense system with partial pivoting, swapping row pointers. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1700;
  double **a = malloc(n * sizeof *a), *x = malloc(n * sizeof *x);
  for (int i = 0; i < n; i++) { a[i] = malloc((n + 1) * sizeof **a); for (int j = 0; j <= n; j++) a[i][j] = rand() / (double)RAND_MAX - 0.5; }
  for (int k = 0; k < n; k++) {
    int p = k;
    for (int i = k + 1; i < n; i++) if (fabs(a[i][k]) > fabs(a[p][k])) p = i;
    double *t = a[k]; a[k] = a[p]; a[p] = t;
    for (int i = k + 1; i < n; i++) {
      double f = a[i][k] / a[k][k];
      for (int j = k; j <= n; j++) a[i][j] -= f * a[k][j];
    }
  }
  for (int i = n - 1; i >= 0; i--) {
    double s = a[i][n];
    for (int j = i + 1; j < n; j++) s -= a[i][j] * x[j];
    x[i] = s / a[i][i];
  }
  printf("%.17g\n", x[0]);
}
