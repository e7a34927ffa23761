#include "driver/linking.h"

#include <cstring>

#include "support/text.h"

namespace weft {
namespace {

// The references to OpenMP are weak, so the linker cannot be asked whether it is needed.
bool usesThreads(const fs::path& file) {
  if (!fs::is_regular_file(file) || file.string().find(".so") != std::string::npos) return false;
  constexpr std::string_view kMarker = "weft_thread_pool";
  const std::string bytes = readFile(file);
  return bytes.starts_with("!<thin>") ||
         memmem(bytes.data(), bytes.size(), kMarker.data(), kMarker.size()) != nullptr;
}

}  // namespace

Words threadLibraryFlags(const CommandLine& link) {
  if (link.has("-r") || link.has("-nostdlib") || link.has("-nodefaultlibs")) return {};
  std::vector<fs::path> files;
  for (const Argument& argument : link.arguments) {
    if (argument.purpose == Purpose::Input && !argument.isSource())
      files.emplace_back(argument.words[0]);
    for (const std::string& word : split(argument.valueOf("-Wl,").value_or(""), ',')) {
      if (word.ends_with(".a") || word.ends_with(".o")) files.emplace_back(word);
    }
    const auto library = argument.valueOf("-l");
    if (!library) continue;
    const std::string name =
        library->starts_with(':') ? library->substr(1) : "lib" + *library + ".a";
    files.push_back(fs::path("/usr/local/lib") / name);
    for (const Argument& other : link.arguments) {
      if (const auto folder = other.valueOf("-L")) files.push_back(fs::path(*folder) / name);
    }
  }
  if (std::ranges::none_of(files, usesThreads)) return {};
  Words forced = {
      "-Wl,-u,GOMP_parallel,-u,omp_get_max_threads,-u,omp_get_level,"
      "-u,omp_get_thread_num,-u,omp_get_num_threads,-u,omp_pause_resource_all"};
  if (link.has("-fopenmp")) return forced;
  return forced + Words{"-Wl,--push-state,--no-as-needed", "-lgomp", "-Wl,--pop-state", "-pthread"};
}

}  // namespace weft
