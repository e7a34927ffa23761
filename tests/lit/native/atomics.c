// RUN: %weftcc --weft-backend=native %s %agrees
// RUN: %weftcc --weft-backend=native -O2 -S %s -o - | FileCheck %s
#include <stdio.h>

static short flag;

// CHECK-LABEL: relaxed:
// CHECK-NOT:   mfence
// CHECK:       .size
int relaxed(void) {
  __atomic_store_n(&flag, -3, __ATOMIC_RELAXED);
  return __atomic_load_n(&flag, __ATOMIC_RELAXED);
}

// CHECK-LABEL: ordered:
// CHECK:       mfence
// CHECK:       mov
// CHECK:       mfence
void ordered(long* place) { __atomic_store_n(place, 1L << 40, __ATOMIC_SEQ_CST); }

int main(void) {
  long value = 0;
  ordered(&value);
  __sync_synchronize();
  printf("%d %ld\n", relaxed(), __atomic_load_n(&value, __ATOMIC_ACQUIRE));
}
