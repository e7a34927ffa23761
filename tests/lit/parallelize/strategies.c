// Each strategy applies to the kind of nest that it is for, and keeps every bit.
// RUN: %weftcc --weft-explain %s 2> %t.remarks %agrees && FileCheck %s < %t.remarks
// RUN: %weftcc -march=native %s %agrees
// RUN: %weftcc --weft-schedule=reverse %s %agrees
#include <math.h>
#include <stdio.h>
#include <string.h>
enum { N = 421 };
static double a[N][N], b[N][N], c[N][N], v[N];
static int d[N][N], e[N][N];
static volatile int size = N;

int main(void) {
  int n = size;
  // CHECK: [[@LINE+2]]:5: remark: parallel: interchanged for locality
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = 1.0 / (1 + i + 2 * j) + (i == j), d[i][j] = (i * 7 + j * j) % 97 + 1;
  // CHECK: [[@LINE+1]]:3: remark: parallel: tiled
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = a[j][i] / 3;
  // CHECK: [[@LINE+1]]:3: remark: parallel: runs in register blocks
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = j; k < n; k++) sum += (a[i][k] - b[j][k]) * (a[i][k] - b[j][k]);
      c[i][j] = sqrt(sum);
    }
  // CHECK: [[@LINE+2]]:5: remark: parallel: runs in register blocks
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) e[i][j] = e[i][j] > d[i][k] + d[k][j] ? e[i][j] : d[i][k] + d[k][j];
  // CHECK: [[@LINE+1]]:3: remark: parallel: tiled, with most tiles in register blocks
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
    }
  // CHECK: [[@LINE+2]]:5: remark: parallel: split around the iteration
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] = d[i][j] < d[i][k] + d[k][j] ? d[i][j] : d[i][k] + d[k][j];
  // CHECK: [[@LINE+1]]:3: remark: parallel: tiled
  for (int t = 0; t < 40; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = (b[i - 1][j + 1] + b[i][j - 1] + b[i + 1][j]) / 3;
  // CHECK: [[@LINE+1]]:3: remark: parallel: unrolled and jammed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) v[i] += a[i][j];
  // CHECK: [[@LINE+1]]:3: remark: parallel: cut into strips
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += c[i][j];
    v[j] += sum;
  }
  // CHECK: [[@LINE+2]]:5: remark: serial: iterations run as vector lanes
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double x = c[i][j] + 1;
      while (x < 50) x = x * x + 0.5;
      c[i][j] = x;
    }
  double total = 0, peak = 0;
  int where = -1;
  // CHECK: [[@LINE+1]]:3: remark: parallel: distributed
  for (int i = 0; i < n * n; i++) total += sin(i) * cos(0.5 * i);
  // CHECK: [[@LINE+1]]:3: remark: parallel: reduces 'peak'; reduces 'where'
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (c[i][j] > peak) peak = c[i][j], where = i * n + j;

  unsigned long long hash = 0, bits;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double all = a[i][j] + b[i][j] + c[i][j] + d[i][j] + e[i][j] + v[i];
      memcpy(&bits, &all, sizeof bits);
      hash = hash * 1099511628211u + bits;
    }
  printf("%llx %a %a %d\n", hash, total, peak, where);
  return 0;
}
