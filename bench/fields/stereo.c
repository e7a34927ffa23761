/* Robotics: depth from two cameras by matching windows. */
#include <stdio.h>
#include <stdlib.h>
void disparity(const unsigned char *left, const unsigned char *right, unsigned char *out, int w, int h, int radius, int range) {
  for (int y = radius; y < h - radius; y++)
    for (int x = radius + range; x < w - radius; x++) {
      int best = 1 << 30, shift = 0;
      for (int d = 0; d < range; d++) {
        int cost = 0;
        for (int v = -radius; v <= radius; v++)
          for (int u = -radius; u <= radius; u++)
            cost += abs(left[(y + v) * w + x + u] - right[(y + v) * w + x + u - d]);
        if (cost < best) best = cost, shift = d;
      }
      out[y * w + x] = shift;
    }
}
int main(int argc, char **argv) {
  int w = 800, h = 600, radius = argc > 1 ? atoi(argv[1]) : 2;
  unsigned char *left = malloc(w * h), *right = malloc(w * h), *out = calloc(w, h);
  for (int i = 0; i < w * h; i++) left[i] = i * 2654435761u >> 24, right[i] = (i + i / w / 20) * 2654435761u >> 24;
  disparity(left, right, out, w, h, radius, 48);
  long total = 0;
  for (int i = 0; i < w * h; i++) total += out[i];
  printf("%ld\n", total);
}
