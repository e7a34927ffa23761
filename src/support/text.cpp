#include "support/text.h"

#include <fmt/format.h>

#include <cctype>
#include <utility>

namespace weft {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string> shellWords(std::string_view text) {
  std::vector<std::string> words;
  bool isInWord = false;
  char quoteMark = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quoteMark == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      isInWord = false;
      continue;
    }
    if (!std::exchange(isInWord, true)) words.emplace_back();
    if (c == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (c == quoteMark || (quoteMark == 0 && (c == '"' || c == '\''))) {
      quoteMark = quoteMark == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string shellQuoted(std::string_view word) {
  const auto isPlain = [](char c) {
    return isIdentifierCharacter(c) || contains(std::string_view("/.,:=-+"), c);
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return std::string(word);
  return fmt::format("'{}'", replaceAll(std::string(word), "'", R"('\'')"));
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string quote(std::string_view bytes) {
  std::string quoted = "\"";
  for (const char c : bytes) {
    const bool couldFormTrigraph = c == '?' && quoted.back() == '?';
    if (c == '"' || c == '\\' || couldFormTrigraph) {
      quoted += {'\\', c};
    } else if (c == '\n') {
      quoted += "\\n";
    } else if (c >= ' ' && c <= '~') {
      quoted += c;
    } else {
      quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return quoted + '"';
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::set<std::string> identifiersIn(std::string_view code) {
  std::set<std::string> identifiers;
  for (auto at = code.begin(); at != code.end();) {
    const auto end = std::find_if_not(at, code.end(), isIdentifierCharacter);
    if (end != at) identifiers.emplace(at, end);
    at = std::find_if(end, code.end(), isIdentifierCharacter);
  }
  return identifiers;
}

bool isIdentifierCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

}  // namespace weft
