// Gravity between particles, with a small vector class, range-for and references.
#include <cmath>
#include <cstdio>
#include <vector>

struct Vec3 {
  double x = 0, y = 0, z = 0;

  Vec3& operator+=(const Vec3& other) {
    x += other.x, y += other.y, z += other.z;
    return *this;
  }
  friend Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vec3 operator*(const Vec3& a, double s) { return {a.x * s, a.y * s, a.z * s}; }
  double squaredLength() const { return x * x + y * y + z * z; }
};

struct Particle {
  Vec3 position, velocity;
  double mass;
};

class Cluster {
 public:
  explicit Cluster(int count) {
    for (int i = 0; i < count; ++i)
      particles_.push_back({{std::sin(i * 1.1), std::cos(i * 2.3), std::sin(i * 0.7)}, {}, 1.0 / count});
  }

  void step(double dt) {
    for (Particle& p : particles_) {
      Vec3 pull;
      for (const Particle& q : particles_) {
        const Vec3 d = q.position - p.position;
        const double r2 = d.squaredLength() + softening_;
        pull += d * (q.mass / (r2 * std::sqrt(r2)));
      }
      p.velocity += pull * dt;
    }
    for (Particle& p : particles_) p.position += p.velocity * dt;
  }

  double kineticEnergy() const {
    double energy = 0;
    for (const auto& p : particles_) energy += p.mass * p.velocity.squaredLength() / 2;
    return energy;
  }

 private:
  std::vector<Particle> particles_;
  double softening_ = 1e-3;
};

int main() {
  Cluster cluster(4000);
  for (int t = 0; t < 10; ++t) cluster.step(0.01);
  std::printf("%a\n", cluster.kineticEnergy());
}
