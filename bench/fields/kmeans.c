/* Lloyd's k-means clustering. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static unsigned seed = 7;
static double uniform(void) { seed = seed * 1664525u + 1013904223u; return (seed >> 8) / 16777216.0; }
static double distance2(const double *a, const double *b, int dims) {
  double sum = 0;
  for (int d = 0; d < dims; d++) { double diff = a[d] - b[d]; sum += diff * diff; }
  return sum;
}
static int nearest(const double *point, const double *centres, int k, int dims) {
  int best = 0;
  double least = DBL_MAX;
  for (int c = 0; c < k; c++) {
    double dist = distance2(point, centres + c * dims, dims);
    if (dist < least) { least = dist; best = c; }
  }
  return best;
}
int main(int argc, char **argv) {
  int n = 60000, dims = argc > 1 ? atoi(argv[1]) : 16, k = 48;
  double *points = malloc(sizeof(double) * n * dims), *centres = malloc(sizeof(double) * k * dims);
  int *label = calloc(n, sizeof(int)), *count = malloc(k * sizeof(int));
  for (int i = 0; i < n * dims; i++) points[i] = uniform();
  memcpy(centres, points, sizeof(double) * k * dims);
  for (int round = 0; round < 25; round++) {
    int moved = 0;
    for (int i = 0; i < n; i++) {
      int c = nearest(points + i * dims, centres, k, dims);
      if (c != label[i]) { label[i] = c; moved++; }
    }
    memset(centres, 0, sizeof(double) * k * dims);
    memset(count, 0, k * sizeof(int));
    for (int i = 0; i < n; i++) {
      count[label[i]]++;
      for (int d = 0; d < dims; d++) centres[label[i] * dims + d] += points[i * dims + d];
    }
    for (int c = 0; c < k; c++)
      for (int d = 0; d < dims; d++) if (count[c]) centres[c * dims + d] /= count[c];
    if (round % 8 == 0) printf("%d moved\n", moved);
  }
  printf("%.17g\n", centres[5]);
}
