/* Ecology: birds steer by the neighbours that they can see. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
struct bird { float x, y, vx, vy; };
static void steer(const struct bird *old, struct bird *new, int n) {
  for (int i = 0; i < n; i++) {
    float cx = 0, cy = 0, ax = 0, ay = 0, px = 0, py = 0; int seen = 0;
    for (int j = 0; j < n; j++) {
      float dx = old[j].x - old[i].x, dy = old[j].y - old[i].y, d2 = dx * dx + dy * dy;
      if (j == i || d2 > 400) continue;
      seen++; cx += dx; cy += dy; ax += old[j].vx; ay += old[j].vy;
      if (d2 < 16) { px -= dx / (d2 + 0.1f); py -= dy / (d2 + 0.1f); }
    }
    new[i] = old[i];
    if (seen) { new[i].vx += (0.01f * cx + 0.05f * ax) / seen + px; new[i].vy += (0.01f * cy + 0.05f * ay) / seen + py; }
    float speed = sqrtf(new[i].vx * new[i].vx + new[i].vy * new[i].vy) + 1e-6f;
    new[i].vx /= speed; new[i].vy /= speed; new[i].x += new[i].vx; new[i].y += new[i].vy;
  }
}
int main(void) {
  int n = 3000;
  struct bird *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
  for (int i = 0; i < n; i++) a[i] = (struct bird){rand() % 3000 * 0.1f, rand() % 3000 * 0.1f, rand() % 3 - 1, rand() % 3 - 1};
  for (int t = 0; t < 30; t++) { steer(a, b, n); struct bird *s = a; a = b; b = s; }
  printf("%.9g %.9g\n", a[7].x, a[n - 1].y);
}
