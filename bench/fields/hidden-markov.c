/* Scores many observation sequences against one hidden Markov model. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define STATES 40
#define SYMBOLS 20
struct model { double start[STATES], move[STATES][STATES], emit[STATES][SYMBOLS]; };
static double likelihood(const struct model *m, const unsigned char *seen, int length) {
  double now[STATES], next[STATES], score = 0;
  for (int s = 0; s < STATES; s++) now[s] = m->start[s] * m->emit[s][seen[0]];
  for (int t = 1; t < length; t++) {
    double scale = 0;
    for (int s = 0; s < STATES; s++) {
      double p = 0;
      for (int r = 0; r < STATES; r++) p += now[r] * m->move[r][s];
      next[s] = p * m->emit[s][seen[t]];
      scale += next[s];
    }
    for (int s = 0; s < STATES; s++) now[s] = next[s] / scale;
    score += log(scale);
  }
  return score;
}
int main(void) {
  int count = 6000, length = 250;
  struct model *m = malloc(sizeof *m);
  unsigned char *data = malloc(count * length);
  double *scores = malloc(count * sizeof *scores);
  srand(5);
  for (int s = 0; s < STATES; s++) {
    m->start[s] = 1.0 / STATES;
    for (int r = 0; r < STATES; r++) m->move[s][r] = rand() % 100 / 2000.0;
    for (int k = 0; k < SYMBOLS; k++) m->emit[s][k] = (1 + rand() % 100) / 1000.0;
  }
  unsigned key = 1;
  for (int i = 0; i < count * length; i++) data[i] = ((key = key * 1103515245 + 12345) >> 16) % SYMBOLS;
  for (int i = 0; i < count; i++) scores[i] = likelihood(m, data + i * length, length);
  int best = 0;
  for (int i = 1; i < count; i++) if (scores[i] > scores[best]) best = i;
  printf("%d %.17g\n", best, scores[best]);
}
