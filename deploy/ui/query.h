#pragma once

#include <absl/status/status.h>

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "deploy/inspect/record.h"
#include "deploy/ui/http.h"

namespace minispark::ui {

// Ends a request with this HTTP status.
struct HttpError : std::runtime_error {
  HttpError(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

void RefuseIfError(const absl::Status& status);

HttpResponse JsonReply(std::string json);

// A request's parameters. One that is malformed throws HttpError.
class Query {
 public:
  explicit Query(const HttpRequest& request) : request_(request) {}

  // Empty if it is missing.
  std::string Text(const std::string& name) const;
  // Not negative.
  std::optional<int64_t> Number(const std::string& name) const;
  std::optional<int> Id(const std::string& name) const;
  bool descending() const { return Text("order") == "desc"; }

  // The part of a list that "offset", "limit" and "order" ask for, with the length of the whole in
  // the header X-Total-Count. Only that part's records are made.
  HttpResponse Page(size_t count, const std::function<inspect::Record(size_t)>& record) const;

 private:
  const HttpRequest& request_;
};

}  // namespace minispark::ui
