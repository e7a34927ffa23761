#include <iostream>

#include "generate.h"
#include "support/files.h"

int main(int argc, char** argv) try {
  using namespace weft;
  if (argc != 4) throw InputError("usage: weft-schemagen SCHEMA HEADER SOURCE");
  const schema::Schema parsed = schema::parse(argv[1], readFile(argv[1]));
  writeFile(argv[2], generateHeader(parsed));
  writeFile(argv[3], generateSource(parsed, fs::path(argv[2]).filename()));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
