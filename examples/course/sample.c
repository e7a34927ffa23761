// Work for each exercise, and traps for a careless answer.
#include <stdio.h>

static int cells[16][16];

static unsigned constants(unsigned x) {
  unsigned width = 12, height = 9, large = 4000000000u;
  int side = 100, half = side * side / 2 / 10;
  unsigned area = width * height + half, wrapped = large + large;
  for (int round = 0; round < 3; round++) {
    x += area * 2 + width;
    width = width + 1;
  }
  return x + wrapped / 7;
}

static int subexpressions(int i, int j, int *alias) {
  int sum = cells[i][j] * (i * j + 3) + cells[i][j] * (i * j + 5);
  *alias += 1;
  sum += cells[i][j];
  i = i + 1;
  return sum + i * j;
}

static int count(void) { return ++cells[0][1]; }

static int dead_code(int x) {
  int square = x * x, cube = square * x, unused = cube / (x + 1) + count();
  return x + 1;
}

int main(void) {
  unsigned sum = 0;
  for (int i = 0; i < 15; i++) {
    for (int j = 0; j < 16; j++) {
      sum = constants(sum) + subexpressions(i, j, &cells[i][j]);
      sum += dead_code(j);
    }
  }
  printf("%u %d\n", sum, cells[0][1]);
  return 0;
}
