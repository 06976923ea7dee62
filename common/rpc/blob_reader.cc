#include "common/rpc/blob_reader.h"

#include "common/rpc/methods.h"
#include "common/status.h"
#include "proto/files.pb.h"

namespace minispark::rpc {

absl::Status ReadBlob(Client& client, const std::string& driver_address, uint64_t blob,
                      uint64_t offset, uint64_t length,
                      const std::function<absl::Status(std::string_view)>& consume) {
  proto::ReadBlobRequest request;
  request.set_blob(blob);
  for (uint64_t done = 0; done < length; done += request.length()) {
    request.set_offset(offset + done);
    request.set_length(std::min<uint64_t>(length - done, kMaxReadBytes));
    MS_ASSIGN_OR_RETURN(const std::string piece, client.Call(driver_address, kReadBlob, request));
    MS_RETURN_IF_ERROR(consume(piece));
  }
  return absl::OkStatus();
}

}  // namespace minispark::rpc
