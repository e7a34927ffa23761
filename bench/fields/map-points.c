/* Geography: which district each address lies in, and how far it is from the border. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
struct point { double x, y; };
static int inside(struct point p, const struct point *ring, int n) {
  int odd = 0;
  for (int i = 0, j = n - 1; i < n; j = i++)
    if ((ring[i].y > p.y) != (ring[j].y > p.y) && p.x < (ring[j].x - ring[i].x) * (p.y - ring[i].y) / (ring[j].y - ring[i].y) + ring[i].x) odd = !odd;
  return odd;
}
static double to_segment(struct point p, struct point a, struct point b) {
  double dx = b.x - a.x, dy = b.y - a.y, t = ((p.x - a.x) * dx + (p.y - a.y) * dy) / (dx * dx + dy * dy);
  if (t < 0) t = 0; else if (t > 1) t = 1;
  dx = a.x + t * dx - p.x; dy = a.y + t * dy - p.y;
  return dx * dx + dy * dy;
}
int main(void) {
  int corners = 700, n = 200000, count = 0;
  struct point *ring = malloc(corners * sizeof *ring), *homes = malloc(n * sizeof *homes);
  double *depth = malloc(n * sizeof *depth), sum = 0;
  for (int i = 0; i < corners; i++) { double a = 6.283 * i / corners, r = 1 + 0.3 * sin(9 * a); ring[i].x = r * cos(a); ring[i].y = r * sin(a); }
  for (int i = 0; i < n; i++) { homes[i].x = i % 997 / 400.0 - 1.2; homes[i].y = i % 991 / 400.0 - 1.2; }
  for (int i = 0; i < n; i++) {
    double nearest = 1e30;
    for (int k = 0; k + 1 < corners; k++) { double d = to_segment(homes[i], ring[k], ring[k + 1]); if (d < nearest) nearest = d; }
    depth[i] = sqrt(nearest);
    if (inside(homes[i], ring, corners)) count++; else depth[i] = -depth[i];
  }
  for (int i = 0; i < n; i++) sum += depth[i];
  printf("%d %.17g\n", count, sum);
}
