/* Longest common subsequence of two long strings, with the whole table kept. */
#include <stdio.h>
#include <stdlib.h>
static int max(int a, int b) { return a > b ? a : b; }
int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 3000, m = n + 100;
  char *a = malloc(n), *b = malloc(m);
  int *table = calloc((size_t)(n + 1) * (m + 1), sizeof *table);
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < n; i++) a[i] = 'a' + rand() % 4;
    for (int j = 0; j < m; j++) b[j] = 'a' + rand() % 4;
    for (int i = 1; i <= n; i++)
      for (int j = 1; j <= m; j++)
        if (a[i - 1] == b[j - 1]) table[i * (m + 1) + j] = table[(i - 1) * (m + 1) + j - 1] + 1;
        else table[i * (m + 1) + j] = max(table[(i - 1) * (m + 1) + j], table[i * (m + 1) + j - 1]);
    printf("%d\n", table[n * (m + 1) + m]);
  }
}
