/* Statistics: fits a mixture of Gaussians by expectation and maximization. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define K 12
#define D 16
typedef struct { double weight, mean[D], spread[D]; } Component;
int main(void) {
  int n = 40000;
  double (*x)[D] = malloc(n * sizeof *x), (*share)[K] = malloc(n * sizeof *share), score = 0;
  Component c[K];
  for (int i = 0; i < n; i++) for (int d = 0; d < D; d++) x[i][d] = (i % 7) * 0.3 + (i * (d + 3) % 17) * 0.1;
  for (int k = 0; k < K; k++) { c[k].weight = 1.0 / K; for (int d = 0; d < D; d++) c[k].mean[d] = x[k * 5][d], c[k].spread[d] = 1; }
  for (int round = 0; round < 25; round++) {
    double scale[K];
    for (int k = 0; k < K; k++) { scale[k] = c[k].weight; for (int d = 0; d < D; d++) scale[k] /= sqrt(c[k].spread[d]); }
    score = 0;
    for (int i = 0; i < n; i++) {
      double all = 0;
      for (int k = 0; k < K; k++) {
        double q = 0;
        for (int d = 0; d < D; d++) { double e = x[i][d] - c[k].mean[d]; q += e * e / c[k].spread[d]; }
        all += share[i][k] = scale[k] * exp(-q / 2);
      }
      for (int k = 0; k < K; k++) share[i][k] /= all;
      score += all;
    }
    for (int k = 0; k < K; k++) {
      double mass = 0, first[D] = {0}, second[D] = {0};
      for (int i = 0; i < n; i++) {
        mass += share[i][k];
        for (int d = 0; d < D; d++) { first[d] += share[i][k] * x[i][d]; second[d] += share[i][k] * x[i][d] * x[i][d]; }
      }
      c[k].weight = mass / n;
      for (int d = 0; d < D; d++) { c[k].mean[d] = first[d] / mass; c[k].spread[d] = second[d] / mass - c[k].mean[d] * c[k].mean[d] + 0.05; }
    }
  }
  printf("%.17g %.17g\n", score, c[3].mean[2]);
}
