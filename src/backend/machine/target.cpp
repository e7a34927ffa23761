#include "backend/machine/target.h"

#include "support/error.h"
#include "support/text.h"

namespace weft::quads {

int Target::locationOf(std::string_view registerName) const {
  const auto found = std::ranges::find(registerNames, registerName);
  check(found != registerNames.end(), "a register has no such name");
  return static_cast<int>(found - registerNames.begin());
}

std::vector<int> Target::locationsOf(std::string_view names) const {
  std::vector<int> locations;
  for (const std::string& each : split(names, ' ')) locations.push_back(locationOf(each));
  return locations;
}

bool Target::supports(Op op, Mode mode, int detail) const {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) {
    return pattern.op == op &&
           contains(std::string_view(pattern.modes), "ilfdv"[static_cast<int>(mode)]) &&
           (pattern.detail == 0 || pattern.detail == detail);
  });
}

std::string Target::spell(int location, int /*bytes*/) const { return registerNames[location]; }

std::string Target::longHelper(std::string_view /*operation*/) const { return ""; }

}  // namespace weft::quads
