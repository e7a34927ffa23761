/* Graphics: fractal terrain from gradient noise, shaded by its slope. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static float corner(int x, int y) { uint32_t h = x * 374761393u + y * 668265263u; h = (h ^ h >> 13) * 1274126177u; return (h >> 8) / 16777216.0f; }
static float mix(float a, float b, float t) { return a + (b - a) * t * t * (3 - 2 * t); }
static float noise(float x, float y) {
  int i = (int)floorf(x), j = (int)floorf(y);
  return mix(mix(corner(i, j), corner(i + 1, j), x - i), mix(corner(i, j + 1), corner(i + 1, j + 1), x - i), y - j);
}
int main(int argc, char **argv) {
  int n = 2400, octaves = argc > 1 ? atoi(argv[1]) : 9;
  float *height = malloc(sizeof(float) * n * n); unsigned char *light = calloc(n, n);
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0, scale = 0.002f, weight = 1;
      for (int o = 0; o < octaves; o++, scale *= 2, weight /= 2) sum += weight * noise(x * scale, y * scale);
      height[y * n + x] = 200 * sum;
    }
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      float gx = height[y * n + x + 1] - height[y * n + x - 1], gy = height[(y + 1) * n + x] - height[(y - 1) * n + x];
      light[y * n + x] = 127 + 70 * (gx + gy + 1) / sqrtf(gx * gx + gy * gy + 1);
    }
  long total = 0;
  for (int i = 0; i < n * n; i++) total += light[i];
  printf("%ld\n", total);
}
