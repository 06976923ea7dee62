#include "executor/sql/formats/json/records.h"

#include "executor/sql/formats/record_reader.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// The length of the value with which the text starts, judged by its brackets. 0 if it goes on.
size_t LengthOfValue(std::string_view text, bool has_comments) {
  int64_t depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '/' && has_comments) {
      i += std::max<size_t>(1, LengthOfComment(text.substr(i))) - 1;
    } else if (depth == 0 && i > 0 && (c == ',' || c == ']' || c == '\n')) {
      return i;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth <= 0) {
      return i + 1;
    }
  }
  return 0;
}

}  // namespace

JsonRecords::JsonRecords(const Options& options, const FileInfo& file, uint64_t begin, uint64_t end)
    : input_(file, options, begin, end),
      parser_(JsonDialect::Of(options)),
      separator_(options.Get("lineSep")),
      has_comments_(options.Flag("allowComments")) {
  // Only files of lines are cut into pieces.
  if (begin > 0 || end < file.size) return;
  is_by_line_ = !(options.Find("multiLine") ? options.Flag("multiLine") : StartsWithLongRecord());
}

std::string_view JsonRecords::PastComments(std::string_view text) const {
  for (text = TrimBlanks(text); has_comments_ && LengthOfComment(text) > 0;) {
    text = TrimBlanks(text.substr(LengthOfComment(text)));
  }
  return text;
}

bool JsonRecords::StartsWithLongRecord() {
  const std::string_view text = PastComments(input_.text());
  if (!separator_.empty() || (!text.starts_with('[') && !text.starts_with('{'))) return false;
  const size_t length = LengthOfValue(text, has_comments_);
  if (length > 0) {
    const std::string_view value = text.substr(0, length);
    return value.find_first_of("\r\n") != value.npos;
  }
  // Either it is very long, or a first line is cut off and whole records follow.
  const std::string_view rest = text.substr(std::min(text.size(), text.find('\n')));
  return text.starts_with('[') || (!rest.empty() && !rest.starts_with("\n{"));
}

void JsonRecords::Accept(const JsonNode* node) {
  const bool is_object = node != nullptr && node->kind == JsonNode::Kind::kObject;
  object_ = is_object ? node : nullptr;
  fault_ = node != nullptr && !is_object ? "A record must be an object." : nullptr;
}

bool JsonRecords::NextOfLine() {
  while (next_element_ == elements_end_) {
    const std::optional<std::string_view> line = input_.NextLine(separator_);
    if (!line) return false;
    if (PastComments(*line).empty()) continue;
    text_ = *line;
    const JsonNode* root = parser_.Parse(text_);
    if (root == nullptr || root->kind != JsonNode::Kind::kArray) {
      Accept(root);
      return true;
    }
    next_element_ = root->first_child();
    elements_end_ = root->next();
  }
  Accept(std::exchange(next_element_, next_element_->next()));
  return true;
}

bool JsonRecords::NextOfStream() {
  while (true) {
    const std::string_view rest = input_.text();
    const char first = rest.empty() ? '\0' : rest[0];
    const bool is_bracket = first == (is_in_array_ ? ']' : '[');
    if (is_bracket || first == ',' || kBlanks.find(first) != kBlanks.npos) {
      is_in_array_ = is_in_array_ != is_bracket;
      input_.Consume(1);
      continue;
    }
    if (const size_t comment = has_comments_ ? LengthOfComment(rest) : 0; comment > 0) {
      comment < rest.size() || input_.is_last() ? input_.Consume(comment) : input_.ReadMore();
      continue;
    }
    const size_t length = LengthOfValue(rest, has_comments_);
    if (length == 0 && !input_.is_last()) {
      input_.ReadMore();
      continue;
    }
    if (rest.empty() && !is_in_array_) return false;
    text_ = length > 0 ? rest.substr(0, length) : rest;
    input_.Consume(text_.size());
    Accept(parser_.Parse(text_));
    if (length == 0 && std::exchange(is_in_array_, false))
      fault_ = "The file ends inside an array.";
    return true;
  }
}

bool JsonRecords::Next() { return is_by_line_ ? NextOfLine() : NextOfStream(); }

std::string JsonRecords::error() const {
  return "The record " + Excerpt(text_) + " is malformed. " +
         (fault_ != nullptr ? fault_ : parser_.error());
}

}  // namespace minispark::sql
