#pragma once

#include <string>

namespace minispark::connect {

// Where the server listens, and whom it lets in.
struct Endpoint {
  // Empty for this host alone. Any other needs a certificate.
  std::string host;
  // 0 picks a free one.
  int port = 0;
  std::string token;
  // PEM.
  std::string certificate;
  std::string private_key;
};

}  // namespace minispark::connect
