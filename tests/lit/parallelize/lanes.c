// Iterations as vector lanes, in the shapes that ordinary programs give them.
// RUN: %weftcc -march=native %s %agrees
// RUN: %weftcc --weft-schedule=reverse %s %agrees
// RUN: %weftcc -O2 --weft-explain -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: weft translate --tuned %s -- -O2 | FileCheck %s --check-prefix=CODE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 3001 };
double x[N], y[N], wide[30 * N];
int chosen[N];

// The counter of a loop with 'break' stays one scalar for all lanes.
void search(int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: iterations run as vector lanes
  for (int i = 0; i < n; i++) {
    double best = -1e9;
    for (int k = 0; k < n; k++) {
      double left = x[i] - 0.001 * k;
      if (left <= 0) break;
      // CODE: splat(x[k])
      double value = x[k] - 1 / left;
      if (value > best) best = value, chosen[i] = k;
    }
    y[i] = best;
  }
}

void interpolate(int n, float *restrict out, const float *restrict table) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: iterations run as vector lanes
  for (int i = 0; i < n; i++) {
    float where = sqrtf(i * 3.5f) * 40 - 300;
    int k = (int)where;
    // CODE: _gather(
    if (k >= 0 && k < N - 1) out[i] += (k + 1 - where) * table[k] + (where - k) * table[k + 1];
  }
}

// A branch that is decided early leaves a block behind.
void decided(int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: iterations run as vector lanes
  for (int i = 0; i < n; i++) {
    if (x[i % N] > 1) {
      if (N > 10) {
        wide[i] += x[1] * i / 3 + wide[i] / 7;
      }
    }
  }
}

void correlate(int n, int lags) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: iterations run as vector lanes
  for (int lag = 0; lag < lags; lag++) {
    double sum = 0;
    for (int i = lag; i < n; i++) sum += x[i] * x[i - lag];
    y[lag] += sum;
  }
}

static double warp(const double *a, const double *b, int n) {
  double *old = malloc(n * sizeof *old), *new = malloc(n * sizeof *new);
  for (int j = 0; j < n; j++) old[j] = j;
  for (int i = 0; i < n; i++) {
    new[0] = i;
    for (int j = 1; j < n; j++) new[j] = a[i] * b[j] + (old[j] < new[j - 1] ? old[j] : new[j - 1]);
    double *spare = old;
    old = new, new = spare;
  }
  double result = old[n - 1];
  free(old), free(new);
  return result;
}

void swapped(int count, int n) {
  // CHECK: [[@LINE+1]]:3: remark: parallel: iterations run as vector lanes
  for (int i = 0; i < count; i++) y[i] += warp(x + i, x, n);
}

double scratch(int count, int n) {
  double *v = malloc(n * sizeof *v), total = 0;
  // CHECK: [[@LINE+1]]:3: remark: parallel: gives each iteration its own 'v'; {{.*}}vector lanes
  for (int t = 0; t < count; t++) {
    double size = 0;
    for (int i = 0; i < n; i++) {
      double s = x[t + i];
      for (int k = 0; k < i; k++) s -= 0.01 * x[k] * v[k];
      v[i] = s;
      size += s * s;
    }
    total += size;
  }
  free(v);
  return total;
}

int main(void) {
  static float out[20 * N], table[N];
  for (int i = 0; i < N; i++) table[i] = x[i] = i * 37 % 101 / 40.0;
  search(N), interpolate(20 * N, out, table), correlate(N, 77), swapped(101, 45), swapped(50, 46);
  decided(30 * N);
  double check = scratch(203, 61) + wide[77] + wide[30 * N - 1];
  for (int i = 0; i < N; i++) check = check / 2 + y[i] + chosen[i] + out[7 * i];
  printf("%a %a\n", check, y[5] + y[40] + out[999]);
}
