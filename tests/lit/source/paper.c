// The examples of "From Data to Effects Dependence Graphs" (Lossing, Guillou and Irigoin, 2016).
// DEFINE: %{show} = weft translate %s -o %t.c -p
// DEFINE: %{check} = gcc -std=c99 -Wall -Wextra -Werror %t.c -o %t && %t && grep -v // %t.c | FileCheck %s --check-prefix
// RUN: %{show} distribute:function=example && %{check}=SPLIT
// RUN: %{show} distribute:function=example,forward-substitute && %{check}=FORWARD
// RUN: %{show} flatten && %{check}=FLAT
// RUN: weft print %s --as=preconditions --function=known | grep -v 'KNOWN' | FileCheck %s --check-prefix=KNOWN
// RUN: weft print %s --as=effects --function=example | grep -v 'EFFECTS' | FileCheck %s --check-prefix=EFFECTS
// RUN: weft print %s --as=regions --function=example | grep -v 'REGIONS' | FileCheck %s --check-prefix=REGIONS
// RUN: weft print %s --as=effects-graph --function=example --format=dot | FileCheck %s --check-prefix=GRAPH

static int example(unsigned int n) {
  int a[n], b[n];
  for (int i = 0; (unsigned)i < n; i++) {
    a[i] = i;
    typedef int mytype;
    mytype x;
    x = i;
    b[i] = x;
  }
  return a[n - 1] + b[n / 2];
}
// SPLIT:      for (int i = 0; (unsigned)i < n; i++) {
// SPLIT-NEXT:   a[i] = i;
// SPLIT-NEXT: }
// SPLIT-NEXT: for (int i = 0; (unsigned)i < n; i++) {
// SPLIT-NEXT:   typedef int mytype;
// SPLIT-NEXT:   mytype x;
// SPLIT-NEXT:   x = i;
// SPLIT-NEXT:   b[i] = x;
// SPLIT-NEXT: }

// FORWARD: a[i] = i;
// FORWARD: for (
// FORWARD: b[i] = i;

// EFFECTS:      store reads n
// EFFECTS-NEXT: environment reads n; writes a
// EFFECTS:      type writes mytype
// EFFECTS-NEXT: typedef int mytype;
// EFFECTS-NEXT: environment writes x
// EFFECTS-NEXT: type reads mytype
// EFFECTS-NEXT: mytype x;
// EFFECTS-NEXT: store reads i; writes x
// EFFECTS-NEXT: environment reads x, i

// REGIONS:      writes a[0..n - 1]
// REGIONS-NEXT: writes b[0..n - 1]
// REGIONS-NEXT: for (

// GRAPH-DAG: label="type mytype"{{.*}}color=darkgreen
// GRAPH-DAG: label="environment x"{{.*}}color=blue
// GRAPH-DAG: label="flow x (0)"{{.*}}color=black

static int dependent(unsigned int n) {
  int m;
  m = n + 1;
  {
    int a[m], b[m];
    for (int i = 0; i < m; i++) {
      a[i] = i;
      typedef int mytype;
      mytype x;
      x = i;
      b[i] = x;
    }
    return a[n] + b[1];
  }
}
// FLAT:      int a[n], b[n];
// FLAT-NEXT: int i;
// FLAT-NEXT: typedef int mytype;
// FLAT-NEXT: mytype x;
// FLAT-NEXT: for (i = 0; (unsigned)i < n; i++) {
// FLAT-NEXT:   a[i] = i;
// FLAT-NEXT:   x = i;
// FLAT:      m = n + 1;
// FLAT:      mytype x;
// FLAT-NEXT: {
// FLAT-NEXT:   int a[m], b[m];
// FLAT-NEXT:   for (i = 0; i < m; i++) {

static int known(void) {
  int i = 10, j = 1;
  int k = 2 * (2 * i + j);
  return k;
}
// KNOWN:      P() {}
// KNOWN-NEXT: int i = 10, j = 1;
// KNOWN-NEXT: P(i,j) {i==10, j==1}
// KNOWN-NEXT: int k =
// KNOWN-NEXT: P(i,j,k) {i==10, j==1, k==42}
// KNOWN-NEXT: return k;

int (*volatile opaque)(unsigned int) = example;

int main(void) { return opaque(9) + dependent(4) + known() != 12 + 5 + 42; }
