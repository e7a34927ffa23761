/* Acoustic waves: eighth order in space, three rotating time levels. */
#include <stdio.h>
#include <stdlib.h>
#define AT(i, j, k) (((size_t)(i) * ny + (j)) * nz + (k))
static const float c[5] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
static void advance(int nx, int ny, int nz, const float *old, const float *now, float *next, const float *speed) {
  for (int i = 4; i < nx - 4; i++)
    for (int j = 4; j < ny - 4; j++)
      for (int k = 4; k < nz - 4; k++) {
        float lap = 3 * c[0] * now[AT(i, j, k)];
        for (int r = 1; r <= 4; r++)
          lap += c[r] * (now[AT(i + r, j, k)] + now[AT(i - r, j, k)] + now[AT(i, j + r, k)] + now[AT(i, j - r, k)] + now[AT(i, j, k + r)] + now[AT(i, j, k - r)]);
        next[AT(i, j, k)] = 2 * now[AT(i, j, k)] - old[AT(i, j, k)] + speed[AT(i, j, k)] * lap;
      }
}
int main(int argc, char **argv) {
  int nx = argc > 1 ? atoi(argv[1]) : 150, ny = nx - 10, nz = nx + 20;
  size_t size = (size_t)nx * ny * nz;
  float *old = malloc(size * 4), *now = malloc(size * 4), *next = calloc(size, 4), *speed = malloc(size * 4);
  for (size_t i = 0; i < size; i++) speed[i] = 0.05f + 0.01f * (i % 5), old[i] = now[i] = (i % 97) * 0.01f;
  for (int t = 0; t < 60; t++) {
    now[AT(nx / 2, ny / 2, nz / 2)] += 1.f / (1 + t);
    advance(nx, ny, nz, old, now, next, speed);
    float *s = old; old = now; now = next; next = s;
  }
  printf("%.9g %.9g\n", now[AT(40, 50, 60)], now[AT(nx / 2, ny / 2, nz / 2 + 3)]);
}
