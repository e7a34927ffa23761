#include "support/error.h"

#include <fmt/core.h>

#include <filesystem>

#include "support/text.h"

namespace weft {

std::string diagnostic(const Position& where, std::string_view severity, std::string_view message) {
  std::string place = where.file.empty() ? "weft" : where.file;
  if (where.line > 0) place += fmt::format(":{}:{}", where.line, where.column);
  return fmt::format("{}: {}: {}", place, severity, message);
}

InputError InputError::at(const Position& where) const {
  if (file_ == where.file) return *this;
  return {where, file_.empty() ? message_ : replaceAll(what(), ": error: ", ": ")};
}

void internalError(std::string_view message, std::source_location where) {
  const std::string file = std::filesystem::path(where.file_name()).filename();
  throw InternalError(fmt::format("{} ({}:{})", message, file, where.line()));
}

}  // namespace weft
