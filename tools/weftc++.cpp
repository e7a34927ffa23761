#include "driver/drop_in.h"
#include "support/tidy_exit.h"

int main(int argc, char** argv) {
  return weft::runTidily([&] { return weft::runDropIn({argv + 1, argv + argc}, "g++"); });
}
