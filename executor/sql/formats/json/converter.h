#pragma once

#include <unordered_map>

#include "executor/sql/formats/csv/numbers.h"
#include "executor/sql/formats/json/document.h"
#include "executor/sql/formats/value_format.h"
#include "executor/sql/functions/variant/builder.h"

namespace minispark::sql {

// Appends parsed JSON to vectors. A field that does not fit is NULL, and so is an array or a map
// with such an item.
class JsonConverter {
 public:
  // `respells_numbers` is as for `PrintJson`, for what is read as a string.
  explicit JsonConverter(const Options& options, bool respells_numbers = false);

  // Both must outlive this.
  void AddColumn(const Field& field, VectorBuilder& builder) { row_.AddChild(field, builder); }
  // Appends the object's members to the columns. Without an object, it appends NULLs.
  void AppendRow(const JsonNode* object) { AppendFields(object, row_); }
  // Appends to the only column. A lone object counts as an array of one, if that is wanted.
  void AppendWhole(const JsonNode& node);

  // About the first value since the last call that did not fit. Empty if all did.
  std::string TakeMisfit() { return std::exchange(misfit_, {}); }

 private:
  // Where the values at one place in the records go.
  struct Target {
    void AddChild(const Field& field, VectorBuilder& child_builder);

    std::string_view name;
    VectorBuilder* builder = nullptr;
    std::vector<Target> children;
    std::unordered_map<std::string_view, size_t> places;
    // While its parent's object is read.
    const JsonNode* value = nullptr;
  };

  void AppendFields(const JsonNode* object, Target& target);
  // False if it had to append NULL instead.
  bool Append(const JsonNode* node, Target& target);
  // These append nothing if they give false.
  bool AppendNested(const JsonNode& node, Target& target);
  bool AppendItems(const JsonNode* first, const JsonNode* end, Target& target);
  bool AppendScalar(const JsonNode& node, VectorBuilder& out);

  const ValueFormat format_;
  const DecimalMark mark_;
  const bool respells_numbers_;
  Target row_;
  VariantBuilder variants_;
  std::string misfit_;
  std::string scratch_;
};

}  // namespace minispark::sql
