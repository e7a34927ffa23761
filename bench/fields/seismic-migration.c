/* Kirchhoff time migration: sums each image point along its diffraction curve. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static float **table(int rows, int cols) {
  float **t = malloc(rows * sizeof *t);
  for (int i = 0; i < rows; i++) t[i] = calloc(cols, sizeof **t);
  return t;
}
void migrate(float **image, float **data, const float *velocity, int nx, int nt, float dx, float dt) {
  int ix, iy, iz, it;
  float h, t, z;
  for (ix = 0; ix < nx; ix++)
    for (iz = 1; iz < nt; iz++) {
      z = iz * dt;
      for (iy = 0; iy < nx; iy++) {
        h = 2 * (iy - ix) * dx / velocity[iz];
        t = sqrtf(z * z + h * h);
        it = (int)(t / dt + 0.5f);
        if (it < nt) image[ix][iz] += data[iy][it] * z / t;
      }
    }
}
int main(void) {
  int nx = 400, nt = 1000;
  float **data = table(nx, nt), **image = table(nx, nt), *velocity = malloc(nt * sizeof(float));
  for (int it = 0; it < nt; it++) velocity[it] = 1800 + 1.5f * it;
  for (int ix = 0; ix < nx; ix++)
    for (int it = 0; it < nt; it++) data[ix][it] = (ix * 7 + it * 13) % 29 - 14;
  migrate(image, data, velocity, nx, nt, 10, 0.004f);
  double energy = 0;
  for (int ix = 0; ix < nx; ix++)
    for (int it = 0; it < nt; it++) energy += image[ix][it] * image[ix][it];
  printf("%.17g\n", energy);
}
