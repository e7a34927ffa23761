#pragma once

#include <map>
#include <string>

namespace weft::java {

/// The contents of files in a jar, by name.
using Entries = std::map<std::string, std::string>;

/// Throws InputError unless `path` is a sound jar. Only class files are unpacked; the other entries
/// come with empty contents.
Entries readJar(const std::string& path);

/// The bytes of the jar at `path`, with `changes` put in and all else as it was.
std::string changedJar(const std::string& path, const Entries& changes);

}  // namespace weft::java
