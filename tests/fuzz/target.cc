#include "tests/fuzz/target.h"

#include <stdexcept>

#include "common/error.h"
#include "common/serialization/hash.h"
#include "executor/shuffle/frame.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

std::map<std::string, FuzzTarget>& Registry() {
  static std::map<std::string, FuzzTarget> all;
  return all;
}

}  // namespace

bool FuzzTarget::Accepts(std::string_view input) const {
  try {
    decode(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

const std::map<std::string, FuzzTarget>& FuzzTargets() { return Registry(); }

bool AddFuzzTarget(const char* name, FuzzTarget target) noexcept {
  return Registry().emplace(name, target).second;
}

void Require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(std::string("Broken: ") + promise);
}

std::string AsFile(std::string_view content, const std::string& name) {
  static const TempDir kDir;
  return kDir.Write(name, content);
}

// By docs/formats.md.
std::string Resealed(std::string frames, size_t offset) {
  while (offset + Frame::kHeaderBytes <= frames.size()) {
    ByteReader in(std::string_view(frames).substr(offset + sizeof(uint64_t)));
    const auto stored_size = in.Get<uint32_t>();
    const uint64_t expanded_size = in.Get<uint32_t>();
    const auto rows = in.Get<uint32_t>();
    if (stored_size > in.remaining()) break;
    const uint64_t checksum =
        Checksum(in.Take(stored_size)) + internal::HashWord(expanded_size << 32 | rows);
    std::memcpy(&frames[offset], &checksum, sizeof checksum);
    offset += Frame::kHeaderBytes + stored_size;
  }
  return frames;
}

}  // namespace minispark::test
