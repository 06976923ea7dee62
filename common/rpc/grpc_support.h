// Shared by the few files that include gRPC.
#pragma once

#include <absl/status/status.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>
#include <grpcpp/support/string_ref.h>

#include <map>
#include <string>
#include <vector>

#ifdef ABSL_HAVE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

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

// Gives gRPC the bytes that `owner` holds, without copying them. Any thread may delete the owner,
// by way of locks that ThreadSanitizer cannot see.
template <class Owner>
grpc::ByteBuffer HandOver(Owner* owner, char* data, size_t size) {
  const auto release = [](void* done) {
#ifdef ABSL_HAVE_THREAD_SANITIZER
    __tsan_acquire(done);
#endif
    delete static_cast<Owner*>(done);
  };
  const grpc::Slice slice(data, size, release, owner);
#ifdef ABSL_HAVE_THREAD_SANITIZER
  __tsan_release(owner);
#endif
  return {&slice, 1};
}

inline grpc::ByteBuffer ToByteBuffer(std::string bytes) {
  auto* owner = new std::string(std::move(bytes));
  return HandOver(owner, owner->data(), owner->size());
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
