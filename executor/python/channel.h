// Messages between a C++ process and a Python one, over a socket pair. Each is its kind, a number
// and a length, and then that many bytes. `minispark/channel.py` is the other end.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace minispark::python {

enum class Kind : int64_t {
  kStart,
  kData,
  kEnd,
  kError,
  // The rest are from a worker. The number is that of an input.
  kNext,
  // The number is 1 or 2, as of the stream.
  kPrint,
  // The number is its id, and the bytes are its size in decimal.
  kGetBroadcast,
  kAccumulate,
  // The blocks that a run spills count from 0.
  kSpill,
  kGetSpilled,
};

struct Message {
  Kind kind = Kind::kEnd;
  int64_t number = 0;
  std::string bytes;
};

// It owns its socket. Not thread-safe.
class Channel {
 public:
  static std::pair<Channel, Channel> NewPair();

  explicit Channel(int fd) : fd_(fd) {}
  Channel(Channel&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Channel();

  int fd() const { return fd_; }

  // All four are false, or give nothing, if the other end is gone.
  bool Send(Kind kind, int64_t number = 0, std::string_view bytes = {}) const;
  // It calls `while_waiting`, which may throw, after each silence of that length.
  std::optional<Message> Receive(const std::function<void()>& while_waiting = {},
                                 int silence_millis = 50) const;
  bool SendChannel(const Channel& channel) const;
  std::optional<Channel> ReceiveChannel() const;

 private:
  bool Read(char* to, size_t size, const std::function<void()>& while_waiting,
            int silence_millis) const;

  int fd_;
};

}  // namespace minispark::python
