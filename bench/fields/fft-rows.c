/* Two-dimensional filtering by radix-2 transforms of rows and columns. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { double re, im; } Complex;
static void fft(Complex *x, int n, const Complex *twiddle) {
  for (int i = 1, j = 0; i < n; i++) {
    int bit = n >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) { Complex t = x[i]; x[i] = x[j]; x[j] = t; }
  }
  for (int len = 2; len <= n; len <<= 1)
    for (int i = 0; i < n; i += len)
      for (int k = 0; k < len / 2; k++) {
        Complex w = twiddle[k * (n / len)], u = x[i + k], v = x[i + k + len / 2];
        Complex p = {v.re * w.re - v.im * w.im, v.re * w.im + v.im * w.re};
        x[i + k].re = u.re + p.re; x[i + k].im = u.im + p.im;
        x[i + k + len / 2].re = u.re - p.re; x[i + k + len / 2].im = u.im - p.im;
      }
}
int main(void) {
  int n = 512;
  Complex *grid = malloc(sizeof *grid * n * n), *twiddle = malloc(sizeof *twiddle * n), *column = malloc(sizeof *column * n);
  for (int k = 0; k < n; k++) twiddle[k] = (Complex){cos(2 * M_PI * k / n), -sin(2 * M_PI * k / n)};
  for (int i = 0; i < n * n; i++) grid[i] = (Complex){i % 11, i % 7};
  for (int pass = 0; pass < 50; pass++) {
    for (int r = 0; r < n; r++) fft(grid + r * n, n, twiddle);
    for (int c = 0; c < n; c++) {
      for (int r = 0; r < n; r++) column[r] = grid[r * n + c];
      fft(column, n, twiddle);
      for (int r = 0; r < n; r++) grid[r * n + c] = (Complex){column[r].re / n, column[r].im / n};
    }
  }
  printf("%.17g %.17g\n", grid[777].re, grid[9000].im);
}
