// RUN: weft opt %s -p fold | grep 'LargeConstant.*"-1267650600228229401496703205373"'
// RUN: %weftcc --weft-passes=fold %s %agrees
#include <stdio.h>
int main(void) {
  __int128 x = 3 - ((__int128)1 << 100);
  unsigned __int128 y = ~(unsigned __int128)0 / 7 % ((unsigned __int128)1 << 90);
  printf("%lx %lx %lx %lx\n", (long)(x >> 64), (long)x, (long)(y >> 64), (long)y);
}
