#include "driver/drop_in.h"

int main(int argc, char** argv) { return weft::runDropIn({argv + 1, argv + argc}, "g++"); }
