/* Smith-Waterman scores of one query against a database of sequences. */
#include <stdio.h>
#include <stdlib.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { LENGTH = 400, SEQUENCES = 1500 };
static char database[SEQUENCES][LENGTH], query[LENGTH];
static int scores[SEQUENCES];
static int align(const char *a, int n, const char *b, int m) {
  int previous[LENGTH + 1], current[LENGTH + 1], best = 0;
  for (int j = 0; j <= m; j++) previous[j] = 0;
  for (int i = 1; i <= n; i++) {
    current[0] = 0;
    for (int j = 1; j <= m; j++) {
      int score = previous[j - 1] + (a[i - 1] == b[j - 1] ? 3 : -2);
      score = MAX(score, previous[j] - 2);
      score = MAX(score, current[j - 1] - 2);
      current[j] = MAX(score, 0);
      best = MAX(best, current[j]);
    }
    for (int j = 0; j <= m; j++) previous[j] = current[j];
  }
  return best;
}
int main(void) {
  srand(3);
  for (int j = 0; j < LENGTH; j++) query[j] = "ACGT"[rand() % 4];
  for (int s = 0; s < SEQUENCES; s++) for (int j = 0; j < LENGTH; j++) database[s][j] = "ACGT"[rand() % 4];
  for (int s = 0; s < SEQUENCES; s++) scores[s] = align(query, LENGTH, database[s], LENGTH);
  long total = 0;
  for (int s = 0; s < SEQUENCES; s++) total = total * 3 % 1000003 + scores[s];
  printf("%ld\n", total);
}
