/* Credit scoring: a forest of decision trees applied to many customers. */
#include <stdio.h>
#include <stdlib.h>
struct node { int feature; float threshold; };
#define DEPTH 7
#define FEATURES 24
static float predict(const struct node *tree, const float *leaves, const float *x) {
  int at = 1;
  while (at < 1 << DEPTH) at = 2 * at + (x[tree[at].feature] > tree[at].threshold);
  return leaves[at - (1 << DEPTH)];
}
int main(void) {
  int trees = 300, customers = 100000, nodes = 1 << DEPTH, approved = 0;
  struct node *forest = malloc(sizeof *forest * trees * nodes);
  float *leaves = malloc(sizeof(float) * trees * nodes), *data = malloc(sizeof(float) * customers * FEATURES);
  for (int i = 0; i < trees * nodes; i++) forest[i] = (struct node){rand() % FEATURES, rand() % 100}, leaves[i] = rand() % 21 - 10;
  for (unsigned i = 0; i < customers * FEATURES; i++) data[i] = (i * 2654435761u >> 12) % 100;
  for (int c = 0; c < customers; c++) {
    float vote = 0;
    for (int t = 0; t < trees; t++) vote += predict(forest + t * nodes, leaves + t * nodes, data + c * FEATURES);
    approved += vote > 0;
  }
  printf("%d\n", approved);
}
