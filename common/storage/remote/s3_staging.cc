#include "common/storage/remote/s3_staging.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "common/status.h"
#include "common/storage/parallel.h"
#include "common/storage/paths.h"
#include "common/storage/remote/remote_file_system.h"
#include "common/storage/remote/s3_upload.h"

namespace minispark::remote {
namespace {

std::string OpenKey(const Url& staging) { return staging.prefix() + "open"; }
std::string NotesPrefix(const Url& staging) { return staging.prefix() + "uploads/"; }

Url StagingOf(const Url& target) {
  return target.parent() / (kStagingPrefix + target.name() + "-" + NewWriter());
}

Url TargetOf(const Url& staging) {
  const std::string name = staging.name().substr(std::string_view(kStagingPrefix).size());
  return staging.parent() / name.substr(0, name.rfind('-'));
}

std::string ReceiptOf(const PendingUpload& upload) {
  return upload.id + "\n" + upload.writer + "\n" + absl::StrJoin(upload.etags, "\n");
}

PendingUpload FromReceipt(const std::string& key, const std::string& receipt) {
  const std::vector<std::string> lines = absl::StrSplit(receipt, '\n');
  return {key, lines.at(0), lines.at(1), {lines.begin() + 2, lines.end()}};
}

class StagedUpload : public S3Upload {
 public:
  StagedUpload(S3Bucket& bucket, Url staging, const std::string& final_name,
               std::function<void(std::string)> on_staged)
      : S3Upload(bucket, TargetOf(staging).prefix() + final_name),
        staging_(std::move(staging)),
        notes_(NotesPrefix(staging_) + final_name + "/"),
        on_staged_(std::move(on_staged)) {}

  absl::Status Finish(std::string_view last_part) override {
    MS_RETURN_IF_ERROR(AddPart(last_part));
    on_staged_(ReceiptOf(*std::exchange(pending_, std::nullopt)));
    return absl::OkStatus();
  }

 private:
  // If the folder is still open at the end, the driver is yet to look for notes and uploads.
  absl::Status Start() override {
    MS_RETURN_IF_ERROR(AddNote());
    MS_RETURN_IF_ERROR(S3Upload::Start());
    if (pending_->may_have_twin) MS_RETURN_IF_ERROR(AddNote());
    absl::Status status = bucket_.Head(OpenKey(staging_)).status();
    if (!absl::IsNotFound(status)) return status;
    bucket_.Delete(own_notes_).IgnoreError();
    return Failure("write", bucket_.UrlOf(key_), absl::CancelledError("Its job has ended"));
  }

  absl::Status AddNote() {
    return bucket_.Put(own_notes_.emplace_back(notes_ + NewWriter()), "", IfPresent::kReplace);
  }

  const Url staging_;
  const std::string notes_;
  const std::function<void(std::string)> on_staged_;
  std::vector<std::string> own_notes_;
};

// A folder whose whole content changes holds `kPublishingName` meanwhile, with this writer's mark.
// Of writers that replace one folder at once, the last to put its mark there wins.
class S3StagedFolder : public StagedFolder {
 public:
  S3StagedFolder(S3Bucket& bucket, Url target, Url staging, IfExists if_exists)
      : bucket_(bucket),
        target_(std::move(target)),
        staging_(std::move(staging)),
        if_exists_(if_exists) {}

  ~S3StagedFolder() override {
    if (!bucket_.Delete({OpenKey(staging_)}).ok()) return;
    AbortUploads().IgnoreError();
    bucket_.DeleteAll(staging_.prefix()).IgnoreError();
  }

  std::string staging_path() const override { return staging_.ToString(); }

  absl::Status Publish(const std::vector<Rename>& files, Durability /*durability*/) override {
    std::set<std::string> folders;
    if (if_exists_ == IfExists::kFail || if_exists_ == IfExists::kReplace) {
      folders.insert(target_.prefix());
    }
    for (const Rename& file : files) {
      const std::string key = target_.prefix() + file.final_name;
      uploads_.push_back(FromReceipt(key, file.staged_name));
      keys_.insert(key);
      if (if_exists_ == IfExists::kReplaceSubfolders &&
          file.final_name.find('/') != std::string::npos) {
        folders.insert(key.substr(0, key.rfind('/') + 1));
      }
    }
    for (const std::string& prefix : folders) folders_.push_back({prefix});

    absl::Status status = ForEachFolder(&S3StagedFolder::Claim);
    if (status.ok()) status = AddFiles();
    if (status.ok()) status = ForEachFolder(&S3StagedFolder::FindOldFiles);
    if (!status.ok()) {
      TakeBack().IgnoreError();
      return status;
    }
    is_complete_ = true;
    std::vector<std::string> old;
    std::vector<std::string> markers;
    for (const Folder& folder : folders_) {
      old.insert(old.end(), folder.old_keys.begin(), folder.old_keys.end());
      markers.push_back(folder.marker());
    }
    MS_RETURN_IF_ERROR(bucket_.Delete(old));
    MS_RETURN_IF_ERROR(bucket_.Put(SuccessKey(), "", IfPresent::kReplace));
    return bucket_.Delete(markers);
  }

 private:
  struct Folder {
    std::string marker() const { return prefix + kPublishingName; }

    std::string prefix;
    // Whether it had no marker before, so that what it held was whole.
    bool was_whole = false;
    std::vector<std::string> old_keys;
  };

