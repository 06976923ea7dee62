// The methods of the services in proto/. Calls go through gRPC's generic API, so that the token,
// deadlines, heartbeats and chunking are each written once.
#pragma once

#include <cstddef>

namespace minispark::rpc {

inline constexpr const char* kConnectWorker = "/minispark.proto.Master/ConnectWorker";
inline constexpr const char* kConnectDriver = "/minispark.proto.Master/ConnectDriver";
inline constexpr const char* kGetStatus = "/minispark.proto.Master/GetStatus";
inline constexpr const char* kKillApp = "/minispark.proto.Master/KillApp";
inline constexpr const char* kPutFile = "/minispark.proto.Master/PutFile";
inline constexpr const char* kSubmit = "/minispark.proto.Master/Submit";
inline constexpr const char* kGetSubmission = "/minispark.proto.Master/GetSubmission";
inline constexpr const char* kGetDriver = "/minispark.proto.Worker/GetDriver";
inline constexpr const char* kReadShuffle = "/minispark.proto.WorkerFiles/ReadShuffle";
inline constexpr const char* kReadPiece = "/minispark.proto.WorkerFiles/ReadPiece";
inline constexpr const char* kRemoveFiles = "/minispark.proto.WorkerFiles/RemoveFiles";
inline constexpr const char* kReadLog = "/minispark.proto.WorkerFiles/ReadLog";
inline constexpr const char* kReadOutput = "/minispark.proto.WorkerFiles/ReadOutput";
inline constexpr const char* kReadBlob = "/minispark.proto.DriverFiles/ReadBlob";
inline constexpr const char* kConnectExecutor = "/minispark.proto.Driver/ConnectExecutor";
inline constexpr const char* kLocateBlocks = "/minispark.proto.Driver/LocateBlocks";
inline constexpr const char* kLocatePiece = "/minispark.proto.Driver/LocatePiece";

// The most bytes that one read of a file or blob may ask for.
inline constexpr size_t kMaxReadBytes = 4 << 20;
inline constexpr size_t kBroadcastPieceBytes = kMaxReadBytes;

}  // namespace minispark::rpc
