#pragma once

#include <map>
#include <memory>

#include "ir/nodes.h"

namespace weft {

/// The node kinds that a tool knows: the core's, its plug-ins', and those that only a file has
/// described. It must outlive their nodes.
class Catalog {
 public:
  Catalog() { add(kCore); }

  /// Throws InputError if one of its names is taken.
  void add(const Extension& extension);

  /// Adds the kinds that a schema declares, unless a plug-in has brought that extension.
  void addDescribed(const std::string& file, std::string_view schema);

  /// Null if there is none.
  const Kind* find(std::string_view name) const;

 private:
  struct Described;

  std::map<std::string_view, const Kind*> kinds_;
  std::map<std::string_view, const Extension*> extensions_;
  std::vector<std::shared_ptr<Described>> described_;
};

}  // namespace weft
