// The operations of WebHDFS, the HTTP interface of Hadoop's name nodes and data nodes.
#pragma once

#include <atomic>
#include <functional>

#include "common/storage/file_system.h"
#include "common/storage/remote/buffered_output.h"
#include "common/storage/remote/hadoop_config.h"
#include "common/storage/remote/http.h"
#include "common/storage/remote/url.h"

namespace minispark::remote {

struct HdfsStatus {
  std::string name;
  bool is_folder = false;
  uint64_t size = 0;
  int64_t modified_millis = 0;
  uint64_t file_id = 0;
};

// The URLs of the name nodes behind a path, of which one is active.
absl::StatusOr<std::vector<std::string>> NameNodesOf(const HadoopConfig& config, const Url& url);

// Tries again after passing failures, and with the next name node. Thread-safe. Errors name the
// path, and are NotFound or AlreadyExists where that is the cause.
class WebHdfs {
 public:
  WebHdfs(std::vector<std::string> name_nodes, std::string user)
      : name_nodes_(std::move(name_nodes)), user_(std::move(user)) {}

  absl::StatusOr<HdfsStatus> Inspect(const Url& url);
  absl::StatusOr<std::vector<HdfsStatus>> List(const Url& folder);
  // Each host is given by its IP address and by its name.
  absl::StatusOr<std::vector<StoredBlock>> Blocks(const Url& file);
  absl::Status Read(const Url& file, uint64_t offset, std::span<char> buffer);

  absl::Status MakeFolder(const Url& url);
  absl::Status Remove(const Url& url);
  // `to`'s folder must exist. Only a file can be replaced.
  absl::Status Rename(const Url& from, const Url& to, bool replaces = false);

  // For a name that is the caller's alone, since it replaces what is there.
  absl::Status Write(const Url& file, std::string_view bytes);
  // Fails if the file exists. With `makes_folders` unset, also if its folder does not.
  std::unique_ptr<Upload> Create(const Url& file, Durability durability, bool makes_folders);

 private:
  class StreamedUpload;
  // The second step, given a request for the data node that the name node has chosen.
  using AtDataNode = std::function<absl::StatusOr<HttpResponse>(HttpRequest request)>;

  absl::StatusOr<HttpResponse> Call(const char* action, const char* method, const Url& url,
                                    Query query, const AtDataNode& at_data_node = nullptr);

  const std::vector<std::string> name_nodes_;
  const std::string user_;
  std::atomic<size_t> active_ = 0;
};

}  // namespace minispark::remote
