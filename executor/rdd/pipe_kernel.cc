#include "executor/rdd/pipe_kernel.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/logging.h"
#include "common/process.h"
#include "common/status.h"
#include "executor/environment.h"
#include "executor/rdd/batcher.h"

namespace minispark::internal {
namespace {

constexpr size_t kReadBytes = 64 << 10;
constexpr int kPollMillis = 50;

struct Pipe {
  Pipe() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowIfError(ErrnoError("create", "a pipe"));
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    Close(ends[0]);
    Close(ends[1]);
  }

  static void Close(int& end) {
    if (end >= 0) close(std::exchange(end, -1));
  }

  // For reading and for writing.
  std::array<int, 2> ends = {-1, -1};
  // What has been read of the line that is not yet whole.
  ByteWriter partial;
};

}  // namespace

class PipeProcess::Impl {
 public:
  Impl(TaskContext& task, const PipeSpec& spec, Sink<std::string_view>& sink)
      : task_(task), command_(spec.command), out_(task, sink) {
    // What it starts must end with an executor's process group or, embedded, with a group of its
    // own.
    pid_ = ValueOrThrow(Spawn({.program = "/bin/sh",
                               .argv = {"sh", "-c", spec.command},
                               .environment = spec.environment,
                               .input = input_.ends[0],
                               .output = output_.ends[1],
                               .error = errors_.ends[1],
                               .own_session = task.env.client == nullptr}));
    for (int* end : {input_.ends.data(), &output_.ends[1], &errors_.ends[1]}) Pipe::Close(*end);
    fcntl(input_.ends[1], F_SETFL, O_NONBLOCK);
  }

  ~Impl() {
    if (pid_ == 0) return;
    kill(task_.env.client == nullptr ? -pid_ : pid_, SIGKILL);
    WaitForExit(pid_);
  }

  void Write(std::string_view bytes) {
    while (!bytes.empty() && input_.ends[1] >= 0) {
      if (!Poll(input_.ends[1])) continue;
      const ssize_t count = write(input_.ends[1], bytes.data(), bytes.size());
      if (count >= 0) {
        bytes.remove_prefix(count);
      } else if (errno != EAGAIN && errno != EINTR) {
        Pipe::Close(input_.ends[1]);
      }
    }
  }

  void Finish() {
    Pipe::Close(input_.ends[1]);
    while (output_.ends[0] >= 0 || errors_.ends[0] >= 0) Poll(-1);
    const int status = WaitForExit(std::exchange(pid_, 0));
    if (status == 0) return;
    throw Error(absl::StrFormat("The command '%s' %s%s%s", command_, DescribeExit(status),
                                last_error_.empty() ? "." : ": ", last_error_));
  }

 private:
  // Takes in what output there is, and says whether `input` is ready.
  bool Poll(int input) {
    task_.StopIfKilled();
    std::array<pollfd, 3> polled = {
        {{input, POLLOUT}, {output_.ends[0], POLLIN}, {errors_.ends[0], POLLIN}}};
    poll(polled.data(), polled.size(), kPollMillis);
    if (polled[1].revents != 0) {
      ReadLines(
          output_, [this](std::string_view line) { out_.Add(line); }, [this] { out_.Flush(); });
    }
    if (polled[2].revents != 0) {
      const auto log = [this](std::string_view line) {
        LogPrinted("stderr", line);
        last_error_ = line.substr(0, 1000);
      };
      ReadLines(errors_, log, [] {});
    }
    return polled[0].revents != 0;
  }

  template <class Take, class Done>
  static void ReadLines(Pipe& pipe, Take take, Done done) {
    ByteWriter& buffer = pipe.partial;
    const size_t scanned = buffer.size();
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(pipe.ends[0], buffer.Reserve(kReadBytes), kReadBytes));
    if (count < 0) ThrowIfError(ErrnoError("read", "a command's output"));
    buffer.Advance(count);
    if (count == 0) {
      Pipe::Close(pipe.ends[0]);
      if (!buffer.empty()) buffer.Put('\n');
    }
    std::string_view rest = buffer.view();
    for (size_t end = rest.find('\n', scanned); end != std::string_view::npos;
         end = rest.find('\n')) {
      take(rest.substr(0, end - (end > 0 && rest[end - 1] == '\r')));
      rest.remove_prefix(end + 1);
    }
    done();
    if (rest.size() > kMaxRowBytes) ThrowRowTooLarge();
    if (rest.size() < buffer.size()) std::memmove(buffer.data(), rest.data(), rest.size());
    buffer.Truncate(rest.size());
  }

  TaskContext& task_;
  const std::string& command_;
  Batcher<std::string_view> out_;
  Pipe input_;
  Pipe output_;
  Pipe errors_;
  pid_t pid_ = 0;
  std::string last_error_;
};

PipeProcess::PipeProcess(TaskContext& task, const PipeSpec& spec, Sink<std::string_view>& sink)
    : impl_(std::make_unique<Impl>(task, spec, sink)) {}

PipeProcess::~PipeProcess() = default;

void PipeProcess::Write(std::string_view bytes) { impl_->Write(bytes); }

void PipeProcess::Finish() { impl_->Finish(); }

}  // namespace minispark::internal
