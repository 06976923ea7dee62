#pragma once

#include <filesystem>
#include <mutex>

#include "common/app_folder.h"
#include "common/rpc/client.h"
#include "proto/cluster.pb.h"

namespace minispark {

// One application's folder on a worker, with its binary and shipped files. Destroying it removes
// the folder, shuffle files and all. Thread-safe.
class AppFiles {
 public:
  AppFiles(std::filesystem::path work_dir, std::filesystem::path dir, proto::AppDescription app,
           rpc::Credentials credentials);
  ~AppFiles();

  // Blocks until the files are here, and gives the binary's path. Binaries are cached by their
  // SHA-256, so a job that is submitted again is not copied again.
  absl::StatusOr<std::string> Fetch();

  const std::filesystem::path& dir() const { return dir_; }

 private:
  absl::Status FetchFile(rpc::Client& client, const proto::ShippedFile& file,
                         const std::filesystem::path& path) const;

  const std::filesystem::path work_dir_;
  const std::filesystem::path dir_;
  const proto::AppDescription app_;
  const rpc::Credentials credentials_;
  std::mutex fetching_;
  std::optional<AppFolder> log_folder_;
};

}  // namespace minispark
