/* Radar: matched filtering of pulses, then detection against the mean of the neighbouring cells. */
#include <stdio.h>
#include <stdlib.h>
static void compress(const float *re, const float *im, const float *hr, const float *hi, float *power, int n, int taps) {
  for (int i = 0; i + taps <= n; i++) {
    float a = 0, b = 0;
    for (int k = 0; k < taps; k++) { a += re[i + k] * hr[k] + im[i + k] * hi[k]; b += im[i + k] * hr[k] - re[i + k] * hi[k]; }
    power[i] = a * a + b * b;
  }
}
static int detect(const float *power, int n, int guard, int window) {
  int hits = 0;
  for (int i = guard + window; i < n - guard - window; i++) {
    float noise = 0;
    for (int k = 1; k <= window; k++) noise += power[i - guard - k] + power[i + guard + k];
    if (power[i] > 3 * noise / (2 * window)) hits++;
  }
  return hits;
}
int main(void) {
  int pulses = 400, n = 8192, taps = 128, hits = 0;
  float *re = malloc(4L * pulses * n), *im = malloc(4L * pulses * n), *power = calloc(n, 4), hr[128], hi[128];
  for (int k = 0; k < taps; k++) hr[k] = k * k % 17 - 8, hi[k] = k * k % 13 - 6;
  for (unsigned i = 0; i < pulses * n; i++) re[i] = (int)(i * i * 2654435761u >> 24) - 128, im[i] = (int)(i * 40503u >> 8 & 255) - 128;
  for (int p = 0; p < pulses; p++) { compress(re + p * n, im + p * n, hr, hi, power, n, taps); hits += detect(power, n - taps, 4, 48); }
  printf("%d\n", hits);
}
