// RUN: weft tour %s -- --target=mipsel-linux-gnu | FileCheck %s
// CHECK-DAG: {{test replacement}}
// CHECK-DAG: {{store forwarding}}
// RUN: %weftcc --weft-backend=native --weft-passes=none %s %agrees
// RUN: %weftcc -O2 --weft-backend=native --weft-passes=none --target=mipsel-linux-gnu %s -o %t.mips
// RUN: qemu-mipsel -L /usr/mipsel-linux-gnu %t.mips | diff %t.expected -
// RUN: %weftcc -O2 --weft-backend=native --weft-passes=none --target=alpha-linux-gnu %s -o %t.alpha
// RUN: qemu-alpha -L /usr/alpha-linux-gnu %t.alpha | diff %t.expected -
#include <stdio.h>
#define APART __attribute__((noinline))

APART int atLeastOnce(const int* p, int i, int n) {
  int sum = 0;
  do sum = 3 * sum + *p++;
  while (++i < n);
  return sum;
}

APART int fromWrapped(const int* p, unsigned i, unsigned n) {
  int sum = 0;
  do sum = 3 * sum + *p--;
  while (++i <= n);
  return sum;
}

APART int stillWanted(const int* p, int n) {
  int i = 0;
  for (; i < n; i++)
    if (*p++ == 4) break;
  return i;
}

APART void throughMemory(int* total, int* other, int n) {
  for (int i = 0; i < n; i++) *total += other[i];
}

int main(void) {
  int a[] = {3, 1, 4, 1, 5, 9, 2, 6};
  for (int n = -1; n < 7; n++) {
    throughMemory(&a[3], a, n);
    printf("%d %d %d %d\n", atLeastOnce(a, 2, n), fromWrapped(a + 7, -1u, n / 2), stillWanted(a, n),
           a[3]);
  }
}
