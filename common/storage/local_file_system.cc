#include "common/storage/local_file_system.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "common/file.h"
#include "common/host.h"
#include "common/ids.h"
#include "common/scratch_dir.h"
#include "common/status.h"
#include "common/storage/paths.h"

namespace minispark {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<fs::path> AbsolutePath(std::string path) {
  if (path.starts_with("file:")) path.erase(0, path.starts_with("file://") ? 7 : 5);
  if (path.empty()) return absl::InvalidArgumentError("A path must not be empty.");
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return fs::absolute(path);
}

bool IsHidden(const fs::path& path) { return IsHiddenName(path.filename().native()); }

uint64_t NanosOf(timespec time) { return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec; }

// By the time of the last change of any kind. That of the last write can be set back, as `cp -p`
// and `tar` do, and a new file often gets the inode of the one that it replaces.
uint64_t VersionOf(const struct stat& info) {
  return NanosOf(info.st_ctim) ^ (info.st_ino * 0x9E3779B97F4A7C15);
}

FolderEntry EntryOf(const fs::path& path, const struct stat& info) {
  if (S_ISDIR(info.st_mode)) return {{path}, /*is_folder=*/true};
  return {{path, static_cast<uint64_t>(info.st_size), VersionOf(info)},
          /*is_folder=*/false,
          static_cast<int64_t>(NanosOf(info.st_mtim)) / 1000};
}

// Links to folders are listed but not entered. What vanishes meanwhile is left out.
absl::Status AddEntries(const fs::path& folder, Depth depth, std::vector<FolderEntry>& entries) {
  std::error_code error;
  const std::vector<fs::directory_entry> children(fs::directory_iterator(folder, error), {});
  if (error) return ErrnoError("list", folder, error.value() == ENOTDIR ? ENOENT : error.value());
  for (const fs::directory_entry& child : children) {
    struct stat info = {};
    if (stat(child.path().c_str(), &info) != 0) {
      if (errno == ENOENT) continue;
      return ErrnoError("inspect", child.path());
    }
    entries.push_back(EntryOf(child, info));
    if (depth == Depth::kChildren || !S_ISDIR(info.st_mode) || child.is_symlink(error)) continue;
    absl::Status status = AddEntries(child, depth, entries);
    if (!status.ok() && !absl::IsNotFound(status)) return status;
  }
  return absl::OkStatus();
}

// Files under /proc have content and a size of 0.
bool HasContent(const fs::path& path) {
  const absl::StatusOr<File> file = File::Open(path, O_RDONLY | O_NONBLOCK);
  char byte = 0;
  return file.ok() && file->ReadSome(0, &byte, 1).value_or(0) > 0;
}

enum class Descend { kNot, kOnce, kAlways };

absl::Status AddFiles(const fs::path& path, Descend descend, std::vector<FileInfo>& files) {
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) return ErrnoError("read the input", path);
  if (S_ISREG(info.st_mode)) {
    if (access(path.c_str(), R_OK) != 0) return ErrnoError("read the input", path);
    if (info.st_size == 0 && HasContent(path)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "The input %s does not tell its size. Copy it to a plain file first.", path.string()));
    }
    files.push_back({path, static_cast<uint64_t>(info.st_size), VersionOf(info)});
    return absl::OkStatus();
  }
  if (!S_ISDIR(info.st_mode)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "The input %s is a pipe or a device. Save its content to a file first.", path.string()));
  }
  if (descend == Descend::kNot) return InputHoldsFolder(path.parent_path(), path.filename());
  std::error_code error;
  std::vector<fs::path> children(fs::directory_iterator(path, error), {});
  if (error) return ErrnoError("list", path, error.value());
  std::ranges::sort(children);
  const bool is_tree = descend == Descend::kAlways;
  for (const fs::path& child : children) {
    if (is_tree ? IsHiddenInTree(child.filename().native()) : IsHidden(child)) continue;
    MS_RETURN_IF_ERROR(AddFiles(child, is_tree ? descend : Descend::kNot, files));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<fs::path>> Expand(const std::string& pattern) {
  MS_ASSIGN_OR_RETURN(const fs::path path, AbsolutePath(pattern));
  if (!HasGlob(pattern) || access(path.c_str(), F_OK) == 0) {
    return std::vector{path};
  }
  // Not `path`: the working folder's own name is no pattern.
  const std::string own_part = pattern.starts_with("file:") ? path.string() : pattern;
  glob_t matches = {};
  const absl::Cleanup free_matches = [&] { globfree(&matches); };
  glob(own_part.c_str(), GLOB_BRACE, nullptr, &matches);
  std::vector<fs::path> paths;
  for (size_t i = 0; i < matches.gl_pathc; ++i) {
    MS_ASSIGN_OR_RETURN(const fs::path match, AbsolutePath(matches.gl_pathv[i]));
    if (!IsHidden(match) || IsHidden(path)) paths.push_back(match);
  }
  if (!paths.empty()) return paths;
  return InputMatchesNothing(path);
}

class LocalInput : public InputFile {
 public:
  LocalInput(File file, const struct stat& opened) : file_(std::move(file)), opened_(opened) {}

  // An open file outlasts its removal or replacement. Only a write to it spoils what is read.
  absl::Status Read(uint64_t offset, char* buffer, size_t size) override {
    absl::Status status = file_.Read(offset, buffer, size);
    struct stat info = {};
    if (fstat(file_.fd(), &info) != 0) return ErrnoError("inspect", file_.path());
    if (info.st_size != opened_.st_size || NanosOf(info.st_mtim) != NanosOf(opened_.st_mtim)) {
      return InputChanged(file_.path());
    }
    return status;
  }

 private:
  File file_;
  const struct stat opened_;
};

class LocalOutput : public OutputFile {
 public:
  LocalOutput(File file, Durability durability) : file_(std::move(file)), durability_(durability) {}
  absl::Status Write(std::string_view bytes) override { return file_.Write(bytes); }
  absl::Status Close() override {
    if (durability_ == Durability::kSynced) MS_RETURN_IF_ERROR(file_.Sync());
    return file_.Close();
  }

 private:
  File file_;
  const Durability durability_;
};

absl::Status SyncFolder(const fs::path& path, Durability durability) {
  if (durability == Durability::kCached) return absl::OkStatus();
  MS_ASSIGN_OR_RETURN(const File folder, File::OpenForRead(path));
  return folder.Sync();
}

absl::Status MakeFolders(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error ? ErrnoError("create the folder", path, error.value()) : absl::OkStatus();
}

absl::Status MakeSyncedFolders(const fs::path& path) {
  if (access(path.c_str(), F_OK) == 0) return absl::OkStatus();
  if (path.has_relative_path()) MS_RETURN_IF_ERROR(MakeSyncedFolders(path.parent_path()));
  MS_RETURN_IF_ERROR(MakeFolders(path));
  return SyncFolder(path.parent_path(), Durability::kSynced);
}

// Writes a hidden file beside `path`, and has link(2) or rename(2) give it that name.
absl::Status PutBy(int (*give_name)(const char*, const char*), const std::string& path,
                   std::string_view bytes) {
  MS_ASSIGN_OR_RETURN(const fs::path target, AbsolutePath(path));
  MS_RETURN_IF_ERROR(MakeSyncedFolders(target.parent_path()));
  const fs::path hidden = target.parent_path() / absl::StrFormat(".%016x.tmp", RandomId());
  MS_ASSIGN_OR_RETURN(File file, File::Create(hidden, 0666));
  const absl::Cleanup discard = [&] { unlink(hidden.c_str()); };
  MS_RETURN_IF_ERROR(file.Write(bytes));
  MS_RETURN_IF_ERROR(file.Sync());
  MS_RETURN_IF_ERROR(file.Close());
  if (give_name(hidden.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    // Over NFS, a link whose reply was lost fails when it is sent again.
    std::error_code ignored;
    if (!fs::equivalent(hidden, target, ignored)) return ErrnoError("create", target, cause);
  }
  return SyncFolder(target.parent_path(), Durability::kSynced);
}

absl::Status Move(const fs::path& from, const fs::path& to) {
  MS_RETURN_IF_ERROR(MakeFolders(to.parent_path()));
  return rename(from.c_str(), to.c_str()) == 0 ? absl::OkStatus() : ErrnoError("publish", to);
}

// What was at `to` ends up at or beside `from`.
absl::Status Replace(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) == 0) {
    return absl::OkStatus();
  }
  if (errno == ENOENT) return Move(from, to);
  // Some file systems, such as NFS, cannot exchange.
  const fs::path old = from.string() + ".old";
  MS_RETURN_IF_ERROR(Move(to, old));
  absl::Status status = Move(from, to);
  if (!status.ok()) status.Update(Move(old, to));
  return status;
}

