#include "driver/sql/delta/file_facts.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/partition_path.h"
#include "executor/sql/functions/utf8.h"
#include "executor/sql/functions/valid_utf8.h"

namespace minispark::sql::delta {
namespace {

constexpr int kKeptChars = 32;
constexpr int64_t kMicrosPerMilli = 1000;
// Some writers round a decimal to a double, which surely keeps this many units.
constexpr int64_t kMostExactDecimal = 100'000'000'000'000;
// The years 1 to 9999, which every reader can parse.
constexpr int64_t kFirstDay = -719'162;
constexpr int64_t kLastDay = 2'932'896;

bool IsTimestamp(const Type& type) {
  return type.is(TypeId::kTimestamp) || type.is(TypeId::kTimestampNtz);
}

// delta-rs spells each byte of a binary partition value out, as "\u00FF". Spark does not.
std::string BytesOfPartition(const std::string& text) {
  constexpr std::string_view kStart = "\\u00";
  constexpr size_t kWidth = kStart.size() + 2;
  std::string bytes;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(kWidth)) {
    uint8_t byte = 0;
    if (rest.size() < kWidth || !rest.starts_with(kStart) ||
        std::from_chars(&rest[kStart.size()], rest.data() + kWidth, byte, 16).ptr !=
            rest.data() + kWidth) {
      return text;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// As a JSON string. Empty if there is no such bound.
std::string TextBound(std::string_view text, bool is_most) {
  constexpr std::string_view kGreatestChar = "\U0010FFFF";
  std::string kept(FirstChars(text, kKeptChars));
  if (is_most && kept.size() < text.size()) {
    if (text.substr(kept.size()) >= kGreatestChar) return "";
    kept += kGreatestChar;
  }
  std::string json;
  if (IsValidUtf8(kept)) PrintJsonString(kept, json);
  return json;
}

std::string TimeBound(int64_t micros, bool is_most, bool has_zone) {
  static const DatetimePattern kPattern("yyyy-MM-dd'T'HH:mm:ss.SSS");
  if (micros < kFirstDay * kMicrosPerDay || micros >= kLastDay * kMicrosPerDay) return "";
  std::string json = "\"";
  kPattern.Print(micros + (is_most ? kMicrosPerMilli - 1 : 0), TimeZone(), json);
  return json + (has_zone ? "Z\"" : "\"");
}

std::string BoundJson(const Value& value, const Type& type, bool is_most) {
  std::string json;
  if (value.is_null()) return json;
  const auto number = static_cast<int64_t>(value.integer());
  if (type.is(TypeId::kString)) return TextBound(value.bytes(), is_most);
  if (IsTimestamp(type)) return TimeBound(number, is_most, type.is(TypeId::kTimestamp));
  if (type.is(TypeId::kDate) && number >= kFirstDay && number <= kLastDay) {
    PrintDate(static_cast<int32_t>(number), json);
    return "\"" + json + "\"";
  }
  if (type.is_integral()) PrintInteger(value.integer(), json);
  if (type.is(TypeId::kDecimal)) PrintDecimal(value.integer(), type.scale(), json);
  if (type.is_floating() && std::isfinite(value.real())) PrintDouble(value.real(), json);
  return json;
}

std::string StatisticsOf(const StagedFile& file, const Schema& stored) {
  JsonObject least;
  JsonObject most;
  JsonObject nulls;
  for (size_t place = 0; place < file.ranges.size(); ++place) {
    const auto& [name, type, nullable, metadata] = stored[place];
    const ColumnRange& range = file.ranges[place];
    if (type.is_nested()) continue;
    nulls.Number(name, range.nulls);
    // Readers differ on whether NaN is within the bounds, and some take one bound for both.
    const std::string low = BoundJson(range.least, type, /*is_most=*/false);
    const std::string high = BoundJson(range.most, type, /*is_most=*/true);
    if (range.has_nan || low.empty() || high.empty()) continue;
    least.Json(name, low);
    most.Json(name, high);
  }
  return JsonObject()
      .Number("numRecords", file.rows)
      .Object("minValues", least)
      .Object("maxValues", most)
      .Object("nullCount", nulls)
      .Finish();
}

std::optional<int64_t> IntegerOf(const JsonNode* node) {
  return node == nullptr ? std::nullopt : ParseInteger(node->text);
}

}  // namespace

FactReader::FactReader(const Options& options) : format_(PartitionValueFormat(options)) {}

Value FactReader::Parse(std::string_view text, const Type& type) const {
  VectorBuilder value(type);
  return format_.Parse(text, value) ? value.Finish().ValueAt(0) : Value();
}

std::vector<Value> FactReader::PartitionValuesOf(const DataFile& file,
                                                 const Schema& columns) const {
  std::vector<Value> values;
  for (const Field& column : columns) {
    const auto found = std::ranges::find_if(file.partition_values, [&](const auto& entry) {
      return absl::EqualsIgnoreCase(entry.first, column.name);
    });
    Value& value = values.emplace_back();
    if (found == file.partition_values.end() || found->second.empty()) continue;
    const std::string& text = found->second;
    value = Parse(column.type.is(TypeId::kBinary) ? BytesOfPartition(text) : text, column.type);
    if (!value.is_null()) continue;
    throw SqlError("DELTA_FAILED_CAST_PARTITION_VALUE",
                   "The log gives " + file.uri + " the value '" + text + "' for `" + column.name +
                       "`, which is of type " + column.type.ToString() + ".");
  }
  return values;
}

void FactReader::Load(const DataFile& file) { statistics_ = parser_.Parse(file.statistics); }

std::optional<int64_t> FactReader::Rows() const {
  return IntegerOf(MemberOf(statistics_, "numRecords"));
}

Value FactReader::BoundOf(const char* kind, const Field& column) const {
  const JsonNode* node = MemberOf(MemberOf(statistics_, kind), column.name);
  const Type& type = column.type;
  if (node == nullptr || node->kind >= JsonNode::Kind::kArray || type.is(TypeId::kBinary))
    return {};
  Value bound = Parse(node->text, type);
  const bool is_unsure = (type.is_floating() && std::isnan(bound.real())) ||
                         (type.is(TypeId::kDecimal) && (bound.integer() > kMostExactDecimal ||
                                                        bound.integer() < -kMostExactDecimal));
  return is_unsure ? Value() : bound;
}

ValueBounds FactReader::BoundsOf(const Field& column) const {
  if (column.type.layout() > Layout::kText || column.type.is(TypeId::kVariant)) return {};
  ValueBounds bounds{BoundOf("minValues", column), BoundOf("maxValues", column)};
  if (const auto nulls = IntegerOf(MemberOf(MemberOf(statistics_, "nullCount"), column.name))) {
    bounds.may_have_nulls = *nulls != 0;
    bounds.may_have_values = nulls != Rows();
  }
  if (bounds.least.is_null() || bounds.most.is_null()) return bounds;
  if (IsTimestamp(column.type)) {
    bounds.least = Value::Integer(bounds.least.integer() - kMicrosPerMilli);
    bounds.most = Value::Integer(bounds.most.integer() + kMicrosPerMilli);
  } else if (column.type.is(TypeId::kString)) {
    // It may be just the start of the greatest. Old writers mark that with a character that others
    // are greater than.
    constexpr std::string_view kMark = "\uFFFD";
    std::string start = bounds.most.bytes();
    if (start.ends_with(kMark)) start.resize(start.size() - kMark.size());
    bounds.most = Value::Bytes(start + '\xFF');
  }
  return bounds;
}

FilePtr DescribeFile(const StagedFile& file, const WriteSpec& spec) {
  const std::string path = file.folder + file.final_name;
  DataFile added{.uri = EscapeForUri(path),
                 .key = path,
                 .size = file.bytes,
                 .time = NowInMillis(),
                 .statistics = StatisticsOf(file, spec.StoredSchema())};
  const std::vector<PartitionFolder> folders = ParsePartitionPath(file.folder);
  for (size_t level = 0; level < folders.size(); ++level) {
    const Field& column = spec.schema[spec.partition_columns[level]];
    std::string text = folders[level].value.value_or("");
    if (!IsValidUtf8(text) || (column.type.is(TypeId::kBinary) && BytesOfPartition(text) != text)) {
      throw SqlError("INVALID_PARTITION_VALUE", "The log cannot hold a value of the partition " +
                                                    ("column `" + column.name) +
                                                    "` that is not plain UTF-8.");
    }
    if (column.type.is(TypeId::kTimestamp) && !text.empty()) {
      text[text.find(' ')] = 'T';
      text += 'Z';
    }
    added.partition_values[column.name] = std::move(text);
  }
  return std::make_shared<DataFile>(std::move(added));
}

}  // namespace minispark::sql::delta
