#include "support/scanner.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

#include "support/text.h"

namespace weft {

Scanner::Scanner(std::string file, std::string_view text, int firstLine)
    : file_(std::move(file)), text_(withoutByteOrderMark(text)), line_(firstLine) {}

void Scanner::skipBlanks() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c == '#') {
      const std::size_t end = std::min(text_.find('\n', at_), text_.size());
      comment_ += replaceAll(fmt::format("{}\n", text_.substr(at_ + 1, end - at_ - 1)), "\r", "");
      at_ = end;
    } else if (c == '\n') {
      if (at_ == lineStart_) comment_.clear();
      lineStart_ = ++at_;
      ++line_;
    } else if (std::isspace(static_cast<unsigned char>(c)) != 0) {
      ++at_;
    } else {
      return;
    }
  }
}

bool Scanner::atEnd() {
  skipBlanks();
  return at_ == text_.size();
}

char Scanner::peek() { return atEnd() ? '\0' : text_[at_]; }

bool Scanner::accept(std::string_view token) {
  skipBlanks();
  if (!text_.substr(at_).starts_with(token)) return false;
  const std::size_t end = at_ + token.size();
  const bool wordGoesOn = isIdentifierCharacter(token.back()) && end < text_.size() &&
                          isIdentifierCharacter(text_[end]);
  if (wordGoesOn) return false;
  at_ = end;
  comment_.clear();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail(fmt::format("expected '{}'", token));
}

std::string Scanner::word() {
  skipBlanks();
  const std::size_t start = at_;
  while (at_ < text_.size() && isIdentifierCharacter(text_[at_])) ++at_;
  if (at_ == start) fail("expected a name");
  comment_.clear();
  return std::string(text_.substr(start, at_ - start));
}

std::int64_t Scanner::integer() {
  skipBlanks();
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text_.begin() + at_, text_.end(), value);
  if (error != std::errc()) fail("expected a 64-bit integer");
  at_ = end - text_.begin();
  return value;
}

std::string Scanner::braced() {
  const Position start = position();
  expect("{");
  const std::size_t begin = at_;
  for (int depth = 1; depth > 0; ++at_) {
    if (at_ == text_.size()) throw InputError(start, "this brace is not closed");
    depth += int{text_[at_] == '{'} - int{text_[at_] == '}'};
    if (text_[at_] == '\n') ++line_, lineStart_ = at_ + 1;
  }
  return std::string(text_.substr(begin, at_ - 1 - begin));
}

std::string Scanner::quoted() {
  expect("\"");
  std::string bytes;
  while (at_ < text_.size() && text_[at_] != '\n') {
    const char c = text_[at_++];
    if (c == '"') return bytes;
    bytes += c == '\\' && at_ < text_.size() ? escape() : c;
  }
  fail("the quoted text does not end");
}

char Scanner::escape() {
  const std::string_view digits = text_.substr(at_, 3);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, 8);
  if (error == std::errc()) {
    at_ = end - text_.begin();
    return static_cast<char>(code);
  }
  const char c = text_[at_++];
  return c == 'n' ? '\n' : c;
}

std::string Scanner::comment() {
  skipBlanks();
  return comment_;
}

Position Scanner::position() {
  skipBlanks();
  return {file_, line_, static_cast<int>(at_ - lineStart_) + 1};
}

void Scanner::fail(std::string_view message) {
  const Position where{file_, line_, static_cast<int>(at_ - lineStart_) + 1};
  throw InputError(where, at_ == text_.size() ? fmt::format("{}, but nothing follows", message)
                                              : std::string(message));
}

}  // namespace weft
