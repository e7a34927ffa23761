#include "pass/registry.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <charconv>

#include "pass/plugin.h"
#include "support/files.h"
#include "support/text.h"

namespace weft {

void setOption(Pass& pass, const std::string& setting) {
  const std::string name = setting.substr(0, setting.find('='));
  const auto option = std::ranges::find(pass.options, name, &PassOption::name);
  if (option == pass.options.end()) {
    throw InputError(
        fmt::format("'{0}' has no option '{1}'; see 'weft opt -p {0} --help'", pass.name, name));
  }
  if (name == setting) throw InputError(fmt::format("'{0}' needs a value: {0}=…", name));
  option->value = setting.substr(name.size() + 1);
  if (option->least == option->most) return;
  const char* end = option->value.data() + option->value.size();
  std::int64_t number = 0;
  const auto read = std::from_chars(option->value.data(), end, number);
  if (read.ec != std::errc() || read.ptr != end || number < option->least || number > option->most)
    throw InputError(
        fmt::format("'{}' must be an integer from {} to {}", name, option->least, option->most));
}

void Registry::add(Pass pass) {
  if (std::ranges::count(passes_, pass.name, &Pass::name) > 0)
    throw InputError(fmt::format("two passes are named '{}'", pass.name));
  if (pass.name.empty() || pass.name.find_first_of(",: ") != std::string::npos ||
      !pass.run == !pass.runOnFiles)
    throw InputError(
        fmt::format("the pass '{}' needs a plain name, and one function to run", pass.name));
  passes_.push_back(std::move(pass));
}

void Registry::loadPlugin(const std::string& path) {
  // Lazily, so that another version's plug-in gets as far as saying which version that is.
  void* library = dlopen(fs::absolute(path).c_str(), RTLD_LAZY);
  if (library == nullptr)
    throw InputError({path}, fmt::format("cannot load the plug-in: {}", dlerror()));
  if (contains(plugins_, library)) return;
  const auto* interface = static_cast<const char*>(dlsym(library, "weftPluginInterface"));
  const auto enter = reinterpret_cast<void (*)(Registry&)>(dlsym(library, "weftPluginEntry"));
  if (interface == nullptr || enter == nullptr)
    throw InputError({path}, "this library is not a plug-in: it has no WEFT_PLUGIN");
  if (interface != std::string_view(WEFT_INTERFACE)) {
    throw InputError(
        {path}, fmt::format("the plug-in was built for Weft {}, and this is {}; build it again",
                            interface, WEFT_INTERFACE));
  }
  Registry extended = *this;
  try {
    enter(extended);
  } catch (const InputError& error) {
    throw error.at({path});
  }
  extended.plugins_.push_back(library);
  *this = std::move(extended);
}

Pass Registry::select(const std::string& spelling) const {
  const std::string name = spelling.substr(0, spelling.find(':'));
  const auto found = std::ranges::find(passes_, name, &Pass::name);
  if (found == passes_.end())
    throw InputError(fmt::format("unknown pass '{}'; see 'weft opt --list-passes'", name));
  Pass pass = *found;
  for (const std::string& setting : split(spelling.substr(name.size()), ':'))
    setOption(pass, setting);
  return pass;
}

std::vector<Pass> Registry::select(const std::vector<std::string>& spellings) const {
  std::vector<Pass> selected;
  for (const std::string& spelling : spellings) {
    if (spelling != "none") selected.push_back(select(spelling));
  }
  return selected;
}

int Registry::lowerExtensions(Node* root) const {
  constexpr int kMostRounds = 100;
  const auto lower = [&](Node* node) -> Node* {
    for (const Kind* kind = &node->kind(); kind && kind->extension; kind = kind->base) {
      if (lowerings_.contains(kind)) return lowerings_.at(kind)(node);
    }
    if (!isForeign(node)) return nullptr;
    throw InputError(positionOf(node),
                     fmt::format("{} needs the plug-in of the extension '{}' to lower it",
                                 node->kind().name, node->kind().extension->name));
  };
  // A lowering may use another's nodes.
  for (int total = 0, round = 0; round < kMostRounds; ++round) {
    const int count = rewrite<Annotated>(root, lower);
    if (count == 0) return total;
    total += count;
  }
  internalError("the lowerings do not come to an end");
}

std::string spellingOf(const Pass& pass) {
  std::string text = pass.name;
  for (const PassOption& option : pass.options)
    text += fmt::format(":{}={}", option.name, option.value);
  return text;
}

std::string helpFor(const Pass& pass) {
  std::string text = fmt::format("{:<24} {}\n", pass.name, pass.summary);
  for (const PassOption& option : pass.options)
    text += fmt::format("  :{:<21} {}\n", fmt::format("{}={}", option.name, option.value),
                        option.summary);
  return text;
}

}  // namespace weft
