/* Heat spreads over a plate, and then the plate's rows are correlated with each other. */
#include <stdio.h>
#include <stdlib.h>

static void diffuse(int n, int steps, double plate[n][n], double next[n][n]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = 0.25 * (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        plate[i][j] = next[i][j];
  }
}

static void correlate(int n, const double *rows, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += rows[i * n + k] * rows[j * n + k];
      out[i * n + j] = sum / n;
    }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1400;
  double (*plate)[n] = malloc(sizeof(double[n][n])), (*other)[n] = malloc(sizeof(double[n][n]));
  if (!plate || !other) return 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      plate[i][j] = (i * 7 + j * 13) % 101;

  diffuse(n, 300, plate, other);
  correlate(n, plate[0], other[0]);

  double trace = 0;
  for (int i = 0; i < n; i++)
    trace += other[i][i];
  printf("trace %.17g, corner %.17g\n", trace, other[1][n - 2]);
  return 0;
}
