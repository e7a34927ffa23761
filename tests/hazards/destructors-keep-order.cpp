// Hazard: constructors, copies and destructors in a loop have effects, in order.
#include <vector>

#include "digest.hpp"

static unsigned long history;

struct Scoped {
  int id;
  explicit Scoped(int id) : id(id) { history = history * 3 + id; }
  ~Scoped() { history = history * 5 + id; }
};
struct Counted {
  double value;
  Counted(double value) : value(value) {}
  Counted(const Counted& other) : value(other.value) { history = history * 7 + 1; }
};
struct Ticket {
  unsigned long number = history = history * 11 + 1;
};
static double twice(Counted counted) { return 2 * counted.value; }

int main() {
  const int n = size();
  std::vector<double> a(n);
  const Counted one(1);
  for (int i = 0; i < n; ++i) {
    const Scoped scoped(i);
    a[i] = scoped.id * 0.5;
  }
  for (int i = 0; i < n; ++i) a[i] += Scoped(i).id;
  for (int i = 0; i < n; ++i) a[i] += twice(one);
  for (int i = 0; i < n; ++i) a[i] += Ticket().number % 16;
  {
    const Scoped around(3);
    for (int i = 0; i < n; ++i) a[i] = a[i] * a[i] + around.id;
  }
  std::printf("%lx\n", history);
  show(a);
}
