// Each optimization happens, and the tour shows it.
// RUN: weft tour %s | FileCheck %s
// RUN: weft tour %s --function scaled -- --target=mipsel-linux-gnu | FileCheck %s --check-prefix=MIPS
// RUN: weft tour %s -o %t.html && FileCheck %s --check-prefix=PAGE < %t.html
// RUN: not weft tour %s --function absent 2>&1 | FileCheck %s --check-prefix=ABSENT

#define STEP 12
const char* const text = "<b>&";

// CHECK:      ==== Preprocessed text
// CHECK:      i * 12
// CHECK:      ==== Tokens
// CHECK:      [text] [=] ["<b>&"] [;]
// CHECK:      [i] [++] [)]
// CHECK:      ==== Tree
// CHECK:      ==== Quadruples of scaled
// CHECK:      ==== What partial redundancy elimination changed in scaled
// CHECK:      ==== What strength reduction changed in scaled
// CHECK:      ==== Assembly for x86_64-linux-gnu
// CHECK:      imul
// CHECK:      {{^}}.L
// CHECK-NOT:  imul
// CHECK:      .size scaled
void scaled(int* out, int n, int a, int b) {
  for (int i = 0; i < n; i++) out[i] = i * STEP + a * b;
}

// The loop's branch has a store or an addition in its delay slot.
// MIPS:      ==== Assembly for mipsel-linux-gnu
// MIPS:      sw
// MIPS:      bne
// MIPS-NEXT: {{addiu|sw}}

// PAGE: "&lt;b&gt;&amp;"
// ABSENT: no function named 'absent' is defined
