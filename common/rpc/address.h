#pragma once

#include <absl/status/statusor.h>

#include <string>

namespace minispark::rpc {

inline constexpr int kDefaultMasterPort = 7077;

// A numeric IP address and a port.
struct Address {
  // From "HOST:PORT". A host name is looked up.
  static absl::StatusOr<Address> Parse(const std::string& text);
  static absl::StatusOr<Address> Resolve(const std::string& host, int port);
  // From "minispark://HOST[:PORT]". Spark's "spark://" means the same.
  static absl::StatusOr<Address> FromMasterUrl(const std::string& url);

  std::string ToString() const;
  std::string ToMasterUrl() const;
  bool IsLoopback() const;
  // Whether it stands for all of a host's addresses.
  bool IsWildcard() const { return ip == "0.0.0.0" || ip == "::"; }
  bool IsIpv6() const { return ip.find(':') != std::string::npos; }

  std::string ip;
  int port = 0;
};

// Port 0 of `host` or, if that is empty, of this machine's address on the route to `peer`.
absl::StatusOr<Address> OwnAddress(const std::string& host, const Address& peer);

// Fails, naming the cause, if nothing could listen there.
absl::Status CheckBindable(const Address& address);

}  // namespace minispark::rpc
