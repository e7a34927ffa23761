#include <stdio.h>
struct point { double x, y; };
double distance(const struct point *p, struct point q);
int counted(int i);
static struct point points[300000];
static double out[300000];

int main(void) {
  struct point origin = {1, 2};
  for (int i = 0; i < 300000; i++) points[i].x = i % 7, points[i].y = i % 11;
  for (int i = 0; i < 300000; i++) out[i] = distance(&points[i], origin);
  for (int i = 0; i < 300000; i++) out[i] += counted(i);
  printf("%g %g\n", out[5], out[299999]);
  return 0;
}
