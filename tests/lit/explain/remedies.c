// Each obstacle names its cause, and the remedy that comes with it makes the loop parallel.
// RUN: weft explain %s | FileCheck %s
// RUN: weft explain %s -- -DREMEDY -fassociative-math -fno-signed-zeros -fno-trapping-math | FileCheck %s --check-prefix=AFTER
// RUN: weft explain %s --format=json | FileCheck %s --check-prefix=JSON
// RUN: weft explain %s --format=html | FileCheck %s --check-prefix=HTML
// JSON: {"file":"{{.*}}remedies.c","line":[[@LINE+17]],"column":3,"parallel":false,"actions":[],"obstacle":{"reason":"the floating
// HTML: <title>
// HTML-NOT: {{<(script|b) }}
// HTML: /* &lt;script src=x&gt; &lt;b &amp; */
/* <script src=x> <b & */
#ifdef REMEDY
#define OR(before, after) after
#else
#define OR(before, after) before
#endif
#include <stdio.h>

double sum(const double *a, int n) {
  double total = 0;
  // CHECK: [[@LINE+3]]:3: remark: serial: the floating-point sum 'total' must keep its order
  // CHECK: note: compile with -fassociative-math
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

void smooth(double *a, double *b, int n) {
  // CHECK: [[@LINE+3]]:3: remark: serial: 'a[i - 2]' on line [[@LINE+3]] reads what 'a[i]' on line [[@LINE+3]] wrote 2 iterations earlier
  // CHECK: note: write the results to a separate array
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 2; i < n; i++) OR(a, b)[i] = a[i - 2] / 3;
}

void gather(double *OR(, restrict) a, const double *b, const int *at, int n) {
  // CHECK: [[@LINE+3]]:3: remark: serial: 'b' may overlap 'a'
  // CHECK: note: declare the pointers 'restrict'
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) a[i] = b[at[i]];
}

void scatter(double *a, const int *at, int n) {
  // CHECK: [[@LINE+6]]:3: remark: serial: 'a[at[i]]' on line [[@LINE+6]] may overwrite
  // CHECK: note: {{.*}}put '#pragma weft independent'
  // AFTER: [[@LINE+4]]:3: remark: parallel
#ifdef REMEDY
#pragma weft independent
#endif
  for (int i = 0; i < n; i++) a[at[i]] = i;
}

OR(double unseen(double x);, static inline double unseen(double x) { return x / 3; })
void call(double *a, int n) {
  // CHECK: [[@LINE+3]]:3: remark: serial: it calls 'unseen', which has effects that Weft cannot see
  // CHECK: note: define the function in this file
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) a[i] = unseen(a[i]);
}

void print(double *a, int n) {
  // CHECK: [[@LINE+3]]:3: remark: serial: it calls 'printf', which does input or output
  // CHECK: note: move the call into a loop of its own
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) { a[i] /= 3; OR(printf("%g", a[i]);, ) }
}

static double third(double x) { OR(static, ) double t; t = x / 3; return t; }
void stateful(double *a, int n) {
  // CHECK: [[@LINE+3]]:3: remark: serial: it calls 'third', which keeps 't' from one call to the next
  // CHECK: note: make 't' automatic
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) a[i] = third(a[i]);
}

void indirect(double *a, int n, double (*f)(double)) {
  // CHECK: [[@LINE+3]]:3: remark: serial: it calls through the pointer 'f'
  // CHECK: note: call the function by name
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) a[i] = OR(f, third)(a[i]);
}

void ramp(double *a, int n, double step) {
  double x = 0;
  // CHECK: [[@LINE+3]]:3: remark: serial: 'x' carries a value from one iteration to the next
  // CHECK: note: compute it from the loop's counter
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) { x = OR(x + step, (i + 1) * step); a[i] = x; }
}

volatile double gain;
void amplify(double *a, int n) {
  double copy = gain;
  // CHECK: [[@LINE+3]]:3: remark: serial: 'gain' is volatile or atomic
  // CHECK: note: copy it to an ordinary variable
  // AFTER: [[@LINE+1]]:3: remark: parallel
  for (int i = 0; i < n; i++) a[i] /= OR(gain, copy);
}

void excluded(double *a, int n) {
  // CHECK: remark: serial: '#pragma weft serial' excludes it
  // CHECK: note: remove the pragma
  // AFTER: [[@LINE+4]]:3: remark: parallel
#ifndef REMEDY
#pragma weft serial
#endif
  for (int i = 0; i < n; i++) a[i] /= 3;
}
