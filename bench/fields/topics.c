/* Non-negative matrix factorization by multiplicative updates. */
#include <stdio.h>
#include <stdlib.h>
typedef struct { size_t rows, cols; double *at; } Matrix;
#define M(m, i, j) ((m).at[(i) * (m).cols + (j)])
static Matrix make(size_t rows, size_t cols, int seed) {
  Matrix m = {rows, cols, malloc(rows * cols * sizeof(double))};
  for (size_t i = 0; i < rows * cols; i++) m.at[i] = 0.1 + (i * seed % 97) / 97.0;
  return m;
}
static void ratio(Matrix r, Matrix v, Matrix w, Matrix h) {
  for (size_t i = 0; i < v.rows; i++)
    for (size_t j = 0; j < v.cols; j++) {
      double guess = 1e-9;
      for (size_t k = 0; k < w.cols; k++) guess += M(w, i, k) * M(h, k, j);
      M(r, i, j) = M(v, i, j) / guess;
    }
}
int main(void) {
  Matrix v = make(600, 500, 31), r = make(600, 500, 1), w = make(600, 32, 17), h = make(32, 500, 13);
  for (int round = 0; round < 25; round++) {
    ratio(r, v, w, h);
    for (size_t k = 0; k < h.rows; k++)
      for (size_t j = 0; j < h.cols; j++) {
        double top = 0, bottom = 0;
        for (size_t i = 0; i < v.rows; i++) { top += M(w, i, k) * M(r, i, j); bottom += M(w, i, k); }
        M(h, k, j) *= top / bottom;
      }
    ratio(r, v, w, h);
    for (size_t i = 0; i < w.rows; i++)
      for (size_t k = 0; k < w.cols; k++) {
        double top = 0, bottom = 0;
        for (size_t j = 0; j < v.cols; j++) { top += M(h, k, j) * M(r, i, j); bottom += M(h, k, j); }
        M(w, i, k) *= top / bottom;
      }
  }
  printf("%.17g %.17g\n", M(w, 5, 5), M(h, 7, 70));
}
