// Output folders without a rename. Tasks upload their files to the final keys but leave them
// pending, and the driver completes those of the attempts that counted.
//
// The staging folder lies beside the output, and names it. It holds only empty objects: `open`
// until the driver tidies up, and `uploads/NAME/MARK` for each upload that may have been started.
#pragma once

#include "common/storage/remote/s3_bucket.h"

namespace minispark::remote {

absl::StatusOr<std::unique_ptr<StagedFolder>> StageOnS3(S3Bucket& bucket, const Url& target,
                                                        IfExists if_exists);

// `on_staged` gets the receipt that `Publish` takes as the staged name.
std::unique_ptr<OutputFile> CreatePending(S3Bucket& bucket, const Url& staging,
                                          const std::string& final_name,
                                          std::function<void(std::string)> on_staged);

}  // namespace minispark::remote
