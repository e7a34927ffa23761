#include "emit/rewrite/gaps.h"

#include <sstream>

#include "ir/queries.h"
#include "ir/source_text.h"
#include "support/text.h"

namespace weft {
namespace {

std::size_t endOfFirstLine(std::string_view gap) {
  const std::size_t end = std::min(gap.find('\n'), gap.size());
  const std::size_t comment = gap.find("/*");
  if (comment >= end || gap.find("//") < comment) return end;
  const std::size_t after = std::min(gap.find("*/", comment + 2), gap.size() - 2) + 2;
  return after + endOfFirstLine(gap.substr(after));
}

}  // namespace

Layout::Layout(const Unit* unit) : text_(unit->contents()) {
  for (const std::string& line : split(unit->gaps(), '\n')) {
    Gaps& gaps = blocks_.emplace_back();
    std::istringstream offsets(line);
    for (unsigned begin = 0, end = 0; offsets >> begin >> end;) {
      if (begin > end || end > text_.size())
        throw InputError({unit->path()}, "a source range does not fit the text");
      const std::size_t length = endOfFirstLine(std::string_view(text_).substr(begin, end - begin));
      gaps.push_back({begin, begin + static_cast<unsigned>(length), end});
    }
    if (!gaps.empty()) starts_[gaps[0].begin] = &gaps;
    for (std::size_t at = 0; at + 1 < gaps.size(); ++at) places_[gaps[at].end] = {&gaps, at};
  }
}

Layout::Place Layout::before(unsigned offset) const {
  const auto found = places_.find(offset);
  return found == places_.end() ? Place() : found->second;
}

const Gaps* Layout::inside(const Block* block) const {
  const SourceRange& range = block->source();
  const unsigned margin = isBraced(block) ? 1 : 0;
  const auto found = range.hasText() ? starts_.find(range.begin + margin) : starts_.end();
  return found != starts_.end() && found->second->back().end + margin == range.end ? found->second
                                                                                   : nullptr;
}

bool Layout::isBraced(const Block* block) const {
  const SourceRange& range = block->source();
  return range.hasText() && range.end <= text_.size() && text_[range.begin] == '{';
}

std::string Layout::indentationAt(unsigned offset) const {
  const std::size_t start = startOfLine(text_, offset);
  return text_.substr(start,
                      std::min<std::size_t>(text_.find_first_not_of(" \t", start), offset) - start);
}

bool Layout::startsLine(unsigned offset) const {
  return startOfLine(text_, offset) + indentationAt(offset).size() == offset;
}

std::string reindented(std::string_view text, std::string_view from, std::string_view to) {
  if (from == to) return std::string(text);
  std::string result;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string::npos;) {
    result += text.substr(0, end + 1);
    text.remove_prefix(end + 1);
    // Blanks after a backslash may be part of a string.
    const bool isFixed = result.ends_with("\\\n") || result.ends_with("\\\r\n") || text.empty() ||
                         contains(std::string_view("\r\n#"), text[0]);
    if (isFixed || !text.starts_with(from)) continue;
    result += to;
    text.remove_prefix(from.size());
  }
  return result + std::string(text);
}

std::string_view withoutTrailing(std::string_view text, std::string_view blanks) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace weft
