#include <absl/strings/str_split.h>
#include <zlib.h>

#include "driver/connect/messages.h"
#include "driver/connect/requests.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::connect {
namespace {

constexpr size_t kMaxNameBytes = 4096;

void CheckName(const std::string& name) {
  const std::vector<std::string> parts = absl::StrSplit(name, '/');
  const auto is_odd = [](const std::string& part) {
    return part.empty() || part == "." || part == ".." || part.find('\0') != std::string::npos;
  };
  if (name.size() > kMaxNameBytes || parts.size() < 2 || std::ranges::any_of(parts, is_odd)) {
    throw SqlError("INVALID_ARTIFACT_PATH",
                   "An artifact is named KIND/NAME, without '..', a leading '/' or a NUL.");
  }
  if (sql::IsAmong(parts[0], "jars classes")) sql::ThrowUnsupported("JVM classes and jars");
  if (!sql::IsAmong(parts[0], "cache pyfiles files archives"))
    sql::ThrowUnsupported("artifacts of the kind " + parts[0]);
}

}  // namespace

void ArtifactUpload::Add(const pb::AddArtifactsRequest& request, Session& session) {
  for (const auto& artifact : request.batch().artifacts()) {
    Begin(artifact.name(), 1);
    Append(artifact.data(), session);
  }
  if (request.has_begin_chunk()) {
    // An empty file counts no chunk, but comes with one.
    Begin(request.begin_chunk().name(), std::max<int64_t>(request.begin_chunk().num_chunks(), 1));
    Append(request.begin_chunk().initial_chunk(), session);
  }
  if (request.has_chunk()) Append(request.chunk(), session);
}

pb::AddArtifactsResponse& ArtifactUpload::Finish() {
  if (chunks_left_ > 0) FailInvalid("The artifact " + name_ + " was cut short.");
  return response_;
}

void ArtifactUpload::Begin(const std::string& name, int64_t chunks) {
  Finish();
  CheckName(name);
  name_ = name;
  chunks_left_ = chunks;
}

void ArtifactUpload::Append(const pb::AddArtifactsRequest::ArtifactChunk& chunk, Session& session) {
  if (chunks_left_-- == 0) FailInvalid("A chunk belongs to no artifact.");
  const std::string& data = chunk.data();
  if (crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()) != chunk.crc())
    FailInvalid("The artifact " + name_ + " was damaged on its way.");
  const auto config = session.state()->config();
  CheckUploadSize(total_bytes_ += std::ssize(data), *config);
  bytes_ += data;
  if (chunks_left_ > 0) return;
  session.frames().artifacts().Add(name_, std::exchange(bytes_, {}), *config);
  pb::AddArtifactsResponse::ArtifactSummary& summary = *response_.add_artifacts();
  summary.set_name(name_);
  summary.set_is_crc_successful(true);
}

}  // namespace minispark::connect
