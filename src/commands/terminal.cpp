#include "commands/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "support/text.h"

namespace weft {
namespace {

/// Standard error is being collected while the work runs.
void putOnTerminal(const std::string& line) { std::ofstream("/dev/tty") << "\r\x1b[K" << line; }

}  // namespace

std::string colouredFor(int stream, const std::string& text) {
  if (isatty(stream) == 0 || std::getenv("NO_COLOR") != nullptr) return text;
  constexpr std::pair<const char*, int> kColours[] = {{"error:", 31},
                                                      {"remark: parallel:", 32},
                                                      {"remark: serial:", 33},
                                                      {"warning:", 35},
                                                      {"note:", 36}};
  std::string result = text;
  for (const auto& [word, colour] : kColours)
    result = replaceAll(result, fmt::format(": {}", word),
                        fmt::format(": \x1b[1;{}m{}\x1b[0m", colour, word));
  return result;
}

void Progress::show(const std::string& doing) {
  constexpr std::size_t kWidth = 78;
  const auto now = std::chrono::steady_clock::now();
  if (!isShown_ || now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  hasLine_ = true;
  putOnTerminal(doing.substr(0, kWidth));
}

void Progress::clear() {
  if (std::exchange(hasLine_, false)) putOnTerminal("");
}

}  // namespace weft
