#include "common/storage/remote/http.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <curl/curl.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "common/host.h"
#include "common/ids.h"

namespace minispark::remote {
namespace {

// The certificates that servers are checked against: those in SSL_CERT_FILE, else the system's.
std::string TrustedCertificates() {
  static const auto* const kPath = [] {
    const char* of_system = curl_version_info(CURLVERSION_NOW)->cainfo;
    return new std::string(GetEnv("SSL_CERT_FILE").value_or(of_system != nullptr ? of_system : ""));
  }();
  return *kPath;
}

constexpr int64_t kConnectMillis = 10'000;
constexpr int64_t kBufferBytes = 256 << 10;

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string Encode(const std::string& text) {
  return CurlText(curl_easy_escape(nullptr, text.c_str(), text.size()), curl_free).get();
}

bool HasBody(const HttpRequest& request) {
  return request.method == "PUT" || request.method == "POST";
}

// A handle keeps its connections.
class HandlePool {
 public:
  static HandlePool& Get() {
    static auto* pool = new HandlePool;
    return *pool;
  }

  CURL* Take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return curl_easy_init();
    CURL* handle = idle_.back();
    idle_.pop_back();
    return handle;
  }

  void Give(CURL* handle) {
    constexpr size_t kMostIdle = 32;
    curl_easy_reset(handle);
    const std::lock_guard lock(mutex_);
    idle_.size() < kMostIdle ? idle_.push_back(handle) : curl_easy_cleanup(handle);
  }

 private:
  HandlePool() { curl_global_init(CURL_GLOBAL_DEFAULT); }

  std::mutex mutex_;
  std::vector<CURL*> idle_;
};

// One request and its reply, but for the sending of a body. `request` must outlive it.
class Transfer {
 public:
  explicit Transfer(const HttpRequest& request) : request_(request) {
    Set(CURLOPT_URL, request.url.c_str());
    Set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    Set(CURLOPT_NOBODY, int64_t{request.method == "HEAD"});
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    Set(CURLOPT_PROXY, "");
    Set(CURLOPT_NOSIGNAL, int64_t{1});
    Set(CURLOPT_CONNECTTIMEOUT_MS, kConnectMillis);
    Set(CURLOPT_BUFFERSIZE, kBufferBytes);
    Set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
    Set(CURLOPT_CAINFO, TrustedCertificates().c_str());
    Set(CURLOPT_ERRORBUFFER, error_);
    Set(CURLOPT_WRITEFUNCTION, &Transfer::Receive);
    Set(CURLOPT_WRITEDATA, this);
    Set(CURLOPT_PREREQFUNCTION, &Transfer::CountSending);
    Set(CURLOPT_PREREQDATA, this);
    if (HasBody(request))
      headers_ = curl_slist_append(headers_, "Content-Type: application/octet-stream");
    for (const std::string& header : request.headers) {
      headers_ = curl_slist_append(headers_, header.c_str());
    }
    Set(CURLOPT_HTTPHEADER, headers_);
    if (request.signer.access_key.empty()) return;
    Set(CURLOPT_AWS_SIGV4, absl::StrCat("aws:amz:", request.signer.region, ":s3").c_str());
    Set(CURLOPT_USERNAME, request.signer.access_key.c_str());
    Set(CURLOPT_PASSWORD, request.signer.secret_key.c_str());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    HandlePool::Get().Give(handle_);
    curl_slist_free_all(headers_);
  }

  template <class Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(handle_, option, value);
  }
  CURL* handle() const { return handle_; }

  absl::StatusOr<HttpResponse> Outcome(CURLcode code) {
    if (code != CURLE_OK) {
      // Another attempt would meet the same certificate or URL.
      const bool lasts = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_URL_MALFORMAT ||
                         code == CURLE_SSL_CACERT_BADFILE || code == CURLE_UNSUPPORTED_PROTOCOL;
      return absl::Status(lasts ? absl::StatusCode::kUnknown : absl::StatusCode::kUnavailable,
                          *error_ != '\0' ? error_ : curl_easy_strerror(code));
    }
    response_.status = StatusCode();
    response_.is_repeated = sendings_ > 1;
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(handle_, CURLH_HEADER, -1, header)) != nullptr;) {
      response_.headers[absl::AsciiStrToLower(header->name)] = header->value;
    }
    return std::move(response_);
  }

 private:
  int StatusCode() const {
    int64_t status = 0;
    curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
    return static_cast<int>(status);
  }

  static int CountSending(void* transfer, char* /*peer*/, char* /*own*/, int /*peer_port*/,
                          int /*own_port*/) {
    ++static_cast<Transfer*>(transfer)->sendings_;
    return CURL_PREREQFUNC_OK;
  }

  static size_t Receive(char* bytes, size_t /*one*/, size_t size, void* transfer) {
    auto& self = *static_cast<Transfer*>(transfer);
    const std::span<char> destination = self.request_.destination;
    if (destination.empty() || self.StatusCode() / 100 != 2) {
      self.response_.body.append(bytes, size);
      return size;
    }
    if (size > destination.size() - self.response_.filled) return 0;
    std::copy_n(bytes, size, destination.data() + self.response_.filled);
    self.response_.filled += size;
    return size;
  }

  const HttpRequest& request_;
  CURL* const handle_ = HandlePool::Get().Take();
  curl_slist* headers_ = nullptr;
  char error_[CURL_ERROR_SIZE] = {};
  HttpResponse response_;
  int sendings_ = 0;
};

}  // namespace

