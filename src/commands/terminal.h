// What only a terminal gets.
#pragma once

#include <chrono>
#include <string>

namespace weft {

/// Diagnostics that are bound for the file descriptor `stream`, with their severities coloured.
std::string colouredFor(int stream, const std::string& text);

/// One line that says what is being done, once the work has taken a second.
class Progress {
 public:
  explicit Progress(bool isShown) : isShown_(isShown) {}
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(const std::string& doing);
  void clear();

 private:
  bool isShown_;
  bool hasLine_ = false;
  std::chrono::steady_clock::time_point next_ =
      std::chrono::steady_clock::now() + std::chrono::seconds(1);
};

}  // namespace weft
