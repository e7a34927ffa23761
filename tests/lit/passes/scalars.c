// RUN: weft print --as=c -p propagate,fold,propagate,remove-dead-assignments,privatize %s | FileCheck %s
// RUN: %weftcc --weft-passes=propagate,fold,remove-dead-assignments,privatize %s %agrees
#include <stdio.h>

// CHECK-LABEL: int answer(void) {
// CHECK-NEXT: return 42;
int answer(void) {
  int i = 10, j = 1;
  int k = 2 * (2 * i + j);
  return k;
}

// CHECK-LABEL: int reached(int *p) {
// CHECK: return x;
int reached(int *p) {
  int x = 1;
  p = &x;
  *p += 1;
  return x;
}

// CHECK-LABEL: double squares(double *a, int n) {
// CHECK: for (
// CHECK-NEXT: double t{{.*}} = a[i];
// CHECK-NEXT: last = t
double squares(double *a, int n) {
  double t, last = 0;
  for (int i = 0; i < n; i++) {
    t = a[i];
    last = t * t;
  }
  return last;
}

int main(void) {
  double a[] = {1, 2, 3};
  printf("%d %d %g\n", answer(), reached(0), squares(a, 3));
  return 0;
}
