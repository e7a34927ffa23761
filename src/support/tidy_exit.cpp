#include "support/tidy_exit.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <optional>

#include "support/error.h"
#include "support/files.h"

namespace weft {
namespace {

/// Orphans become our children, so this reaches every descendant in turn.
void stopDescendants() {
  do {
    std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
    for (pid_t child = 0; children >> child;) kill(child, SIGTERM);
  } while (wait(nullptr) > 0);
}

int supervise(pid_t child, const sigset_t& watched) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    // The terminal signals the child itself.
    if (sigwaitinfo(&watched, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code <= 0)
      kill(child, signal.si_signo);
  }
  if (WIFSIGNALED(status)) stopDescendants();
  return status;
}

}  // namespace

int runTidily(const std::function<int()>& main) {
  std::optional<TemporaryFolder> root;
  try {
    root.emplace();
  } catch (const std::exception&) {
    // Only a command that needs one should fail for it.
    return main();
  }
  sigset_t watched;
  sigset_t before;
  sigemptyset(&watched);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD}) sigaddset(&watched, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &watched, &before);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = fork();
  if (child <= 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (child < 0) return main();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setenv(kTemporaryRoot, root->path().c_str(), 1);
    std::exit(main());
  }
  const int status = supervise(child, watched);
  root.reset();
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace weft
