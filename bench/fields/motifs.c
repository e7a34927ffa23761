/* Bioinformatics: scans a genome with many position weight matrices. */
#include <stdio.h>
#include <stdlib.h>
typedef struct { int length; float weight[24][4], threshold; } Motif;
int main(void) {
  int n = 1000000, motifs = 40;
  unsigned char *genome = malloc(n); Motif *m = malloc(motifs * sizeof *m); int *hits = calloc(motifs, sizeof *hits);
  for (unsigned i = 0; i < n; i++) genome[i] = (i * i * 2654435761u + i * 977u) >> 17 & 3;
  for (int k = 0; k < motifs; k++) { m[k].length = 10 + k % 14; m[k].threshold = 2; for (int p = 0; p < 24; p++) for (int b = 0; b < 4; b++) m[k].weight[p][b] = rand() % 100 * 0.02f - 1; }
  for (int k = 0; k < motifs; k++)
    for (int i = 0; i + m[k].length <= n; i++) {
      float score = 0;
      for (int p = 0; p < m[k].length; p++) score += m[k].weight[p][genome[i + p]];
      if (score > m[k].threshold) hits[k]++;
    }
  printf("%d %d\n", hits[0], hits[motifs - 1]);
}
