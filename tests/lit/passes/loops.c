// Each pass changes the nests where it is legal, leaves the others, and keeps the results.
// DEFINE: %{try} = %weftcc --weft-explain %s 2> %t.remarks --weft-passes
// RUN: %{try}=interchange %agrees && FileCheck %s --check-prefix=SWAP < %t.remarks
// RUN: %{try}=reverse %agrees && FileCheck %s --check-prefix=REVERSE < %t.remarks
// RUN: %{try}=tile %agrees && FileCheck %s --check-prefix=TILE < %t.remarks
// RUN: %{try}=skew,tile %agrees && FileCheck %s --check-prefix=SKEW < %t.remarks
// RUN: %{try}=distribute %agrees && FileCheck %s --check-prefix=SPLIT < %t.remarks
// RUN: %{try}=fuse %agrees && FileCheck %s --check-prefix=FUSE < %t.remarks
// RUN: %{try}=unroll-and-jam %agrees && FileCheck %s --check-prefix=JAM < %t.remarks
#include <stdio.h>
enum { N = 75 };
static unsigned a[N][N], b[N][N];
static volatile int size = N;

int main(void) {
  int n = size;
  // SWAP: loops.c:[[@LINE+4]]:3: remark: serial: interchanged
  // REVERSE: loops.c:[[@LINE+3]]:3: remark: serial: reversed
  // TILE: loops.c:[[@LINE+2]]:3: remark: serial: tiled
  // JAM: loops.c:[[@LINE+1]]:3: remark: serial: unrolled and jammed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < N; j++) a[i][j] = i * 31 + j;
  // SWAP: loops.c:[[@LINE+1]]:3: remark: serial: interchanged
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) b[i][j] = a[j][i];
  // SWAP: loops.c:[[@LINE+5]]:3: remark: serial: flow dependence: 'a[i - 1][j + 1]' on line [[@LINE+6]] reads
  // REVERSE: loops.c:[[@LINE+4]]:3: remark: serial: flow dependence: 'a[i - 1][j + 1]'
  // TILE: loops.c:[[@LINE+3]]:3: remark: serial: flow dependence: 'a[i - 1][j + 1]'
  // SKEW: loops.c:[[@LINE+2]]:3: remark: serial: skewed; tiled
  // JAM: loops.c:[[@LINE+1]]:3: remark: serial: it cannot be unrolled and jammed
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++) a[i][j] += 3 * a[i - 1][j + 1];
  // SPLIT: loops.c:[[@LINE+2]]:3: remark: serial: distributed
  // FUSE: loops.c:[[@LINE+2]]:5: remark: serial: fused with the next loop
  for (int i = 1; i < n; i++) {
    for (int j = 0; j < n; j++) b[i][j] += a[i - 1][j];
    for (int j = 0; j < n; j++) a[i][j] ^= j;
  }
  // SPLIT: loops.c:[[@LINE+2]]:3: remark: serial: flow dependence: 'a[i - 1][j]'
  // FUSE: loops.c:[[@LINE+2]]:5: remark: serial: anti dependence: once they are fused
  for (int i = 1; i < n; i++) {
    for (int j = 0; j < n - 1; j++) b[i][j] += a[i - 1][j];
    for (int j = 0; j < n - 1; j++) a[i][j] += b[i][j + 1];
  }
  unsigned hash = 0;
  for (int i = 0; i < N * N; i++) hash = hash * 33 + a[i / N][i % N] + 7 * b[i / N][i % N];
  printf("%u\n", hash);
  return 0;
}
