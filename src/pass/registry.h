#pragma once

#include "ir/catalog.h"
#include "pass/pass.h"

namespace weft {

/// The passes and node kinds of one tool, to which plug-ins add theirs.
class Registry {
 public:
  /// Throws InputError if the name is taken.
  void add(Pass pass);
  void add(const Extension& extension) { catalog_.add(extension); }

  /// `lower` gives what a T means in other nodes. That replaces it before code is generated.
  template <class T, class Lower>
  void addLowering(Lower lower) {
    lowerings_[&T::kKind] = [lower](Node* node) -> Node* { return lower(as<T>(node)); };
  }

  /// Throws InputError unless `path` is a plug-in for this very version of Weft.
  void loadPlugin(const std::string& path);

  /// The pass for "name" or "name:option=value:…". Throws InputError at a mistake.
  Pass select(const std::string& spelling) const;
  /// The same for each, except "none".
  std::vector<Pass> select(const std::vector<std::string>& spellings) const;

  /// Applies the lowerings. Throws InputError at a statement or expression that has none.
  int lowerExtensions(Node* root) const;

  const std::vector<Pass>& passes() const { return passes_; }
  Catalog& catalog() { return catalog_; }

 private:
  std::vector<Pass> passes_;
  Catalog catalog_;
  std::map<const Kind*, std::function<Node*(Node*)>> lowerings_;
  std::vector<void*> plugins_;
};

/// Takes "option=value". Throws InputError at a mistake.
void setOption(Pass& pass, const std::string& setting);

/// What `Registry::select` would take for `pass`.
std::string spellingOf(const Pass& pass);

/// Its summary and options, for a user.
std::string helpFor(const Pass& pass);

}  // namespace weft
