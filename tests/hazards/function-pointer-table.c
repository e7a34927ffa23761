/* A loop that stores and tests a function pointer, which `restrict` cannot qualify. */
#include <stdio.h>

enum { COUNT = 400000 };
struct task {
  double weight;
  int (*run)(int);
};
static struct task tasks[COUNT];

static int twice(int x) { return 2 * x; }

__attribute__((noinline)) static void prepare(struct task* all, int count, int (*run)(int)) {
  for (int i = 0; i < count; i++) {
    all[i].weight = run ? i * 0.5 : 0;
    all[i].run = run;
  }
}

int main(void) {
  prepare(tasks, COUNT, twice);
  printf("%g %d\n", tasks[COUNT - 1].weight, tasks[COUNT / 2].run(21));
  return 0;
}
