// What the remote file systems share: globs, hidden names, versions and reading ahead.
#pragma once

#include <functional>
#include <span>

#include "common/storage/file_system.h"
#include "common/storage/remote/url.h"

namespace minispark::remote {

// Lies in a folder while files that belong together appear or go one by one. Readers refuse it.
inline constexpr char kPublishingName[] = "_PUBLISHING";

// "Cannot <action> <url>: <cause>.", with the cause's code.
absl::Status Failure(const char* action, const Url& url, const absl::Status& cause);

absl::Status NoSuchPath(const Url& url);
// Fails unless a read has given all the bytes that were wanted.
absl::Status CheckFilled(const Url& url, size_t filled, size_t wanted);

// A hidden name that no other writer has.
std::string NewStagingName();

class RemoteFileSystem : public FileSystem {
 public:
  absl::StatusOr<std::string> Resolve(const std::string& path) override;
  absl::StatusOr<std::vector<FileInfo>> List(const std::string& pattern) override;
  absl::StatusOr<std::vector<FileTree>> ListTrees(const std::string& pattern) override;
  absl::StatusOr<std::vector<FolderEntry>> ListFolder(const std::string& folder,
                                                      Depth depth) override;
  absl::StatusOr<FolderEntry> Inspect(const std::string& path) override;
  absl::StatusOr<bool> Exists(const std::string& path) override;
  absl::StatusOr<int64_t> ModifiedAt(const FileInfo& file) override;
  absl::StatusOr<std::unique_ptr<InputFile>> Open(const FileInfo& file) override;

 protected:
  // A version is the time of the last write, with a few bits of `tag` above it.
  static uint64_t VersionOf(int64_t modified_millis, uint64_t tag);
  static int64_t MillisOf(uint64_t version);

  // `Locate`, for what must not be done to a whole bucket or file system.
  absl::StatusOr<Url> LocateBelowRoot(const char* action, const std::string& path);
  // `Locate`, for a folder that is about to be staged.
  absl::StatusOr<Url> CheckOutput(const std::string& path, IfExists if_exists);
  absl::Status CheckUnchanged(const FileInfo& planned, const FolderEntry& now) const;

  // Sends no request.
  virtual absl::StatusOr<Url> Locate(const std::string& path) = 0;
  virtual absl::StatusOr<FolderEntry> EntryAt(const Url& url) = 0;
  // In any order. Folders whose names `skips` accepts need not be entered.
  virtual absl::StatusOr<std::vector<FolderEntry>> EntriesIn(
      const Url& folder, Depth depth, bool (*skips)(std::string_view name)) = 0;
  virtual absl::Status Fetch(const FileInfo& file, uint64_t offset, std::span<char> buffer) = 0;
  // If not, the file is inspected after its bytes have come.
  virtual bool fetch_checks_version() const { return false; }
  virtual bool IsSameVersion(uint64_t a, uint64_t b) const { return a == b; }

 private:
  absl::StatusOr<std::vector<FolderEntry>> SortedEntries(const std::string& folder, Depth depth,
                                                         bool (*skips)(std::string_view name));
  absl::StatusOr<std::vector<FolderEntry>> Expand(const std::string& pattern);
  absl::StatusOr<std::vector<FolderEntry>> Match(const Url& glob);
  absl::StatusOr<std::vector<FileInfo>> FilesOf(const FolderEntry& match, Depth depth);
  absl::StatusOr<std::vector<FileTree>> Trees(const std::string& pattern, Depth depth);
};

}  // namespace minispark::remote
