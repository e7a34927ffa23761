// RUN: weft translate %s -p flatten -o %t.c && grep -v // %t.c | FileCheck %s
// RUN: gcc -Wall -Werror %t.c -o %t && %t
#define TWICE(x) ({ int once = (x); once + once; })

// CHECK:      int doubled;
// CHECK:      if (count > 0) {
// CHECK-NEXT: doubled = TWICE(count);
int main(int count, char** words) {
  if (count > 0) {
    int doubled = TWICE(count);
    count = doubled;
  }
  return count != 2 || !words;
}
