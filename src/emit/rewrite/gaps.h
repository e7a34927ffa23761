// The text between C statements: comments, blank lines and directives.
#pragma once

#include <unordered_map>

#include "ir/nodes.h"

namespace weft {

struct Gap {
  unsigned begin;
  /// Where the line of the earlier statement ends. What comes before belongs to that one.
  unsigned middle;
  unsigned end;
};

/// The gaps of one block: one before each statement, and one at its end.
using Gaps = std::vector<Gap>;

class Layout {
 public:
  explicit Layout(const Unit* unit);

  struct Place {
    const Gaps* gaps = nullptr;
    std::size_t index = 0;
  };
  /// The gap before the statement that stood at `offset`.
  Place before(unsigned offset) const;
  /// Null if the front end recorded none.
  const Gaps* inside(const Block* block) const;

  bool isBraced(const Block* block) const;
  /// The blanks that start the line of `offset`.
  std::string indentationAt(unsigned offset) const;
  bool startsLine(unsigned offset) const;

 private:
  const std::string& text_;
  std::deque<Gaps> blocks_;
  std::unordered_map<unsigned, Place> places_;
  std::unordered_map<unsigned, const Gaps*> starts_;
};

/// `text` with `to` in place of `from` at the start of each line but the first.
std::string reindented(std::string_view text, std::string_view from, std::string_view to);

std::string_view withoutTrailing(std::string_view text, std::string_view blanks = " \t\r\n");

}  // namespace weft
