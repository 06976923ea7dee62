// The plug-in for hdfs://, webhdfs:// and swebhdfs://.

#include <mutex>
#include <set>

#include "common/status.h"
#include "common/storage/parallel.h"
#include "common/storage/paths.h"
#include "common/storage/remote/remote_file_system.h"
#include "common/storage/remote/webhdfs.h"

namespace minispark::remote {
namespace {

// Builds the folder in a hidden sibling and renames it into place.
class HdfsStagedFolder : public StagedFolder {
 public:
  HdfsStagedFolder(WebHdfs& hdfs, Url target, Url staging, IfExists if_exists)
      : hdfs_(hdfs),
        target_(std::move(target)),
        staging_(std::move(staging)),
        ready_(staging_ / "ready"),
        if_exists_(if_exists) {}

  ~HdfsStagedFolder() override {
    if (!holds_old_data_) hdfs_.Remove(staging_).IgnoreError();
  }

  std::string staging_path() const override { return staging_.ToString(); }

  absl::Status Publish(const std::vector<Rename>& files, Durability /*durability*/) override {
    Moves gathering;
    for (const Rename& file : files) {
      gathering.emplace_back(staging_ / file.staged_name, ready_ / file.final_name);
    }
    MS_RETURN_IF_ERROR(MoveAll(gathering));
    MS_RETURN_IF_ERROR(hdfs_.Write(ready_ / kSuccessName, ""));
    if (if_exists_ == IfExists::kReplace) return Replace(ready_, target_);
    if (!target_.path.empty()) {
      absl::Status status = hdfs_.Rename(ready_, target_);
      if (!absl::IsAlreadyExists(status)) return status;
    }
    return if_exists_ == IfExists::kFail ? OutputExists(target_.ToString()) : Merge(files);
  }

 private:
  using Moves = std::vector<std::pair<Url, Url>>;

  absl::Status MoveAll(const Moves& moves) {
    std::set<std::string> folders;
    for (const auto& [from, to] : moves) {
      if (folders.insert(to.parent().path).second)
        MS_RETURN_IF_ERROR(hdfs_.MakeFolder(to.parent()));
    }
    return RequestInParallel(
        moves.size(), [&](size_t i) { return hdfs_.Rename(moves[i].first, moves[i].second); });
  }

  // HDFS cannot exchange two folders, so `to` is absent for a moment.
  absl::Status Replace(const Url& from, const Url& to) {
    MS_RETURN_IF_ERROR(hdfs_.MakeFolder(to.parent()));
    absl::Status status = hdfs_.Rename(from, to);
    if (!absl::IsAlreadyExists(status)) return status;
    const Url old = staging_ / absl::StrFormat("old-%d", replaced_++);
    holds_old_data_ = true;
    status = hdfs_.Rename(to, old);
    if (status.ok()) status = hdfs_.Rename(from, to);
    holds_old_data_ = !status.ok() && !hdfs_.Rename(old, to).ok() &&
                      !absl::IsNotFound(hdfs_.Inspect(old).status());
    if (!holds_old_data_) return status;
    return {status.code(), MessageOf(status) + " The old data may be in " + old.ToString() + "."};
  }

  absl::Status Merge(const std::vector<Rename>& files) {
    MS_RETURN_IF_ERROR(hdfs_.Remove(target_ / kSuccessName));
    Moves joining;
    std::set<std::string> folders;
    for (const Rename& file : files) {
      const size_t slash = file.final_name.rfind('/');
      if (if_exists_ == IfExists::kAdd || slash == std::string::npos) {
        joining.emplace_back(ready_ / file.final_name, target_ / file.final_name);
      } else {
        folders.insert(file.final_name.substr(0, slash));
      }
    }
    MS_RETURN_IF_ERROR(MoveAll(joining));
    for (const std::string& folder : folders) {
      MS_RETURN_IF_ERROR(Replace(ready_ / folder, target_ / folder));
    }
    return hdfs_.Rename(ready_ / kSuccessName, target_ / kSuccessName, /*replaces=*/true);
  }

  WebHdfs& hdfs_;
  const Url target_;
  const Url staging_;
  const Url ready_;
  const IfExists if_exists_;
  int replaced_ = 0;
  bool holds_old_data_ = false;
};

class HdfsFileSystem : public RemoteFileSystem {
 public:
  explicit HdfsFileSystem(HadoopConfig config) : config_(std::move(config)) {}

  absl::StatusOr<std::vector<StoredBlock>> BlocksOf(const FileInfo& file) override {
    MS_ASSIGN_OR_RETURN(const Url url, Locate(file.path));
    return ClientOf(url).Blocks(url);
  }

  absl::Status MakeFolder(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const Url url, Locate(path));
    return ClientOf(url).MakeFolder(url);
  }

