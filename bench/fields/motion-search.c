/* Video coding: full search for each block's best match in the frame before. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { int width, height; uint8_t *pixels; } Frame;
typedef struct { int dx, dy, cost; } Motion;
static int difference(const Frame *a, int ax, int ay, const Frame *b, int bx, int by, int block) {
  int sum = 0;
  for (int y = 0; y < block; y++)
    for (int x = 0; x < block; x++) {
      int d = a->pixels[(ay + y) * a->width + ax + x] - b->pixels[(by + y) * b->width + bx + x];
      sum += d * d;
    }
  return sum;
}
static void search(const Frame *now, const Frame *before, int block, int range, Motion *out) {
  int across = now->width / block;
  for (int by = 0; by < now->height / block; by++)
    for (int bx = 0; bx < across; bx++) {
      Motion best = {0, 0, INT_MAX};
      for (int dy = -range; dy <= range; dy++)
        for (int dx = -range; dx <= range; dx++) {
          int x = bx * block + dx, y = by * block + dy;
          if (x < 0 || y < 0 || x + block > now->width || y + block > now->height) continue;
          int cost = difference(now, bx * block, by * block, before, x, y, block);
          if (cost < best.cost) best = (Motion){dx, dy, cost};
        }
      out[by * across + bx] = best;
    }
}
int main(void) {
  Frame f[2];
  for (int k = 0; k < 2; k++) f[k] = (Frame){1280, 720, malloc(1280 * 720)};
  Motion *field = malloc(sizeof(Motion) * 160 * 90);
  long total = 0;
  for (int n = 0; n < 5; n++) {
    for (int y = 0; y < 720; y++)
      for (int x = 0; x < 1280; x++) f[n & 1].pixels[y * 1280 + x] = ((x + 3 * n) * (y - n) >> 5) ^ (x >> 2);
    if (n == 0) continue;
    search(&f[n & 1], &f[!(n & 1)], 8, 16, field);
    for (int i = 0; i < 160 * 90; i++) total += field[i].cost + field[i].dx * 3 + field[i].dy;
  }
  printf("%ld\n", total);
}
