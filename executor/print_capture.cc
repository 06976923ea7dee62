#include "executor/print_capture.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <iostream>
#include <mutex>
#include <string>

#include "common/logging.h"

namespace minispark {
namespace {

// A longer line is logged in parts.
constexpr size_t kMaxLine = 1 << 20;

struct Channel {
  const char* name;
  int index;
  FILE** variable;
  FILE* original = nullptr;
  FILE* capturing = nullptr;
};

std::array<Channel, 2> channels = {{{"stdout", 0, &stdout}, {"stderr", 1, &stderr}}};
std::atomic<bool> in_executor = false;
std::mutex swap_mutex;
int captures = 0;

thread_local bool in_task = false;
// Set once a thread that is ending has lost its `partial_lines`.
thread_local bool thread_ended = false;

void EndPartialLines();

struct PartialLines : std::array<std::string, 2> {
  ~PartialLines() {
    EndPartialLines();
    thread_ended = true;
  }
};
thread_local PartialLines partial_lines;

bool Captured() { return (in_task || in_executor) && !thread_ended; }

void EndLine(const Channel& channel) {
  std::string& line = partial_lines[channel.index];
  LogPrinted(channel.name, line);
  if (!in_executor) {
    line += '\n';
    std::fwrite(line.data(), 1, line.size(), channel.original);
  }
  line.clear();
}

void EndPartialLines() {
  for (const Channel& channel : channels) {
    if (!partial_lines[channel.index].empty()) EndLine(channel);
  }
}

void Capture(const Channel& channel, std::string_view text) {
  std::string& line = partial_lines[channel.index];
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    line += text.substr(0, end);
    EndLine(channel);
    text.remove_prefix(end + 1);
  }
  line += text;
  if (line.size() > kMaxLine) EndLine(channel);
}

ssize_t WriteStdio(void* cookie, const char* data, size_t size) {
  const auto& channel = *static_cast<const Channel*>(cookie);
  if (Captured()) {
    Capture(channel, {data, size});
  } else {
    std::fwrite(data, 1, size, channel.original);
    std::fflush(channel.original);
  }
  return size;
}

class RoutingBuffer : public std::streambuf {
 public:
  RoutingBuffer(const Channel& channel, std::streambuf* original)
      : channel_(channel), original_(original) {}

 protected:
  std::streamsize xsputn(const char* data, std::streamsize size) override {
    if (!Captured()) return original_->sputn(data, size);
    Capture(channel_, std::string_view(data, size));
    return size;
  }

  int overflow(int c) override {
    const char byte = traits_type::to_char_type(c);
    return c == EOF || xsputn(&byte, 1) == 1 ? 0 : EOF;
  }

  int sync() override { return Captured() ? 0 : original_->pubsync(); }

 private:
  const Channel& channel_;
  std::streambuf* const original_;
};

// The stdio streams are swapped only while they are needed, since an embedded driver shares them.
void AddCapture() {
  const std::lock_guard lock(swap_mutex);
  if (captures++ > 0) return;
  for (const Channel& channel : channels) *channel.variable = channel.capturing;
}

}  // namespace

void PrintCapture::Install(Process process) {
  in_executor = process == Process::kExecutor;
  static std::once_flag once;
  std::call_once(once, [] {
    for (Channel& channel : channels) {
      channel.original = *channel.variable;
      channel.capturing = fopencookie(&channel, "w", {.write = WriteStdio});
      std::setvbuf(channel.capturing, nullptr, _IONBF, 0);
    }
    for (std::ostream* stream : {&std::cout, &std::cerr, &std::clog}) {
      stream->rdbuf(new RoutingBuffer(channels[stream == &std::cout ? 0 : 1], stream->rdbuf()));
    }
    if (in_executor) AddCapture();
  });
}

PrintCapture::PrintCapture() {
  in_task = true;
  AddCapture();
}

PrintCapture::~PrintCapture() {
  EndPartialLines();
  in_task = false;
  const std::lock_guard lock(swap_mutex);
  if (--captures > 0) return;
  for (const Channel& channel : channels) *channel.variable = channel.original;
}

}  // namespace minispark
