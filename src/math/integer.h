#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace weft {

/// An exact integer of any size. Those that fit 64 bits, which is nearly all, never touch GMP.
class Integer {
 public:
  Integer(std::int64_t value = 0) : small_(value) {}

  /// Nothing unless the text is decimal digits, perhaps after a minus sign.
  static std::optional<Integer> parse(std::string_view text);

  std::optional<std::int64_t> toInt64() const {
    return big_ ? std::nullopt : std::optional(small_);
  }
  std::string toString() const;
  int sign() const { return (small_ > 0 ? 1 : 0) - (small_ < 0 ? 1 : 0); }

  friend Integer operator+(const Integer& a, const Integer& b) {
    std::int64_t sum = 0;
    return a.big_ || b.big_ || __builtin_add_overflow(a.small_, b.small_, &sum) ? slow('+', a, b)
                                                                                : sum;
  }
  friend Integer operator-(const Integer& a, const Integer& b) {
    std::int64_t rest = 0;
    return a.big_ || b.big_ || __builtin_sub_overflow(a.small_, b.small_, &rest) ? slow('-', a, b)
                                                                                 : rest;
  }
  friend Integer operator*(const Integer& a, const Integer& b) {
    std::int64_t product = 0;
    return a.big_ || b.big_ || __builtin_mul_overflow(a.small_, b.small_, &product)
               ? slow('*', a, b)
               : product;
  }
  Integer operator-() const { return 0 - *this; }
  Integer& operator+=(const Integer& other) { return *this = *this + other; }

  friend std::strong_ordering operator<=>(const Integer& a, const Integer& b) {
    return a.big_ || b.big_ ? (a - b).sign() <=> 0 : a.small_ <=> b.small_;
  }
  friend bool operator==(const Integer& a, const Integer& b) { return std::is_eq(a <=> b); }

  friend Integer floorDivide(const Integer& a, const Integer& b);
  friend Integer gcd(const Integer& a, const Integer& b);

 private:
  struct Big;
  static Integer from(Big value);
  static Integer slow(char operation, const Integer& a, const Integer& b);

  std::int64_t small_;  // only the sign, if `big_` is set
  std::shared_ptr<const Big> big_;
};

inline Integer abs(const Integer& a) { return a.sign() < 0 ? -a : a; }
inline Integer ceilDivide(const Integer& a, const Integer& b) { return -floorDivide(-a, b); }
inline bool divides(const Integer& divisor, const Integer& a) {
  return divisor == 0 ? a == 0 : floorDivide(a, divisor) * divisor == a;
}

}  // namespace weft
