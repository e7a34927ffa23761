/* All-pairs shortest paths with routes, and a knapsack over the result. */
#include <stdio.h>
#include <stdlib.h>
#define FAR 100000000
int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 900;
  int **dist = malloc(n * sizeof *dist), **via = malloc(n * sizeof *via);
  for (int i = 0; i < n; i++) {
    dist[i] = malloc(n * sizeof(int)); via[i] = malloc(n * sizeof(int));
    for (int j = 0; j < n; j++) { dist[i][j] = i == j ? 0 : rand() % 20 ? FAR : 1 + rand() % 99; via[i][j] = -1; }
  }
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (dist[i][k] + dist[k][j] < dist[i][j]) { dist[i][j] = dist[i][k] + dist[k][j]; via[i][j] = k; }
  int capacity = 100000, *best = calloc(capacity + 1, sizeof(int));
  for (int item = 0; item < n; item++) {
    int weight = 100 + 9 * dist[0][item], value = 1 + via[item][1] % 300;
    for (int c = capacity; c >= weight; c--)
      if (best[c - weight] + value > best[c]) best[c] = best[c - weight] + value;
  }
  printf("%d %d %d\n", dist[3][n - 1], via[7][9], best[capacity]);
}
