// A bank of FIR filters over spans, with the taps in a std::array.
#include <array>
#include <cmath>
#include <cstdio>
#include <span>
#include <vector>

constexpr std::size_t kTaps = 128;
using Taps = std::array<float, kTaps>;

static void filter(std::span<const float> signal, const Taps& taps, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    float sum = 0;
    for (std::size_t k = 0; k < taps.size(); ++k) sum += taps[k] * signal[i + k];
    out[i] = sum;
  }
}

int main() {
  std::vector<float> signal(400000), band(signal.size() - kTaps);
  unsigned seed = 1;
  for (float& sample : signal) sample = float((seed = seed * 1664525 + 1013904223) >> 16) / 65536;
  for (int channel = 1; channel <= 32; ++channel) {
    Taps taps;
    for (std::size_t k = 0; k < kTaps; ++k) taps[k] = std::cos(0.05f * channel * k) / (k + 8);
    filter(signal, taps, band);
    double power = 0;
    for (auto at = band.begin(); at != band.end(); ++at) power += *at * *at;
    std::printf("%a\n", power);
  }
}
