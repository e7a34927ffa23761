/* Tables of rows, read at subscripts with no known range. Some rows lie inside others. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 400 };
static void smear(double **out, double **in) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) out[i][j] += in[N - 1 - i][(int)sqrt(j * 300.0)] / 3;
}
static void smearFloats(float **out, float **in) {
  for (int i = 0; i < N; i++)
    for (int j = 1; j < N; j++) out[i][j] += in[N - 1 - i][(int)sqrt(j * 300.0)] / 3;
}
static void point(double **place, double *target) { *place = target; }
int main(void) {
  double *a[N], *b[N], check = 0;
  float *c[N], *d[N];
  for (int i = 0; i < N; i++) {
    a[i] = calloc(2 * N, sizeof(double)), d[i] = c[i] = calloc(N, sizeof(float));
    point(&b[i], a[i] + 5);
    for (int j = 0; j < N; j++) c[i][j] = a[i][j] = (i + j) % 7;
  }
  smear(a, b), smearFloats(c, d);
  for (int i = 0; i < N * N; i++) check += (a[i / N][i % N] + c[i / N][i % N]) * (i % 5);
  printf("%a\n", check);
}