// Each host sweeps only its own folders: over NFS, it would not see another host's lock on one.
std::string StagingPrefix() { return kStagingPrefix + HostName() + "-"; }

// `root`, and each folder on the way from it to one of the files.
absl::Status SyncFolders(const fs::path& root, const std::vector<StagedFolder::Rename>& files,
                         Durability durability) {
  if (durability == Durability::kCached) return absl::OkStatus();
  std::set<fs::path> folders = {root};
  for (const StagedFolder::Rename& file : files) {
    for (fs::path folder = fs::path(file.final_name).parent_path(); !folder.empty();
         folder = folder.parent_path()) {
      folders.insert(root / folder);
    }
  }
  for (const fs::path& folder : folders) MS_RETURN_IF_ERROR(SyncFolder(folder, durability));
  return absl::OkStatus();
}

// Builds the folder in a hidden sibling and renames it into place, so it appears whole or not at
// all.
class LocalStagedFolder : public StagedFolder {
 public:
  LocalStagedFolder(fs::path target, ScratchDir staging, IfExists if_exists)
      : target_(std::move(target)), staging_(std::move(staging)), if_exists_(if_exists) {}

  std::string staging_path() const override { return staging_.path(); }

  absl::Status Publish(const std::vector<Rename>& files, Durability durability) override {
    const fs::path ready = staging_.path() / "ready";
    if (mkdir(ready.c_str(), 0777) != 0) return ErrnoError("create", ready);
    for (const Rename& file : files) {
      MS_RETURN_IF_ERROR(Move(staging_.path() / file.staged_name, ready / file.final_name));
    }
    MS_RETURN_IF_ERROR(File::Create(ready / kSuccessName, 0666).status());
    MS_RETURN_IF_ERROR(SyncFolders(ready, files, durability));
    // rename(2) replaces nothing but an empty folder, so a rival's output is safe.
    if (if_exists_ == IfExists::kReplace) {
      MS_RETURN_IF_ERROR(Replace(ready, target_));
    } else if (rename(ready.c_str(), target_.c_str()) != 0) {
      if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR) {
        return ErrnoError("publish", target_);
      }
      if (if_exists_ == IfExists::kFail) return OutputExists(target_);
      MS_RETURN_IF_ERROR(MergeInto(ready, files));
      return SyncFolders(target_, files, durability);
    }
    return SyncFolder(target_.parent_path(), durability);
  }

 private:
  absl::Status MergeInto(const fs::path& ready, const std::vector<Rename>& files) {
    unlink((target_ / kSuccessName).c_str());
    std::set<fs::path> replaced;
    for (const Rename& file : files) {
      const fs::path folder = fs::path(file.final_name).parent_path();
      if (if_exists_ == IfExists::kAdd || folder.empty()) {
        MS_RETURN_IF_ERROR(Move(ready / file.final_name, target_ / file.final_name));
      } else if (replaced.insert(folder).second) {
        MS_RETURN_IF_ERROR(Replace(ready / folder, target_ / folder));
      }
    }
    return Move(ready / kSuccessName, target_ / kSuccessName);
  }

  const fs::path target_;
  const ScratchDir staging_;
  const IfExists if_exists_;
};

