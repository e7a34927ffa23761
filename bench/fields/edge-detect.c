/* Colour to grey, a median of nine, Sobel gradients and a threshold. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { uint8_t r, g, b; } Pixel;
typedef struct { int width, height; uint8_t *data; } Image;
static inline uint8_t get(const Image *im, int x, int y) {
  if (x < 0) x = 0;
  if (y < 0) y = 0;
  if (x >= im->width) x = im->width - 1;
  if (y >= im->height) y = im->height - 1;
  return im->data[y * im->width + x];
}
static void grey(const Pixel *in, Image *out) {
  for (int i = 0; i < out->width * out->height; i++) out->data[i] = (77 * in[i].r + 150 * in[i].g + 29 * in[i].b) >> 8;
}
static void median(const Image *in, Image *out) {
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      uint8_t v[9];
      int n = 0;
      for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++) v[n++] = get(in, x + dx, y + dy);
      for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
          if (v[j] < v[i]) { uint8_t t = v[i]; v[i] = v[j]; v[j] = t; }
      out->data[y * out->width + x] = v[4];
    }
}
static void sobel(const Image *in, Image *out) {
  static const int kx[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      int gx = 0, gy = 0;
      for (int j = 0; j < 3; j++) for (int i = 0; i < 3; i++) { int p = get(in, x + i - 1, y + j - 1); gx += kx[j][i] * p; gy += kx[i][j] * p; }
      float m = sqrtf(gx * gx + gy * gy);
      out->data[y * out->width + x] = m > 255 ? 255 : (uint8_t)m;
    }
}
int main(void) {
  int w = 1280, h = 720;
  Pixel *frame = malloc(sizeof(Pixel) * w * h);
  Image a = {w, h, malloc(w * h)}, b = {w, h, malloc(w * h)};
  long strong = 0;
  for (int f = 0; f < 6; f++) {
    for (int i = 0; i < w * h; i++) { unsigned v = (i + f) * 2654435761u; frame[i] = (Pixel){v >> 24, v >> 16, v >> 8}; }
    grey(frame, &a); median(&a, &b); sobel(&b, &a);
    for (int i = 0; i < w * h; i++) strong += a.data[i] > 100;
  }
  printf("%ld\n", strong);
}
