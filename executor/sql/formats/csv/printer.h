#pragma once

#include <span>

#include "executor/sql/formats/csv/tokenizer.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql {

// Appends records of CSV, without their line ends.
class CsvPrinter {
 public:
  // With `spells_bytes`, a binary value is written as `show` prints it.
  explicit CsvPrinter(const Options& options, bool spells_bytes = false);

  void PrintHeader(const Schema& schema, std::string& out) const;
  void PrintRow(std::span<const Vector> columns, int row, std::string& out);
  void PrintQuoted(std::string_view text, std::string& out) const;

 private:
  void Spell(const Vector& values, int row);
  void SpellItem(const Vector& values, int row, bool is_first);
  bool NeedsQuotes(std::string_view text) const;
  void PrintCell(std::string_view text, std::string& out) const;

  const ValueFormat format_;
  CsvDialect dialect_;
  const std::optional<std::string> null_value_;
  const std::string empty_value_;
  const bool quotes_all_;
  const bool quotes_quotes_;
  const bool spells_bytes_;
  std::string cell_;
};

}  // namespace minispark::sql
