// How the two ends of a call show each other that they have the cluster's token, without sending
// it. Loopback has no TLS, and another account may listen on the port of a process that has died.
// What it hears there is of no use: a proof holds for one request to one address, and only for a
// server that was listening before the proof was made.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/rpc/address.h"

namespace minispark::rpc {

// HMAC-SHA-256, in hex.
std::string Hmac(const std::string& token, std::string_view text);

// On a clock that all processes of a host share.
int64_t NanosSinceBoot();

// The time, and a random number.
std::string NewNonce();
bool IsOlderThan(const std::string& nonce, int64_t nanos_since_boot);

// `request` is empty for a stream.
std::string CallProof(const std::string& token, const std::string& nonce, const Address& server,
                      std::string_view method, std::string_view request);
std::string ReplyProof(const std::string& token, const std::string& nonce);

// What a Spark Connect client sends as it is. The cluster's token cannot be worked out from it.
std::string ConnectToken(const std::string& token);

// Takes the same time wherever they differ.
bool IsSameProof(std::string_view offered, std::string_view expected);

}  // namespace minispark::rpc
