// What the subcommands of `weft` do. They throw InputError at the user's mistakes.
#pragma once

#include <optional>

#include "support/process.h"

namespace weft {

struct Request {
  Words files;
  Words flags;
  std::string database;
  std::optional<Words> passes;
  std::string output = "-";
  std::string format;
  bool isTuned = false;
  bool listsPasses = false;
};

void explain(const Request& request);
void translate(const Request& request);
void optimize(const Request& request);
void print(const Request& request);

}  // namespace weft
