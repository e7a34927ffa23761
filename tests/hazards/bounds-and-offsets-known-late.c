/* Hazard: one loop computes the lengths that its scratch space depends on, and another writes
   through a pointer that turns out to lead over the element that it keeps reading. */
#include <stdio.h>
#include <stdlib.h>
static volatile int size = 3000, zero = 0;
static int lengths[3000], a[1000000];
static double out[3000];
void spread(int *v, const int *offset, int n) {
  for (int i = 0; i < n; i++) {
    int *p = v + *offset;
    p[i] = v[500000] % 1009 + i % 7;
  }
}
int main(void) {
  int n = size, offset = zero;
  double *scratch = malloc(1000 * sizeof *scratch);
  for (int i = 0; i < n; i++) {
    lengths[i] = 1 + i * 37 % 900;
    for (int k = 0; k < lengths[i]; k++) scratch[k] = 1.0 / (i + k + 1);
    for (int k = 0; k < lengths[i]; k++) out[i] += scratch[k];
  }
  free(scratch);
  a[500000] = 77;
  spread(a, &offset, 1000000);
  printf("%a %d %d\n", out[n - 1], a[9], a[999999]);
  return 0;
}
