/* Hazard: a callee's global, type and macro names mean something else where it is called. */
#include <stdio.h>
static volatile int size = 1500000;
static unsigned a[1500000], scale = 3, offset = 5;
typedef unsigned char unit;
static unsigned long long digest(const void *p, size_t len) {
  unsigned long long h = 88172645463325252ULL;
  for (size_t k = 0; k < len; k++) h = (h ^ ((const unsigned char *)p)[k]) * 1099511628211ULL;
  return h;
}
static unsigned scaled(unsigned x) { return x * scale % 1013u; }
static unsigned shifted(unsigned x) { unit low = (unit)x; return low + offset + x % 7u; }
static unsigned late(unsigned x);
#define low 1
#define offset 1000
int main(void) {
  int n = size;
  typedef unsigned long unit;
  unit scale = 11;
  for (int i = 0; i < n; i++) a[i] = scaled((unsigned)i) + (unsigned)scale;
  for (int i = 0; i < n; i++) a[i] += shifted((unsigned)i) + offset + low;
  for (int i = 0; i < n; i++) a[i] += late(a[i]);
  printf("%llx\n", digest(a, sizeof a));
  return 0;
}
static unsigned declared_late = 17;
static unsigned late(unsigned x) { return x % declared_late; }
