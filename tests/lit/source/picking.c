// Options and pragmas pick code, and an illegal request names its dependence.
// RUN: weft translate %s -p unroll | grep -v // | FileCheck %s --check-prefix=PRAGMA
// RUN: weft translate %s -p reverse:label=second | grep -v // | FileCheck %s --check-prefix=LABEL
// RUN: weft translate %s -p reverse:line=21 | grep -v // | FileCheck %s --check-prefix=LINE
// RUN: rm -f %t.c && not weft translate %s -p reverse:line=26 -o %t.c 2>&1 | FileCheck %s --check-prefix=FLOW
// RUN: not test -e %t.c
// RUN: not weft translate %s -p interchange:function=wave 2>&1 | FileCheck %s --check-prefix=WAVE
// RUN: not weft translate %s -p distribute:function=typed 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not weft translate %s -p tile:line=3 2>&1 | FileCheck %s --check-prefix=NOWHERE
// RUN: not weft translate %s -p tile:function=absent 2>&1 | FileCheck %s --check-prefix=NOBODY
// RUN: weft translate %s -p reverse:function=far | grep -v // | FileCheck %s --check-prefix=FAR
// RUN: weft translate %s -p eliminate-dead-code | grep -v // | FileCheck %s --check-prefix=DEAD
enum { N = 40 };
int a[N], b[N], grid[N][N];

void three(void) {
#pragma weft unroll factor=2
  for (int i = 0; i < N; i++) a[i] = i;
second:
  for (int j = 0; j < N; j++) b[j] = 2 * j;
  for (int k = 0; k < N; k++) b[k] += a[k];
  if (a[0]) goto second;
}

void scan(void) {
  for (int i = 1; i < N; i++) a[i] += a[i - 1];
}

void wave(void) {
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N - 1; j++) grid[i][j] = grid[i - 1][j + 1];
}

void typed(int n) {
  for (int i = 0; i < N; i++) {
    typedef int row[n + i];
    a[i] = sizeof(row);
  }
}

static int half(int size) { return size - 20; }

static void far(int distance, int count) {
  for (int i = 0; i < count; i++) a[i + distance] = a[i];
  if (distance < count) b[0] = 7;
}

void caller(void) {
  typedef long unused;
  int count = half(40);
  far(20, count);
  far(count + 5, 10);
}

// PRAGMA-NOT: pragma
// PRAGMA:     for (; i < N - 1; i += 2) {
// PRAGMA:     for (int j = 0; j < N; j++) b[j] = 2 * j;
// LABEL:      for (int i = 0; i < N; i++)
// LABEL:      for (int j = N - 1; j >= 0; j--) b[j] = 2 * j;
// LABEL-NEXT: for (int k = 0; k < N; k++)
// LINE:       for (int j = 0; j < N; j++)
// LINE-NEXT:  for (int k = N - 1; k >= 0; k--) b[k] += a[k];
// FLOW: picking.c:26:3: error: 'reverse' is refused here: flow dependence: 'a[i - 1]' on line 26 reads what 'a[i]' on line 26 wrote 1 iteration earlier
// WAVE: picking.c:30:3: error: 'interchange' is refused here: flow dependence: 'grid[i - 1][j + 1]'
// TYPE: error: 'distribute' is refused here: {{.*}} dependence: line 37 uses the {{.*}}, which line 36 declares
// NOWHERE: no loop starts on line 3
// NOBODY: no function named 'absent'
// FAR: for (int i = count - 1; i >= 0; i--) a[i + distance] = a[i];
// DEAD:     a[i + distance] = a[i];
// DEAD-NOT: b[0] = 7
// DEAD-NOT: typedef long
// DEAD:     int count = half(40);
