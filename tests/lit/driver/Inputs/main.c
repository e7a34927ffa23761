#include <stdio.h>

#include "scale.h"
static double a[3000000] = {1, 8};
int main(void) {
  int line = scale(a, 3000000);
  printf("%s:%d %g\n", where(), line, a[1]);
  return 0;
}
