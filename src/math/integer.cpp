#include "math/integer.h"

#include <gmpxx.h>

#include <limits>
#include <numeric>

#include "support/error.h"

namespace weft {
namespace {

constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();

}  // namespace

struct Integer::Big {
  mpz_class value;
};

Integer Integer::slow(char operation, const Integer& a, const Integer& b) {
  const mpz_class x = a.big_ ? a.big_->value : mpz_class(a.small_);
  const mpz_class y = b.big_ ? b.big_->value : mpz_class(b.small_);
  mpz_class value;
  switch (operation) {
    case '+': value = x + y; break;
    case '-': value = x - y; break;
    case '*': value = x * y; break;
    case '/': mpz_fdiv_q(value.get_mpz_t(), x.get_mpz_t(), y.get_mpz_t()); break;
    default: value = gcd(x, y);
  }
  return from({value});
}

Integer Integer::from(Big big) {
  if (big.value.fits_slong_p()) return big.value.get_si();
  Integer result = sgn(big.value);
  result.big_ = std::make_shared<Big>(std::move(big));
  return result;
}

std::optional<Integer> Integer::parse(std::string_view text) {
  Big big;
  if (big.value.set_str(std::string(text), 10) != 0) return std::nullopt;
  return from(std::move(big));
}

std::string Integer::toString() const {
  return big_ ? big_->value.get_str() : std::to_string(small_);
}

Integer floorDivide(const Integer& a, const Integer& b) {
  check(b.small_ != 0, "division by zero");
  if (a.big_ || b.big_ || a.small_ == kLowest) return Integer::slow('/', a, b);
  const bool roundedUp = a.small_ % b.small_ != 0 && (a.small_ < 0) != (b.small_ < 0);
  return (a.small_ / b.small_) - (roundedUp ? 1 : 0);
}

Integer gcd(const Integer& a, const Integer& b) {
  if (a.big_ || b.big_ || a.small_ == kLowest || b.small_ == kLowest)
    return Integer::slow('g', a, b);
  return std::gcd(a.small_, b.small_);
}

}  // namespace weft
