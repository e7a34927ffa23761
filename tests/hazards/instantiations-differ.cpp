// Hazard: one loop of a template is parallel for some arguments only.
#include <vector>

#include "digest.hpp"

template <class T, int Distance>
struct Series {
  std::vector<T> terms = std::vector<T>(size(), T(3));

  template <class Step>
  void advance(Step step) {
    for (std::size_t i = Distance; i < terms.size(); ++i)
      terms[i] = terms[i - Distance] / 2 + step(i);
    show(terms);
  }
};

struct Pure {
  int operator()(std::size_t i) const { return i % 13; }
};
struct Stateful {
  int last = 0;
  int operator()(std::size_t i) { return last = (last * 5 + i) % 17; }
};

int main() {
  struct Local {
    int operator()(std::size_t i) const { return i % 3; }
  };
  Series<double, 0>().advance(Pure());
  Series<double, 1>().advance(Pure());
  Series<long, 0>().advance(Pure());
  Series<float, 0>().advance(Stateful());
  Series<float, 0>().advance(Local());
  Series<float, 0>().advance(Pure());
}
