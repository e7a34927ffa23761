// What ordinary programs have in their loops: jumps, tracing, assertions, allocations, tiles by hand.
// RUN: %weftcc %s %agrees
// RUN: %weftcc -O2 --weft-explain -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %weftcc --weft-schedule=reverse %s %agrees
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { N = 600 };
double a[N][N], b[N][N];
int verbose;

static double weighted(double x, int k) {
  static const double weights[3] = {0.25, 0.5, 0.125};
  return x * weights[k % 3];
}

void jumps(int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      if (b[i][j] > 7) goto next_row;
      a[i][j] += weighted(b[i][j], j);
    }
    a[i][0] = -1;
  next_row:;
  }
}

void entered(int n, int i) {
  if (i > 0) goto inside;
  // CHECK: [[@LINE+1]]:3: remark: serial: a jump leads into it
  for (i = 0; i < n; i++) {
    a[i][0] = 1;
  inside:
    a[i][1] /= 3;
  }
}

void traced(int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: {{.*}}unless it reaches {{.*}}:[[@LINE+3]], where it calls 'printf'
  for (int i = 0; i < n; i++) {
    assert(i < N);
    if (verbose) printf("row %d\n", i);
    for (int j = 0; j < n; j++) a[i][j] = a[i][j] / 3 + b[i][j];
  }
}

void sometimes_traced(int n) {
  // CHECK: [[@LINE+1]]:3: remark: serial: it calls 'printf'
  for (int i = 0; i < n; i++) {
    if (i == 5) printf("row %d\n", i);
    for (int j = 0; j < n; j++) a[i][j] /= 3;
  }
}

void allocates(int n, long length) {
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) {
    double *row = calloc(length, sizeof *row);
    if (!row) exit(1);
    for (int j = 1; j < n; j++) row[j] = row[j - 1] / 2 + b[i][j];
    for (int j = 0; j < n; j++) a[i][j] += row[n - 1 - j];
    free(row);
  }
}

double *kept[N];
void keeps(int n) {
  // CHECK: [[@LINE+1]]:3: remark: serial: it calls 'malloc' for memory that may outlive
  for (int i = 0; i < n; i++) {
    double *row = malloc(n * sizeof *row);
    for (int j = 0; j < n; j++) row[j] = b[i][j] / 3;
    kept[i] = row;
  }
}

void tiled(int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (int tile = 0; tile < n; tile += 32) {
    int end = MIN(tile + 32, n);
    for (int i = tile; i < end; i++)
      for (int j = 0; j < n; j++) a[i][j] = a[i][j] / 7 + 1;
  }
}

void sweep(int n) {
  double t[4];
  // CHECK: [[@LINE+1]]:3: remark: parallel: runs as a pipeline of bands
  for (int i = n - 2; i >= 0; i--)
    for (int j = n - 2; j >= 0; j--) {
      for (int k = 0; k < 4; k++) t[k] = a[i + 1][j] / (k + 2) - a[i][j + 1] / (k + 3);
      a[i][j] = t[0] / 3 + t[1] / 5 + t[2] / 7 + t[3] / 9 + t[0] / (1 + t[1] * t[1]) + t[2] / (1 + t[3] * t[3]) + 1;
    }
}

int main(void) {
  static volatile int size = N;
  int n = size;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = (i * 31 + j * 17) % 1009 / 140.0;
  jumps(n), entered(n, 3), traced(n), sometimes_traced(n), allocates(n, n), allocates(n, 100000);
  keeps(n), tiled(n), sweep(n);
  verbose = 1;
  traced(n);
  double sum = kept[7][9];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum = sum * 0.999 + a[i][j];
  printf("%a\n", sum);
  return 0;
}
