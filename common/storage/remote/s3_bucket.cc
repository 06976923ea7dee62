#include "common/storage/remote/s3_bucket.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "common/ids.h"
#include "common/status.h"
#include "common/storage/parallel.h"
#include "common/storage/remote/remote_file_system.h"

namespace minispark::remote {
namespace {

constexpr char kWriterHeader[] = "x-amz-meta-minispark-writer";
// Of a listing's page, and of one deletion.
constexpr size_t kMostKeys = 1000;

std::string Element(const char* name, const std::string& text) {
  const std::string escaped = absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\r", "&#13;"}, {"\n", "&#10;"}});
  return absl::StrFormat("<%s>%s</%s>", name, escaped, name);
}

int64_t SecondsOf(const char* format, const std::string& text) {
  absl::Time time = absl::UnixEpoch();
  absl::ParseTime(format, text, &time, nullptr);
  return absl::ToUnixSeconds(time);
}

std::string Unquoted(const std::string& etag) { return absl::StrReplaceAll(etag, {{"\"", ""}}); }

S3Object ObjectOf(const std::string& key, const HttpResponse& reply) {
  // "bytes FIRST-LAST/SIZE".
  const std::string range = reply.Header("content-range");
  const std::string size =
      range.empty() ? reply.Header("content-length") : range.substr(range.find('/') + 1);
  return {key, std::strtoull(size.c_str(), nullptr, 10),
          SecondsOf("%a, %d %b %Y %H:%M:%S GMT", reply.Header("last-modified")),
          Unquoted(reply.Header("etag")), reply.Header(kWriterHeader)};
}

void AddObjects(pugi::xml_node page, std::vector<S3Object>& objects) {
  const bool is_encoded = page.child_value("EncodingType") == std::string_view("url");
  const auto key_of = [&](const char* text) { return is_encoded ? DecodeQueryValue(text) : text; };
  for (const pugi::xml_node object : page.children("Contents")) {
    objects.push_back({key_of(object.child_value("Key")), object.child("Size").text().as_ullong(),
                       SecondsOf(absl::RFC3339_full, object.child_value("LastModified")),
                       Unquoted(object.child_value("ETag"))});
  }
  for (const pugi::xml_node folder : page.children("CommonPrefixes")) {
    objects.push_back({key_of(folder.child_value("Prefix"))});
  }
}

}  // namespace

std::string NewWriter() { return absl::StrFormat("%016x", RandomId()); }

absl::StatusOr<S3Reply> S3Bucket::Call(const char* action, const S3Request& request) {
  absl::StatusOr<S3Reply> reply = client_.Call(request);
  if (reply.ok()) return reply;
  const auto prefix = request.query.find("prefix");
  return Failure(action, UrlOf(prefix == request.query.end() ? request.key : prefix->second),
                 reply.status());
}

absl::StatusOr<S3Object> S3Bucket::Head(const std::string& key) {
  MS_ASSIGN_OR_RETURN(const S3Reply reply, Call("inspect", {"HEAD", key}));
  return ObjectOf(key, reply.http);
}

absl::StatusOr<S3Object> S3Bucket::Get(const std::string& key, uint64_t offset,
                                       std::span<char> buffer) {
  const std::string range =
      absl::StrFormat("Range: bytes=%d-%d", offset, offset + buffer.size() - 1);
  MS_ASSIGN_OR_RETURN(
      const S3Reply reply,
      Call("read", {.method = "GET", .key = key, .headers = {range}, .destination = buffer}));
  MS_RETURN_IF_ERROR(CheckFilled(UrlOf(key), reply.http.filled, buffer.size()));
  return ObjectOf(key, reply.http);
}

absl::StatusOr<std::vector<S3Object>> S3Bucket::List(const std::string& prefix, Depth depth,
                                                     size_t enough) {
  // XML cannot hold every key as it is.
  S3Request request{.method = "GET",
                    .query = {{"encoding-type", "url"},
                              {"list-type", "2"},
                              {"max-keys", std::to_string(std::min(enough, kMostKeys))},
                              {"prefix", prefix}},
                    .result = "ListBucketResult"};
  if (depth == Depth::kChildren) request.query["delimiter"] = "/";
  std::vector<S3Object> objects;
  // A page may be empty though more follow.
  while (objects.size() < enough) {
    MS_ASSIGN_OR_RETURN(const S3Reply reply, Call("list", request));
    const pugi::xml_node page = reply.document.document_element();
    AddObjects(page, objects);
    if (!page.child("IsTruncated").text().as_bool()) break;
    const std::string next = page.child_value("NextContinuationToken");
    if (std::exchange(request.query["continuation-token"], next) == next || next.empty()) {
      return Failure("list", UrlOf(prefix), absl::UnknownError("The server gives no next page"));
    }
  }
  return objects;
}

absl::Status S3Bucket::Write(S3Request request, IfPresent if_present, const std::string& writer) {
  if (if_present == IfPresent::kFail) request.headers.emplace_back("If-None-Match: *");
  absl::Status status = Call("write", request).status();
  if (!absl::IsAlreadyExists(status) && !absl::IsNotFound(status)) return status;
  const absl::StatusOr<S3Object> there = Head(request.key);
  if (!there.ok()) return absl::IsNotFound(there.status()) ? status : there.status();
  return there->writer == writer ? absl::OkStatus() : status;
}

absl::Status S3Bucket::Put(const std::string& key, std::string_view bytes, IfPresent if_present,
                           const std::string& writer) {
  return Write({"PUT", key, {}, {kWriterHeader + (": " + writer)}, bytes}, if_present, writer);
}

absl::Status S3Bucket::CheckConditionsHold(const std::string& key) {
  if (conditions_hold_) return absl::OkStatus();
  MS_RETURN_IF_ERROR(Put(key, "", IfPresent::kReplace));
  absl::Status second = Put(key, "", IfPresent::kFail);
  Delete({key}).IgnoreError();
  if (second.ok()) {
    return Failure("commit to", root_,
                   absl::UnimplementedError("The server ignores If-None-Match, so that one writer "
                                            "could replace another's commit"));
  }
  if (!absl::IsAlreadyExists(second)) return second;
  conditions_hold_ = true;
  return absl::OkStatus();
}

absl::Status S3Bucket::Delete(const std::vector<std::string>& keys) {
  if (keys.size() == 1) {
    const absl::Status status = Call("remove", {"DELETE", keys[0]}).status();
    return absl::IsNotFound(status) ? absl::OkStatus() : status;
  }
  return RequestInParallel((keys.size() + kMostKeys - 1) / kMostKeys, [&](size_t batch) {
    const size_t first = batch * kMostKeys;
    std::string body = "<Delete><Quiet>true</Quiet>";
    for (size_t i = first; i < std::min(keys.size(), first + kMostKeys); ++i) {
      body += "<Object>" + Element("Key", keys[i]) + "</Object>";
    }
    body += "</Delete>";
    const absl::Status status = client_
                                    .Call({.method = "POST",
                                           .query = {{"delete", ""}},
                                           .body = body,
                                           .result = "DeleteResult"})
                                    .status();
    return status.ok() ? status : Failure("remove files such as", UrlOf(keys[first]), status);
  });
}

absl::Status S3Bucket::DeleteAll(const std::string& prefix) {
  MS_ASSIGN_OR_RETURN(std::vector<S3Object> objects, List(prefix, Depth::kAllBelow));
  std::vector<std::string> keys;
  keys.reserve(objects.size());
  for (S3Object& object : objects) keys.push_back(std::move(object.key));
  return Delete(keys);
}

absl::StatusOr<PendingUpload> S3Bucket::StartUpload(const std::string& key) {
  const std::string writer = NewWriter();
  MS_ASSIGN_OR_RETURN(const S3Reply reply,
                      Call("write", {.method = "POST",
                                     .key = key,
                                     .query = {{"uploads", ""}},
                                     .headers = {kWriterHeader + (": " + writer)},
                                     .result = "InitiateMultipartUploadResult"}));
  return PendingUpload{.key = key,
                       .id = reply.document.document_element().child_value("UploadId"),
                       .writer = writer,
                       .may_have_twin = reply.http.is_repeated};
}

absl::Status S3Bucket::AddPart(PendingUpload& upload, std::string_view bytes) {
  const Query query = {{"partNumber", std::to_string(upload.etags.size() + 1)},
                       {"uploadId", upload.id}};
  MS_ASSIGN_OR_RETURN(const S3Reply reply, Call("write", {"PUT", upload.key, query, {}, bytes}));
  upload.etags.push_back(reply.http.Header("etag"));
  return absl::OkStatus();
}

absl::Status S3Bucket::Complete(const PendingUpload& upload, IfPresent if_present) {
  std::string body = "<CompleteMultipartUpload>";
  for (size_t i = 0; i < upload.etags.size(); ++i) {
    body += "<Part>" + Element("ETag", upload.etags[i]) +
            Element("PartNumber", std::to_string(i + 1)) + "</Part>";
  }
  body += "</CompleteMultipartUpload>";
  return Write({.method = "POST",
                .key = upload.key,
                .query = {{"uploadId", upload.id}},
                .body = body,
                .result = "CompleteMultipartUploadResult"},
               if_present, upload.writer);
}

absl::Status S3Bucket::Abort(const PendingUpload& upload) {
  const absl::Status status =
      Call("abort the upload of", {"DELETE", upload.key, {{"uploadId", upload.id}}}).status();
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

// One page is enough, since the key's own uploads come before those of longer keys.
absl::Status S3Bucket::AbortAllAt(const std::string& key) {
  MS_ASSIGN_OR_RETURN(const S3Reply reply,
                      Call("list the uploads of", {.method = "GET",
                                                   .query = {{"prefix", key}, {"uploads", ""}},
                                                   .result = "ListMultipartUploadsResult"}));
  for (const pugi::xml_node upload : reply.document.document_element().children("Upload")) {
    if (upload.child_value("Key") != key) continue;
    MS_RETURN_IF_ERROR(Abort({key, upload.child_value("UploadId")}));
  }
  return absl::OkStatus();
}

}  // namespace minispark::remote
