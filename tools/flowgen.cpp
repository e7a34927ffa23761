// weft-flowgen DESCRIPTION HEADER: turns data-flow descriptions into C++ solvers.
#include <fmt/core.h>

#include <iostream>

#include "support/files.h"
#include "support/scanner.h"
#include "support/text.h"

namespace weft {
namespace {

class Generator {
 public:
  Generator(const std::string& path, std::string_view text) : path_(path), in_(path, text) {}

  std::string run() {
    std::string includes = "#include \"backend/flow/solver.h\"\n#include \"backend/quads.h\"\n";
    while (in_.accept("include")) includes += fmt::format("#include {}\n", quote(in_.quoted()));
    std::string classes = analysis();
    while (!in_.atEnd()) classes += analysis();
    return fmt::format(
        "// Written by weft-flowgen.\n#pragma once\n{}\nnamespace weft::quads {{\n{}}}\n", includes,
        classes);
  }

 private:
  /// C++ between braces, under a marker that sends the compiler's messages to the description.
  std::string code() {
    const int line = in_.position().line;
    return fmt::format("\n#line {} {}\n{}\n", line, quote(path_), in_.braced());
  }

  bool choice(const char* first, const char* second) {
    if (in_.accept(first)) return true;
    if (!in_.accept(second)) in_.fail(fmt::format("expected '{}' or '{}'", first, second));
    return false;
  }

  std::string analysis() {
    in_.expect("analysis");
    const std::string name = in_.word();
    std::string parameters;
    std::string initializers;
    std::string members;
    while (in_.accept("given")) {
      const std::string given = in_.word();
      const std::string type = in_.braced();
      parameters += fmt::format(", {}& {}", type, given);
      initializers += fmt::format(", {0}({0})", given);
      members += fmt::format("  {}& {};\n", type, given);
    }
    in_.expect("direction");
    const bool isForward = choice("forward", "backward");
    in_.expect("lattice");
    const bool needsAllPaths = choice("intersection", "union");
    const std::string size = code();
    in_.expect("flow");
    members += fmt::format(
        R"(  void flow(const Step& step, [[maybe_unused]] int at, flow::Effect& effect) {{
    [[maybe_unused]] const auto gen = [&](int fact) {{ effect.generate(fact); }};
    [[maybe_unused]] const auto kill = [&](const auto& facts) {{ effect.kill(facts); }};{}  }}
)",
        code());
    while (in_.accept("rewrite")) {
      const std::string action = in_.word();
      members += fmt::format(R"(  int {}() {{
    int changes = 0;
    this->visit([&](Step& step, [[maybe_unused]] int at, const flow::Bits& facts) {{
      [[maybe_unused]] const auto holds = [&](int fact) {{ return fact >= 0 && facts.has(fact); }};{}    }});
    return changes;
  }}
)",
                             action, code());
    }
    return fmt::format(R"(template <class Code>
class {0} : public flow::Solver<{0}<Code>, Code, {1}, {2}> {{
 public:
  using Step = typename decltype(Code::steps)::value_type;
  {0}(Code& code, const flow::Graph& graph{3})
      : flow::Solver<{0}<Code>, Code, {1}, {2}>(code, graph), code(code){4} {{
    this->solve({5});
  }}
  Code& code;
{6}}};
)",
                       name, isForward, needsAllPaths, parameters, initializers, size, members);
  }

  std::string path_;
  Scanner in_;
};

}  // namespace
}  // namespace weft

int main(int count, char** words) try {
  if (count != 3) throw weft::InputError("usage: weft-flowgen DESCRIPTION HEADER");
  const std::string text = weft::readFile(words[1]);
  weft::writeFile(words[2], weft::Generator(words[1], text).run());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
