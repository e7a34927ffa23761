// RUN: rm -rf %t && mkdir %t && cd %t && export TMPDIR=%t
// RUN: weft-schemagen %S/Inputs/shapes.schema shapes.nodes.h shapes.nodes.cpp
// RUN: %build_plugin -I. %S/Inputs/shapes.cpp shapes.nodes.cpp -o shapes.so
// RUN: weft opt %s --plugin shapes.so -p decorate -o a.wir

// A tool without the plug-in keeps the nodes in both forms, links them, and works inside them.
// RUN: weft opt a.wir -o b.wir && cmp a.wir b.wir
// RUN: weft print a.wir | weft opt - -o b.wir && cmp a.wir b.wir
// RUN: weft opt a.wir %S/../driver/Inputs/callee.c -p fold,verify | grep -v Unit.path | FileCheck %s
// CHECK: schema "extension shapes;
// CHECK: Profile(heat: Hot, parts: [
// CHECK-NEXT: Profile(heat: Warm)], of: %
// CHECK: MarkedLoop(
// CHECK: Twice({{.*}}value: 7)
// RUN: weft explain a.wir | FileCheck %s --check-prefix=EXPLAIN
// EXPLAIN: remark: serial: it holds a construct that Weft does not move (Twice)
// EXPLAIN: remark: parallel
// RUN: not weft print a.wir --as=c 2>&1 | grep "plugins.c:.*Twice needs the plug-in of the extension 'shapes'"
// RUN: printf 'load a.wir\nimport shapes.so\nsave late.c\n' | weft shell && gcc late.c && ./a.out

// It loads into the drop-ins, and an annotation leaves the text alone.
// RUN: %weftcc --weft-plugin=shapes.so --weft-passes=decorate %s && ./a.out
// RUN: %weftfc --weft-plugin=shapes.so --weft-passes=annotate,parallelize --weft-stats=stats %S/../fortran/arrays.f90
// RUN: grep '"annotate":[1-9]' stats
// RUN: weft translate %s --plugin shapes.so -p annotate | diff %s -

// A pass that fails leaves a file on which it fails again.
// RUN: not weft opt %s --plugin shapes.so -p normalize,crash -o c.wir 2> log && not ls c.wir
// RUN: grep 'crashed with status 139' log && grep 'reproducer.*wir -p crash --plugin' log
// RUN: not sh -c "$(sed -n 's/.*to reproduce: //p' log)" 2>&1 | grep crashed
// RUN: not weft opt %s --plugin shapes.so -p break 2>&1 | FileCheck %s --check-prefix=BROKEN
// BROKEN: after break: {{.*}}plugins.c:{{.*}} invalid VariableRef at main.body.statements[0].condition.left: 'i' is not in scope
// BROKEN: to reproduce
// RUN: not weft opt %s --plugin shapes.so --no-verify-each -p break,verify 2>&1 | grep 'has no place in the file set'

// What does not match is named.
// RUN: weft print a.wir | sed 's/trips: 7/turns: 7/' | not weft opt - --plugin shapes.so 2>&1 | grep "no 'turns' in this version of the extension 'shapes'"
// RUN: echo 'char weftPluginInterface[] = "0.0"; void weftPluginEntry() {}' | gcc -shared -xc - -o old.so
// RUN: not weft opt %s --plugin old.so 2>&1 | grep 'old.so: error: the plug-in was built for Weft 0.0'
// RUN: echo 'int x;' | gcc -shared -xc - -o other.so
// RUN: not weftcc -c %s --weft-plugin=other.so 2>&1 | grep 'other.so: error: this library is not a plug-in'
// RUN: cp shapes.so twin.so && not weft opt %s --plugin shapes.so --plugin twin.so 2>&1 | grep "twin.so: error: two extensions are named 'shapes'"
double a[100000];
int main(void) {
  for (int i = 0; i < 100000; i++) a[i] = 2 * (i + (3 + 4));
  for (int i = 0; i < 100000; i++) a[i] /= 7;
  return a[0] != 2;
}
