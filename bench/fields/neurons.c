/* Neuroscience: a network of Izhikevich neurons with dense, graded coupling. */
#include <stdio.h>
#include <stdlib.h>
typedef struct { int n; float *v, *u, *input, *trace, **weight; } Network;
static void step(Network *net, int *spikes) {
  for (int i = 0; i < net->n; i++) {
    float current = 4 + i % 5;
    for (int j = 0; j < net->n; j++) current += net->weight[i][j] * net->trace[j];
    net->input[i] = current;
  }
  for (int i = 0; i < net->n; i++) {
    net->v[i] += 0.5f * (0.04f * net->v[i] * net->v[i] + 5 * net->v[i] + 140 - net->u[i] + net->input[i]);
    net->u[i] += 0.01f * (0.2f * net->v[i] - net->u[i]);
    net->trace[i] = 0.9f * net->trace[i] + 0.001f;
    if (net->v[i] >= 30) { net->v[i] = -65; net->u[i] += 8; net->trace[i] += 1; ++*spikes; }
  }
}
int main(void) {
  int n = 1000, spikes = 0;
  Network net = {n, malloc(4 * n), calloc(n, 4), calloc(n, 4), calloc(n, 4), malloc(n * sizeof(float *))};
  for (int i = 0; i < n; i++) { net.v[i] = -65; net.weight[i] = malloc(4 * n); for (int j = 0; j < n; j++) net.weight[i][j] = ((i * 7 + j * 13) % 23 - 10) * 0.01f; }
  for (int t = 0; t < 800; t++) step(&net, &spikes);
  printf("%d %.9g\n", spikes, net.v[5]);
}
