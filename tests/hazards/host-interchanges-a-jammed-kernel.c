/* Hazard: gcc 12 gets the kernel for this random nest wrong if it may interchange loops. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned long T;
enum { N = 130, L = 2 * N + 8, AREA = (L + 8) * L };
struct cell { T x, y; T v[3]; };
struct view { int rows, step; T *data; };
static T G[L][L], H[L][L], V[L], W[L], shared_total;
static struct cell cells[L];
static int order[L], starts[L], bins[8];
static unsigned long long hash;
static void mix(double x) {
  unsigned long long bits = 1;
  if (x == x) memcpy(&bits, &x, 8);
  hash = (hash ^ bits ^ bits >> 29) * 1099511628211ULL;
}
static void mix_all(const T *p, size_t n) { while (n--) mix((double)*p++); }
static void fill(T *p, size_t n, unsigned key) {
  while (n--) key = key * 1664525u + 1013904223u, *p++ = (T)(key >> 9);
}
static T blend(T a, T b) { return a * 3u + b; }
static T pick(T a, T b, int k) {
  if (k % 3 == 0) return a;
  T r = b;
  for (int s = 0; s < 2; s++) { if (r > a) return r; r = r + a; }
  return r;
}
static void bump(T *p, T x) { *p = *p + x; }
static void turn(struct cell *c, T x) { T old = c->x; c->x = c->y; c->y = old + x; }
static T at(const struct view *w, int i, int j) { return w->data[i * w->step + j]; }
static int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }
static void nest0(int n, int m, int ld, T *p, T *q, T **rows, struct view *w,
    int wide, T vla[][wide], T alpha, T *total) {
  T sum = 1, best = 0, last = 2, *spare = malloc(L * sizeof(T)); int where = -1; unsigned count = 0, bits = 0;
  fill(spare, L, 9);
  for (int t = 0;
  t < 7;
  t++) { for (int i = 1;
  i < n;
  i++) for (int j = 1;
  j < m;
  j++) H[i + 3][j + 3] = 3u * (H[(i) + 3][(j) + 3] + H[(i) + 3][(j - 1) + 3] + H[(i) + 3][(j) + 3]);
  }
  free(spare); mix(sum); mix(best); mix(last); mix(bits);
}
int main(void) {
  static volatile int sizes[] = {127, 66, L};
  int n = sizes[0], m = sizes[1], ld = sizes[2];
  T *pool = malloc(3 * AREA * sizeof(T)), *p = pool + 4 * L, *q = p + AREA;
  T **rows = (T **)malloc(L * sizeof(T *)) + 3;
  fill(pool, 3 * AREA, 1), fill(&G[0][0], L * L, 2), fill(&H[0][0], L * L, 3);
  fill(V, L, 4), fill(W, L, 5), fill((T *)cells, 5 * L, 6);
  for (int i = 0; i < L; i++) {
    rows[i - 3] = pool + 2 * AREA + 4 + i * L;
    order[i] = i % N / 2;
    starts[i] = i * (i % 3 + 1) % N;
  }
  struct view w = {n, ld, q};
  for (int round = 0; round < 3; round++) {
    nest0(n, m, ld, p, q, rows, &w, L, (T(*)[L])(p + AREA), 1u, p + 5);
  }
  mix_all(pool, 3 * AREA), mix_all(&G[0][0], L * L), mix_all(&H[0][0], L * L);
  mix_all(V, L), mix_all(W, L), mix_all((T *)cells, 5 * L), mix(shared_total), mix(bins[1] + 3 * bins[6]);
  printf("%llx\n", hash);
  return 0;
}

