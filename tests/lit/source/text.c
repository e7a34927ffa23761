// What did not change keeps its names, comments, macros and layout, however the file was saved.
// DEFINE: %{all} = inline,forward-substitute,hoist-invariants,scalarize,distribute,unroll:factor=2
// RUN: weft translate %s -p none | cmp - %s
// RUN: weft translate %s -p %{all} -o %t.c && grep -v '^//' %t.c | FileCheck %s
// RUN: gcc -std=c99 -Wall -Wextra -Werror %t.c -o %t && gcc %s -o %t.old && %t.old > %t.expected && %t | diff %t.expected -
// RUN: (printf '\357\273\277/* caf\351 */\r\n'; sed 's/$/\r/' %s) > '%t dos.c'
// RUN: weft translate '%t dos.c' -p %{all} -o %t.dos.c && not grep -av $'\r$' %t.dos.c
// RUN: tail -n +2 %t.dos.c | tr -d '\r' | diff %t.c -
// RUN: %weftcc --weft-passes=%{all} %s %agrees
#include <stdio.h>
#define   LENGTH   30
#define SQUARE(v) ((v) * (v))
typedef double real;
static real x[LENGTH], y[LENGTH], table[LENGTH][LENGTH];

static real damp(real v) {
	if (v > 9)	/* saturated */
		return 9;
	return v / 2;
}

int main(void) {
	volatile int seed = 3;
	int gain = seed;
	/* Fill both. */
	for (int i = 0;  i < LENGTH;  i++) {
		x[i] = SQUARE(i);   // squares

		/* Rows are flat. */
		for (int j = 0; j < LENGTH; j++)
			y[i] += table[i][j] + (gain * 2);
	}
#ifdef TRACE
	printf("%d\n", gain);
#endif
	real last = damp(x[LENGTH - 1]);
	printf("%g %g\n", last, y[4]);
	return 0;
}
// CHECK:      #define   LENGTH   30
// CHECK-NOT:  damp(
// CHECK:      int invariant = gain * 2;
// CHECK:      /* Fill both. */
// CHECK:      x[i] = SQUARE(i);   // squares
// CHECK-NEXT: x[i + 1] = SQUARE((i + 1));
// CHECK:      /* Rows are flat. */
// CHECK:      y_value += table[i][j] + invariant;
// CHECK:      #ifdef TRACE
// CHECK-NEXT: printf("%d\n", gain);
// CHECK:      /* saturated */
// CHECK:      printf("%g %g\n", damp_result, y[4]);