  absl::Status Remove(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const Url url, LocateBelowRoot("remove", path));
    return ClientOf(url).Remove(url);
  }

  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path,
                                                     Durability durability) override {
    MS_ASSIGN_OR_RETURN(const Url url, LocateBelowRoot("write", path));
    return Buffered(ClientOf(url).Create(url, durability, /*makes_folders=*/true));
  }

  // A task that outlasts its job must not bring the staging folder back.
  absl::StatusOr<std::unique_ptr<OutputFile>> CreateStaged(
      const std::string& staging_path, const StagedFolder::Rename& names,
      const std::function<void(std::string)>& on_staged, Durability durability) override {
    MS_ASSIGN_OR_RETURN(const Url staging, Locate(staging_path));
    on_staged(names.staged_name);
    return Buffered(
        ClientOf(staging).Create(staging / names.staged_name, durability, /*makes_folders=*/false));
  }

  absl::Status PutIfAbsent(const std::string& path, std::string_view bytes) override {
    return PutByRename(path, bytes, /*replaces=*/false);
  }

  absl::Status Put(const std::string& path, std::string_view bytes) override {
    return PutByRename(path, bytes, /*replaces=*/true);
  }

  absl::StatusOr<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path,
                                                            IfExists if_exists) override {
    MS_ASSIGN_OR_RETURN(const Url target, CheckOutput(path, if_exists));
    const Url staging = target.parent() / NewStagingName();
    MS_RETURN_IF_ERROR(ClientOf(target).MakeFolder(staging));
    return std::make_unique<HdfsStagedFolder>(ClientOf(target), target, staging, if_exists);
  }

 private:
  absl::Status PutByRename(const std::string& path, std::string_view bytes, bool replaces) {
    MS_ASSIGN_OR_RETURN(const Url url, LocateBelowRoot("write", path));
    WebHdfs& hdfs = ClientOf(url);
    const Url hidden = url.parent() / NewStagingName();
    absl::Status status = hdfs.Write(hidden, bytes);
    if (status.ok()) status = hdfs.Rename(hidden, url, replaces);
    if (!status.ok() && !absl::IsUnavailable(status)) hdfs.Remove(hidden).IgnoreError();
    return status;
  }

  absl::StatusOr<Url> Locate(const std::string& path) override {
    Url url = Url::Parse(path);
    if (url.authority.find_first_of("@?#") != std::string::npos) {
      return absl::InvalidArgumentError(
          "An HDFS path has the form hdfs://HOST:PORT/PATH. The user goes into HADOOP_USER_NAME.");
    }
    if (url.authority.empty()) {
      const Url root = Url::Parse(config_.Get("fs.defaultFS", "file:///"));
      if (!root.scheme.ends_with("hdfs") || root.authority.empty()) {
        return absl::InvalidArgumentError(
            absl::StrFormat("%s names no server. Set HADOOP_CONF_DIR to a folder whose "
                            "core-site.xml has an HDFS as "
                            "fs.defaultFS, or write hdfs://HOST:PORT/PATH.",
                            path));
      }
      url = {root.scheme, root.authority, url.path};
    }
    const std::string root = Url{url.scheme, url.authority}.ToString();
    const std::lock_guard lock(mutex_);
    if (!clients_.contains(root)) {
      MS_ASSIGN_OR_RETURN(std::vector<std::string> name_nodes, NameNodesOf(config_, url));
      clients_.try_emplace(root, std::move(name_nodes), config_.Variable("HADOOP_USER_NAME"));
    }
    return url;
  }

  // Of a URL that `Locate` has given.
  WebHdfs& ClientOf(const Url& url) {
    const std::lock_guard lock(mutex_);
    return clients_.at(Url{url.scheme, url.authority}.ToString());
  }

  static FolderEntry EntryOf(const Url& url, const HdfsStatus& status) {
    if (status.is_folder) return {{url.ToString()}, /*is_folder=*/true};
    return {{url.ToString(), status.size, VersionOf(status.modified_millis, status.file_id)},
            /*is_folder=*/false,
            status.modified_millis * 1000};
  }

  absl::StatusOr<FolderEntry> EntryAt(const Url& url) override {
    const absl::StatusOr<HdfsStatus> status = ClientOf(url).Inspect(url);
    if (status.ok()) return EntryOf(url, *status);
    return absl::IsNotFound(status.status()) ? NoSuchPath(url) : status.status();
  }

  // Level by level. A subfolder that vanishes meanwhile counts as empty.
  absl::StatusOr<std::vector<FolderEntry>> EntriesIn(const Url& folder, Depth depth,
                                                     bool (*skips)(std::string_view)) override {
    WebHdfs& hdfs = ClientOf(folder);
    std::vector<FolderEntry> entries;
    for (std::vector<Url> next = {folder}; !next.empty();) {
      const std::vector<Url> level = std::exchange(next, {});
      std::vector<std::vector<HdfsStatus>> found(level.size());
      MS_RETURN_IF_ERROR(RequestInParallel(level.size(), [&](size_t i) {
        absl::StatusOr<std::vector<HdfsStatus>> children = hdfs.List(level[i]);
        if (absl::IsNotFound(children.status()) && !entries.empty()) return absl::OkStatus();
        if (children.ok()) found[i].swap(*children);
        return children.status();
      }));
      for (size_t i = 0; i < level.size(); ++i) {
        for (const HdfsStatus& child : found[i]) {
          const Url url = level[i] / child.name;
          entries.push_back(EntryOf(url, child));
          if (child.is_folder && depth == Depth::kAllBelow && !skips(child.name))
            next.push_back(url);
        }
      }
    }
    return entries;
  }

  absl::Status Fetch(const FileInfo& file, uint64_t offset, std::span<char> buffer) override {
    MS_ASSIGN_OR_RETURN(const Url url, Locate(file.path));
    return ClientOf(url).Read(url, offset, buffer);
  }

  const HadoopConfig config_;
  std::mutex mutex_;
  std::map<std::string, WebHdfs> clients_;
};

}  // namespace
}  // namespace minispark::remote

const minispark::StoragePlugin kMinisparkStoragePlugin = {
    MINISPARK_STORAGE_VERSION,
    minispark::remote::OpenWithConfig<minispark::remote::HdfsFileSystem>};
