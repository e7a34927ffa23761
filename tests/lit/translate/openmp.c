// RUN: weft translate %s -o %t.c && FileCheck %s < %t.c
// RUN: gcc -Wall -Wextra -Werror -fopenmp %t.c %agrees
// RUN: gcc -w %t.c %agrees
// RUN: weft translate --tuned %s -o %t.tuned.c && grep -q weft_double_x %t.tuned.c
// RUN: gcc -Wall -Wextra -Werror -fopenmp %t.tuned.c %agrees
// RUN: gcc -w %t.tuned.c %agrees
// RUN: weft print --as=c -p parallelize %s -o %t.whole.c && gcc -w -fopenmp %t.whole.c %agrees
#include <stdio.h>
enum { N = 300 };
static double a[N][N], c[N][N];
static int counts[1000000];

// CHECK: {{^}}long total(const int *v, int n) {
// CHECK: #pragma omp parallel for if(weft_use_threads({{.*}})) reduction(+ : [[SUM:sum_[0-9]]])
// CHECK-NEXT: for (long [[I:i_[0-9]]] = 0; [[I]] < n; [[I]]++) {
// CHECK-NEXT: [[SUM]] += v{{\[}}[[I]]];
// CHECK: {{^ *}}for (int i = 0; i < n; i++) sum += v[i]; } } /* kept */
long total(const int *v, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += v[i]; /* kept */
  return sum;
}

int main(void) {
  for (int i = 0; i < 1000000; i++) counts[i] = i % 7;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = 1.0 / (i + 2 * j + 1);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * a[k][j];
  for (int t = 0; t < 9; t++)
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) c[i][j] = (c[i - 1][j + 1] + c[i][j - 1] + c[i + 1][j]) / 3;
  printf("%ld %a %d\n", total(counts, 1000000), c[N / 2][N / 3], __LINE__);
  return 0;
}
