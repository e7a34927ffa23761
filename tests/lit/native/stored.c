// Quadruples are nodes: they go through a file and come out as a working program.
// RUN: weft opt %s -p lower,verify -o %t.wir && weft opt %t.wir | weft opt - -o %t.again.wir
// RUN: cmp %t.wir %t.again.wir
// RUN: weft print %t.wir | FileCheck %s --check-prefix=IR
// RUN: weft print %t.wir --as=assembly -o %t.s && gcc %t.s -o %t && %t | FileCheck %s
// IR: Quadruple(op: Multiply
// CHECK: second 12

// Dependence analysis tells the loads and stores that even and odd elements are apart, and so the
// scheduler takes the second load past the first store.
// RUN: weft print %s --as=quads --function scale -- --target=mipsel-linux-gnu | FileCheck %s --check-prefix=FACTS
// FACTS: ] := {{.*}} (array [[A:[0-9]+]], part 1)
// FACTS: := [{{.*}}+4] (array [[A]], part 3)
// RUN: %weftcc -O1 --weft-backend=native --target=mipsel-linux-gnu -S %s -o - | FileCheck %s --check-prefix=ORDER
// ORDER:     scale:
// ORDER:     lw
// ORDER-NOT: sw
// ORDER:     lw
// ORDER:     .end scale

// RUN: weft print %t.wir | sed 's/result: 3,/result: 9999,/' | not weft print - --as=assembly 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: a quadruple names a register, symbol or label that is not there
int printf(const char*, ...);

void scale(int* a, int n, int k) {
  for (int i = 0; i < n; i++) {
    a[2 * i] = a[2 * i] * k;
    a[2 * i + 1] = a[2 * i + 1] * k;
  }
}

int main(void) {
  static const char* names[] = {"first", "second"};
  static void* places[] = {&&even, &&odd};
  int a[4] = {1, 2, 3, 4};
  scale(a, 2, 3);
  goto* places[a[0] & 1];
even:
  return 1;
odd:
  printf("%s %d\n", names[a[0] & 1], a[3]);
}