  std::string SuccessKey() const { return target_.prefix() + kSuccessName; }

  absl::Status ForEachFolder(absl::Status (S3StagedFolder::*step)(Folder&)) {
    return RequestInParallel(folders_.size(), [&](size_t i) { return (this->*step)(folders_[i]); });
  }

  absl::Status Claim(Folder& folder) {
    absl::Status status = bucket_.Put(folder.marker(), "", IfPresent::kFail, writer_);
    folder.was_whole = !absl::IsAlreadyExists(status);
    if (if_exists_ != IfExists::kFail) {
      return folder.was_whole ? status
                              : bucket_.Put(folder.marker(), "", IfPresent::kReplace, writer_);
    }
    if (!folder.was_whole) return OutputExists(target_.ToString());
    MS_RETURN_IF_ERROR(status);
    MS_ASSIGN_OR_RETURN(const auto held, bucket_.List(folder.prefix, Depth::kAllBelow, 3));
    const auto is_content = [&](const S3Object& object) {
      return object.key != folder.prefix && object.key != folder.marker();
    };
    return std::ranges::any_of(held, is_content) ? OutputExists(target_.ToString()) : status;
  }

  absl::Status AddFiles() {
    if (if_exists_ != IfExists::kFail) {
      had_success_ = bucket_.Head(SuccessKey()).ok();
      MS_RETURN_IF_ERROR(bucket_.Delete({SuccessKey()}));
    }
    has_added_ = true;
    return RequestInParallel(uploads_.size(), [&](size_t i) {
      return bucket_.Complete(uploads_[i], IfPresent::kReplace);
    });
  }

  // A rival's files appear after its mark. So while the mark is ours, the listing has none of a
  // rival that will win.
  absl::Status FindOldFiles(Folder& folder) {
    if (if_exists_ != IfExists::kFail) {
      MS_ASSIGN_OR_RETURN(const auto held, bucket_.List(folder.prefix, Depth::kAllBelow));
      for (const S3Object& object : held) {
        if (object.key != folder.marker() && !keys_.contains(object.key)) {
          folder.old_keys.push_back(object.key);
        }
      }
    }
    MS_ASSIGN_OR_RETURN(const bool is_ours, HasOurMark(folder));
    if (is_ours) return absl::OkStatus();
    return Failure("publish", target_, absl::AbortedError("Another job is replacing it"));
  }

  absl::StatusOr<bool> HasOurMark(const Folder& folder) {
    const absl::StatusOr<S3Object> marker = bucket_.Head(folder.marker());
    if (!marker.ok() && !absl::IsNotFound(marker.status())) return marker.status();
    return marker.ok() && marker->writer == writer_;
  }

  // If this fails too, the markers stay and keep readers away.
  absl::Status TakeBack() {
    if (has_added_) MS_RETURN_IF_ERROR(bucket_.Delete({keys_.begin(), keys_.end()}));
    for (const Folder& folder : folders_) {
      MS_ASSIGN_OR_RETURN(const bool is_ours, HasOurMark(folder));
      if (is_ours && folder.was_whole) {
        MS_RETURN_IF_ERROR(bucket_.Delete({folder.marker()}));
      } else {
        had_success_ = false;
      }
    }
    return had_success_ ? bucket_.Put(SuccessKey(), "", IfPresent::kReplace) : absl::OkStatus();
  }

  // A key is searched only if it has more notes than receipts, since a rival may upload to it too.
  absl::Status AbortUploads() {
    const std::string prefix = NotesPrefix(staging_);
    MS_ASSIGN_OR_RETURN(const auto notes, bucket_.List(prefix, Depth::kAllBelow));
    std::set<std::string> unknown;
    for (const S3Object& note : notes) {
      const std::string key =
          target_.prefix() + note.key.substr(prefix.size(), note.key.rfind('/') - prefix.size());
      if (keys_.erase(key) == 0) unknown.insert(key);
    }
    const std::vector<std::string> keys(unknown.begin(), unknown.end());
    absl::Status status =
        RequestInParallel(keys.size(), [&](size_t i) { return bucket_.AbortAllAt(keys[i]); });
    status.Update(RequestInParallel(is_complete_ ? 0 : uploads_.size(),
                                    [&](size_t i) { return bucket_.Abort(uploads_[i]); }));
    return status;
  }

  S3Bucket& bucket_;
  const Url target_;
  const Url staging_;
  const IfExists if_exists_;
  const std::string writer_ = NewWriter();
  std::vector<PendingUpload> uploads_;
  // Of those uploads.
  std::set<std::string> keys_;
  std::vector<Folder> folders_;
  bool had_success_ = false;
  bool has_added_ = false;
  bool is_complete_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<StagedFolder>> StageOnS3(S3Bucket& bucket, const Url& target,
                                                        IfExists if_exists) {
  const Url staging = StagingOf(target);
  MS_RETURN_IF_ERROR(bucket.Put(OpenKey(staging), "", IfPresent::kReplace));
  return std::make_unique<S3StagedFolder>(bucket, target, staging, if_exists);
}

std::unique_ptr<OutputFile> CreatePending(S3Bucket& bucket, const Url& staging,
                                          const std::string& final_name,
                                          std::function<void(std::string)> on_staged) {
  return Buffered(
      std::make_unique<StagedUpload>(bucket, staging, final_name, std::move(on_staged)));
}

}  // namespace minispark::remote
