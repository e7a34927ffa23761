/* Tomography: ramp-filter each projection, then smear it back over the image. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static void filter(const float *in, float *out, const float *kernel, int bins) {
  for (int i = 0; i < bins; i++) {
    float sum = 0;
    for (int j = 0; j < bins; j++) sum += in[j] * kernel[bins + i - j];
    out[i] = sum;
  }
}
static void smear(float *image, int size, const float *views, int angles, int bins) {
  for (int a = 0; a < angles; a++) {
    float c = cosf(a * 3.14159265f / angles), s = sinf(a * 3.14159265f / angles);
    for (int y = 0; y < size; y++)
      for (int x = 0; x < size; x++) {
        float t = (x - size / 2) * c + (y - size / 2) * s + bins / 2;
        int k = (int)t;
        if (k >= 0 && k + 1 < bins) {
          float f = t - k;
          image[y * size + x] += (1 - f) * views[a * bins + k] + f * views[a * bins + k + 1];
        }
      }
  }
}
int main(void) {
  int size = 512, angles = 540, bins = 720;
  float *raw = malloc(sizeof(float) * angles * bins), *views = malloc(sizeof(float) * angles * bins);
  float *kernel = malloc(sizeof(float) * 2 * bins), *image = calloc(size * size, sizeof(float));
  for (int i = 0; i < 2 * bins; i++) {
    int d = i - bins;
    kernel[i] = d == 0 ? 0.25f : d % 2 ? -1 / (9.8696f * d * d) : 0;
  }
  for (int i = 0; i < angles * bins; i++) raw[i] = (i * 37 % 101) * 0.01f;
  for (int a = 0; a < angles; a++) filter(raw + a * bins, views + a * bins, kernel, bins);
  smear(image, size, views, angles, bins);
  double total = 0;
  for (int i = 0; i < size * size; i++) total += image[i] * (i % 9);
  printf("%.17g\n", total);
}
