/* Hazard: OpenMP pragmas that are wrong, and asleep without -fopenmp, must stay asleep. */
#include <stdio.h>
static volatile int size = 2000000;
static unsigned a[2000000];
static unsigned long long digest(const void *p, size_t len) {
  unsigned long long h = 88172645463325252ULL;
  for (size_t k = 0; k < len; k++) h = (h ^ ((const unsigned char *)p)[k]) * 1099511628211ULL;
  return h;
}
int main(void) {
  int n = size;
  for (int i = 0; i < n; i++) a[i] = (unsigned)i * 2654435761u % 1009u;
#pragma omp parallel for
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
#pragma omp simd
  for (int i = 1; i < n; i++) a[i] ^= a[i - 1] >> 1;
#pragma omp parallel
  puts("once");
  printf("%llx\n", digest(a, sizeof a));
  return 0;
}
