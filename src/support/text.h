#pragma once

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// The non-empty pieces of `text` between separators.
std::vector<std::string> split(std::string_view text, char separator);

/// Splits text at blanks, minding quotes and backslashes.
std::vector<std::string> shellWords(std::string_view text);

/// `word` as one word of a shell command.
std::string shellQuoted(std::string_view word);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

std::string replaceAll(std::string text, std::string_view from, std::string_view to);

/// `bytes` as a C string literal of printable ASCII.
std::string quote(std::string_view bytes);

std::string lowerCase(std::string_view text);

std::string_view withoutByteOrderMark(std::string_view text);

bool isIdentifierCharacter(char c);

/// The longest runs of such characters.
std::set<std::string> identifiersIn(std::string_view code);

inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

inline bool startsWithOneOf(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return word.starts_with(start); });
}

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

}  // namespace weft
