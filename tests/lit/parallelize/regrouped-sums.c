// Under -ffast-math a sum is regrouped, but in the same way for any number of threads.
// RUN: %weftcc -O3 -ffast-math --weft-explain %s -o %t 2>&1 | FileCheck %s
// RUN: OMP_NUM_THREADS=1 %t > %t.1 && OMP_NUM_THREADS=2 %t | diff %t.1 - && OMP_NUM_THREADS=7 %t | diff %t.1 -
#include <stdio.h>
static float x[3000][3000], columns[3000];
static volatile int size = 3000;

int main(void) {
  int n = size;
  float sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[i][j] = 1.0f / (1 + (i * j) % 1013);
  // CHECK: [[@LINE+1]]:3: remark: parallel: reduces 'sum'
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += x[i][j];
  // CHECK: [[@LINE+1]]:{{[0-9]+}}: remark: parallel
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) columns[j] += x[i][j];
  printf("%a %a\n", sum, columns[77]);
  return 0;
}
