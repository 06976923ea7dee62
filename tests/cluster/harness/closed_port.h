#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>
#include <string>

namespace minispark::test {

// A loopback port that is ours, and on which nothing listens.
class ClosedPort {
 public:
  ClosedPort() {
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    socklen_t size = sizeof address_;
    if (bind(fd_, address, size) != 0 || getsockname(fd_, address, &size) != 0) {
      throw std::runtime_error("Cannot reserve a port");
    }
  }
  ClosedPort(const ClosedPort&) = delete;
  ClosedPort& operator=(const ClosedPort&) = delete;
  ~ClosedPort() { close(fd_); }

  std::string number() const { return std::to_string(ntohs(address_.sin_port)); }

 private:
  const int fd_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address_ = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

}  // namespace minispark::test
