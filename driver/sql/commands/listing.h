#pragma once

#include "driver/sql/plan.h"

namespace minispark::sql {

// The rows of a statement's result.
class Listing {
 public:
  Listing(std::initializer_list<const char*> text_columns) {
    for (const char* name : text_columns) AddColumn(name, TypeId::kString);
  }

  void AddColumn(const char* name, TypeId type) { columns_.push_back(Attribute::New(name, type)); }
  // Further columns are NULL.
  std::vector<Value>& Add(const std::vector<std::string>& texts) {
    std::vector<Value>& row = values_.rows.emplace_back(columns_.size());
    for (size_t place = 0; place < texts.size(); ++place) row[place] = Value::Bytes(texts[place]);
    return row;
  }
  PlanPtr Finish() { return MakePlan(std::move(values_), {}, columns_); }

 private:
  Attributes columns_;
  node::Values values_;
};

}  // namespace minispark::sql
