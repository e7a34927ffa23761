#include "commands/commands.h"

int main(int argc, char** argv) { return weft::runCommand({argv + 1, argv + argc}); }
