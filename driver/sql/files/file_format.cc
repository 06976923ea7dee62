#include "driver/sql/files/file_format.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/sql/files/files.h"
#include "executor/sql/formats/binary_files.h"
#include "executor/sql/formats/conform.h"

namespace minispark::sql {
namespace {

// A task costs about as much as reading this does.
constexpr int64_t kSmallestSplit = 512 << 10;
// From this size on, more tasks than cores even out their speeds.
constexpr int64_t kLargeSplit = 16 << 20;
constexpr int64_t kMostWavesForBalance = 4;
constexpr int64_t kSmallestSlice = 4 << 20;

// Cuts the units that are the work of several cores.
std::vector<ScanUnit> Sliced(const std::vector<ScanUnit>& units, int64_t cost_per_core) {
  std::vector<ScanUnit> slices;
  for (const auto& [piece, cost, is_divisible] : units) {
    const Int128 size = piece.end - piece.begin;
    const Int128 wanted =
        std::min((cost + cost_per_core / 2) / (cost_per_core + 1), cost / kSmallestSlice);
    const int64_t count = is_divisible ? std::max<int64_t>(1, std::min(wanted, size)) : 1;
    const auto start = [&, begin = piece.begin](int64_t slice) {
      return begin + static_cast<uint64_t>(size * slice / count);
    };
    for (int64_t i = 0; i < count; ++i) {
      slices.push_back({{piece.file, start(i), start(i + 1)}, cost / count});
    }
  }
  return slices;
}

bool CanHold(Format format, const Type& type, bool for_writing) {
  if (format == Format::kText) return type.is(TypeId::kString);
  if (type.is(TypeId::kCalendarInterval)) return false;
  if (type.is(TypeId::kVariant)) return format == Format::kJson || format == Format::kParquet;
  if (type.is(TypeId::kNull) && format == Format::kOrc) return false;
  if (format == Format::kCsv) return !type.is_nested() && !(for_writing && type.is(TypeId::kNull));
  if (format == Format::kParquet && type.is(TypeId::kStruct) && type.children().empty())
    return false;
  return !type.is_nested() || std::ranges::all_of(type.children(), [&](const Field& child) {
    return CanHold(format, child.type, for_writing);
  });
}

Type MergeTypes(const Field& a, const Field& b, const std::string& path) {
  if (a.type == b.type || b.type.is(TypeId::kNull)) return a.type;
  if (a.type.is(TypeId::kNull)) return b.type;
  const auto child = [&](int i) {
    return MergeTypes(a.type.children()[i], b.type.children()[i], path);
  };
  if (a.type.id() == b.type.id()) {
    if (a.type.is(TypeId::kArray)) return Type::Array(child(0));
    if (a.type.is(TypeId::kMap)) return Type::Map(child(0), child(1));
    if (a.type.is(TypeId::kStruct)) {
      return Type::Struct(MergeFields(a.type.children(), b.type.children(), path));
    }
    if (a.type.is(TypeId::kDecimal) && a.type.scale() == b.type.scale()) {
      return a.type.precision() > b.type.precision() ? a.type : b.type;
    }
  }
  throw SqlError("CANNOT_MERGE_SCHEMAS", "`" + b.name + "` is " + b.type.ToString() + " in " +
                                             path + ", but " + a.type.ToString() +
                                             " in the files before it. Give a schema.");
}

std::optional<Format> FindFormat(const std::string& name) {
  const auto* found = std::ranges::find(kFormatNames, absl::AsciiStrToLower(name));
  if (found == kFormatNames.end()) return std::nullopt;
  return static_cast<Format>(found - kFormatNames.begin());
}

}  // namespace

// A file that is gone is for the scan to report.
int64_t FileFormat::ModifiedAt(const FileInfo& file) const {
  return ValueOrThrow(FileSystem::For(file.path))->ModifiedAt(file).value_or(0);
}

bool IsFileFormat(const std::string& name) { return FindFormat(name) || IsBinaryFormat(name); }

Format ParseFormat(const std::string& name) {
  if (const std::optional<Format> format = FindFormat(name)) return *format;
  if (IsBinaryFormat(name)) ThrowUnsupported("writing the format binaryFile");
  throw SqlError(
      "DATA_SOURCE_NOT_FOUND",
      "There is no format '" + name + "'. Use parquet, delta, orc, csv, json, xml or text.");
}

Schema MergeFields(Schema fields, const Schema& more, const std::string& path) {
  for (const Field& field : more) {
    if (const std::optional<int> known = FindField(fields, field.name)) {
      fields[*known].type = MergeTypes(fields[*known], field, path);
    } else {
      fields.push_back(field);
    }
  }
  return fields;
}

void CheckColumns(Format format, const Schema& schema, bool for_writing) {
  std::set<std::string> names;
  for (const Field& field : schema) {
    if (!names.insert(absl::AsciiStrToLower(field.name)).second) {
      throw SqlError("COLUMN_ALREADY_EXISTS",
                     "Files cannot have two columns named `" + field.name + "`. Rename one.");
    }
    if (!CanHold(format, field.type, for_writing)) {
      throw SqlError("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                     std::string("The format ") + NameOf(format) + " cannot hold the column `" +
                         field.name + "` of type " + field.type.ToString() + ".");
    }
  }
  if (format == Format::kText && schema.size() > 1) {
    throw SqlError("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                   "A text file has one column, not " + std::to_string(schema.size()) + ".");
  }
}

std::vector<FileSplit> DealUnits(const std::vector<ScanUnit>& units, int cores, int64_t max_bytes) {
  int64_t total = 0;
  for (const ScanUnit& unit : units) total += unit.cost;
  const int64_t needed = total / max_bytes + 1;
  const int64_t waves = std::max((needed + cores - 1) / cores,
                                 std::min(total / cores / kLargeSplit, kMostWavesForBalance));
  const int64_t count = std::min(waves * cores, std::max(needed, total / kSmallestSplit));

  std::vector<FileSplit> splits(1);
  int64_t position = 0;
  int64_t last_share = 0;
  for (const ScanUnit& unit : Sliced(units, total / cores)) {
    const auto share = static_cast<int64_t>(Int128{position + unit.cost / 2} * count / (total + 1));
    if (std::exchange(last_share, share) != share && !splits.back().empty()) splits.emplace_back();
    FileSplit& split = splits.back();
    if (!split.empty() && split.back().file == unit.piece.file &&
        split.back().end == unit.piece.begin) {
      split.back().end = unit.piece.end;
    } else {
      split.push_back(unit.piece);
    }
    position += unit.cost;
  }
  return splits;
}

}  // namespace minispark::sql
