#include "executor/python/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "common/status.h"

namespace minispark::python {
namespace {

struct Header {
  Kind kind;
  int64_t number;
  uint64_t size;
};

// A header without bytes, and with room for one descriptor.
struct DescriptorMessage {
  Header header = {Kind::kStart};
  iovec part = {&header, sizeof header};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control = {};
  msghdr whole = {.msg_iov = &part,
                  .msg_iovlen = 1,
                  .msg_control = control.data(),
                  .msg_controllen = control.size()};
};

}  // namespace

std::pair<Channel, Channel> Channel::NewPair() {
  std::array<int, 2> fds = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()) != 0)
    ThrowIfError(ErrnoError("make", "a socket for Python"));
  // Room for a whole frame saves many turns. The kernel may grant less.
  constexpr int kBufferBytes = 1 << 20;
  for (const int fd : fds)
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &kBufferBytes, sizeof kBufferBytes);
  return {Channel(fds[0]), Channel(fds[1])};
}

Channel::~Channel() {
  if (fd_ >= 0) close(fd_);
}

bool Channel::Send(Kind kind, int64_t number, std::string_view bytes) const {
  Header header{kind, number, bytes.size()};
  std::array<iovec, 2> parts = {
      {{&header, sizeof header}, {const_cast<char*>(bytes.data()), bytes.size()}}};
  const msghdr whole = {.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  while (parts[0].iov_len + parts[1].iov_len > 0) {
    ssize_t sent = sendmsg(fd_, &whole, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return false;
    for (iovec& part : parts) {
      const size_t done = std::min<size_t>(sent, part.iov_len);
      part = {static_cast<char*>(part.iov_base) + done, part.iov_len - done};
      sent -= done;
    }
  }
  return true;
}

std::optional<Message> Channel::Receive(const std::function<void()>& while_waiting,
                                        int silence_millis) const {
  Header header = {};
  if (!Read(reinterpret_cast<char*>(&header), sizeof header, while_waiting, silence_millis))
    return std::nullopt;
  Message message{header.kind, header.number, std::string(header.size, '\0')};
  if (!Read(message.bytes.data(), header.size, while_waiting, silence_millis)) return std::nullopt;
  return message;
}

bool Channel::SendChannel(const Channel& channel) const {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.whole);
  *rights = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), &channel.fd_, sizeof(int));
  return TEMP_FAILURE_RETRY(sendmsg(fd_, &message.whole, MSG_NOSIGNAL)) == sizeof(Header);
}

std::optional<Channel> Channel::ReceiveChannel() const {
  DescriptorMessage message;
  if (TEMP_FAILURE_RETRY(recvmsg(fd_, &message.whole, MSG_CMSG_CLOEXEC | MSG_WAITALL)) <= 0)
    return std::nullopt;
  const cmsghdr* rights = CMSG_FIRSTHDR(&message.whole);
  if (rights == nullptr) return std::nullopt;
  int fd = -1;
  std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  return Channel(fd);
}

bool Channel::Read(char* to, size_t size, const std::function<void()>& while_waiting,
                   int silence_millis) const {
  while (size > 0) {
    const ssize_t got = recv(fd_, to, size, while_waiting ? MSG_DONTWAIT : 0);
    if (got > 0) {
      to += got;
      size -= got;
    } else if (got < 0 && errno == EAGAIN) {
      pollfd readable = {.fd = fd_, .events = POLLIN};
      if (poll(&readable, 1, silence_millis) == 0) while_waiting();
    } else if (got == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace minispark::python
