/* Spheres lit by one lamp, with shadows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { float x, y, z; } Vec;
typedef struct { Vec centre; float radius, shade; } Sphere;
static Vec sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vec along(Vec o, Vec d, float t) { return (Vec){o.x + t * d.x, o.y + t * d.y, o.z + t * d.z}; }
static float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec unit(Vec a) { float s = 1 / sqrtf(dot(a, a)); return (Vec){a.x * s, a.y * s, a.z * s}; }
static float hit(const Sphere *s, Vec o, Vec d) {
  Vec oc = sub(o, s->centre);
  float b = dot(oc, d), disc = b * b - dot(oc, oc) + s->radius * s->radius;
  if (disc < 0) return -1;
  return -b - sqrtf(disc);
}
static float trace(const Sphere *scene, int n, Vec o, Vec d) {
  int which = -1;
  float nearest = 1e9f;
  for (int i = 0; i < n; i++) {
    float t = hit(&scene[i], o, d);
    if (t > 1e-3f && t < nearest) { nearest = t; which = i; }
  }
  if (which < 0) return 0.1f;
  Vec p = along(o, d, nearest), normal = unit(sub(p, scene[which].centre));
  Vec light = unit(sub((Vec){10, 20, -5}, p));
  for (int i = 0; i < n; i++)
    if (i != which && hit(&scene[i], p, light) > 1e-3f) return 0.05f;
  return scene[which].shade * fmaxf(dot(normal, light), 0);
}
int main(void) {
  int width = 1600, height = 1200, n = 100;
  Sphere *scene = malloc(n * sizeof *scene);
  for (int i = 0; i < n; i++)
    scene[i] = (Sphere){{rand() % 160 / 10.f - 8, rand() % 120 / 10.f - 6, 12 + rand() % 80 / 10.f}, 0.3f + rand() % 7 / 10.f, rand() % 100 / 100.f};
  unsigned char *image = malloc(width * height);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      Vec d = unit((Vec){(x - width / 2.f) / height, (y - height / 2.f) / height, 1});
      image[y * width + x] = (unsigned char)(255 * trace(scene, n, (Vec){0, 0, 0}, d));
    }
  unsigned hash = 0;
  for (int i = 0; i < width * height; i++) hash = hash * 31 + image[i];
  printf("%u\n", hash);
}
