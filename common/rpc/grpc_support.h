// Shared by the files of this folder, which alone include gRPC.
#pragma once

#include <absl/status/status.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>
#include <grpcpp/support/string_ref.h>

#include <map>
#include <string>
#include <vector>

namespace minispark::rpc {

inline constexpr const char* kNonceKey = "minispark-nonce";
inline constexpr const char* kProofKey = "minispark-proof";
inline constexpr const char* kTimeoutKey = "minispark-timeout-ms";
inline constexpr const char* kProtocolKey = "minispark-protocol";
// Raise it with any change that an older peer would misread.
inline constexpr const char* kProtocolVersion = "2";

// Empty if there is none.
inline std::string ValueOf(const std::multimap<grpc::string_ref, grpc::string_ref>& metadata,
                           const char* key) {
  const auto found = metadata.find(key);
  if (found == metadata.end()) return "";
  return {found->second.data(), found->second.size()};
}

inline std::vector<grpc::Slice> SlicesOf(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  buffer.Dump(&slices);
  return slices;
}

inline void AppendTo(std::string& out, const grpc::ByteBuffer& buffer) {
  for (const grpc::Slice& slice : SlicesOf(buffer)) {
    out.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
}

// Takes the bytes over without copying them.
inline grpc::ByteBuffer ToByteBuffer(std::string bytes) {
  auto* owner = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owner->data(), owner->size(), [](void* text) { delete static_cast<std::string*>(text); },
      owner);
  return {&slice, 1};
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// gRPC drops the cause of a status whose text passes 8 KiB once percent-encoded.
inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, 2000))};
}

}  // namespace minispark::rpc
