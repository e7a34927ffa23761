/* Astronomy: stacks exposures by the median of each pixel, then smooths with an edge-keeping mean. */
#include <stdio.h>
#include <stdlib.h>
#define FRAMES 15
static float median(float *v, int n) {
  for (int i = 1; i < n; i++) {
    float x = v[i];
    int j = i;
    while (j > 0 && v[j - 1] > x) { v[j] = v[j - 1]; j--; }
    v[j] = x;
  }
  return v[n / 2];
}
int main(void) {
  int w = 1200, h = 900;
  float *frames = malloc(sizeof(float) * FRAMES * w * h), *stack = malloc(sizeof(float) * w * h);
  float *smooth = calloc(w * h, sizeof(float)), samples[FRAMES];
  for (unsigned i = 0; i < FRAMES * w * h; i++) { unsigned x = i * 2654435761u; frames[i] = ((x ^ x >> 15) * 2246822519u >> 22); }
  for (int p = 0; p < w * h; p++) {
    for (int f = 0; f < FRAMES; f++) samples[f] = frames[f * w * h + p];
    stack[p] = median(samples, FRAMES);
  }
  for (int y = 5; y < h - 5; y++)
    for (int x = 5; x < w - 5; x++) {
      float sum = 0, weights = 0, centre = stack[y * w + x];
      for (int v = -5; v <= 5; v++)
        for (int u = -5; u <= 5; u++) {
          float other = stack[(y + v) * w + x + u], d = other - centre;
          float weight = 1 / (1 + d * d * 0.001f + 0.1f * (u * u + v * v));
          sum += weight * other;
          weights += weight;
        }
      smooth[y * w + x] = sum / weights;
    }
  double total = 0;
  for (int p = 0; p < w * h; p++) total += smooth[p];
  printf("%.17g\n", total);
}
