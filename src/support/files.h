#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft {

namespace fs = std::filesystem;

std::string readFile(const fs::path& path);

/// Writes all of `contents` or leaves the old file alone. "-" is standard output.
void writeFile(const fs::path& path, std::string_view contents);

/// Appends in one system call, so that parallel builds can share a log.
void appendToFile(const fs::path& path, std::string_view contents);

/// Makes `folder` the current directory for its lifetime.
class WorkingDirectory {
 public:
  explicit WorkingDirectory(const fs::path& folder) { fs::current_path(folder); }
  ~WorkingDirectory() {
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }
  WorkingDirectory(const WorkingDirectory&) = delete;
  WorkingDirectory& operator=(const WorkingDirectory&) = delete;

 private:
  fs::path before_ = fs::current_path();
};

/// A private folder that is removed with everything in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace weft
