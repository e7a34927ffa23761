// RUN: %weftcc --weft-explain %s 2> %t.remarks %agrees && FileCheck %s < %t.remarks
// RUN: %weftcc --weft-schedule=reverse %s %agrees
#include <stdio.h>
#include <stdlib.h>
enum { N = 3000, M = 700 };
static double out[N], work[M + 1];
static int lengths[N], counts[64];
static volatile int size = M;

static double folded(double *scratch, int length, int seed) {
  for (int k = 0; k < length; k++) scratch[k] = 1.0 / (seed + k + 1);
  for (int k = 1; k < length; k++) scratch[k] += scratch[k - 1] / 2;
  return scratch[0] + scratch[length - 1];
}

static void ragged(void) {
  double *scratch = calloc(M + 1, sizeof *scratch);
  // CHECK: [[@LINE+1]]:3: remark: parallel: gives each thread its own 'scratch'
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < lengths[i]; k++) scratch[k] = 1.0 / (i + k + 1);
    for (int k = 1; k < lengths[i]; k++) scratch[0] += scratch[k];
    out[i] += scratch[0];
  }
  free(scratch);
}

int main(void) {
  int m = size;
  // CHECK: [[@LINE+1]]:3: remark: parallel: gives each thread its own 'work'
  for (int i = 0; i < N; i++) out[i] = folded(work, m, i);
  // The last element comes from the previous iteration.
  // CHECK: [[@LINE+1]]:3: remark: serial
  for (int i = 0; i < N; i++) {
    work[0] = work[m - 1] / 3;
    for (int k = 1; k < m; k++) work[k] = work[k - 1] / 2 + i;
  }
  for (int i = 0; i < N; i++) lengths[i] = 1 + i * 37 % M;
  ragged();
  // An empty iteration reads what an earlier one left, so the original must run.
  lengths[N / 2] = 0;
  ragged();
  // CHECK: [[@LINE+1]]:3: remark: parallel: reduces into 'counts'
  for (int i = 0; i < N * m; i++) counts[lengths[i % N] % 61] += i % 3 - 1;
  printf("%a %a %a %a %d\n", out[1], out[N / 2], work[0], work[m - 1], counts[7]);
  return 0;
}
