/* Time series: autocorrelations of many channels, and a linear predictor for each by Levinson's method. */
#include <stdio.h>
#include <stdlib.h>
static void autocorrelate(const double *x, int n, double *r, int order) {
  for (int lag = 0; lag <= order; lag++) {
    r[lag] = 0;
    for (int i = lag; i < n; i++) r[lag] += x[i] * x[i - lag];
  }
}
static double levinson(const double *r, double *a, int order) {
  double error = r[0], old[order + 1];
  for (int m = 1; m <= order; m++) {
    double k = r[m];
    for (int j = 1; j < m; j++) k -= a[j] * r[m - j];
    k /= error;
    for (int j = 1; j < m; j++) old[j] = a[j];
    for (int j = 1; j < m; j++) a[j] = old[j] - k * old[m - j];
    a[m] = k;
    error *= 1 - k * k;
  }
  return error;
}
int main(void) {
  int channels = 256, n = 20000, order = 127;
  double *x = malloc(sizeof(double) * channels * n), *r = malloc(sizeof(double) * (order + 1));
  double *model = calloc(channels * (order + 1), sizeof(double)), total = 0;
  for (unsigned i = 0; i < channels * n; i++) x[i] = (int)(i * i * 2654435761u >> 20) - 2048;
  for (int c = 0; c < channels; c++) {
    autocorrelate(x + c * n, n, r, order);
    total += levinson(r, model + c * (order + 1), order);
  }
  printf("%.17g %.17g\n", total, model[5]);
}
