/* A long FIR filter, an autocorrelation, and a bank of biquads. */
#include <stdio.h>
#include <stdlib.h>
typedef struct { float b0, b1, b2, a1, a2, z1, z2; } Biquad;
static float tick(Biquad *q, float x) {
  float y = q->b0 * x + q->z1;
  q->z1 = q->b1 * x - q->a1 * y + q->z2;
  q->z2 = q->b2 * x - q->a2 * y;
  return y;
}
int main(void) {
  size_t n = 400000, taps = 255, lags = 300, bands = 96;
  float *x = malloc(n * 4), *y = malloc(n * 4), *h = malloc(taps * 4), *r = malloc(lags * 4), *power = malloc(bands * 4);
  Biquad *bank = malloc(bands * sizeof *bank);
  for (size_t i = 0; i < n; i++) x[i] = rand() % 2001 / 1000.f - 1;
  for (size_t k = 0; k < taps; k++) h[k] = 1.f / (1 + k);
  for (size_t i = 0; i < n; i++) {
    float acc = 0;
    for (size_t k = 0; k < taps && k <= i; k++) acc += h[k] * x[i - k];
    y[i] = acc;
  }
  for (size_t lag = 0; lag < lags; lag++) {
    r[lag] = 0;
    for (size_t i = 0; i < n - lag; i++) r[lag] += y[i] * y[i + lag];
  }
  for (size_t b = 0; b < bands; b++) {
    bank[b] = (Biquad){0.1f, 0, -0.1f, -1.8f + 0.03f * b, 0.9f, 0, 0};
    float sum = 0;
    for (size_t i = 0; i < n; i++) { float v = tick(&bank[b], y[i]); sum += v * v; }
    power[b] = sum;
  }
  printf("%.9g %.9g %.9g\n", y[n / 2], r[17], power[40]);
}
