#include "commands/dialogue.h"

#include <histedit.h>
#include <unistd.h>

#include <clocale>
#include <iostream>
#include <sstream>

#include "support/text.h"

namespace weft {
namespace {

/// A line editor with history and completion.
class Terminal {
 public:
  explicit Terminal(const Dialogue& dialogue) : dialogue_(dialogue), prompt_(dialogue.name + "> ") {
    constexpr int kRememberedLines = 1000;
    if (const char* home = std::getenv("HOME"))
      historyFile_ = fs::path(home) / (".weft_history_" + dialogue.name);
    history(history_.get(), &event_, H_SETSIZE, kRememberedLines);
    history(history_.get(), &event_, H_LOAD, historyFile_.c_str());
    el_set(editor_.get(), EL_CLIENTDATA, this);
    el_set(editor_.get(), EL_EDITOR, "emacs");
    el_set(editor_.get(), EL_SIGNAL, 1);
    el_set(editor_.get(), EL_HIST, history, history_.get());
    el_set(
        editor_.get(), EL_PROMPT, +[](EditLine* editor) { return owner(editor).prompt_.c_str(); });
    el_set(editor_.get(), EL_ADDFN, "complete", "Complete a word", complete);
    el_set(editor_.get(), EL_BIND, "^I", "complete", nullptr);
  }

  bool read(std::string& line) {
    int length = 0;
    const char* typed = el_gets(editor_.get(), &length);
    if (typed == nullptr) return std::cout << '\n', false;
    line = replaceAll(typed, "\n", "");
    if (line.empty()) return true;
    history(history_.get(), &event_, H_ENTER, line.c_str());
    history(history_.get(), &event_, H_SAVE, historyFile_.c_str());
    return true;
  }

 private:
  static Terminal& owner(EditLine* editor) {
    void* data = nullptr;
    el_get(editor, EL_CLIENTDATA, &data);
    return *static_cast<Terminal*>(data);
  }

  static unsigned char complete(EditLine* editor, int key) {
    const std::string line(el_line(editor)->buffer, el_line(editor)->cursor);
    const std::string start = line.substr(line.find_last_of(" (") + 1);
    Words matches = owner(editor).dialogue_.vocabulary();
    std::erase_if(matches, [&](const std::string& word) { return !word.starts_with(start); });
    const bool wantsFile = startsWithOneOf(line, {"load ", "link ", "save ", "import "});
    if (matches.empty() || wantsFile) return _el_fn_complete(editor, key);
    std::ranges::sort(matches);
    std::string common(matches.front().begin(),
                       std::ranges::mismatch(matches.front(), matches.back()).in1);
    if (matches.size() == 1) common += ' ';
    if (common != start) return el_insertstr(editor, common.c_str() + start.size()), CC_REFRESH;
    std::cout << '\n' << join(matches, "  ") << '\n' << std::flush;
    return CC_REDISPLAY;
  }

  const Dialogue& dialogue_;
  std::string prompt_;
  fs::path historyFile_;
  HistEvent event_{};
  std::unique_ptr<History, decltype(&history_end)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor_{el_init("weft", stdin, stdout, stderr),
                                                       el_end};
};

int converse(const Dialogue& dialogue, const std::string& file, bool goesOn,
             const std::function<bool(std::string&)>& read) {
  Position where{file, 1, 1};
  for (std::string line; read(line) && shellWords(line) != Words{"quit"}; ++where.line) {
    try {
      dialogue.execute(where, std::string(withoutByteOrderMark(line)));
      continue;
    } catch (const InputError& error) {
      std::cerr << error.what() << '\n';
    } catch (const std::exception& error) {
      std::cerr << diagnostic(where, "internal error", error.what()) << '\n';
    }
    if (!goesOn) return 1;
  }
  return 0;
}

}  // namespace

int runDialogue(const Dialogue& dialogue, const std::string& script) {
  const bool isFile = !script.empty() && script != "-";
  std::istringstream text(
      isFile ? replaceAll(replaceAll(readFile(script), "\r\n", "\n"), "\r", "\n") : "");
  int status = 0;
  runOnLargeStack([&] {
    if (isFile || isatty(STDIN_FILENO) == 0) {
      status = converse(dialogue, isFile ? script : "<stdin>", false, [&](std::string& line) {
        return !std::getline(isFile ? text : std::cin, line).fail();
      });
    } else {
      std::setlocale(LC_CTYPE, "");
      Terminal terminal(dialogue);
      status = converse(dialogue, "<stdin>", true,
                        [&](std::string& line) { return terminal.read(line); });
    }
  });
  return status;
}

}  // namespace weft