std::string EncodePath(std::string_view path) {
  return absl::StrReplaceAll(Encode(std::string(path)), {{"%2F", "/"}});
}

std::string EncodeQuery(const Query& query) {
  std::string encoded;
  for (const auto& [name, value] : query) {
    absl::StrAppend(&encoded, encoded.empty() ? "?" : "&", name, "=", Encode(value));
  }
  return encoded;
}

std::string DecodeQueryValue(std::string text) {
  std::ranges::replace(text, '+', ' ');
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, text.c_str(), 0, &size), curl_free);
  return {decoded.get(), static_cast<size_t>(size)};
}

absl::Duration DelayBeforeRetry(int retries) {
  const int64_t most = std::min(int64_t{100} << std::min(retries, 10), int64_t{10'000});
  return absl::Milliseconds(most / 2 + static_cast<int64_t>(RandomId() % (most / 2)));
}

std::string HttpResponse::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

absl::StatusOr<HttpResponse> Send(const HttpRequest& request) {
  Transfer transfer(request);
  transfer.Set(CURLOPT_LOW_SPEED_LIMIT, int64_t{1});
  transfer.Set(CURLOPT_LOW_SPEED_TIME,
               absl::ToInt64Seconds(absl::Ceil(request.patience, absl::Seconds(1))));
  if (HasBody(request)) {
    transfer.Set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    transfer.Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  return transfer.Outcome(curl_easy_perform(transfer.handle()));
}

struct StreamedRequest::State {
  explicit State(HttpRequest given) : request(std::move(given)), transfer(request) {}

  static size_t Give(char* buffer, size_t /*one*/, size_t room, void* state) {
    auto& self = *static_cast<State*>(state);
    if (self.unsent.empty()) return self.is_whole ? 0 : CURL_READFUNC_PAUSE;
    const size_t size = self.unsent.copy(buffer, room);
    self.unsent.remove_prefix(size);
    self.moved_at = absl::Now();
    return size;
  }

  // Until the request ends, or needs more of the body. libcurl's own limit on a standstill would
  // count the time between writes.
  void Run() {
    constexpr int kPollMillis = 100;
    moved_at = absl::Now();
    if (!ended) curl_easy_pause(transfer.handle(), CURLPAUSE_CONT);
    while (!ended) {
      int count = 0;
      curl_multi_perform(multi, &count);
      if (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
        ended = message->data.result;
      } else if (unsent.empty() && !is_whole) {
        return;
      } else if (absl::Now() - moved_at > request.patience) {
        ended = CURLE_OPERATION_TIMEDOUT;
      } else {
        curl_multi_poll(multi, nullptr, 0, kPollMillis, nullptr);
      }
    }
  }

  const HttpRequest request;
  Transfer transfer;
  CURLM* const multi = curl_multi_init();
  std::string_view unsent;
  bool is_whole = false;
  absl::Time moved_at;
  std::optional<CURLcode> ended;
};

StreamedRequest::StreamedRequest(HttpRequest request)
    : state_(std::make_unique<State>(std::move(request))) {
  state_->transfer.Set(CURLOPT_UPLOAD, int64_t{1});
  state_->transfer.Set(CURLOPT_READFUNCTION, &State::Give);
  state_->transfer.Set(CURLOPT_READDATA, state_.get());
  curl_multi_add_handle(state_->multi, state_->transfer.handle());
}

StreamedRequest::~StreamedRequest() {
  curl_multi_remove_handle(state_->multi, state_->transfer.handle());
  curl_multi_cleanup(state_->multi);
}

bool StreamedRequest::Write(std::string_view bytes) {
  state_->unsent = bytes;
  state_->Run();
  state_->unsent = {};
  return !state_->ended;
}

absl::StatusOr<HttpResponse> StreamedRequest::Finish() {
  const bool ended_early = state_->ended.has_value();
  state_->is_whole = true;
  state_->Run();
  absl::StatusOr<HttpResponse> response = state_->transfer.Outcome(*state_->ended);
  if (ended_early && response.ok() && response->ok()) {
    return absl::UnavailableError("The server replied before it had the whole file");
  }
  return response;
}

}  // namespace minispark::remote
