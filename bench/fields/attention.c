/* One head of attention over a sequence, with a causal mask. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static void project(float *out, const float *in, const float *w, int rows, int from, int to) {
  for (int r = 0; r < rows; r++)
    for (int o = 0; o < to; o++) {
      float s = 0;
      for (int i = 0; i < from; i++) s += in[r * from + i] * w[o * from + i];
      out[r * to + o] = s;
    }
}
static void attend(float *out, const float *q, const float *k, const float *v, float *scores, int n, int d) {
  for (int t = 0; t < n; t++) {
    float *row = scores + (size_t)t * n, top = -1e30f, sum = 0;
    for (int s = 0; s <= t; s++) {
      float dot = 0;
      for (int i = 0; i < d; i++) dot += q[t * d + i] * k[s * d + i];
      row[s] = dot / sqrtf(d);
      if (row[s] > top) top = row[s];
    }
    for (int s = 0; s <= t; s++) sum += row[s] = expf(row[s] - top);
    for (int i = 0; i < d; i++) out[t * d + i] = 0;
    for (int s = 0; s <= t; s++)
      for (int i = 0; i < d; i++) out[t * d + i] += row[s] / sum * v[s * d + i];
  }
}
static float *filled(int n, int key) { float *p = malloc(n * sizeof *p); for (int i = 0; i < n; i++) p[i] = (i * key % 61 - 30) * 0.004f; return p; }
int main(void) {
  int n = 1400, d = 128;
  float *x = filled(n * d, 7), *q = filled(n * d, 1), *k = filled(n * d, 1), *v = filled(n * d, 1), *scores = malloc(sizeof(float) * n * n);
  float *wq = filled(d * d, 11), *wk = filled(d * d, 13), *wv = filled(d * d, 17);
  for (int layer = 0; layer < 5; layer++) {
    project(q, x, wq, n, d, d); project(k, x, wk, n, d, d); project(v, x, wv, n, d, d);
    attend(x, q, k, v, scores, n, d);
  }
  printf("%.9g %.9g\n", x[77], x[n * d - 1]);
}
