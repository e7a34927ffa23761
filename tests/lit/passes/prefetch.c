// RUN: weft explain -p prefetch %s | FileCheck %s
// RUN: %weftcc --weft-passes=prefetch %s %agrees
// RUN: %weftcc --weft-passes=prefetch --weft-backend=native %s %agrees
// RUN: %weftcc -O2 --weft-passes=prefetch --weft-backend=native -S %s -o - | grep prefetcht0
#include <stdio.h>
#define N 5003
double a[N + 2], b[N], weights[8], out[N];
int position[N];

int main(void) {
  for (int i = 0; i < N; i++) position[i] = i * 7 % N, a[i] = i;
  // The three reads of `a` share their lines, and `weights[0]` stays put.
  // CHECK: prefetch.c:[[@LINE+1]]:3: remark: serial: prefetches 2 of its accesses
  for (int i = 0; i < N; i++) b[i] = a[i] + a[i + 1] + a[i + 2] * weights[0];
  // CHECK: prefetch.c:[[@LINE+1]]:3: remark: serial: prefetches 3 of its accesses
  for (int i = 0; i < N; i++) out[i] = b[position[i]];
  double sum = 0;
  // CHECK: prefetch.c:[[@LINE+1]]:3: remark: serial: none of its accesses is expected to miss
  for (int i = 0; i < N; i++) sum += 1.0 / (i + 1);
  printf("%a %a %a\n", out[17], out[N - 1], sum);
}
