#include "scale.h"

#include <assert.h>
const char *where(void) { return __FILE__; }
int scale(double *a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] * FACTOR / (i + 1);
  return __LINE__;
}
