/* Classifies by the five nearest training points. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define K 5
#define FEATURES 24
struct sample { float feature[FEATURES]; int label; };
static int classify(const struct sample *train, int n, const struct sample *q) {
  float best[K]; int label[K], votes[4] = {0};
  for (int k = 0; k < K; k++) best[k] = INFINITY, label[k] = 0;
  for (int i = 0; i < n; i++) {
    float d = 0;
    for (int f = 0; f < FEATURES; f++) { float e = train[i].feature[f] - q->feature[f]; d += e * e; }
    if (d < best[K - 1]) {
      int k = K - 1;
      while (k > 0 && best[k - 1] > d) { best[k] = best[k - 1]; label[k] = label[k - 1]; k--; }
      best[k] = d; label[k] = train[i].label;
    }
  }
  for (int k = 0; k < K; k++) votes[label[k]]++;
  int winner = 0;
  for (int c = 1; c < 4; c++) if (votes[c] > votes[winner]) winner = c;
  return winner;
}
int main(void) {
  int n = 12000, m = 4000, correct = 0;
  struct sample *all = malloc(sizeof *all * (n + m));
  for (int i = 0; i < n + m; i++) {
    all[i].label = rand() % 4;
    for (int f = 0; f < FEATURES; f++) all[i].feature[f] = rand() % 1000 / 1000.f + (f % 4 == all[i].label) * 0.2f;
  }
  for (int i = 0; i < m; i++) if (classify(all, n, &all[n + i]) == all[n + i].label) correct++;
  printf("%d\n", correct);
}
