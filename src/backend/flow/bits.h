#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace weft::flow {

/// A set of small numbers. Both sides of an operation have the same capacity.
class Bits {
 public:
  explicit Bits(std::size_t capacity = 0, bool isFull = false)
      : words_((capacity + 63) / 64, isFull ? ~0UL : 0) {
    if (isFull && capacity % 64 != 0) words_.back() >>= 64 - capacity % 64;
  }

  bool has(std::size_t bit) const { return (words_[bit / 64] >> bit % 64 & 1) != 0; }
  void add(std::size_t bit) { words_[bit / 64] |= 1UL << bit % 64; }
  void remove(std::size_t bit) { words_[bit / 64] &= ~(1UL << bit % 64); }

  Bits& operator|=(const Bits& other) {
    return combine(other, [](auto a, auto b) { return a | b; });
  }
  Bits& operator&=(const Bits& other) {
    return combine(other, [](auto a, auto b) { return a & b; });
  }
  Bits& operator-=(const Bits& other) {
    return combine(other, [](auto a, auto b) { return a & ~b; });
  }
  friend Bits operator|(Bits left, const Bits& right) { return left |= right, left; }
  friend Bits operator&(Bits left, const Bits& right) { return left &= right, left; }
  friend Bits operator-(Bits left, const Bits& right) { return left -= right, left; }
  bool operator==(const Bits&) const = default;

  template <class Visit>
  void forEach(const Visit& visit) const {
    for (std::size_t at = 0; at < words_.size(); ++at) {
      for (std::uint64_t word = words_[at]; word != 0; word &= word - 1)
        visit(static_cast<int>(at * 64) + std::countr_zero(word));
    }
  }

 private:
  template <class Operation>
  Bits& combine(const Bits& other, const Operation& operation) {
    for (std::size_t at = 0; at < words_.size(); ++at)
      words_[at] = operation(words_[at], other.words_[at]);
    return *this;
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace weft::flow
