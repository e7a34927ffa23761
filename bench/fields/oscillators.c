/* A parameter sweep of Lorenz systems by fourth-order Runge-Kutta. */
#include <stdio.h>
#include <stdlib.h>
#define DIM 3
static void slope(const double y[DIM], double rho, double out[DIM]) {
  out[0] = 10 * (y[1] - y[0]); out[1] = y[0] * (rho - y[2]) - y[1]; out[2] = y[0] * y[1] - 8.0 / 3 * y[2];
}
static void rk4(double y[DIM], double rho, double h) {
  double k1[DIM], k2[DIM], k3[DIM], k4[DIM], t[DIM];
  slope(y, rho, k1);
  for (int i = 0; i < DIM; i++) t[i] = y[i] + h / 2 * k1[i];
  slope(t, rho, k2);
  for (int i = 0; i < DIM; i++) t[i] = y[i] + h / 2 * k2[i];
  slope(t, rho, k3);
  for (int i = 0; i < DIM; i++) t[i] = y[i] + h * k3[i];
  slope(t, rho, k4);
  for (int i = 0; i < DIM; i++) y[i] += h / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}
int main(void) {
  int runs = 2000, steps = 8000;
  double *peak = malloc(runs * sizeof *peak), total = 0;
  for (int r = 0; r < runs; r++) {
    double y[DIM] = {1, 1, 1}, rho = 10 + 0.01 * r;
    peak[r] = 0;
    for (int s = 0; s < steps; s++) { rk4(y, rho, 0.002); if (y[2] > peak[r]) peak[r] = y[2]; }
  }
  for (int r = 0; r < runs; r++) total += peak[r];
  printf("%.17g\n", total);
}
