// A binary file set whose functions' bodies stay in the file until they are asked for.
#pragma once

#include <functional>
#include <memory>

#include "ir/catalog.h"

namespace weft {

/// Gives a function its real body for as long as the second argument runs.
using BodyLender = std::function<void(const Function*, const std::function<void()>&)>;

class LazyFile {
 public:
  virtual ~LazyFile() = default;

  /// In it, the body of each defined function is one opaque statement.
  virtual FileSet* files() const = 0;
  /// A new copy each time, which names the function's own parameters.
  virtual Block* bodyOf(const Function* function) = 0;
};

/// For what `writeBinaryForm` has written; it is not verified. `bytes` must outlive the result.
std::unique_ptr<LazyFile> openLazily(Arena& arena, Catalog& catalog, std::string_view bytes);

}  // namespace weft
