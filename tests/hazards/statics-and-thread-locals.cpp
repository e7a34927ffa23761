// Hazard: functions keep state, start it on first use, or have it for each thread.
#include <atomic>
#include <vector>

#include "digest.hpp"

static int firstSeen(int i) {
  static const int first = i;
  return first;
}
static double weight(int i) {
  static constexpr double kWeights[] = {0.5, -1.25, 3};
  return kWeights[i % 3];
}
thread_local double bias = 1;
namespace settings {
double gain = 2;
}
static double amplified(double x) { return x * settings::gain; }
static std::atomic<long> tickets;

int main() {
  const int n = size();
  std::vector<double> a(n);
  bias = 5;
  struct {
    double gain = 100;
  } settings;
  for (int i = 0; i < n; ++i) a[i] = firstSeen(i + 4) + i;
  for (int i = 0; i < n; ++i) a[i] = amplified(a[i]) * weight(i) + settings.gain;
  for (int i = 0; i < n; ++i) a[i] += bias;
  for (int i = 0; i < n; ++i) a[i] += tickets++;
  show(a);
}
