#include "common/storage/local_file_system.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "common/file.h"
#include "common/host.h"
#include "common/scratch_dir.h"
#include "common/status.h"

namespace minispark {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<fs::path> AbsolutePath(std::string path) {
  if (path.starts_with("file:")) path.erase(0, path.starts_with("file://") ? 7 : 5);
  if (path.empty()) return absl::InvalidArgumentError("A path must not be empty.");
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return fs::absolute(path);
}

bool IsHidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('_') || name.starts_with('.');
}

uint64_t NanosOf(timespec time) { return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec; }

// By the time of the last change of any kind. That of the last write can be set back, as `cp -p`
// and `tar` do, and a new file often gets the inode of the one that it replaces.
uint64_t VersionOf(const struct stat& info) {
  return NanosOf(info.st_ctim) ^ (info.st_ino * 0x9E3779B97F4A7C15);
}

absl::Status InputChanged(const std::string& path) {
  return absl::FailedPreconditionError(absl::StrFormat(
      "The input %s has changed since the job was planned. Run the job again, on files that "
      "nothing writes to.",
      path));
}

// Files under /proc have content and a size of 0.
bool HasContent(const fs::path& path) {
  const absl::StatusOr<File> file = File::Open(path, O_RDONLY | O_NONBLOCK);
  char byte = 0;
  return file.ok() && file->ReadSome(0, &byte, 1).value_or(0) > 0;
}

absl::Status AddFiles(const fs::path& path, bool inside_folder, std::vector<FileInfo>& files) {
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
  if (inside_folder) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "The input folder %s holds the folder %s. Name the files with a glob, such as '%s'.",
        path.parent_path().string(), path.filename().string(),
        (path.parent_path() / "*").string()));
  }
  std::error_code error;
  std::vector<fs::path> children(fs::directory_iterator(path, error), {});
  if (error) return ErrnoError("list", path, error.value());
  std::ranges::sort(children);
  for (const fs::path& child : children) {
    if (!IsHidden(child)) MS_RETURN_IF_ERROR(AddFiles(child, true, files));
  }
  return absl::OkStatus();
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

absl::Status OutputExists(const fs::path& path) {
  return absl::AlreadyExistsError(absl::StrFormat(
      "The output %s already exists. Remove it, or choose another path.", path.string()));
}

// Each host sweeps only its own folders: over NFS, it would not see another host's lock on one.
std::string StagingPrefix() { return absl::StrFormat(".minispark-staging-%s-", HostName()); }

// Builds the folder in a hidden sibling and renames it into place, so it appears whole or not at
// all.
class LocalStagedFolder : public StagedFolder {
 public:
  LocalStagedFolder(fs::path target, ScratchDir staging)
      : target_(std::move(target)), staging_(std::move(staging)) {}

  std::string staging_path() const override { return staging_.path(); }

  absl::Status Publish(const std::vector<Rename>& files, Durability durability) override {
    const fs::path ready = staging_.path() / "ready";
    if (mkdir(ready.c_str(), 0777) != 0) return ErrnoError("create", ready);
    for (const Rename& file : files) {
      const fs::path staged = staging_.path() / file.staged_name;
      if (rename(staged.c_str(), (ready / file.final_name).c_str()) != 0) {
        return ErrnoError("publish", staged);
      }
    }
    MS_RETURN_IF_ERROR(File::Create(ready / "_SUCCESS", 0666).status());
    MS_RETURN_IF_ERROR(SyncFolder(ready, durability));
    // rename(2) replaces nothing but an empty folder, so a rival's output is safe.
    if (rename(ready.c_str(), target_.c_str()) == 0)
      return SyncFolder(target_.parent_path(), durability);
    if (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR) return OutputExists(target_);
    return ErrnoError("publish", target_);
  }

 private:
  const fs::path target_;
  const ScratchDir staging_;
};

class Local : public FileSystem {
 public:
  absl::StatusOr<std::vector<FileInfo>> List(const std::string& pattern) override {
    MS_ASSIGN_OR_RETURN(const fs::path path, AbsolutePath(pattern));
    std::vector<FileInfo> files;
    if (pattern.find_first_of("*?[{") == std::string::npos || access(path.c_str(), F_OK) == 0) {
      MS_RETURN_IF_ERROR(AddFiles(path, false, files));
      return files;
    }
    // Not `path`: the working folder's own name is no pattern.
    const std::string own_part = pattern.starts_with("file:") ? path.string() : pattern;
    glob_t matches = {};
    const absl::Cleanup free_matches = [&] { globfree(&matches); };
    glob(own_part.c_str(), GLOB_BRACE, nullptr, &matches);
    bool matched = false;
    for (size_t i = 0; i < matches.gl_pathc; ++i) {
      MS_ASSIGN_OR_RETURN(const fs::path match, AbsolutePath(matches.gl_pathv[i]));
      if (IsHidden(match) && !IsHidden(path)) continue;
      matched = true;
      MS_RETURN_IF_ERROR(AddFiles(match, false, files));
    }
    if (matched) return files;
    return absl::NotFoundError(absl::StrFormat("The input %s matches no file.", path.string()));
  }

  bool IsFolder(const std::string& path) override {
    std::error_code ignored;
    return fs::is_directory(AbsolutePath(path).value_or(""), ignored);
  }

  absl::StatusOr<std::unique_ptr<InputFile>> Open(const FileInfo& planned) override {
    MS_ASSIGN_OR_RETURN(File file, File::OpenForRead(planned.path));
    struct stat info = {};
    if (fstat(file.fd(), &info) != 0) return ErrnoError("inspect", planned.path);
    if (static_cast<uint64_t>(info.st_size) != planned.size || VersionOf(info) != planned.version) {
      return InputChanged(planned.path);
    }
    return std::make_unique<LocalInput>(std::move(file), info);
  }

  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path,
                                                     Durability durability) override {
    MS_ASSIGN_OR_RETURN(File file, File::Create(path, 0666));
    return std::make_unique<LocalOutput>(std::move(file), durability);
  }

  absl::StatusOr<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(fs::path target, AbsolutePath(path));
    std::error_code error;
    if (fs::exists(fs::symlink_status(target, error))) {
      // Its driver may have died between publishing and tidying up.
      ScratchDir::Sweep(target.parent_path(), StagingPrefix());
      return OutputExists(target);
    }
    fs::create_directories(target.parent_path(), error);
    if (error) return ErrnoError("create the folder", target.parent_path(), error.value());
    MS_ASSIGN_OR_RETURN(ScratchDir staging,
                        ScratchDir::Create(target.parent_path(), StagingPrefix(), 0777));
    return std::make_unique<LocalStagedFolder>(std::move(target), std::move(staging));
  }
};

}  // namespace

FileSystem& LocalFileSystem() {
  static auto* local = new Local;
  return *local;
}

}  // namespace minispark
