#include "frontend/java/jar.h"

#include <zip.h>

#include <array>
#include <memory>

#include "support/error.h"
#include "support/files.h"

namespace weft::java {
namespace {

constexpr std::size_t kLargestClass = std::size_t{1} << 28;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open(const std::string& path, int mode) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), mode, &code), zip_discard);
  if (archive != nullptr) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw InputError({path}, "cannot read it as a jar: " + cause);
}

std::string unpack(zip_t* archive, zip_int64_t index, const std::string& place) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, index, 0),
                                                                zip_fclose);
  if (file == nullptr) throw InputError({place}, zip_strerror(archive));
  std::string contents;
  std::array<char, 1 << 14> buffer;
  while (const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size())) {
    if (count < 0)
      throw InputError({place}, std::string("cannot unpack it: ") + zip_file_strerror(file.get()));
    contents.append(buffer.data(), count);
    if (contents.size() > kLargestClass) throw InputError({place}, "it is too large for a class");
  }
  return contents;
}

}  // namespace

Entries readJar(const std::string& path) {
  const Archive archive = open(path, ZIP_RDONLY);
  Entries entries;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    const char* name = zip_get_name(archive.get(), index, ZIP_FL_ENC_RAW);
    if (name == nullptr) throw InputError({path}, zip_strerror(archive.get()));
    const bool isClass = std::string_view(name).ends_with(".class");
    entries[name] = isClass ? unpack(archive.get(), index, path + "!/" + name) : "";
  }
  return entries;
}

std::string changedJar(const std::string& path, const Entries& changes) {
  const TemporaryFolder folder;
  const fs::path copy = folder.path() / "copy.jar";
  writeFile(copy, readFile(path));
  Archive archive = open(copy, 0);
  const auto require = [&](bool holds) {
    if (!holds)
      throw InputError({path}, std::string("cannot change it: ") + zip_strerror(archive.get()));
  };
  // The same input then gives the same output.
  zip_stat_t first;
  require(zip_stat_index(archive.get(), 0, 0, &first) == 0);
  for (const auto& [name, contents] : changes) {
    zip_source_t* source = zip_source_buffer(archive.get(), contents.data(), contents.size(), 0);
    require(source != nullptr);
    const zip_int64_t index =
        zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_OVERWRITE | ZIP_FL_ENC_UTF_8);
    require(index >= 0 && zip_file_set_mtime(archive.get(), index, first.mtime, 0) == 0);
  }
  require(zip_close(archive.get()) == 0);
  std::ignore = archive.release();
  return readFile(copy);
}

}  // namespace weft::java
