// Counted loops are found however they are written.
// RUN: %weftcc --weft-explain %s 2> %t.remarks %agrees && FileCheck %s < %t.remarks
// RUN: %weftcc --weft-schedule=reverse %s %agrees
#include <stddef.h>
#include <stdio.h>
static unsigned a[1000000];
static volatile int size = 1000000;
int counter;

int main(void) {
  int n = size, i = 0;
  // CHECK: [[@LINE+1]]:3: remark: parallel
  while (i < n) a[i] = i % 977, i++;
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (size_t k = 0; k != (size_t)n; ++k) a[k] += a[k] % 13;
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (unsigned *p = a, *end = a + n; p < end; p += 2) *p += *p % 11;
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (size_t k = n; k-- > 0;) a[k] += k % 7;
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (unsigned k = 3; k + 2 <= (unsigned)n; k += 3) a[k] += a[k] % 5;
  unsigned *p = a;
  int left = n;
  // CHECK: [[@LINE+1]]:3: remark: parallel
  while (left--) *p++ += 3 % (left + 2);
  i = 0;
  // CHECK: [[@LINE+1]]:3: remark: parallel
  do a[i] += a[i] % 3; while (++i < n);
  // CHECK: [[@LINE+1]]:3: remark: parallel
  for (counter = n - 1; counter >= 0; counter--) a[counter] += a[counter] % 19;
  unsigned hash = 0;
  // CHECK: [[@LINE+1]]:3: remark: serial: 'hash' carries a value
  for (int k = 0; k < n; k++) hash = hash * 33 + a[k];
  printf("%u %d %d %d %td\n", hash, i, left, counter, p - a);
  return 0;
}
