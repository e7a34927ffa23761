/* Hazard: several of the program's own threads, with little stack, run one hot nest at once. */
#include <pthread.h>
#include <stdio.h>
enum { N = 250, THREADS = 3 };
static volatile int size = N;
static float a[N][N], c[THREADS][N][N];
static unsigned long long digest(const void *p, size_t len) {
  unsigned long long h = 88172645463325252ULL;
  for (size_t k = 0; k < len; k++) h = (h ^ ((const unsigned char *)p)[k]) * 1099511628211ULL;
  return h;
}
static void *multiply(void *result) {
  float (*out)[N] = result;
  int n = size;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) out[i][j] += a[i][k] * a[k][j];
  return 0;
}
int main(void) {
  pthread_t threads[THREADS];
  pthread_attr_t small;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = (float)((i * 3 + j) % 17) / 7;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 * 1024);
  for (int t = 0; t < THREADS; t++) pthread_create(&threads[t], &small, multiply, c[t]);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], 0);
  printf("%llx\n", digest(c, sizeof c));
  return 0;
}
