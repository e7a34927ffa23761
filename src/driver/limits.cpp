#include "driver/limits.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>
#include <ranges>

#include "support/error.h"

namespace weft {
namespace {

constexpr std::uintmax_t kMostMegabytes = 64;
constexpr int kDeepestNesting = 1000;
constexpr int kMostOperators = 10000;
constexpr int kMostAlternatives = 5000;
constexpr rlim_t kMostGigabytes = 8;
constexpr rlim_t kMostMinutes = 20;

class Gauge {
 public:
  explicit Gauge(const std::string& path) : where_{path, 0, 1} {}

  /// Strings and comments go by their C spelling, unless `isFortran`.
  void readLine(std::string_view line, bool isFortran) {
    ++where_.line;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const std::string_view rest = line.substr(at);
      where_.column = static_cast<int>(at) + 1;
      if (isInComment_) {
        if (rest.starts_with("*/")) isInComment_ = false, ++at;
      } else if (quote != 0) {
        at += rest[0] == '\\' && !isFortran ? 1 : 0;
        if (rest[0] == quote) quote = 0;
      } else if (rest.starts_with(isFortran ? "!" : "//")) {
        return;
      } else if (!isFortran && rest.starts_with("/*")) {
        isInComment_ = true, ++at;
      } else if (rest[0] == '"' || rest[0] == '\'') {
        quote = rest[0];
      } else {
        read(rest, isFortran);
      }
    }
  }

  void startStatement() { operators_ = 0; }
  void open() { require(++depth_ <= kDeepestNesting, kDeepestNesting, "levels of nesting"); }
  void close() { depth_ = std::max(depth_ - 1, 0); }

 private:
  void read(std::string_view rest, bool isFortran) {
    const auto isAmong = [&](std::string_view choices) { return contains(choices, rest[0]); };
    if (isAmong("([{")) open();
    if (isAmong(")]}")) close();
    if (isAmong(",;{}")) startStatement();
    if (isAmong("+-*/%&|^?<>"))
      require(++operators_ <= kMostOperators, kMostOperators, "operators in an expression");
    if (rest[0] == '}' && depth_ < depthOfChain_) alternatives_ = 0;
    if (!isFortran && startsWithOneOf(rest, {"else if ", "else if("})) {
      depthOfChain_ = depth_;
      require(++alternatives_ <= kMostAlternatives, kMostAlternatives,
              "uses of 'else if' in a block");
    }
  }

  void require(bool holds, int limit, std::string_view what) const {
    if (!holds) throw InputError(where_, fmt::format("Weft takes at most {} {}", limit, what));
  }

  Position where_;
  bool isInComment_ = false;
  int depth_ = 0;
  int operators_ = 0;
  int alternatives_ = 0;
  int depthOfChain_ = 0;
};

void readFortranLine(std::string_view line, bool isFixed, bool& continues, Gauge& gauge) {
  const bool isComment = isFixed && !line.empty() && contains(std::string_view("cC*"), line[0]);
  std::string packed = lowerCase(isComment ? "" : line.substr(0, line.find('!')));
  std::erase_if(packed, [](unsigned char c) { return std::isspace(c) != 0; });
  const bool isContinuation =
      isFixed ? line.size() > 5 && line[5] != ' ' && line[0] != '\t' : continues;
  if (!packed.empty() && !isContinuation) gauge.startStatement();
  if (!packed.empty()) continues = packed.back() == '&';
  gauge.readLine(isComment ? "" : line, true);
  if (packed.starts_with("if(") && packed.ends_with(")then")) gauge.open();
  if (packed.find("endif") != std::string::npos) gauge.close();
}

}  // namespace

void checkLimits(const SourceFile& file) {
  if (fs::file_size(file.path) > kMostMegabytes << 20)
    throw InputError({file.path},
                     fmt::format("Weft takes files of at most {} MiB", kMostMegabytes));
  const std::string text = readFile(file.path);
  Gauge gauge(file.path);
  bool continues = false;
  for (const auto piece : std::views::split(text, '\n')) {
    const std::string_view line(piece.begin(), piece.end());
    isFortran(file.language)
        ? readFortranLine(line, file.language.starts_with("f77"), continues, gauge)
        : gauge.readLine(line, false);
  }
}

void capResources() {
  for (const auto& [resource, cap] :
       {std::pair(RLIMIT_DATA, kMostGigabytes << 30), {RLIMIT_CPU, 60 * kMostMinutes}}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, cap);
#ifndef __SANITIZE_ADDRESS__
    setrlimit(resource, &limit);
#endif
  }
}

std::string exceededCap(int status, std::string_view errors) {
  if (status == 128 + SIGXCPU)
    return fmt::format("it takes over {} minutes, or the time that is allowed", kMostMinutes);
  const bool isOutOfMemory = errors.find("bad_alloc") != std::string::npos ||
                             errors.find("out of memory") != std::string::npos;
  return isOutOfMemory
             ? fmt::format("it takes over {} GiB, or the memory that is allowed", kMostGigabytes)
             : "";
}

}  // namespace weft
