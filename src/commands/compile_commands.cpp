#include "commands/compile_commands.h"

#include <nlohmann/json.hpp>

#include "driver/command_line.h"
#include "support/error.h"

namespace weft {

Words recordedFlags(const fs::path& folder, const fs::path& source) {
  const fs::path database = folder / "compile_commands.json";
  try {
    for (const auto& entry : nlohmann::json::parse(readFile(database))) {
      const fs::path base = entry.at("directory").get<std::string>();
      if (fs::weakly_canonical(base / entry.at("file").get<std::string>()) != fs::canonical(source))
        continue;
      const Words words = entry.contains("arguments")
                              ? entry["arguments"].get<Words>()
                              : shellWords(entry.at("command").get<std::string>());
      CommandLine command(words);
      for (Argument& argument : command.arguments) {
        for (const char* flag : {"-I", "-iquote", "-isystem", "-idirafter", "-include"}) {
          if (const auto path = argument.valueOf(flag)) argument.words = {flag, base / *path};
        }
      }
      return command.wordsFor({Purpose::Preprocessing, Purpose::Code});
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError({database}, error.what());
  }
  throw InputError({database}, "no entry for " + source.string());
}

}  // namespace weft
