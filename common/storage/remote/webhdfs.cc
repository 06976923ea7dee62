#include "common/storage/remote/webhdfs.h"

#include <absl/strings/match.h>
#include <absl/time/clock.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "common/status.h"
#include "common/storage/remote/remote_file_system.h"
#include "common/units.h"

namespace minispark::remote {
namespace {

using Json = nlohmann::json;

// About 20 seconds, in which a standby name node can take over. All name nodes are tried before
// each pause.
constexpr int kMostPauses = 8;

// What `read` makes of a reply's JSON.
template <class Read>
auto Parsed(const Url& url, const HttpResponse& reply, const Read& read)
    -> absl::StatusOr<decltype(read(Json()))> try {
  return read(Json::parse(reply.body));
} catch (const Json::exception&) {
  return Failure("use", url, absl::UnknownError("The reply is not one of WebHDFS"));
}

absl::Status ErrorOf(const HttpResponse& reply) {
  using enum absl::StatusCode;
  if (reply.status == 401) {
    return absl::UnauthenticatedError("HDFS asks for Kerberos, which is not supported");
  }
  const auto named = Parsed({}, reply, [](const Json& json) {
    const Json& error = json.at("RemoteException");
    const auto message = error.find("message");
    return std::pair(
        error.at("exception").get<std::string>(),
        message != error.end() && message->is_string() ? message->get<std::string>() : "");
  });
  if (!named.ok()) {
    return {reply.status >= 500 ? kUnavailable : kUnknown,
            absl::StrFormat("The server replied %d, and not as WebHDFS does", reply.status)};
  }
  const auto& [exception, message] = *named;
  // A data node passes on the name node's exceptions under other names.
  const auto is = [text = exception + " " + message](const char* name) {
    return absl::StrContains(text, name);
  };
  const bool passes = is("StandbyException") || is("ObserverRetryOnActiveException") ||
                      is("RetriableException") || is("SafeModeException");
  const absl::StatusCode code = is("FileNotFoundException")        ? kNotFound
                                : is("FileAlreadyExistsException") ? kAlreadyExists
                                : passes                           ? kUnavailable
                                : is("AccessControlException")     ? kPermissionDenied
                                                                   : kUnknown;
  // A stack trace may follow.
  return {code, exception + ": " + message.substr(0, message.find('\n'))};
}

HdfsStatus StatusOf(const Json& json) {
  return {json.at("pathSuffix"), json.at("type") == "DIRECTORY", json.at("length"),
          json.at("modificationTime"), json.value("fileId", uint64_t{0})};
}

Query CreateQuery(bool replaces, Durability durability, bool makes_folders) {
  const std::string flags = std::string(replaces ? "create,overwrite" : "create") +
                            (durability == Durability::kSynced ? ",sync_block" : "");
  return {{"op", "CREATE"},
          {"overwrite", replaces ? "true" : "false"},
          {"createflag", flags},
          {"createparent", makes_folders ? "true" : "false"}};
}

}  // namespace

// One request carries the whole file. It cannot be sent again, so its failure is the task's.
class WebHdfs::StreamedUpload : public Upload {
 public:
  StreamedUpload(WebHdfs& hdfs, Url file, Query query)
      : hdfs_(hdfs), file_(std::move(file)), query_(std::move(query)) {}

  size_t part_bytes() const override { return 2 << 20; }

  absl::Status AddPart(std::string_view bytes) override {
    if (!request_) {
      const AtDataNode start = [this](HttpRequest request) {
        request_.emplace(std::move(request));
        return HttpResponse{.status = 200};
      };
      MS_RETURN_IF_ERROR(hdfs_.Call("write", "PUT", file_, query_, start).status());
    }
    return request_->Write(bytes) ? absl::OkStatus() : End();
  }

  absl::Status Finish(std::string_view last_part) override {
    MS_RETURN_IF_ERROR(AddPart(last_part));
    return End();
  }

 private:
  absl::Status End() {
    const absl::StatusOr<HttpResponse> reply = request_->Finish();
    if (reply.ok() && reply->ok()) return absl::OkStatus();
    return Failure("write", file_, reply.ok() ? ErrorOf(*reply) : reply.status());
  }

