// Hazard: closures of one shape hold copies, references and state that changes.
#include <vector>

#include "digest.hpp"

template <class Body>
void repeat(int count, Body&& body) {
  for (int i = 0; i < count; ++i) body(i);
}

template <class T>
void run(T scale) {
  std::vector<T> a(size(), 1), b(size(), 2);
  T offset = 3;
  T* cells = a.data();
  const auto byCopy = [=](int i) { cells[i] += offset * i + scale; };
  const auto byReference = [&](int i) { b[i] += offset * i - scale; };
  offset = 7;
  repeat(size(), byCopy);
  repeat(size(), byReference);
  repeat(size(), [&](int i) { a[i] = b[i] * scale + offset; });
  repeat(size(), [&](int i) { a[i] -= offset = offset / 2 + i % 5; });
  repeat(size(), [cells, state = T(1)](int i) mutable { cells[i] += state = state / 2 + 1; });
  const auto whole = [&](auto factor) {
    for (std::size_t i = 0; i < a.size(); ++i) b[i] = offset + a[i] / (factor + 1);
  };
  repeat(2, whole);
  whole(0.3);
  show(a), show(b);
}

int main() { run(1.5), run(2L); }
