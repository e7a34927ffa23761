#include "commands/shell.h"

#include <fmt/core.h>

#include <iostream>

#include "commands/dialogue.h"
#include "commands/isolation.h"
#include "commands/script.h"
#include "driver/pipeline.h"
#include "driver/reports.h"
#include "ir/files.h"
#include "support/text.h"

namespace weft {
namespace {

constexpr std::string_view kHelp = R"(import PLUGIN...                 add passes and node kinds
load FILE... [-- FLAGS]          read sources or stored IR, in place of the program
link FILE... [-- FLAGS]          add them to the program
PASS [OPTION=VALUE...]           run a pass
explain                          say what the last pass did to each loop
print [VIEW] [FILE] [function=NAME] [format=text|dot|svg|ps]
save FILE                        write a .wir file, a .c file, or IR as text
help [PASS], quit
)";

/// A command that fails leaves the program as it was.
class Shell {
 public:
  explicit Shell(const Words& plugins) : plugins_(plugins), registry_(registryWith(plugins)) {}

  void execute(const Position& where, const std::string& text) {
    const ScriptLine line = parseScriptLine(where, text);
    try {
      if (!line.name.empty()) dispatch(line);
    } catch (const InputError& error) {
      throw error.at(line.position);
    }
  }

  Words vocabulary() const {
    Words words =
        Words{"import", "load", "link", "explain", "print", "save", "help", "quit"} + kViews;
    for (const Pass& pass : registry_.passes()) words.push_back(pass.name);
    return words;
  }

 private:
  void dispatch(const ScriptLine& line) {
    const std::string& name = line.name;
    const bool reads = name == "load" || name == "link";
    if (!reads && !line.flags.empty()) throw InputError("only 'load' and 'link' take flags");
    if ((reads || name == "import" || name == "save") && line.operands.empty())
      throw InputError(fmt::format("'{}' needs a file", name));
    if (reads) return load(line, name == "link");
    if (name == "import") return import(line.operands);
    if (name == "help") return help(line.operands);
    if (name == "print") return print(line.operands);
    if (name == "explain") {
      for (const Unit* unit : program().files()->units())
        writeFile("-", explanationAsText(unit, program().reportOn(unit)));
    } else if (name == "save") {
      for (const std::string& path : line.operands) writeFile(path, program().contentsFor(path));
    } else if (std::ranges::count(registry_.passes(), name.substr(0, name.find(':')), &Pass::name) >
               0) {
      run(registry_.select(join(Words{name} + line.operands, ":")));
    } else {
      throw InputError(fmt::format("'{}' is neither a command nor a pass; try 'help'", name));
    }
  }

  Program& program() {
    if (program_ == nullptr) throw InputError("there is no program yet; 'load' one first");
    return *program_;
  }

  static std::unique_ptr<Program> restored(const Registry& registry, const std::string& saved) {
    auto result = std::make_unique<Program>(registry);
    result->addStored("the program", saved);
    return result;
  }

  void import(const Words& plugins) {
    Registry extended = registryWith(plugins_ + plugins);
    // Nodes that a file only described now get the plug-in's own kinds.
    if (program_ != nullptr) program_ = restored(extended, writeBinaryForm(program_->files()));
    registry_ = std::move(extended);
    plugins_ = plugins_ + plugins;
  }

  void load(const ScriptLine& line, bool keepsProgram) {
    std::unique_ptr<Program> next =
        keepsProgram ? program().copy() : std::make_unique<Program>(registry_);
    for (const std::string& path : line.operands) next->add(path, {line.flags});
    program_ = std::move(next);
  }

  void run(const Pass& pass) {
    const std::string before = writeBinaryForm(program().files());
    try {
      program_->run({pass}, {.verifiesEachPass = true});
    } catch (const std::exception& error) {
      program_ = restored(registry_, before);
      if (dynamic_cast<const InputError*>(&error) == nullptr)
        std::cerr << saveReproducer(before, "opt", plugins_, spellingOf(pass));
      throw;
    }
  }

  void print(const Words& operands) {
    View view;
    for (const std::string& word : operands) {
      const std::string value = word.substr(word.find('=') + 1);
      if (word.starts_with("function=")) {
        view.function = value;
      } else if (word.starts_with("format=")) {
        view.format = value;
      } else if (&word == operands.data() && word.find_first_of("./") == std::string::npos) {
        view.name = word;
      } else if (std::exchange(view.output, word) != "-") {
        throw InputError("'print' writes one file");
      }
    }
    show(program(), view);
  }

  void help(const Words& passes) const {
    std::string text =
        passes.empty() ? fmt::format("{}\nViews: {}\n\n", kHelp, join(kViews, ", ")) : "";
    for (const Pass& pass : passes.empty() ? registry_.passes() : registry_.select(passes))
      text += helpFor(pass);
    writeFile("-", text);
  }

  Words plugins_;
  Registry registry_;
  std::unique_ptr<Program> program_;
};

}  // namespace

int runShell(const std::string& script, const Words& plugins) {
  Shell shell(plugins);
  return runDialogue(
      {"weft", [&] { return shell.vocabulary(); },
       [&](const Position& where, const std::string& line) { shell.execute(where, line); }},
      script);
}

}  // namespace weft
