// Without contraction, no kernel fuses a multiply-add, although gcc's vectorizer would here.
// RUN: %weftcc -O3 -march=haswell -ffp-contract=off -S %s -o %t.s
// RUN: sed -n '/^weft_.*_body:/,/\.size/p' %t.s | FileCheck %s --implicit-check-not=vfm
// CHECK: vmulpd
struct complex { double re, im; };

void multiply(struct complex *c, const struct complex *a, const struct complex *b, int n) {
  for (int i = 0; i < n; i++) {
    struct complex x = a[i], y = b[i];
    c[i] = (struct complex){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  }
}
