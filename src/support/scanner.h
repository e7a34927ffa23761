// The tokenizer of Weft's own small languages: words, integers, quoted text, punctuation, and
// comments from '#' to the end of the line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/error.h"

namespace weft {

class Scanner {
 public:
  Scanner(std::string file, std::string_view text, int firstLine = 1);

  bool atEnd();
  char peek();

  /// Consumes `token`, a word or punctuation, if it comes next.
  bool accept(std::string_view token);
  void expect(std::string_view token);

  std::string word();
  std::int64_t integer();
  std::string quoted();
  /// All between a brace and the one that closes it.
  std::string braced();

  /// The comment lines directly above the next token.
  std::string comment();

  Position position();
  [[noreturn]] void fail(std::string_view message);

 private:
  void skipBlanks();
  char escape();

  std::string file_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t lineStart_ = 0;
  int line_;
  std::string comment_;
};

}  // namespace weft
