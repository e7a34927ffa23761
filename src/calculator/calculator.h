// The linear inequality calculator. docs/calculator.md has its language.
#pragma once

#include "math/symbolic.h"
#include "support/scanner.h"

namespace weft {

class Calculator {
 public:
  /// Returns what the line prints. Throws InputError at a mistake, and then nothing has changed.
  std::string execute(const Position& where, std::string_view line);

  /// Keywords and the names of systems, for completion.
  Names vocabulary() const;

 private:
  // parse.cpp
  void command(Scanner& in);
  SymbolicSystem system(Scanner& in, int depth = 0);
  SymbolicSystem primary(Scanner& in, int depth);

  // operations.cpp. These throw InputError without a position.
  SymbolicSystem project(SymbolicSystem system, const Names& unknowns, Numbers numbers);
  SymbolicSystem eliminateOne(const SymbolicSystem& system, const std::string& unknown,
                              Numbers numbers);
  void checkCoefficients(const SymbolicSystem& system, const std::string& unknown) const;
  /// With `name >= 1` for each positive name that it mentions.
  SymbolicSystem withAssumptions(SymbolicSystem system) const;
  SymbolicSystem linearOverIntegers(const SymbolicSystem& system) const;
  bool isFeasible(const SymbolicSystem& system, Numbers numbers);
  void printLoops(const SymbolicSystem& system, const Names& indices);
  void printDependences(const std::vector<Formula>& source, const std::vector<Formula>& sink,
                        const SymbolicSystem& domain, const Names& indices);
  void showStep(const std::string& what, const SymbolicSystem& system);

  std::map<std::string, SymbolicSystem> systems_;
  std::set<std::string> positive_;
  bool showsSteps_ = false;
  Budget budget_{0};
  std::string out_;
};

/// `a < b` is kept as `a + gap <= b`. Over the integers the gap is one, and over the reals it is
/// as small as need be.
inline const std::string kGap = "(gap)";

std::string toString(const SymbolicSystem& system);

/// The system in the unknowns `after`, which are `matrix` times those `before`.
SymbolicSystem transformed(SymbolicSystem system, const Names& before, const Matrix& matrix,
                           const Names& after);

}  // namespace weft
