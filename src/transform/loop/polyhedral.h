// Tiling of imperfect affine nests. isl finds a permutable band and generates the loops.
#pragma once

#include <memory>

#include "analysis/dependence/dependences.h"

namespace weft {

class PolyhedralNest {
 public:
  /// The unit of scheduling: a statement, or several that share a local variable.
  struct Instance {
    Statements code;
    Domain domain;
    /// Its position in each dimension of the band.
    std::vector<Polynomial> band = {};
  };

  /// Null if the nest has no band of two or more loops, or finding it takes too long.
  static std::unique_ptr<PolyhedralNest> schedule(const For* root, const Dependences& dependences,
                                                  bool keepsBodiesWhole);
  virtual ~PolyhedralNest() = default;

  virtual const std::vector<Instance>& instances() const = 0;
  virtual std::size_t depth() const = 0;
  /// Whether no dependence moves along this dimension of the band.
  virtual bool isIndependent(std::size_t dimension) const = 0;
  /// Whether the deepest instances would depend on themselves along this dimension, innermost.
  virtual bool isRecurrence(std::size_t dimension) const = 0;

  // The functions below throw WorkLimit if isl runs out of steps.

  /// Fixes the tile sizes, and returns the variables that number the tiles.
  virtual std::vector<Variable*> setTiles(const std::vector<std::int64_t>& sizes) = 0;
  /// The part of an instance's domain that lies in the current tile.
  virtual Constraints inTile(const Instance& instance) const = 0;

  /// Loops that run `body` for each tile, ordered by these polynomials of the tile numbers.
  virtual Statements overTiles(const std::vector<Polynomial>& order, const Statements& body) = 0;

  /// Loops over the `chosen` instances in the current tile. They are ordered by each row of
  /// `order`, which weighs the dimensions of the band, and then as in the source.
  virtual Statements overPoints(const std::vector<const Instance*>& chosen,
                                const std::vector<std::vector<int>>& order) = 0;

  /// A condition on the tile numbers that holds wherever two instances in the tile depend on each
  /// other, apart from each of `accumulators` updating its own element.
  virtual Value isEntangled(const std::vector<const Instance*>& accumulators) = 0;
};

}  // namespace weft
