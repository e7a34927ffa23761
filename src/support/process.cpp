#include "support/process.h"

#include <fmt/core.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "support/error.h"

namespace weft {
namespace {

constexpr std::size_t kIsolatedStackBytes = std::size_t{512} << 20;

// Files in memory stand in for pipes: they never fill up, so nobody has to poll.
int memoryFile() {
  const int file = memfd_create("weft", MFD_CLOEXEC);
  if (file < 0) throw InputError(fmt::format("cannot create a buffer: {}", std::strerror(errno)));
  return file;
}

fs::path pathOf(int file) { return fmt::format("/proc/self/fd/{}", file); }

std::string drain(int file) {
  std::string text = readFile(pathOf(file));
  close(file);
  return text;
}

std::vector<char*> pointersTo(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  return pointers;
}

/// `streams` replaces standard input, output and error, unless it is empty.
pid_t spawn(const Words& command, const Words& settings, const std::vector<int>& streams) {
  std::vector<char*> arguments = pointersTo(command);
  arguments.push_back(nullptr);
  std::vector<char*> environment = pointersTo(settings);
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  }
  pid_t id = 0;
  const int cause =
      posix_spawnp(&id, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) {
    throw InputError(fmt::format("cannot run '{}': {}", command[0], std::strerror(cause)));
  }
  return id;
}

int await(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0) {
    if (errno != EINTR) return 1;
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

int run(const Words& command) { return await(spawn(command, {}, {})); }

Process::Process(const Words& command, std::string_view input, const Words& settings)
    : output_(memoryFile()), errors_(memoryFile()) {
  const int source = memoryFile();
  appendToFile(pathOf(source), input);
  id_ = spawn(command, settings, {source, output_, errors_});
  close(source);
}

Process::~Process() {
  if (id_ == 0) return;
  await(id_);
  close(output_);
  close(errors_);
}

Outcome Process::finish() {
  const int status = await(std::exchange(id_, 0));
  return {status, drain(output_), drain(errors_)};
}

void runOnLargeStack(std::function<void()> job) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kIsolatedStackBytes);
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &job) != 0) _exit(1);
  // Signals are the job's to take or to put off.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pthread_join(thread, nullptr);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Outcome runIsolated(const std::function<std::string()>& job) {
  const int output = memoryFile();
  const int errors = memoryFile();
  const pid_t id = fork();
  if (id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(errors, STDERR_FILENO);
    runOnLargeStack([&] { appendToFile(pathOf(output), job()); });
    std::fflush(nullptr);
    _exit(0);
  }
  const int status = id < 0 ? 1 : await(id);
  return {status, drain(output), drain(errors)};
}

}  // namespace weft
