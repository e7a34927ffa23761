// The two ways in which Weft fails: the input is wrong, or Weft is.
#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft {

struct Position {
  std::string file;
  int line = 0;
  int column = 0;
};

/// Formats "file:line:column: severity: message", leaving out the parts that are unknown.
std::string diagnostic(const Position& where, std::string_view severity, std::string_view message);

/// A fault in what the user gave us. `what()` is a complete diagnostic.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::string_view message) : InputError({}, message) {}
  InputError(const Position& where, std::string_view message)
      : std::runtime_error(diagnostic(where, "error", message)),
        file_(where.file),
        message_(message) {}

  /// The same error, as it happened while working on `where`.
  InputError at(const Position& where) const;

 private:
  std::string file_;
  std::string message_;
};

/// A bug in Weft.
class InternalError : public std::logic_error {
  using std::logic_error::logic_error;
};

/// An algorithm used up its budget. Callers fall back to the safe answer.
class WorkLimit : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void internalError(std::string_view message,
                                std::source_location where = std::source_location::current());

inline void check(bool holds, std::string_view message,
                  std::source_location where = std::source_location::current()) {
  if (!holds) internalError(message, where);
}

}  // namespace weft
