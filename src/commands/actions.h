// What the subcommands of `weft` that take files do. They throw InputError at the user's mistakes.
#pragma once

#include <optional>

#include "commands/view.h"

namespace weft {

struct Request {
  Words files;
  Reading reading;
  Words plugins;
  std::optional<Words> passes;
  /// Its `output` and `format` serve every subcommand.
  View view;
  std::string profile;
  bool isTuned = false;
  bool listsPasses = false;
  bool showsTimes = false;
  bool showsProgress = false;
  bool verifiesEachPass = true;
  /// The passes after which to print what they worked on, or "all".
  Words printsAfter;
  /// Is told the program and the passes that are left, before each stage and after the last.
  std::function<void(const Program&, std::span<const Pass>)> onStage;
};

void explain(const Request& request);
void translate(const Request& request);
void optimize(const Request& request);
void print(const Request& request);
void regions(const Request& request);
void tour(const Request& request);

}  // namespace weft