  WebHdfs& hdfs_;
  const Url file_;
  const Query query_;
  std::optional<StreamedRequest> request_;
};

absl::StatusOr<HttpResponse> WebHdfs::Call(const char* action, const char* method, const Url& url,
                                           Query query, const AtDataNode& at_data_node) {
  query["user.name"] = user_;
  for (int attempts = 1, pauses = 0;; ++attempts) {
    size_t node = active_;
    const std::string& name_node = name_nodes_[node];
    absl::StatusOr<HttpResponse> reply =
        Send({method, name_node + "/webhdfs/v1/" + EncodePath(url.path) + EncodeQuery(query)});
    // A data node is avoided only once, since it may be the only one.
    const bool has_avoided = query.erase("excludedatanodes") > 0;
    const bool is_redirected = reply.ok() && reply->status == 307;
    if (reply.ok() && reply->ok() && at_data_node) {
      return Failure(action, url,
                     absl::UnimplementedError("Gateways such as HttpFS are not supported"));
    }
    if (is_redirected) {
      HttpRequest next{method, reply->Header("location")};
      const std::string host = Url::Parse(next.url).authority;
      if (!has_avoided) query["excludedatanodes"] = host.substr(0, host.rfind(':'));
      reply = at_data_node ? at_data_node(std::move(next)) : Send(next);
    }
    if (reply.ok() && reply->ok()) return reply;
    const absl::Status status = reply.ok() ? ErrorOf(*reply) : reply.status();
    if (!absl::IsUnavailable(status) && !(has_avoided && absl::IsUnknown(status))) {
      return Failure(action, url, status);
    }
    if (!is_redirected) {
      active_.compare_exchange_strong(node, (node + 1) % name_nodes_.size());
      if (attempts % name_nodes_.size() != 0) continue;
    }
    if (pauses == kMostPauses) {
      return Failure(
          action, url,
          absl::UnavailableError(absl::StrFormat("%s (%s at %s)", status.message(),
                                                 Plural(attempts, "attempt"), name_node)));
    }
    absl::SleepFor(DelayBeforeRetry(pauses++));
  }
}

absl::StatusOr<HdfsStatus> WebHdfs::Inspect(const Url& url) {
  MS_ASSIGN_OR_RETURN(const HttpResponse reply,
                      Call("inspect", "GET", url, {{"op", "GETFILESTATUS"}}));
  return Parsed(url, reply, [](const Json& json) { return StatusOf(json.at("FileStatus")); });
}

absl::StatusOr<std::vector<HdfsStatus>> WebHdfs::List(const Url& folder) {
  std::vector<HdfsStatus> entries;
  const auto add_page = [&](const Json& json) {
    const Json& listing = json.at("DirectoryListing");
    const Json& page = listing.at("partialListing").at("FileStatuses").at("FileStatus");
    for (const Json& entry : page) entries.push_back(StatusOf(entry));
    return listing.at("remainingEntries") > 0 && !page.empty();
  };
  Query query = {{"op", "LISTSTATUS_BATCH"}};
  for (bool has_more = true; has_more;) {
    if (!entries.empty()) query["startafter"] = entries.back().name;
    MS_ASSIGN_OR_RETURN(const HttpResponse reply, Call("list", "GET", folder, query));
    MS_ASSIGN_OR_RETURN(has_more, Parsed(folder, reply, add_page));
  }
  // A file is listed as itself, with no name.
  if (entries.size() == 1 && entries[0].name.empty()) return NoSuchPath(folder);
  return entries;
}

// Name nodes before Hadoop 3.4 lack GETFILEBLOCKLOCATIONS, and all have this one.
absl::StatusOr<std::vector<StoredBlock>> WebHdfs::Blocks(const Url& file) {
  MS_ASSIGN_OR_RETURN(const HttpResponse reply,
                      Call("locate", "GET", file, {{"op", "GET_BLOCK_LOCATIONS"}}));
  return Parsed(file, reply, [](const Json& json) {
    std::vector<StoredBlock> blocks;
    for (const Json& block : json.at("LocatedBlocks").at("locatedBlocks")) {
      StoredBlock& added = blocks.emplace_back();
      added.range = {block.at("startOffset"), block.at("block").at("numBytes")};
      for (const Json& node : block.at("locations")) {
        added.hosts.push_back(node.at("ipAddr"));
        if (node.at("hostName") != node.at("ipAddr")) added.hosts.push_back(node.at("hostName"));
      }
    }
    return blocks;
  });
}

absl::Status WebHdfs::Read(const Url& file, uint64_t offset, std::span<char> buffer) {
  const Query query = {{"op", "OPEN"},
                       {"offset", std::to_string(offset)},
                       {"length", std::to_string(buffer.size())},
                       {"buffersize", "131072"}};
  const AtDataNode fill = [&](HttpRequest request) {
    request.destination = buffer;
    return Send(request);
  };
  MS_ASSIGN_OR_RETURN(const HttpResponse reply, Call("read", "GET", file, query, fill));
  return CheckFilled(file, reply.filled, buffer.size());
}

absl::Status WebHdfs::MakeFolder(const Url& url) {
  return Call("create the folder", "PUT", url, {{"op", "MKDIRS"}}).status();
}

absl::Status WebHdfs::Remove(const Url& url) {
  return Call("remove", "DELETE", url, {{"op", "DELETE"}, {"recursive", "true"}}).status();
}

// Without options, a rename onto a folder would move into it.
absl::Status WebHdfs::Rename(const Url& from, const Url& to, bool replaces) {
  MS_ASSIGN_OR_RETURN(const HdfsStatus source, Inspect(from));
  const Query query = {{"op", "RENAME"},
                       {"destination", "/" + to.path},
                       {"renameoptions", replaces ? "OVERWRITE" : "NONE"}};
  absl::Status status = Call("rename", "PUT", from, query).status();
  if (!absl::IsNotFound(status)) return status;
  // It may have been sent twice, because its reply was lost.
  const absl::StatusOr<HdfsStatus> there = Inspect(to);
  return there.ok() && there->file_id == source.file_id ? absl::OkStatus() : status;
}

absl::Status WebHdfs::Write(const Url& file, std::string_view bytes) {
  const AtDataNode send = [&](HttpRequest request) {
    request.body = bytes;
    return Send(request);
  };
  return Call("write", "PUT", file,
              CreateQuery(/*replaces=*/true, Durability::kSynced, /*makes_folders=*/true), send)
      .status();
}

std::unique_ptr<Upload> WebHdfs::Create(const Url& file, Durability durability,
                                        bool makes_folders) {
  return std::make_unique<StreamedUpload>(
      *this, file, CreateQuery(/*replaces=*/false, durability, makes_folders));
}

}  // namespace minispark::remote
