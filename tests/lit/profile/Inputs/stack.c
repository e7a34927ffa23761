// A small machine, with what region formation looks for: <b>&amp;</script><script>document.title="x"</script>
#include <stdio.h>
#include <stdlib.h>

struct stack {
  long* items;
  int size, room;
};

static void push(struct stack* stack, long item) {
  if (stack->size == stack->room) {
    static int growths;
    stack->room = 2 * stack->room + 4;
    stack->items = realloc(stack->items, stack->room * sizeof *stack->items);
    fprintf(stdout, "growth %d to %d\n", ++growths, stack->room);
  }
  stack->items[stack->size++] = item;
}

static long twice(long x) { return 2 * x; }
static long half(long x) { return x / 2; }
long (*steps[])(long) = {twice, half};

static long depth(long n) { return n <= 1 ? 0 : 1 + depth(n / 2); }

__attribute__((noinline)) static int kind(long i) { return i % 64 == 0 ? 2 : i % 3 == 0; }

int main(int count, char** words) {
  const long n = count > 1 ? atol(words[1]) : 1000;
  struct stack stack = {0};
  long sum = 0;
  for (long i = 0; i < n; i++) {
    switch (kind(i)) {
      case 0: push(&stack, steps[i % 50 == 0](i)); break;
      case 1: sum += 3;
      default: sum ^= i;
    }
    if (i > 5 ? (sum++, sum % 7 != 0) : 0) sum = depth(i) + sum;
  }
  printf("%ld %d %ld\n", sum, stack.size, stack.size ? stack.items[stack.size / 2] : 0);
}
