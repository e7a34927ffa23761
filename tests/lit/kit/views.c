// RUN: weft print %s --as=cfg --function walk | FileCheck %s
// RUN: weft print %s --as=calls | FileCheck %s --check-prefix=CALLS
// RUN: weft print %s --as=deps --format=dot | FileCheck %s --check-prefix=DEPS
// RUN: weft print %s --as=tree --function say -o %t.ps && grep -q '^%%!PS' %t.ps
// RUN: not weft print %s --as=cfg --function nobody 2>&1 | grep "no function named 'nobody'"
// The user's text stays text.
// RUN: weft print %s --as=cfg -o %t.svg && grep -F '&lt;b&gt;&amp;amp;\\N\&quot;' %t.svg
// Every view takes every hazard, before and after tuning.
// RUN: weft opt %root/tests/hazards/[bjm]*.c -p parallelize -o %t.wir
// RUN: for view in tree cfg calls deps; do weft print %t.wir --as=$view --format=dot | gc -n | grep '[1-9]' || exit; done
#include <stdio.h>
void say(void) { puts("<b>&amp;\\N\""); }

// CHECK:      0: entry
// CHECK-NEXT:    -> [[FIRST:[0-9]+]]
// CHECK:      [[FIRST]]: int i = 1;
// CHECK-NEXT:    -> [[TEST:[0-9]+]]
// CHECK-NEXT: [[TEST]]: i < n
// CHECK-NEXT:    -> [[AFTER:[0-9]+]] false
// CHECK:      i++
// CHECK-NEXT:    -> [[TEST]]
// CHECK:      [[AFTER]]: say();
// CHECK:         -> 1
void walk(int n, double *a, void (*then)(void)) {
  for (int i = 1; i < n; i++) {
    if (a[i] < 0) continue;
    // DEPS: v[[S:[0-9]]] -> v[[S]] [label="flow a[i - 1] (1)"
    a[i] += a[i - 1];
  }
  say();
  say();
  then();
}
// CALLS:      [[SAY:[0-9]]]: say
// CALLS:      walk
// CALLS-NEXT:   -> [[SAY]] 2 calls
// CALLS:      (a pointer)
