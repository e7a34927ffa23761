// Powers of a Markov chain's matrix, with a matrix class and its operators.
#include <cstdio>
#include <vector>

class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), cells_(rows * columns) {}

  double& operator()(std::size_t i, std::size_t j) { return cells_[i * columns_ + j]; }
  double operator()(std::size_t i, std::size_t j) const { return cells_[i * columns_ + j]; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  Matrix operator*(const Matrix& other) const {
    Matrix product(rows(), other.columns());
    for (std::size_t i = 0; i < rows(); ++i)
      for (std::size_t j = 0; j < other.columns(); ++j) {
        double sum = 0;
        for (std::size_t k = 0; k < columns(); ++k) sum += (*this)(i, k) * other(k, j);
        product(i, j) = sum;
      }
    return product;
  }

 private:
  std::size_t rows_, columns_;
  std::vector<double> cells_;
};

int main() {
  const std::size_t n = 600;
  Matrix chain(n, n);
  for (std::size_t i = 0; i < n; ++i) {
    double total = 0;
    for (std::size_t j = 0; j < n; ++j) total += chain(i, j) = 1.0 / (1 + (i * 7 + j * 13) % 101);
    for (std::size_t j = 0; j < n; ++j) chain(i, j) /= total;
  }
  for (int squarings = 0; squarings < 4; ++squarings) chain = chain * chain;
  double trace = 0;
  for (std::size_t i = 0; i < n; ++i) trace += chain(i, i) * (i + 1);
  std::printf("%a\n", trace);
}
