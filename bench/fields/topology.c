/* Structural design: filters a density field, then updates it by optimality criteria. */
#include <math.h>
#include <stdio.h>
#define NX 400
#define NY 300
static double x[NY][NX], gain[NY][NX], smooth[NY][NX];
static void filter(double radius) {
  int reach = (int)radius;
  for (int j = 0; j < NY; j++)
    for (int i = 0; i < NX; i++) {
      double sum = 0, weights = 0;
      for (int l = j - reach < 0 ? 0 : j - reach; l <= j + reach && l < NY; l++)
        for (int k = i - reach < 0 ? 0 : i - reach; k <= i + reach && k < NX; k++) {
          double w = fmax(0, radius - sqrt((i - k) * (i - k) + (j - l) * (j - l)));
          sum += w * x[l][k] * gain[l][k]; weights += w;
        }
      smooth[j][i] = sum / (x[j][i] * weights);
    }
}
int main(void) {
  for (int j = 0; j < NY; j++) for (int i = 0; i < NX; i++) x[j][i] = 0.5;
  for (int round = 0; round < 10; round++) {
    for (int j = 0; j < NY; j++) for (int i = 0; i < NX; i++) gain[j][i] = x[j][i] * x[j][i] * (1 + (i * 3 + j * 5) % 41);
    filter(4.5);
    for (int j = 0; j < NY; j++) for (int i = 0; i < NX; i++) x[j][i] = fmax(0.01, fmin(1, x[j][i] * sqrt(smooth[j][i] / 5)));
  }
  printf("%.17g\n", x[100][200] + x[0][0]);
}
