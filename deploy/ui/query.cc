#include "deploy/ui/query.h"

#include <absl/strings/numbers.h>

#include <limits>

#include "common/status.h"

namespace minispark::ui {

void RefuseIfError(const absl::Status& status) {
  if (status.ok()) return;
  throw HttpError(absl::IsNotFound(status)      ? 404
                  : absl::IsUnavailable(status) ? 502
                                                : 500,
                  MessageOf(status));
}

HttpResponse JsonReply(std::string json) {
  return {.content_type = "application/json", .body = std::move(json)};
}

std::string Query::Text(const std::string& name) const {
  const auto found = request_.params.find(name);
  return found == request_.params.end() ? "" : found->second;
}

std::optional<int64_t> Query::Number(const std::string& name) const {
  const std::string text = Text(name);
  if (text.empty()) return std::nullopt;
  int64_t number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= 0) return number;
  throw HttpError(400,
                  absl::StrFormat("'%s' must be a whole number from 0, not '%s'.", name, text));
}

std::optional<int> Query::Id(const std::string& name) const {
  const std::optional<int64_t> number = Number(name);
  if (number <= std::numeric_limits<int>::max()) return number;
  throw HttpError(400, absl::StrFormat("'%s' is too large.", name));
}

HttpResponse Query::Page(size_t count, const std::function<inspect::Record(size_t)>& record) const {
  const size_t begin = std::min<size_t>(Number("offset").value_or(0), count);
  const size_t end = begin + std::min<size_t>(Number("limit").value_or(count), count - begin);
  const bool reversed = descending();
  std::string json = "[";
  for (size_t i = begin; i < end; ++i) {
    if (i > begin) json += ',';
    json += JsonText(record(reversed ? count - 1 - i : i));
  }
  HttpResponse response = JsonReply(std::move(json += ']'));
  response.headers["X-Total-Count"] = std::to_string(count);
  return response;
}

}  // namespace minispark::ui
