#include "common/storage/remote/s3_settings.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/status.h"
#include "common/storage/storage_settings.h"
#include "common/units.h"

namespace minispark::remote {
namespace {

constexpr std::string_view kPrefix = "fs.s3a.";

// How the names start that only tune Hadoop's own client.
constexpr std::string_view kTuning[] = {
    "attempts.",   "block.size",    "buffer.dir",      "change.detection.",
    "committer.",  "connection.",   "directory.",      "downgrade.syncable.",
    "executor.",   "experimental.", "fast.upload",     "impl",
    "input.",      "list.version",  "max.total.tasks", "multiobjectdelete.",
    "multipart.",  "paging.",       "prefetch.",       "probe",
    "readahead.",  "retry.",        "socket.",         "threads.",
    "user.agent.", "vectored."};

constexpr std::string_view kProvidersOfChain[] = {"ContainerCredentialsProvider",
                                                  "DefaultAWSCredentialsProviderChain",
                                                  "DefaultCredentialsProvider",
                                                  "EC2ContainerCredentialsProviderWrapper",
                                                  "EnvironmentVariableCredentialsProvider",
                                                  "IAMInstanceCredentialsProvider",
                                                  "InstanceProfileCredentialsProvider",
                                                  "ProfileAWSCredentialsProvider",
                                                  "ProfileCredentialsProvider",
                                                  "SimpleAWSCredentialsProvider",
                                                  "TemporaryAWSCredentialsProvider",
                                                  "WebIdentityTokenCredentialsProvider",
                                                  "WebIdentityTokenFileCredentialsProvider"};

// What follows "fs.s3a.".
std::string ShortName(const Setting& setting) {
  return std::string(setting.name.substr(settings::kHadoopPrefix.size() + kPrefix.size()));
}

class BucketProperties {
 public:
  BucketProperties(const HadoopConfig& config, const std::string& bucket)
      : config_(config), own_prefix_(std::string(kPrefix) + "bucket." + bucket + ".") {}

  absl::Status CheckNames() const {
    for (const auto& [key, value] : config_.properties()) {
      if (!key.starts_with(kPrefix) || value.empty()) continue;
      const std::string name =
          key.substr(key.starts_with(own_prefix_) ? own_prefix_.size() : kPrefix.size());
      const auto is_it = [&](const Setting* setting) { return ShortName(*setting) == name; };
      const auto starts_it = [&](std::string_view start) { return name.starts_with(start); };
      if (name.starts_with("bucket.") || std::ranges::any_of(settings::kAllOfS3, is_it) ||
          std::ranges::any_of(kTuning, starts_it)) {
        continue;
      }
      return absl::UnimplementedError(absl::StrFormat(
          "The setting %s is not supported. 'minispark settings' lists those that are.", key));
    }
    return absl::OkStatus();
  }

  std::string Text(const Setting& setting, const std::string& otherwise = "") const {
    const std::string name = ShortName(setting);
    const std::string fallback =
        setting.fallback.empty() ? otherwise : std::string(setting.fallback);
    return config_.Get(own_prefix_ + name, config_.Get(std::string(kPrefix) + name, fallback));
  }

  absl::StatusOr<bool> Flag(const Setting& setting, bool otherwise = false) const {
    bool flag = false;
    if (absl::SimpleAtob(Text(setting, otherwise ? "true" : "false"), &flag)) return flag;
    return Invalid(setting, "true or false");
  }

  absl::Status Invalid(const Setting& setting, const char* expected) const {
    return absl::InvalidArgumentError(absl::StrFormat("%s%s must be %s, not '%s'.",
                                                      std::string(kPrefix), ShortName(setting),
                                                      expected, Text(setting)));
  }

  std::string Variable(const char* name, const std::string& otherwise = "") const {
    return config_.Variable(name, otherwise);
  }

