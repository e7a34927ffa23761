#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/files.h"

namespace weft {

using Words = std::vector<std::string>;

Words operator+(Words left, const Words& right);

struct Outcome {
  int status = 0;  // the exit status, or 128 plus the signal
  std::string output;
  std::string errors;
};

/// Runs a command on our own standard streams and returns its exit status.
int run(const Words& command);

/// A running command whose output is collected. `settings` are NAME=VALUE environment entries.
class Process {
 public:
  explicit Process(const Words& command, std::string_view input = "", const Words& settings = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Outcome finish();

 private:
  int id_ = 0;
  int output_;
  int errors_;
};

/// Trees are walked by recursion, and may be deep.
void runOnLargeStack(std::function<void()> job);

/// Runs `job` in a child process with a large stack, where a crash cannot hurt us.
/// The outcome's output is the text that the job returns.
Outcome runIsolated(const std::function<std::string()>& job);

}  // namespace weft
