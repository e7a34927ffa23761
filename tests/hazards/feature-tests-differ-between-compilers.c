/* Hazard: __has_builtin and its kin choose a loop body, and Clang would answer differently. */
#include <stdio.h>
#include <stddef.h>
static volatile int size = 1500000;
static unsigned a[1500000];
static unsigned long long digest(const void *p, size_t len) {
  unsigned long long h = 88172645463325252ULL;
  for (size_t k = 0; k < len; k++) h = (h ^ ((const unsigned char *)p)[k]) * 1099511628211ULL;
  return h;
}
int main(void) {
  int n = size;
  for (int i = 0; i < n; i++) {
    a[i] = (unsigned)i % 1009u;
#if __has_builtin(__builtin_rotateleft32)
    a[i] += 1;
#endif
#if __has_attribute(noipa)
    a[i] += 20;
#endif
#ifdef __has_warning
    a[i] += 300;
#endif
#if __has_builtin(__builtin_has_attribute)
    a[i] += 4000;
#endif
  }
  printf("%llx\n", digest(a, sizeof a));
  return 0;
}
