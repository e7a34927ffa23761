/* Photography: corrects lens distortion by bicubic sampling, then sharpens. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { int w, h; float *v; } Plane;
static int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }
static float pixel(const Plane *p, int x, int y) { return p->v[clamp(y, 0, p->h - 1) * p->w + clamp(x, 0, p->w - 1)]; }
static float cubic(const float s[4], float t) { return s[1] + 0.5f * t * (s[2] - s[0] + t * (2 * s[0] - 5 * s[1] + 4 * s[2] - s[3] + t * (3 * (s[1] - s[2]) + s[3] - s[0]))); }
static void undistort(Plane *out, const Plane *in, float k) {
  for (int y = 0; y < out->h; y++)
    for (int x = 0; x < out->w; x++) {
      float u = x - out->w / 2, v = y - out->h / 2, scale = 1 + k * (u * u + v * v);
      float fx = u * scale + in->w / 2, fy = v * scale + in->h / 2, rows[4];
      int ix = floorf(fx), iy = floorf(fy);
      for (int j = 0; j < 4; j++) {
        float row[4];
        for (int i = 0; i < 4; i++) row[i] = pixel(in, ix + i - 1, iy + j - 1);
        rows[j] = cubic(row, fx - ix);
      }
      out->v[y * out->w + x] = cubic(rows, fy - iy);
    }
}
static void sharpen(Plane *out, const Plane *in) {
  for (int y = 0; y < out->h; y++)
    for (int x = 0; x < out->w; x++)
      out->v[y * out->w + x] = 1.4f * pixel(in, x, y) - 0.1f * (pixel(in, x - 1, y) + pixel(in, x + 1, y) + pixel(in, x, y - 1) + pixel(in, x, y + 1));
}
int main(void) {
  Plane a = {1600, 1200, malloc(1600 * 1200 * 4)}, b = {1600, 1200, malloc(1600 * 1200 * 4)};
  for (int i = 0; i < a.w * a.h; i++) a.v[i] = (i % 1600 / 40 + i / 1600 / 40) % 2;
  for (int n = 0; n < 14; n++) { undistort(&b, &a, 1e-8f); sharpen(&a, &b); }
  double total = 0;
  for (int i = 0; i < a.w * a.h; i++) total += a.v[i];
  printf("%.17g\n", total);
}
