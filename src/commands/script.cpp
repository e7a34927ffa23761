#include "commands/script.h"

#include <cctype>

#include "support/text.h"

namespace weft {

ScriptLine parseScriptLine(const Position& where, std::string_view line) {
  const auto isBlank = [](unsigned char c) { return std::isspace(c) != 0; };
  const auto at = [&](std::size_t offset) {
    return Position{where.file, where.line, static_cast<int>(offset) + 1};
  };
  if (const std::size_t zero = line.find('\0'); zero != std::string_view::npos)
    throw InputError(at(zero), "this is not text");
  std::size_t opened = std::string_view::npos;
  for (std::size_t offset = 0; offset < line.size(); ++offset) {
    const char c = line[offset];
    if (c == '\\') {
      ++offset;
    } else if (opened != std::string_view::npos) {
      if (c == line[opened]) opened = std::string_view::npos;
    } else if (c == '"' || c == '\'') {
      opened = offset;
    } else if (c == '#' && (offset == 0 || isBlank(line[offset - 1]))) {
      line = line.substr(0, offset);
    }
  }
  if (opened != std::string_view::npos)
    throw InputError(at(opened), "the quoted text does not end");
  const Words words = shellWords(line);
  if (words.empty()) return {};
  const auto divider = std::find(words.begin() + 1, words.end(), "--");
  return {words[0],
          {words.begin() + 1, divider},
          {divider + (divider == words.end() ? 0 : 1), words.end()},
          at(std::ranges::find_if_not(line, isBlank) - line.begin())};
}

}  // namespace weft
