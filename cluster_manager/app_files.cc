#include "cluster_manager/app_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <map>

#include "common/file.h"
#include "common/rpc/blob_reader.h"
#include "common/sha256.h"
#include "common/state_dir.h"
#include "common/status.h"

namespace minispark {
namespace {

namespace fs = std::filesystem;

constexpr size_t kCachedBinaries = 16;

bool IsSha256(const std::string& text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool IsPlainName(const std::string& name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

// Applications hold hard links to their binaries, so any may go from the cache.
void TrimCache(const fs::path& cache) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, fs::path> by_use;
  for (const auto& entry : fs::directory_iterator(cache, ignored)) {
    by_use.emplace(entry.last_write_time(ignored), entry.path());
  }
  while (by_use.size() > kCachedBinaries) RemoveTree(by_use.extract(by_use.begin()).mapped());
}

}  // namespace

AppFiles::AppFiles(fs::path work_dir, fs::path dir, proto::AppDescription app,
                   rpc::Credentials credentials)
    : work_dir_(std::move(work_dir)),
      dir_(std::move(dir)),
      app_(std::move(app)),
      credentials_(std::move(credentials)) {}

AppFiles::~AppFiles() { RemoveTree(dir_); }

absl::StatusOr<std::string> AppFiles::Fetch() {
  const std::lock_guard lock(fetching_);
  if (!IsSha256(app_.binary().sha256())) return absl::InvalidArgumentError("malformed SHA-256");
  if (!std::ranges::all_of(app_.files(), IsPlainName, &proto::ShippedFile::name)) {
    return absl::InvalidArgumentError("a file's name is a path");
  }
  const fs::path cache = work_dir_ / "binaries";
  MS_RETURN_IF_ERROR(MakePrivateDirs(cache));
  MS_RETURN_IF_ERROR(MakePrivateDirs(ShippedFilesDir(dir_)));
  if (!log_folder_) {
    MS_ASSIGN_OR_RETURN(log_folder_, AppFolder::Hold(app_));
  }
  rpc::Client client(credentials_, absl::Seconds(30));

  const fs::path cached = cache / app_.binary().sha256();
  const fs::path binary = dir_ / "minispark-executor";
  std::error_code ignored;
  if (fs::file_size(cached, ignored) != app_.binary().size()) RemoveTree(cached);
  // Either link may fail harmlessly: the cache lacks the binary, or has just gained it.
  fs::create_hard_link(cached, binary, ignored);
  MS_RETURN_IF_ERROR(FetchFile(client, app_.binary(), binary));
  fs::create_hard_link(binary, cached, ignored);
  utimensat(AT_FDCWD, cached.c_str(), nullptr, 0);
  TrimCache(cache);

  for (const proto::ShippedFile& file : app_.files()) {
    MS_RETURN_IF_ERROR(FetchFile(client, file, ShippedFilesDir(dir_) / file.name()));
  }
  return binary.string();
}

absl::Status AppFiles::FetchFile(rpc::Client& client, const proto::ShippedFile& file,
                                 const fs::path& path) const {
  if (std::error_code ignored; fs::file_size(path, ignored) == file.size()) return absl::OkStatus();
  const std::string partial = dir_ / "partial";
  MS_ASSIGN_OR_RETURN(File copy, File::Open(partial, O_RDWR | O_CREAT | O_TRUNC, 0700));
  const absl::Status copied =
      rpc::ReadBlob(client, app_.driver_address(), file.blob(), 0, file.size(),
                    [&](std::string_view piece) { return copy.Write(piece); });
  if (!copied.ok()) return WithContext("cannot fetch " + file.name(), copied);
  MS_ASSIGN_OR_RETURN(const std::string sha256, Sha256Of(copy));
  if (sha256 != file.sha256()) {
    return absl::DataLossError(file.name() + " has changed since the application started");
  }
  MS_RETURN_IF_ERROR(copy.Close());
  if (rename(partial.c_str(), path.c_str()) != 0) return ErrnoError("create", path);
  return absl::OkStatus();
}

}  // namespace minispark
