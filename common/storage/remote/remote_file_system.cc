#include "common/storage/remote/remote_file_system.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <fnmatch.h>

#include <algorithm>

#include "common/ids.h"
#include "common/status.h"
#include "common/storage/parallel.h"
#include "common/storage/paths.h"
#include "common/storage/remote/remote_input.h"

namespace minispark::remote {
namespace {

constexpr int kTimeBits = 44;

bool SkipsNothing(std::string_view /*name*/) { return false; }

std::string NameOf(const FolderEntry& entry) {
  return entry.file.path.substr(entry.file.path.rfind('/') + 1);
}

absl::Status HalfPublished(const std::string& folder) {
  return absl::AbortedError(absl::StrFormat(
      "The input %s is being published, or its writer died meanwhile: it holds the file %s. Wait "
      "for the writer, or write the folder again with the mode overwrite.",
      folder, kPublishingName));
}

}  // namespace

absl::Status Failure(const char* action, const Url& url, const absl::Status& cause) {
  return {cause.code(), absl::StrFormat("Cannot %s %s: %s.", action, url.ToString(),
                                        absl::StripSuffix(cause.message(), "."))};
}

absl::Status NoSuchPath(const Url& url) {
  return Failure("find", url, absl::NotFoundError("No such file or directory"));
}

absl::Status CheckFilled(const Url& url, size_t filled, size_t wanted) {
  if (filled == wanted) return absl::OkStatus();
  return Failure(
      "read", url,
      absl::UnknownError(absl::StrFormat("The reply has %d bytes, not %d", filled, wanted)));
}

std::string NewStagingName() { return absl::StrFormat("%s%016x", kStagingPrefix, RandomId()); }

uint64_t RemoteFileSystem::VersionOf(int64_t modified_millis, uint64_t tag) {
  return tag << kTimeBits | MillisOf(modified_millis);
}

int64_t RemoteFileSystem::MillisOf(uint64_t version) {
  return static_cast<int64_t>(version % (uint64_t{1} << kTimeBits));
}

absl::StatusOr<Url> RemoteFileSystem::LocateBelowRoot(const char* action, const std::string& path) {
  MS_ASSIGN_OR_RETURN(Url url, Locate(path));
  if (!url.path.empty()) return url;
  return Failure(action, url, absl::InvalidArgumentError("It is the root. Name a path below it"));
}

absl::StatusOr<Url> RemoteFileSystem::CheckOutput(const std::string& path, IfExists if_exists) {
  if (if_exists == IfExists::kReplace) return LocateBelowRoot("overwrite", path);
  MS_ASSIGN_OR_RETURN(Url url, Locate(path));
  if (if_exists != IfExists::kFail) return url;
  MS_ASSIGN_OR_RETURN(const bool exists, Exists(path));
  if (exists) return OutputExists(url.ToString());
  return url;
}

absl::Status RemoteFileSystem::CheckUnchanged(const FileInfo& planned,
                                              const FolderEntry& now) const {
  const bool is_same =
      !now.is_folder && now.file.size == planned.size &&
      (planned.version == kAnyVersion || IsSameVersion(now.file.version, planned.version));
  return is_same ? absl::OkStatus() : InputChanged(planned.path);
}

absl::StatusOr<std::string> RemoteFileSystem::Resolve(const std::string& path) {
  MS_ASSIGN_OR_RETURN(const Url url, Locate(path));
  return url.ToString();
}

absl::StatusOr<std::vector<FolderEntry>> RemoteFileSystem::SortedEntries(
    const std::string& folder, Depth depth, bool (*skips)(std::string_view name)) {
  MS_ASSIGN_OR_RETURN(const Url url, Locate(folder));
  MS_ASSIGN_OR_RETURN(std::vector<FolderEntry> entries, EntriesIn(url, depth, skips));
  std::ranges::sort(entries, {}, [](const FolderEntry& each) -> auto& { return each.file.path; });
  return entries;
}

// Lists only the folders in which a step of the glob has a wildcard, or must be checked.
absl::StatusOr<std::vector<FolderEntry>> RemoteFileSystem::Match(const Url& glob) {
  const std::vector<std::string> steps = absl::StrSplit(glob.path, '/');
  std::vector<FolderEntry> matches = {{{Url{glob.scheme, glob.authority}.ToString()}, true}};
  for (size_t level = 0; level < steps.size(); ++level) {
    const std::string& step = steps[level];
    const bool is_last = level + 1 == steps.size();
    std::vector<std::vector<FolderEntry>> found(matches.size());
    MS_RETURN_IF_ERROR(RequestInParallel(matches.size(), [&](size_t i) -> absl::Status {
      if (!matches[i].is_folder) return absl::OkStatus();
      const std::string& folder = matches[i].file.path;
      if (!HasGlob(step)) {
        const std::string path = absl::StrCat(folder, "/", step);
        absl::StatusOr<FolderEntry> entry = is_last ? Inspect(path) : FolderEntry{{path}, true};
        if (entry.ok()) found[i] = {*entry};
        return absl::IsNotFound(entry.status()) ? absl::OkStatus() : entry.status();
      }
      const auto children = ListFolder(folder, Depth::kChildren);
      if (absl::IsNotFound(children.status())) return absl::OkStatus();
      MS_RETURN_IF_ERROR(children.status());
      for (const FolderEntry& child : *children) {
        const std::string name = NameOf(child);
        if (name == kPublishingName) return HalfPublished(folder);
        if (is_last && IsHiddenName(name) && !IsHiddenName(step)) continue;
        if (fnmatch(step.c_str(), name.c_str(), FNM_PERIOD) == 0) found[i].push_back(child);
      }
      return absl::OkStatus();
    }));
    matches.clear();
    for (const std::vector<FolderEntry>& some : found) {
      matches.insert(matches.end(), some.begin(), some.end());
    }
  }
  return matches;
}

absl::StatusOr<std::vector<FolderEntry>> RemoteFileSystem::Expand(const std::string& pattern) {
  MS_ASSIGN_OR_RETURN(const Url url, Locate(pattern));
  absl::StatusOr<FolderEntry> itself = EntryAt(url);
  if (itself.ok()) return std::vector{*itself};
  if (!HasGlob(url.path) || !absl::IsNotFound(itself.status())) return itself.status();
  const std::optional<std::vector<std::string>> globs = ExpandBraces(url.ToString());
  if (!globs) return absl::InvalidArgumentError(pattern + " has more than 10,000 choices.");
  std::vector<FolderEntry> matches;
  for (const std::string& glob : *globs) {
    MS_ASSIGN_OR_RETURN(const std::vector<FolderEntry> more, Match(Url::Parse(glob)));
    matches.insert(matches.end(), more.begin(), more.end());
  }
  if (matches.empty()) return InputMatchesNothing(url.ToString());
  return matches;
}

absl::StatusOr<std::vector<FileInfo>> RemoteFileSystem::FilesOf(const FolderEntry& match,
                                                                Depth depth) {
  if (!match.is_folder) return std::vector{match.file};
  const std::string& root = match.file.path;
  const auto is_hidden = depth == Depth::kAllBelow ? IsHiddenInTree : IsHiddenName;
  MS_ASSIGN_OR_RETURN(std::vector<FolderEntry> entries, SortedEntries(root, depth, is_hidden));
  std::vector<FileInfo> files;
  for (FolderEntry& entry : entries) {
    const std::vector<std::string> steps =
        absl::StrSplit(entry.file.path.substr(root.size() + 1), '/');
    if (std::any_of(steps.begin(), steps.end() - 1, is_hidden)) continue;
    if (steps.back() == kPublishingName) {
      return HalfPublished(Url::Parse(entry.file.path).parent().ToString());
    }
    if (is_hidden(steps.back())) continue;
    if (entry.is_folder && depth == Depth::kChildren) return InputHoldsFolder(root, steps.back());
    if (!entry.is_folder) files.push_back(std::move(entry.file));
  }
  return files;
}

absl::StatusOr<std::vector<FileTree>> RemoteFileSystem::Trees(const std::string& pattern,
                                                              Depth depth) {
  MS_ASSIGN_OR_RETURN(const std::vector<FolderEntry> matches, Expand(pattern));
  std::vector<FileTree> trees(matches.size());
  MS_RETURN_IF_ERROR(RequestInParallel(matches.size(), [&](size_t i) -> absl::Status {
    const std::string& path = matches[i].file.path;
    trees[i].root = matches[i].is_folder ? path : path.substr(0, path.rfind('/'));
    MS_ASSIGN_OR_RETURN(trees[i].files, FilesOf(matches[i], depth));
    return absl::OkStatus();
  }));
  return trees;
}

absl::StatusOr<std::vector<FileInfo>> RemoteFileSystem::List(const std::string& pattern) {
  MS_ASSIGN_OR_RETURN(const std::vector<FileTree> trees, Trees(pattern, Depth::kChildren));
  std::vector<FileInfo> files;
  for (const FileTree& tree : trees)
    files.insert(files.end(), tree.files.begin(), tree.files.end());
  return files;
}

absl::StatusOr<std::vector<FileTree>> RemoteFileSystem::ListTrees(const std::string& pattern) {
  return Trees(pattern, Depth::kAllBelow);
}

absl::StatusOr<std::vector<FolderEntry>> RemoteFileSystem::ListFolder(const std::string& folder,
                                                                      Depth depth) {
  return SortedEntries(folder, depth, SkipsNothing);
}

absl::StatusOr<FolderEntry> RemoteFileSystem::Inspect(const std::string& path) {
  MS_ASSIGN_OR_RETURN(const Url url, Locate(path));
  return EntryAt(url);
}

absl::StatusOr<bool> RemoteFileSystem::Exists(const std::string& path) {
  absl::Status status = Inspect(path).status();
  if (status.ok() || absl::IsNotFound(status)) return status.ok();
  return status;
}

absl::StatusOr<int64_t> RemoteFileSystem::ModifiedAt(const FileInfo& file) {
  if (file.version != kAnyVersion) return MillisOf(file.version) * 1000;
  MS_ASSIGN_OR_RETURN(const FolderEntry entry, Inspect(file.path));
  return entry.modified_at;
}

absl::StatusOr<std::unique_ptr<InputFile>> RemoteFileSystem::Open(const FileInfo& file) {
  const auto check = [this, file]() -> absl::Status {
    MS_ASSIGN_OR_RETURN(const FolderEntry now, Inspect(file.path));
    return CheckUnchanged(file, now);
  };
  RangeSource source{[this, file, check](uint64_t offset, std::span<char> buffer) {
    absl::Status status = Fetch(file, offset, buffer);
    if (status.ok() || absl::IsUnavailable(status)) return status;
    // A file that is gone or shorter explains the failure better.
    absl::Status cause = check();
    return absl::IsNotFound(cause) || absl::IsFailedPrecondition(cause) ? cause : status;
  }};
  if (file.version != kAnyVersion && !fetch_checks_version()) source.check = check;
  return ReadingAhead(file, std::move(source));
}

}  // namespace minispark::remote
