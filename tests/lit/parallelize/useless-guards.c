// Nothing is known of k, so a guard that it is not negative would pass only when no row is run.
// RUN: weft translate --tuned %s -- -O2 | FileCheck %s
// CHECK: if ((unsigned int)k{{[_0-9]*}} < limit) {
void sums(int rows, unsigned limit, const int* restrict starts, double* restrict y) {
  for (int row = 0; row < rows; row++) {
    double sum = 0;
    for (int k = starts[row], end = starts[row + 1]; k < end; k++)
      if ((unsigned)k < limit) sum += 1.0 / (k + 0.5);
    y[row] = sum;
  }
}
