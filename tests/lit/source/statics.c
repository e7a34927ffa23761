// A static variable is one object, wherever it is declared: it carries values between iterations.
// RUN: weft translate %s -p reverse,interchange,distribute,tile -o %t.c
// RUN: FileCheck %s < %t.c

unsigned sums[64][64], terms[64][64];

// CHECK:      {{^}}void running_sum
// CHECK-NEXT: for (int row = 0; row < 64; row++) {
// CHECK-NEXT: for (int column = 0; column < 64; column++) {
void running_sum(void) {
  for (int row = 0; row < 64; row++) {
    for (int column = 0; column < 64; column++) {
      static unsigned sum = 4;
      sum += terms[row][column];
      sums[row][column] = sum;
    }
  }
}

// CHECK:      {{^}}void fresh_sum
// CHECK-NEXT: for (int row = 63; row >= 0; row--) {
void fresh_sum(void) {
  for (int row = 0; row < 64; row++) {
    unsigned sum = 4;
    sum += terms[row][0];
    sums[row][0] = sum;
  }
}
