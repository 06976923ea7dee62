#include "common/rpc/address.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "common/status.h"

namespace minispark::rpc {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

absl::StatusOr<AddressList> LookUp(const std::string& host, int port) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &list)) {
    return absl::NotFoundError(
        absl::StrFormat("Cannot find the host '%s': %s", host, gai_strerror(error)));
  }
  return AddressList(list, freeaddrinfo);
}

std::string NumericHost(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> host = {};
  getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

}  // namespace

absl::StatusOr<Address> Address::Resolve(const std::string& host, int port) {
  MS_ASSIGN_OR_RETURN(const AddressList list, LookUp(host, port));
  // IPv4 first, so that "localhost" means the same on every machine.
  const addrinfo* chosen = list.get();
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = list.get();
  return Address{NumericHost(chosen->ai_addr, chosen->ai_addrlen), port};
}

absl::StatusOr<Address> Address::Parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  int port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(text.substr(colon + 1), &port) || port < 1 ||
      port > 65535) {
    return absl::InvalidArgumentError(absl::StrFormat("'%s' is not of the form HOST:PORT.", text));
  }
  const bool bracketed = colon >= 2 && text.front() == '[' && text[colon - 1] == ']';
  return Resolve(bracketed ? text.substr(1, colon - 2) : text.substr(0, colon), port);
}

absl::StatusOr<Address> Address::FromMasterUrl(const std::string& url) {
  if (!url.starts_with("minispark://") && !url.starts_with("spark://")) {
    return absl::InvalidArgumentError(
        absl::StrFormat("'%s' is not a master's URL, such as minispark://localhost:7077.", url));
  }
  std::string rest = url.substr(url.find("//") + 2);
  if (rest.ends_with('/')) rest.pop_back();
  if (rest.find(':') == std::string::npos || rest.ends_with(']')) {
    absl::StrAppendFormat(&rest, ":%d", kDefaultMasterPort);
  }
  return Parse(rest);
}

std::string Address::ToString() const {
  return IsIpv6() ? absl::StrFormat("[%s]:%d", ip, port) : absl::StrFormat("%s:%d", ip, port);
}

std::string Address::ToMasterUrl() const { return "minispark://" + ToString(); }

bool Address::IsLoopback() const { return ip.starts_with("127.") || ip == "::1"; }

absl::StatusOr<Address> OwnAddress(const std::string& host, const Address& peer) {
  if (!host.empty()) return Address::Resolve(host, 0);
  MS_ASSIGN_OR_RETURN(const AddressList target, LookUp(peer.ip, peer.port));
  // Connecting a datagram socket picks a route and sends nothing.
  const int fd = socket(target->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const absl::Cleanup closer = [fd] { close(fd); };
  sockaddr_storage storage = {};
  auto* own = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  if (connect(fd, target->ai_addr, target->ai_addrlen) != 0 || getsockname(fd, own, &size) != 0) {
    return ErrnoError("reach", peer.ToString());
  }
  return Address{NumericHost(own, size), 0};
}

absl::Status CheckBindable(const Address& address) {
  MS_ASSIGN_OR_RETURN(const AddressList target, LookUp(address.ip, address.port));
  const int fd = socket(target->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const absl::Cleanup closer = [fd] { close(fd); };
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(fd, target->ai_addr, target->ai_addrlen) == 0) return absl::OkStatus();
  return ErrnoError("listen on", address.ToString());
}

}  // namespace minispark::rpc
