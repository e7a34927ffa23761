// Hazard: a loop changes members of its object, some of them through const.
#include <vector>

#include "digest.hpp"

class Filter {
 public:
  explicit Filter(int n) : n_(n), cells_(n, 1), data_(cells_.data()) {}

  double at(int i) const { return ++reads_, cells_[i]; }
  double smoothed(int i) const { return memory_ = memory_ / 2 + cells_[i]; }

  void run() {
    for (int i = 0; i < n_; ++i) cells_[i] = at(i) * gain_ + i;
    for (int i = 0; i < n_; ++i) cells_[i] = smoothed(i);
    for (int i = 1; i < n_; ++i) data_[i] = cells_[i - 1] / 2 + gain_;
    for (int i = 0; i < n_; ++i) cells_[i] += 1, n_ -= i % 2;
    for (int i = 0; i < n_; ++i) cells_[i] *= ++calls % 3;
    std::printf("%d %ld %a %d\n", n_, reads_, memory_, calls);
    show(cells_);
  }

 private:
  static inline int calls = 0;
  int n_;
  std::vector<double> cells_;
  double* data_;
  double gain_ = 1.25;
  mutable long reads_ = 0;
  mutable double memory_ = 0;
};

int main() { Filter(size()).run(); }