class Local : public FileSystem {
 public:
  absl::StatusOr<std::string> Resolve(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const fs::path absolute, AbsolutePath(path));
    return absolute.string();
  }

  absl::StatusOr<std::vector<FileInfo>> List(const std::string& pattern) override {
    MS_ASSIGN_OR_RETURN(const std::vector<fs::path> paths, Expand(pattern));
    std::vector<FileInfo> files;
    for (const fs::path& path : paths) MS_RETURN_IF_ERROR(AddFiles(path, Descend::kOnce, files));
    return files;
  }

  absl::StatusOr<std::vector<FileTree>> ListTrees(const std::string& pattern) override {
    MS_ASSIGN_OR_RETURN(const std::vector<fs::path> paths, Expand(pattern));
    std::vector<FileTree> trees;
    for (const fs::path& path : paths) {
      std::error_code ignored;
      trees.push_back({fs::is_directory(path, ignored) ? path : path.parent_path()});
      MS_RETURN_IF_ERROR(AddFiles(path, Descend::kAlways, trees.back().files));
    }
    return trees;
  }

  absl::StatusOr<std::vector<FolderEntry>> ListFolder(const std::string& folder,
                                                      Depth depth) override {
    MS_ASSIGN_OR_RETURN(const fs::path absolute, AbsolutePath(folder));
    std::vector<FolderEntry> entries;
    MS_RETURN_IF_ERROR(AddEntries(absolute, depth, entries));
    std::ranges::sort(entries, {}, [](const FolderEntry& each) -> auto& { return each.file.path; });
    return entries;
  }

  absl::StatusOr<FolderEntry> Inspect(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const fs::path absolute, AbsolutePath(path));
    struct stat info = {};
    if (stat(absolute.c_str(), &info) == 0) return EntryOf(absolute, info);
    return ErrnoError("inspect", absolute, errno == ENOTDIR ? ENOENT : errno);
  }

  absl::StatusOr<bool> Exists(const std::string& path) override {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(AbsolutePath(path).value_or(""), ignored));
  }

  absl::Status Remove(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const fs::path absolute, AbsolutePath(path));
    std::error_code error;
    fs::remove_all(absolute, error);
    return error ? ErrnoError("remove", absolute, error.value()) : absl::OkStatus();
  }

  absl::Status MakeFolder(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const fs::path absolute, AbsolutePath(path));
    return MakeFolders(absolute);
  }

  absl::StatusOr<int64_t> ModifiedAt(const FileInfo& file) override {
    MS_ASSIGN_OR_RETURN(const FolderEntry entry, Inspect(file.path));
    return entry.modified_at;
  }

  absl::StatusOr<std::unique_ptr<InputFile>> Open(const FileInfo& planned) override {
    MS_ASSIGN_OR_RETURN(File file, File::OpenForRead(planned.path));
    struct stat info = {};
    if (fstat(file.fd(), &info) != 0) return ErrnoError("inspect", planned.path);
    if (static_cast<uint64_t>(info.st_size) != planned.size ||
        (planned.version != kAnyVersion && VersionOf(info) != planned.version)) {
      return InputChanged(planned.path);
    }
    return std::make_unique<LocalInput>(std::move(file), info);
  }

  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path,
                                                     Durability durability) override {
    MS_ASSIGN_OR_RETURN(File file, File::Create(path, 0666));
    return std::make_unique<LocalOutput>(std::move(file), durability);
  }

  absl::Status PutIfAbsent(const std::string& path, std::string_view bytes) override {
    return PutBy(link, path, bytes);
  }

  absl::Status Put(const std::string& path, std::string_view bytes) override {
    return PutBy(rename, path, bytes);
  }

  absl::StatusOr<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path,
                                                            IfExists if_exists) override {
    MS_ASSIGN_OR_RETURN(fs::path target, AbsolutePath(path));
    if (*Exists(target)) {
      // Its driver may have died between publishing and tidying up.
      ScratchDir::Sweep(target.parent_path(), StagingPrefix());
      if (if_exists == IfExists::kFail) return OutputExists(target);
      // A link stays, and what it leads to changes.
      std::error_code error;
      target = fs::canonical(target, error);
      if (error) return ErrnoError("write to", path, error.value());
    }
    MS_RETURN_IF_ERROR(MakeFolders(target.parent_path()));
    MS_ASSIGN_OR_RETURN(ScratchDir staging,
                        ScratchDir::Create(target.parent_path(), StagingPrefix(), 0777));
    return std::make_unique<LocalStagedFolder>(std::move(target), std::move(staging), if_exists);
  }
};

}  // namespace

FileSystem& LocalFileSystem() {
  static auto* local = new Local;
  return *local;
}

}  // namespace minispark
