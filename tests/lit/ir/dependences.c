// RUN: weft print --as=deps %s | FileCheck %s
void f(int n, double a[n][n]) {
  // CHECK: dependences.c:[[@LINE+3]]:3: nest: i
  // CHECK-DAG: flow a[i][j] -> a[i - 1][j + 2] (1, -2)
  // CHECK-DAG: anti a[i][j + 1] -> a[i][j] (0, 1)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 2; j++) a[i][j] = a[i - 1][j + 2] + a[i][j + 1];
}
