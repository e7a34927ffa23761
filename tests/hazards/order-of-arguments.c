/* Hazard: C leaves the order of calls in one expression to the compiler, and the host's counts. */
#include <stdio.h>
static volatile int size = 1000000;
static unsigned a[1000000], state[1000000];
static unsigned long long digest(const void *p, size_t len) {
  unsigned long long h = 88172645463325252ULL;
  for (size_t k = 0; k < len; k++) h = (h ^ ((const unsigned char *)p)[k]) * 1099511628211ULL;
  return h;
}
static unsigned next(unsigned *s) { return *s = *s * 1664525u + 1013904223u; }
static unsigned mix(unsigned x, unsigned y) { return x * 3u + (y >> 1); }
int main(void) {
  int n = size;
  for (int i = 0; i < n; i++) state[i] = (unsigned)i % 977u;
  for (int i = 0; i < n; i++) a[i] = mix(next(&state[i]), next(&state[i]));
  for (int i = 0; i < n; i++) a[i] += state[i] - next(&state[i]);
  printf("%llx\n", digest(a, sizeof a));
  return 0;
}
