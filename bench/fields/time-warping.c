/* Speech: nearest template under dynamic time warping. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
static float least(float a, float b) { return a < b ? a : b; }
static float warp(const float *a, const float *b, int n) {
  float *before = malloc((n + 1) * sizeof(float)), *now = malloc((n + 1) * sizeof(float));
  for (int j = 0; j <= n; j++) before[j] = FLT_MAX;
  before[0] = 0;
  for (int i = 1; i <= n; i++) {
    now[0] = FLT_MAX;
    for (int j = 1; j <= n; j++) {
      float d = a[i - 1] - b[j - 1];
      now[j] = d * d + least(before[j - 1], least(before[j], now[j - 1]));
    }
    float *t = before; before = now; now = t;
  }
  float result = before[n];
  free(before); free(now);
  return result;
}
int main(void) {
  int n = 120, templates = 400, queries = 50, agree = 0;
  float *known = malloc(sizeof(float) * n * templates), *heard = malloc(sizeof(float) * n * queries);
  for (int i = 0; i < n * templates; i++) known[i] = (i * 13 + i / n * 7) % 31 * 0.1f;
  for (int i = 0; i < n * queries; i++) heard[i] = (i * 11 + i / n) % 29 * 0.1f;
  for (int q = 0; q < queries; q++) {
    float best = FLT_MAX; int which = -1;
    for (int t = 0; t < templates; t++) {
      float d = warp(heard + q * n, known + t * n, n);
      if (d < best) { best = d; which = t; }
    }
    agree += which;
  }
  printf("%d\n", agree);
}
