#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/rpc/client.h"

namespace minispark::rpc {

// Copies a range of one of the driver's blobs, handing it to `consume` piece by piece.
absl::Status ReadBlob(Client& client, const std::string& driver_address, uint64_t blob,
                      uint64_t offset, uint64_t length,
                      const std::function<absl::Status(std::string_view)>& consume);

}  // namespace minispark::rpc
