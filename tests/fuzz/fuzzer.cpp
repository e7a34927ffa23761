// The libFuzzer entry for the parser that WEFT_PARSER names. scripts/fuzz runs each.
#include <zlib.h>

#include <cstdlib>
#include <sstream>

#include "calculator/calculator.h"
#include "commands/script.h"
#include "ir/files.h"
#include "pass/registry.h"
#include "support/text.h"

namespace weft {
namespace {

/// What opens must come out as something that opens again, the same.
void readAndWrite(const std::string& contents) {
  Catalog catalog;
  Arena arena;
  const FileSet* files = readStoredForm(arena, catalog, "input", contents);
  const std::string binary = writeBinaryForm(files);
  try {
    Arena other;
    if (writeBinaryForm(readStoredForm(other, catalog, "text", writeTextForm(files))) == binary)
      return;
  } catch (const InputError& error) {
    std::puts(error.what());
  }
  std::abort();
}

/// The input is what follows the header, since no mutation would get past the checksum.
std::string withHeader(const std::string& body) {
  std::string bytes = "\x89WIR\r\n\x1a\n\x02";
  for (std::uint64_t number :
       {body.size(), crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size())}) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  }
  return bytes + body;
}

void parse(std::string_view parser, const std::string& input) {
  if (parser == "wir") return readAndWrite(input.starts_with('\x89') ? input : withHeader(input));
  if (parser == "text") return readAndWrite(input);
  if (parser == "schema") return Catalog().addDescribed("input", input);
  Calculator calculator;
  Registry registry;
  registry.add({"tile",
                "",
                [](Function*, PassContext&) { return 0; },
                {{"size", "", "1", 1, 9}, {"at", "", ""}}});
  for (const std::string& line : split(input, '\n')) {
    if (parser == "calculator") {
      calculator.execute({"input", 1, 1}, line);
    } else if (const ScriptLine command = parseScriptLine({}, line); command.name == "tile") {
      spellingOf(registry.select(join(Words{command.name} + command.operands, ":")));
    }
  }
}

}  // namespace
}  // namespace weft

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  weft::parse(std::getenv("WEFT_PARSER"), {data, size});
  return 0;
} catch (const weft::InputError&) {
  return 0;
}
