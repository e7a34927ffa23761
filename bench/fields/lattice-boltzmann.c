/* D2Q9 flow past a cylinder. */
#include <stdio.h>
#include <stdlib.h>
#define Q 9
static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int back[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double w[Q] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};
typedef struct { int nx, ny; double omega, *f, *g; unsigned char *solid; } Lattice;
static double equilibrium(int q, double rho, double ux, double uy) {
  double cu = 3 * (cx[q] * ux + cy[q] * uy);
  return w[q] * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}
static void step(Lattice *l) {
  int nx = l->nx, ny = l->ny;
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++) {
      double in[Q], rho = 0, ux = 0, uy = 0;
      for (int q = 0; q < Q; q++) {
        int sx = (x - cx[q] + nx) % nx, sy = (y - cy[q] + ny) % ny;
        in[q] = l->f[(q * ny + sy) * nx + sx];
        rho += in[q]; ux += cx[q] * in[q]; uy += cy[q] * in[q];
      }
      ux /= rho; uy /= rho;
      for (int q = 0; q < Q; q++)
        l->g[(q * ny + y) * nx + x] = l->solid[y * nx + x] ? in[back[q]] : in[q] + l->omega * (equilibrium(q, rho, ux, uy) - in[q]);
    }
  double *t = l->f; l->f = l->g; l->g = t;
}
int main(int argc, char **argv) {
  int nx = argc > 1 ? atoi(argv[1]) : 400, ny = nx / 3;
  Lattice l = {nx, ny, 1.7, malloc(sizeof(double) * Q * nx * ny), malloc(sizeof(double) * Q * nx * ny), malloc(nx * ny)};
  for (int y = 0; y < ny; y++) for (int x = 0; x < nx; x++) {
    l.solid[y * nx + x] = (x - 80) * (x - 80) + (y - 60) * (y - 60) < 200;
    for (int q = 0; q < Q; q++) l.f[(q * ny + y) * nx + x] = equilibrium(q, 1, 0.05, 0);
  }
  for (int t = 0; t < 400; t++) step(&l);
  double sum = 0;
  for (int i = 0; i < nx * ny; i++) sum += l.f[nx * ny + i] * (i % 7);
  printf("%.17g\n", sum);
}
