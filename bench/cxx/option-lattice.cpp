// American options on binomial lattices, each in a local vector.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

struct Option {
  double spot, strike, volatility, years;
};

static double price(const Option& option, double rate, int steps) {
  const double dt = option.years / steps;
  const double up = std::exp(option.volatility * std::sqrt(dt));
  const double growth = std::exp(rate * dt);
  const double p = (growth - 1 / up) / (up - 1 / up);
  std::vector<double> value(steps + 1);
  double lowest = option.spot;
  for (int i = 0; i < steps; ++i) lowest /= up;
  for (int level = steps; level >= 0; --level) {
    double spot = lowest;
    for (int i = 0; i <= level; ++i) {
      const double held = level == steps ? 0 : (p * value[i + 1] + (1 - p) * value[i]) / growth;
      value[i] = std::max(held, option.strike - spot);
      spot *= up * up;
    }
    lowest *= up;
  }
  return value.front();
}

int main() {
  std::vector<Option> options;
  for (int i = 0; i < 4000; ++i)
    options.push_back({90.0 + i % 21, 100, 0.15 + i % 13 * 0.02, 0.25 + i % 7 * 0.25});
  std::vector<double> prices(options.size());
  for (std::size_t i = 0; i < options.size(); ++i) prices[i] = price(options[i], 0.03, 400);
  double total = 0;
  for (double each : prices) total += each;
  std::printf("%a\n", total);
}
