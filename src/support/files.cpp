#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "support/error.h"
#include "support/tidy_exit.h"

namespace weft {
namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view action, int cause) {
  throw InputError({path}, fmt::format("cannot {}: {}", action, std::strerror(cause)));
}

/// Returns 0, or the reason for failing.
int writeWith(int flags, const fs::path& path, std::string_view contents) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  if (file < 0) return errno;
  int cause = 0;
  while (!contents.empty() && cause == 0) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0) {
      cause = errno;
    } else {
      contents.remove_prefix(written);
    }
  }
  return close(file) == 0 ? cause : errno;
}

}  // namespace

std::string readFile(const fs::path& path) {
  if (fs::is_directory(path)) fail(path, "read", EISDIR);
  const std::ifstream in(path, std::ios::binary);
  if (!in) fail(path, "read", errno);
  std::ostringstream contents;
  contents << in.rdbuf();
  return std::move(contents).str();
}

void writeFile(const fs::path& path, std::string_view contents) {
  if (path == "-") {
    if (!(std::cout << contents << std::flush)) fail("standard output", "write", errno);
    return;
  }
  // Devices and links must be written through, not replaced.
  const bool direct = fs::is_symlink(path) || (fs::exists(path) && !fs::is_regular_file(path));
  const fs::path draft = direct ? path : fs::path(fmt::format("{}.{}~", path.string(), getpid()));
  // An interrupt waits until the draft is in place or gone.
  sigset_t all;
  sigset_t before;
  direct ? sigemptyset(&all) : sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int cause = writeWith(O_TRUNC, draft, contents);
  if (cause == 0 && !direct && rename(draft.c_str(), path.c_str()) != 0) cause = errno;
  if (cause != 0 && !direct) unlink(draft.c_str());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (cause != 0) fail(path, "write", cause);
}

void appendToFile(const fs::path& path, std::string_view contents) {
  if (const int cause = writeWith(O_APPEND, path, contents)) fail(path, "write", cause);
}

TemporaryFolder::TemporaryFolder() {
  const char* root = std::getenv(kTemporaryRoot);
  std::string name = fs::absolute(root ? root : fs::temp_directory_path()) / "weft-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail(name, "create", errno);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace weft