 private:
  const HadoopConfig& config_;
  const std::string own_prefix_;
};

absl::Status ReadEndpoint(const BucketProperties& given, const std::string& bucket,
                          S3Settings& s3) {
  MS_ASSIGN_OR_RETURN(const bool is_secure, given.Flag(settings::kS3Tls));
  s3.protocol = is_secure ? "https" : "http";
  s3.host = given.Text(settings::kS3Endpoint,
                       given.Variable("AWS_ENDPOINT_URL_S3", given.Variable("AWS_ENDPOINT_URL")));
  if (const size_t end = s3.host.find("://"); end != std::string::npos) {
    s3.protocol = s3.host.substr(0, end);
    s3.host.erase(0, end + 3);
  }
  while (s3.host.ends_with('/')) s3.host.pop_back();
  if (s3.host.find_first_of("@?# ") != std::string::npos ||
      (s3.protocol != "http" && s3.protocol != "https")) {
    return absl::InvalidArgumentError(
        "fs.s3a.endpoint must be HOST[:PORT], or that after http:// or https://.");
  }
  // It leads to one region only, and Hadoop takes it for all.
  if (s3.host == "s3.amazonaws.com") s3.host.clear();
  // Amazon's certificates do not cover a bucket with a dot as a host.
  MS_ASSIGN_OR_RETURN(s3.has_bucket_in_path,
                      given.Flag(settings::kS3PathStyle,
                                 !s3.host.empty() || bucket.find('.') != std::string::npos));
  s3.region =
      given.Text(settings::kS3Region,
                 given.Variable("AWS_REGION", given.Variable("AWS_DEFAULT_REGION", "us-east-1")));
  return absl::OkStatus();
}

absl::Status ReadCredentials(const BucketProperties& given, S3Settings& s3) {
  const std::vector<std::string> providers = absl::StrSplit(
      given.Text(settings::kS3Provider), absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
  s3.uses_chain = providers.empty();
  for (const std::string& provider : providers) {
    const std::string name = provider.substr(provider.rfind('.') + 1);
    if (name == "AnonymousAWSCredentialsProvider") {
      s3.may_be_anonymous = true;
    } else if (std::ranges::count(kProvidersOfChain, name) > 0) {
      s3.uses_chain = true;
    } else {
      return absl::UnimplementedError("The credentials provider " + provider +
                                      " is not supported.");
    }
  }
  if (!s3.uses_chain) return absl::OkStatus();
  s3.credentials = {given.Text(settings::kS3AccessKey), given.Text(settings::kS3SecretKey),
                    given.Text(settings::kS3SessionToken)};
  if (s3.credentials.access_key.empty() != s3.credentials.secret_key.empty()) {
    return absl::InvalidArgumentError("Set both fs.s3a.access.key and fs.s3a.secret.key.");
  }
  if (s3.credentials.access_key.empty() && !given.Variable("AWS_SECRET_ACCESS_KEY").empty()) {
    s3.credentials = {given.Variable("AWS_ACCESS_KEY_ID"), given.Variable("AWS_SECRET_ACCESS_KEY"),
                      given.Variable("AWS_SESSION_TOKEN")};
  }
  return absl::OkStatus();
}

absl::Status ReadLimits(const BucketProperties& given, S3Settings& s3) {
  if (!absl::SimpleAtoi(given.Text(settings::kS3Retries), &s3.retries) || s3.retries < 0) {
    return given.Invalid(settings::kS3Retries, "a whole number");
  }
  const std::string time = given.Text(settings::kS3Timeout);
  if ((!absl::ParseDuration(time, &s3.patience) &&
       !absl::ParseDuration(time + "ms", &s3.patience)) ||
      s3.patience <= absl::ZeroDuration()) {
    return given.Invalid(settings::kS3Timeout, "a time such as 30s");
  }
  s3.part_bytes = ParseBytes(given.Text(settings::kS3PartSize)).value_or(0);
  if (s3.part_bytes < settings::kS3PartSize.minimum) {
    return given.Invalid(settings::kS3PartSize, "a size of at least 5m");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<S3Settings> S3Settings::Of(const HadoopConfig& config, const std::string& bucket) {
  const BucketProperties given(config, bucket);
  S3Settings s3;
  MS_RETURN_IF_ERROR(given.CheckNames());
  MS_RETURN_IF_ERROR(ReadEndpoint(given, bucket, s3));
  MS_RETURN_IF_ERROR(ReadCredentials(given, s3));
  MS_RETURN_IF_ERROR(ReadLimits(given, s3));
  return s3;
}

}  // namespace minispark::remote
