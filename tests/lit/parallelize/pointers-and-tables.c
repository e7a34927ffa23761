// Nests whose memory is hard to follow.
// RUN: %weftcc %s %agrees
// RUN: %weftcc --weft-schedule=reverse %s %agrees
// RUN: %weftcc -O2 --weft-explain -c %s -o %t.o 2>&1 | FileCheck %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 700 };
double a[N][N], b[N][N];
struct frame { int width; double *pixels; };

void steps(int count, int n, double *now, double *next) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: tiled
  for (int t = 0; t < count; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] = (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j + 1]) / 3;
    double *spare = now;
    now = next, next = spare;
  }
}

void sweep(int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: runs along its diagonals
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i - 1][j - 1]) / 3 + 1;
}

// Sums along both sides of a matrix are no table to tile.
void margins(int n, double *restrict across, double *restrict down) {
  // CHECK: [[@LINE+1]]:3: remark: serial: unrolled and jammed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) down[j] += a[i][j] * b[0][i], across[i] += a[i][j] * b[1][j];
}

// Each row starts a block of its own, so the subscript needs no range.
static void scatter(float **out, float **in, int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i][j] += in[j][(int)sqrtf(i * j)];
}

// Only a branch reads the record, and the bound is a quotient.
void shifted(const struct frame *from, double *out, int n, int block) {
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n / block; i++)
    for (int j = 0; j < n; j++)
      if (a[i][j] > 3) out[i * n + j] = from->pixels[i * from->width + j] / 3;
}

void medians(int n) {
  double sorted[5];
  // CHECK: [[@LINE+1]]:3: remark: parallel: gives each iteration its own 'sorted'
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 5; k++) sorted[k] = a[k + 9][i];
    for (int k = 1; k < 5; k++) {
      double value = sorted[k];
      int at = k;
      for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
      sorted[at] = value;
    }
    b[0][i] = sorted[2];
  }
}

static float **rows(void) {
  float **table = malloc(N * sizeof *table);
  for (int i = 0; i < N; i++) table[i] = calloc(N, sizeof **table), table[i][i / 2] = i;
  return table;
}

int main(void) {
  float **in = rows(), **out = rows();
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = i % 13;
  steps(7, N, a[0], b[0]), sweep(N), scatter(out, in, N), medians(N);
  shifted(&(struct frame){N, a[0]}, b[1], N, 2);
  double check = 0;
  for (int i = 0; i < N * N; i++) check += a[i / N][i % N] + b[i % N][i / N] * out[i / N][i % N];
  printf("%a %a\n", check, b[0][77] + b[9][9]);
}
