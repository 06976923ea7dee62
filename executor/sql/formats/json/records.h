#pragma once

#include "executor/sql/formats/json/document.h"
#include "executor/sql/formats/text_input.h"

namespace minispark::sql {

// The records in a piece of a JSON file: the objects at its top, or in arrays at its top. Each line
// stands alone, unless `multiLine` is set or the first record spans lines.
class JsonRecords {
 public:
  JsonRecords(const Options& options, const FileInfo& file, uint64_t begin, uint64_t end);

  bool is_by_line() const { return is_by_line_; }
  const TextInput& input() const { return input_; }

  // The rest is valid until the next call.
  bool Next();
  std::string_view text() const { return text_; }
  // Null if the record is malformed.
  const JsonNode* object() const { return object_; }
  std::string error() const;

 private:
  // Without blanks at its ends, and without the comments at its start.
  std::string_view PastComments(std::string_view text) const;
  bool StartsWithLongRecord();
  bool NextOfLine();
  bool NextOfStream();
  void Accept(const JsonNode* node);

  TextInput input_;
  JsonParser parser_;
  const std::string separator_;
  const bool has_comments_;
  bool is_by_line_ = true;
  // What is left of the line's array.
  const JsonNode* next_element_ = nullptr;
  const JsonNode* elements_end_ = nullptr;
  bool is_in_array_ = false;

  std::string_view text_;
  const JsonNode* object_ = nullptr;
  const char* fault_ = nullptr;
};

}  // namespace minispark::sql
