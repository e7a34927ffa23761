#include "driver/recipes.h"

#include <fmt/core.h>

#include "support/text.h"

namespace weft {
namespace {

// After it come the fingerprint, the directory, the source and the flags, each ended by a zero.
constexpr std::string_view kMarker("\0weft recipe 1\0", 15);

std::string fingerprintOf(const SourceFile& source) {
  const WorkingDirectory there(source.directory);
  const Words command = source.command.weft.host +
                        source.command.wordsFor({Purpose::Preprocessing, Purpose::Code}) +
                        Words{"-E", "-xc", source.path};
  const std::string text = join(source.command.weft.host, " ") + Process(command).finish().output;
  return fmt::format("{:x}", std::hash<std::string>()(text));
}

}  // namespace

void attachRecipe(const SourceFile& source, const fs::path& object) {
  if (source.language != "c" || !fs::is_regular_file(object) ||
      !readFile(object).starts_with("\177ELF"))
    return;
  const Words fields =
      Words{fingerprintOf(source), source.directory, source.path} +
      source.command.wordsFor({Purpose::Preprocessing, Purpose::Code, Purpose::Debugging});
  appendToFile(object, std::string(kMarker) + join(fields, std::string(1, '\0')) + '\0');
}

std::optional<SourceFile> sourceOfObject(const fs::path& object, const CommandLine& link) {
  const std::string bytes = fs::is_regular_file(object) ? readFile(object) : "";
  const std::size_t start = bytes.starts_with("\177ELF") ? bytes.rfind(kMarker) : std::string::npos;
  if (start == std::string::npos) return std::nullopt;
  const Words fields = split(bytes.substr(start + kMarker.size()), '\0');
  if (fields.size() < 3 || !fs::is_directory(fields[1])) return std::nullopt;
  // The warnings were given the first time.
  SourceFile source{CommandLine(Words(fields.begin() + 3, fields.end()) + Words{"-w", "-c"}),
                    fields[2], "c", fields[1]};
  source.command.weft = link.weft;
  return fingerprintOf(source) == fields[0] ? std::optional(source) : std::nullopt;
}

}  // namespace weft
