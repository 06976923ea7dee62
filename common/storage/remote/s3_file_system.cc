// The plug-in for s3:// and s3a://. A folder is the keys that start with its path and a slash.

#include <absl/strings/ascii.h>
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "common/status.h"
#include "common/storage/paths.h"
#include "common/storage/remote/remote_file_system.h"
#include "common/storage/remote/s3_staging.h"
#include "common/storage/remote/s3_upload.h"

namespace minispark::remote {
namespace {

bool IsBucketName(const std::string& name) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_';
  };
  return !name.empty() && std::ranges::all_of(name, is_allowed);
}

uint64_t TagOf(const std::string& etag) { return XXH64(etag.data(), etag.size(), 0); }

class S3FileSystem : public RemoteFileSystem {
 public:
  explicit S3FileSystem(HadoopConfig config) : config_(std::move(config)) {}

  absl::Status MakeFolder(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const Url url, Locate(path));
    if (url.path.empty()) return absl::OkStatus();
    return BucketOf(url).Put(url.prefix(), "", IfPresent::kReplace);
  }

  absl::Status Remove(const std::string& path) override {
    MS_ASSIGN_OR_RETURN(const Url url, LocateBelowRoot("remove", path));
    MS_RETURN_IF_ERROR(BucketOf(url).DeleteAll(url.prefix()));
    return BucketOf(url).Delete({url.path});
  }

  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path,
                                                     Durability /*durability*/) override {
    MS_ASSIGN_OR_RETURN(const Url url, LocateBelowRoot("write", path));
    return Buffered(std::make_unique<S3Upload>(BucketOf(url), url.path));
  }

  absl::Status PutIfAbsent(const std::string& path, std::string_view bytes) override {
    MS_ASSIGN_OR_RETURN(const Url url, LocateBelowRoot("write", path));
    MS_RETURN_IF_ERROR(BucketOf(url).CheckConditionsHold((url.parent() / NewStagingName()).path));
    return BucketOf(url).Put(url.path, bytes, IfPresent::kFail);
  }

  absl::Status Put(const std::string& path, std::string_view bytes) override {
    MS_ASSIGN_OR_RETURN(const Url url, LocateBelowRoot("write", path));
    return BucketOf(url).Put(url.path, bytes, IfPresent::kReplace);
  }

  absl::StatusOr<std::unique_ptr<OutputFile>> CreateStaged(
      const std::string& staging_path, const StagedFolder::Rename& names,
      const std::function<void(std::string)>& on_staged, Durability /*durability*/) override {
    MS_ASSIGN_OR_RETURN(const Url staging, Locate(staging_path));
    return CreatePending(BucketOf(staging), staging, names.final_name, on_staged);
  }

  absl::StatusOr<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path,
                                                            IfExists if_exists) override {
    MS_ASSIGN_OR_RETURN(const Url target, CheckOutput(path, if_exists));
    const absl::StatusOr<S3Object> file =
        target.path.empty() ? absl::NotFoundError("") : BucketOf(target).Head(target.path);
    // It would hide the folder of the same name.
    if (file.ok()) {
      return Failure("write a folder at", target, absl::AlreadyExistsError("It is a file"));
    }
    return StageOnS3(BucketOf(target), target, if_exists);
  }

 private:
  absl::StatusOr<Url> Locate(const std::string& path) override {
    Url url = Url::Parse(path);
    // The path is not repeated, since it may hold a key.
    if (!IsBucketName(url.authority)) {
      return absl::InvalidArgumentError(
          "An S3 path has the form s3a://BUCKET/KEY. Credentials go into fs.s3a.access.key and "
          "fs.s3a.secret.key, and a server into fs.s3a.endpoint.");
    }
    const Url root{url.scheme, url.authority};
    const std::lock_guard lock(mutex_);
    if (!buckets_.contains(root.ToString())) {
      MS_ASSIGN_OR_RETURN(S3Settings settings, S3Settings::Of(config_, url.authority));
      buckets_.try_emplace(root.ToString(), root, std::move(settings));
    }
    return url;
  }

  // Of a URL that `Locate` has given.
  S3Bucket& BucketOf(const Url& url) {
    const std::lock_guard lock(mutex_);
    return buckets_.at(Url{url.scheme, url.authority}.ToString());
  }

  static FolderEntry EntryOf(const S3Bucket& bucket, const S3Object& object) {
    return {{bucket.UrlOf(object.key).ToString(), object.size,
             VersionOf(object.modified_seconds * 1000, TagOf(object.etag))},
            /*is_folder=*/false,
            object.modified_seconds * 1'000'000};
  }

  absl::StatusOr<FolderEntry> EntryAt(const Url& url) override {
    S3Bucket& bucket = BucketOf(url);
    FolderEntry folder{{url.ToString()}, /*is_folder=*/true};
    if (url.path.empty()) {
      MS_RETURN_IF_ERROR(bucket.List("", Depth::kChildren, 1).status());
      return folder;
    }
    const absl::StatusOr<S3Object> object = bucket.Head(url.path);
    if (object.ok()) return EntryOf(bucket, *object);
    if (absl::IsUnavailable(object.status())) return object.status();
    // A listing also tells the cause of a refusal, which the reply to HEAD has no body for.
    MS_ASSIGN_OR_RETURN(const auto below, bucket.List(url.prefix(), Depth::kAllBelow, 1));
    if (!below.empty()) return folder;
    return absl::IsNotFound(object.status()) ? NoSuchPath(url) : object.status();
  }

  absl::StatusOr<std::vector<FolderEntry>> EntriesIn(
      const Url& folder, Depth depth, bool (* /*skips*/)(std::string_view)) override {
    S3Bucket& bucket = BucketOf(folder);
    const std::string prefix = folder.prefix();
    MS_ASSIGN_OR_RETURN(const std::vector<S3Object> objects, bucket.List(prefix, depth));
    if (objects.empty() && !prefix.empty()) return NoSuchPath(folder);
    std::vector<FolderEntry> entries;
    std::set<std::string> subfolders;
    for (const S3Object& object : objects) {
      const std::string& key = object.key;
      for (size_t end = prefix.size(); (end = key.find('/', end + 1)) != std::string::npos;) {
        subfolders.insert(key.substr(0, end));
      }
      if (!key.ends_with('/')) entries.push_back(EntryOf(bucket, object));
    }
    for (const std::string& key : subfolders) {
      entries.push_back({{bucket.UrlOf(key).ToString()}, /*is_folder=*/true});
    }
    return entries;
  }

  absl::Status Fetch(const FileInfo& file, uint64_t offset, std::span<char> buffer) override {
    MS_ASSIGN_OR_RETURN(const Url url, Locate(file.path));
    S3Bucket& bucket = BucketOf(url);
    MS_ASSIGN_OR_RETURN(const S3Object object, bucket.Get(url.path, offset, buffer));
    return CheckUnchanged(file, EntryOf(bucket, object));
  }

  bool fetch_checks_version() const override { return true; }

  // Some servers round the time in a listing otherwise than in a reply's header.
  bool IsSameVersion(uint64_t a, uint64_t b) const override {
    return a - MillisOf(a) == b - MillisOf(b);
  }

  const HadoopConfig config_;
  std::mutex mutex_;
  std::map<std::string, S3Bucket> buckets_;
};

}  // namespace
}  // namespace minispark::remote

const minispark::StoragePlugin kMinisparkStoragePlugin = {
    MINISPARK_STORAGE_VERSION, minispark::remote::OpenWithConfig<minispark::remote::S3FileSystem>};
