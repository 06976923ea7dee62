#include "driver/input_hosts.h"

#include <algorithm>
#include <map>

#include "common/status.h"
#include "common/storage/parallel.h"

namespace minispark {
namespace {

using Blocks = std::map<std::string, std::vector<StoredBlock>>;

// The deleter of a resource, by which that can be told from any other.
struct Located {
  void operator()(void* /*nothing*/) const {}

  std::vector<std::vector<std::string>> hosts;
};

// Those with at least half as much as the best one has.
std::vector<std::string> BestHosts(const std::vector<InputPiece>& pieces, const Blocks& blocks) {
  std::map<std::string, uint64_t> stored;
  uint64_t most = 0;
  for (const auto& [file, range] : pieces) {
    const auto found = blocks.find(file.path);
    if (found == blocks.end()) continue;
    for (const StoredBlock& block : found->second) {
      const uint64_t begin = std::max(range.offset, block.range.offset);
      const uint64_t end =
          std::min(range.offset + range.size, block.range.offset + block.range.size);
      if (begin >= end) continue;
      for (const std::string& host : block.hosts)
        most = std::max(most, stored[host] += end - begin);
    }
  }
  std::vector<std::string> hosts;
  for (const auto& [host, bytes] : stored) {
    if (2 * bytes >= most) hosts.push_back(host);
  }
  return hosts;
}

}  // namespace

std::shared_ptr<void> LocateInput(const std::vector<std::vector<InputPiece>>& partitions) {
  Blocks blocks;
  std::vector<const FileInfo*> files;
  for (const std::vector<InputPiece>& pieces : partitions) {
    for (const InputPiece& piece : pieces) {
      if (IsRemote(piece.file.path) && blocks.try_emplace(piece.file.path).second) {
        files.push_back(&piece.file);
      }
    }
  }
  // A file that cannot be located is for its task to report.
  RequestInParallel(files.size(), [&](size_t i) -> absl::Status {
    MS_ASSIGN_OR_RETURN(FileSystem * file_system, FileSystem::For(files[i]->path));
    MS_ASSIGN_OR_RETURN(blocks.at(files[i]->path), file_system->BlocksOf(*files[i]));
    return absl::OkStatus();
  }).IgnoreError();
  if (std::ranges::all_of(blocks, [](const auto& entry) { return entry.second.empty(); }))
    return nullptr;
  Located located;
  for (const std::vector<InputPiece>& pieces : partitions) {
    located.hosts.push_back(BestHosts(pieces, blocks));
  }
  return {nullptr, std::move(located)};
}

std::vector<std::vector<std::string>> InputHostsOf(const internal::Node& last,
                                                   const std::vector<int>& partitions) {
  const internal::Node* source = &last;
  while (!source->parents.empty() && !source->reads) source = source->parents[0].get();
  const auto* located = std::get_deleter<Located>(source->resource);
  if (located == nullptr) return {};
  std::vector<std::vector<std::string>> hosts;
  hosts.reserve(partitions.size());
  for (const int partition : partitions) hosts.push_back(located->hosts.at(partition));
  return hosts;
}

}  // namespace minispark
