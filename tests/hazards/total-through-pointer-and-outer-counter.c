/* Hazard: a total is kept through a pointer, in a loop whose counter starts and ends outside it. */
#include <stdio.h>
static volatile int size = 1000000, start = 2;
static unsigned a[1000000];
int add_up(unsigned long *totals, int i, int n) {
  const int slot = i;
  while (i < n) totals[slot] += a[i] % 1009u, ++i;
  return i;
}
int main(void) {
  int n = size;
  unsigned long totals[3] = {0, 0, 5};
  for (int i = 0; i < n; i++) a[i] = (unsigned)i * 2654435761u;
  int end = add_up(totals, start, n);
  printf("%d %lu\n", end, totals[2]);
  return 0;
}
