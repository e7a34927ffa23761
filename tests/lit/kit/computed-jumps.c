// Two jumps to two labels are drawn through one vertex, which has the only two edges to them.
// RUN: weft print %s --as=cfg --format=dot > %t.dot
// RUN: grep 'computed jump' %t.dot | count 1
// RUN: grep -e '->' %t.dot | count 6
void spin(int at) {
  static void* next[] = {&&even, &&odd};
even:
  goto* next[at++ % 2];
odd:
  goto* next[at-- % 2];
}
