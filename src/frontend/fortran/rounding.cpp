#include "frontend/fortran/rounding.h"

#include <mpc.h>

#include <cstring>
#include <map>

#include "frontend/fortran/lowering.h"

namespace weft::fortran {
namespace {

struct Routines {
  int (*real)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
  int (*complex)(mpc_ptr, mpc_srcptr, mpc_rnd_t) = nullptr;
  int (*ofTwoReals)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
};

/// Also by a specific name, such as `dsin` or `alog10`.
const Routines* routinesFor(const std::string& name) {
  static const std::map<std::string, Routines> known = {{"**", {nullptr, nullptr, mpfr_pow}},
                                                        {"atan2", {nullptr, nullptr, mpfr_atan2}},
                                                        {"hypot", {nullptr, nullptr, mpfr_hypot}},
                                                        {"sqrt", {mpfr_sqrt, mpc_sqrt}},
                                                        {"exp", {mpfr_exp, mpc_exp}},
                                                        {"log", {mpfr_log, mpc_log}},
                                                        {"log10", {mpfr_log10}},
                                                        {"sin", {mpfr_sin, mpc_sin}},
                                                        {"cos", {mpfr_cos, mpc_cos}},
                                                        {"tan", {mpfr_tan, mpc_tan}},
                                                        {"asin", {mpfr_asin, mpc_asin}},
                                                        {"acos", {mpfr_acos, mpc_acos}},
                                                        {"atan", {mpfr_atan, mpc_atan, mpfr_atan2}},
                                                        {"sinh", {mpfr_sinh, mpc_sinh}},
                                                        {"cosh", {mpfr_cosh, mpc_cosh}},
                                                        {"tanh", {mpfr_tanh, mpc_tanh}},
                                                        {"asinh", {mpfr_asinh, mpc_asinh}},
                                                        {"acosh", {mpfr_acosh, mpc_acosh}},
                                                        {"atanh", {mpfr_atanh, mpc_atanh}},
                                                        {"erf", {mpfr_erf}},
                                                        {"erfc", {mpfr_erfc}},
                                                        {"gamma", {mpfr_gamma}}};
  auto found = known.find(name);
  if (found == known.end() && name.find_first_of("acdz") == 0) found = known.find(name.substr(1));
  return found == known.end() ? nullptr : &found->second;
}

class Number {
 public:
  explicit Number(mpfr_prec_t bits) { mpc_init2(value, bits); }
  explicit Number(const Term& term) : Number(64) {
    if (const auto integer = integerOf(term)) {
      mpc_set_si(value, *integer, MPC_RNDNN);
      return;
    }
    const auto part = [&](int at) {
      float single = 0;
      double wide = 0;
      term.text.copy(
          term.type.kind == 4 ? reinterpret_cast<char*>(&single) : reinterpret_cast<char*>(&wide),
          term.type.kind, at * term.type.kind);
      return term.type.kind == 4 ? single : wide;
    };
    mpc_set_d_d(value, part(0), part(1), MPC_RNDNN);
  }
  ~Number() { mpc_clear(value); }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;

  mpc_t value;
};

std::string bytesOf(mpfr_srcptr number, int kind) {
  const float single = mpfr_get_flt(number, MPFR_RNDN);
  const double wide = mpfr_get_d(number, MPFR_RNDN);
  return {kind == 4 ? reinterpret_cast<const char*>(&single) : reinterpret_cast<const char*>(&wide),
          static_cast<std::size_t>(kind)};
}

}  // namespace

bool isRoundedOnce(const std::string& name) { return routinesFor(name) != nullptr; }

std::optional<Term> roundedOnce(const std::string& name, const std::vector<Term>& operands,
                                Term result) {
  const auto isUsual = [](const Term& term) {
    return term.form == Term::Form::Constant && (term.type.kind == 4 || term.type.kind == 8);
  };
  if (!isUsual(result) || !std::ranges::all_of(operands, isUsual)) return std::nullopt;
  const Routines& routines = *routinesFor(name);
  const bool isComplex = result.type.category == Category::Complex;
  const Number a(operands.front());
  const Number b(operands.back());
  Number exact(result.type.kind == 4 ? 24 : 53);
  if (isComplex && name == "**") {
    mpc_pow(exact.value, a.value, b.value, MPC_RNDNN);
  } else if (isComplex && routines.complex) {
    routines.complex(exact.value, a.value, MPC_RNDNN);
  } else if (operands.size() == 2 && routines.ofTwoReals) {
    routines.ofTwoReals(mpc_realref(exact.value), mpc_realref(a.value), mpc_realref(b.value),
                        MPFR_RNDN);
  } else if (!isComplex && routines.real) {
    routines.real(mpc_realref(exact.value), mpc_realref(a.value), MPFR_RNDN);
  } else {
    return std::nullopt;
  }
  result.text = bytesOf(mpc_realref(exact.value), result.type.kind) +
                (isComplex ? bytesOf(mpc_imagref(exact.value), result.type.kind) : "");
  return result;
}

}  // namespace weft::fortran
