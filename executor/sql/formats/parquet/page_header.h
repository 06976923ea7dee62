#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace minispark::sql {

// The numbers are those of Parquet's Thrift definitions.
struct PageHeader {
  enum Kind { kData = 0, kDictionary = 2, kDataV2 = 3 };
  enum Encoding { kPlain = 0, kPlainDictionary = 2, kRle = 3, kBitPacked = 4, kRleDictionary = 8 };

  // Gives nothing if `bytes` end first. Throws DamagedData.
  static std::optional<PageHeader> Parse(std::string_view bytes);

  bool is_data() const { return kind == kData || kind == kDataV2; }
  bool has_codes() const { return encoding == kPlainDictionary || encoding == kRleDictionary; }

  int header_bytes = 0;
  int kind = -1;
  int stored_bytes = -1;
  int uncompressed_bytes = -1;
  std::optional<uint32_t> checksum;
  // With the NULLs and the empty lists.
  int values = 0;
  int encoding = kPlain;
  int definition_encoding = kRle;
  int repetition_encoding = kRle;
  // In version 2, the levels come first and are never compressed.
  int repetition_bytes = 0;
  int definition_bytes = 0;
  bool is_compressed = true;
};

}  // namespace minispark::sql
