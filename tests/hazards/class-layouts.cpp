// Hazard: members in a base's padding, empty and virtual bases, bit-fields and unions.
#include <vector>

#include "digest.hpp"

struct Base {
  Base(double x = 1, int tag = 2) : x(x), tag(tag) {}
  double x;
  int tag;
};
struct Tail : Base {
  int extra = 9;
};
struct Empty {
  Empty() {}
  double half(double x) const { return x / 2; }
};
struct Other {
  float y = 4;
};
struct Several : Empty, Other, Base {
  [[no_unique_address]] Empty nothing;
  short z = 5;
};
struct Shared : virtual Other {
  unsigned low : 3 = 1, high : 9 = 2;
  double w = 6;
};

static void assign(Base& to, const Base& from) { to = from; }

int main() {
  const int n = size();
  std::vector<Tail> tails(n);
  std::vector<Several> several(n);
  std::vector<Shared> shared(n);
  std::vector<double> out(n);
  for (int i = 0; i < n; ++i) assign(tails[i], Base(i * 0.5, i));
  for (int i = 0; i < n; ++i)
    several[i].y += several[i].half(i) + several[i].nothing.half(several[i].z);
  for (int i = 0; i < n; ++i) static_cast<Empty&>(several[i]) = Empty(), several[i].y *= 3;
  for (int i = 0; i < n; ++i) shared[i].w += i * 0.5;
  for (int i = 0; i < n; ++i) shared[i].high = i, shared[i].y += shared[i].low;
  for (int i = 0; i < n; ++i) out[i] = tails[i].extra * 0.5 + several[i].y + shared[i].w;
  for (int i = 0; i < n; ++i) out[i] += tails[i].x + several[i].x + shared[i].y + shared[i].high;
  show(out);
}
