/* Conway's game of life on a torus. */
#include <stdio.h>
#include <stdlib.h>
static int neighbours(const unsigned char *grid, int w, int h, int x, int y) {
  int count = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      if (dx == 0 && dy == 0) continue;
      count += grid[((y + dy + h) % h) * w + (x + dx + w) % w];
    }
  return count;
}
static void generation(const unsigned char *now, unsigned char *next, int w, int h) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int n = neighbours(now, w, h, x, y);
      next[y * w + x] = n == 3 || (n == 2 && now[y * w + x]);
    }
}
int main(int argc, char **argv) {
  int w = argc > 1 ? atoi(argv[1]) : 700, h = w - 100;
  unsigned char *a = malloc(w * h), *b = malloc(w * h);
  for (int i = 0; i < w * h; i++) a[i] = rand() % 3 == 0;
  for (int t = 0; t < 200; t++) { generation(a, b, w, h); unsigned char *s = a; a = b; b = s; }
  int alive = 0;
  for (int i = 0; i < w * h; i++) alive += a[i];
  printf("%d\n", alive);
}
