#include "commands/commands.h"
#include "support/tidy_exit.h"

int main(int argc, char** argv) {
  return weft::runTidily([&] { return weft::runCommand({argv + 1, argv + argc}); });
}
