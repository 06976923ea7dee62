#include "driver/sql/delta/features.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <functional>

#include "common/columnar/sql_error.h"
#include "driver/sql/files/file_format.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/parser/sql_text.h"
#include "driver/sql/plan.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql::delta {
namespace {

// From these versions on, a protocol lists its features.
constexpr int kListingReader = 3;
constexpr int kListingWriter = 7;

// Of some, only a table that makes no use of them can be read or written.
constexpr char kReaderFeatures[] =
    "columnMapping deletionVectors timestampNtz vacuumProtocolCheck variantType";
constexpr char kWriterFeatures[] =
    "appendOnly invariants checkConstraints changeDataFeed generatedColumns columnMapping "
    "identityColumns timestampNtz vacuumProtocolCheck";

// With the writer version that implies each.
constexpr std::pair<const char*, int> kLegacyFeatures[] = {
    {"appendOnly", 2},       {"invariants", 2},    {"checkConstraints", 3}, {"changeDataFeed", 4},
    {"generatedColumns", 4}, {"columnMapping", 5}, {"identityColumns", 6}};

constexpr char kAppendOnly[] = "delta.appendOnly";
constexpr char kCheckpointInterval[] = "delta.checkpointInterval";
constexpr char kRetention[] = "delta.deletedFileRetentionDuration";
constexpr char kMeasuredColumns[] = "delta.dataSkippingNumIndexedCols";
constexpr char kMappingMode[] = "delta.columnMapping.mode";
constexpr char kTimesInCommits[] = "delta.enableInCommitTimestamps";
constexpr std::string_view kConstraintPrefix = "delta.constraints.";

// A property that turns a feature on, unless it has this value.
struct Switch {
  const char* name;
  const char* off;
  const char* feature;
};
constexpr Switch kSwitches[] = {
    {kMappingMode, "none", "columnMapping"},
    {"delta.enableChangeDataFeed", "false", "changeDataFeed"},
    {"delta.enableDeletionVectors", "false", "deletionVectors"},
    {"delta.enableRowTracking", "false", "rowTracking"},
    {"delta.enableTypeWidening", "false", "typeWidening"},
    {kTimesInCommits, "false", "inCommitTimestamp"},
    {"delta.checkpointPolicy", "classic", "v2Checkpoint"},
    {"delta.checkpoint.writeStatsAsJson", "true", "delta.checkpoint.writeStatsAsJson=false"},
    {"delta.checkpoint.writeStatsAsStruct", "false", "delta.checkpoint.writeStatsAsStruct"},
};

std::optional<int64_t> ParseMillis(const std::string& text) try {
  const bool has_word = SameLetters(text.substr(0, 8), "interval");
  const ast::ExprPtr interval = ParseExpression((has_word ? "" : "interval ") + text);
  if (interval->kind != ast::Expr::Kind::kLiteral || !interval->type.is(TypeId::kDayTimeInterval)) {
    return std::nullopt;
  }
  return static_cast<int64_t>(interval->value.integer() / 1000);
} catch (const SqlError&) {
  return std::nullopt;
}

std::optional<int64_t> ParseCount(const std::string& text) { return ParseInteger(text); }

std::optional<int64_t> ParseFlag(const std::string& text) {
  return IsAmong(text, "true false") ? std::optional(SameLetters(text, "true")) : std::nullopt;
}

template <int kMost>
std::optional<int64_t> ParseUpTo(const std::string& text) {
  const std::optional<int64_t> count = ParseCount(text);
  return count <= kMost ? count : std::nullopt;
}

struct Knob {
  const char* name;
  std::optional<int64_t> (*parse)(const std::string&);
  int64_t least;
  int64_t fallback;
  const char* expected;
};
constexpr char kAnyDuration[] = "a duration such as 'interval 7 days'";
constexpr Knob kKnobs[] = {
    {kAppendOnly, ParseFlag, 0, 0, "true or false"},
    {kCheckpointInterval, ParseCount, 1, 10, "a positive number"},
    {kRetention, ParseMillis, 0, 7 * kMicrosPerDay / 1000, kAnyDuration},
    {kMeasuredColumns, ParseCount, -1, 32, "a number, or -1 for all"},
    // Spark's SHOW CREATE TABLE lists these two. Every new table has at least these versions.
    {"delta.minReaderVersion", ParseUpTo<1>, 1, 0, "1, which minispark raises as features need"},
    {"delta.minWriterVersion", ParseUpTo<2>, 1, 0, "2, which minispark raises as features need"},
    // These are for other writers. minispark keeps all of the log, and merges no files.
    {"delta.logRetentionDuration", ParseMillis, 0, 0, kAnyDuration},
    {"delta.enableExpiredLogCleanup", ParseFlag, 0, 0, "true or false"},
    {"delta.autoOptimize.optimizeWrite", ParseFlag, 0, 0, "true or false"},
    {"delta.autoOptimize.autoCompact", ParseFlag, 0, 0, "true or false"},
};

int64_t ValueOf(const Knob& knob, const std::string& text) {
  const std::optional<int64_t> value = knob.parse(text);
  if (value && *value >= knob.least) return *value;
  throw SqlError("DELTA_VIOLATE_TABLE_PROPERTY_VALIDATION_FAILED",
                 absl::StrFormat("%s must be %s, not '%s'.", knob.name, knob.expected, text));
}

std::string TextOf(const Metadata& metadata, const char* name, const char* otherwise) {
  const auto found = metadata.properties.find(name);
  return found == metadata.properties.end() ? otherwise : Lower(found->second);
}

int64_t NumberOf(const Metadata& metadata, std::string_view name) {
  const Knob& knob = *std::ranges::find(kKnobs, name, &Knob::name);
  const auto found = metadata.properties.find(knob.name);
  return found == metadata.properties.end() ? knob.fallback : ValueOf(knob, found->second);
}

// A member of the field's metadata, or nothing.
std::string NoteOf(const Field& field, std::string_view key) {
  JsonParser parser({});
  const JsonNode* note = MemberOf(parser.Parse(field.metadata), key);
  return note == nullptr ? "" : std::string(note->text);
}

bool AnyField(const Schema& fields, const std::function<bool(const Field&)>& test) {
  return std::ranges::any_of(fields, [&](const Field& field) {
    return test(field) || AnyField(field.type.children(), test);
  });
}

bool HasNote(const Schema& fields, std::string_view key) {
  return AnyField(fields, [&](const Field& field) { return !NoteOf(field, key).empty(); });
}

Schema ChangeFields(Schema fields, const std::function<void(Field&)>& change) {
  for (Field& field : fields) {
    change(field);
    if (!field.type.is_nested()) continue;
    field.type = WithChildren(field.type, ChangeFields(field.type.children(), change));
  }
  return fields;
}

std::string MappingMode(const Snapshot& table) {
  const bool may_map = table.protocol.reader_version == 2 ||
                       table.protocol.reader_features.contains("columnMapping");
  return may_map ? TextOf(table.metadata, kMappingMode, "none") : "none";
}

void CheckVersion(const Snapshot& table, const char* role, int64_t version, int most) {
  if (version >= 1 && version <= most) return;
  throw SqlError(
      "DELTA_INVALID_PROTOCOL_VERSION",
      absl::StrFormat("%s needs %s version %d of Delta's protocol. minispark has 1 to %d.",
                      table.root, role, version, most));
}

// Adds what the field's declaration demands of `value`, and of all within it. `within` turns a
// condition on the value into one on the row.
using Quantifier = std::function<std::string(const std::string&)>;
void AddConstraints(const Field& field, const std::string& value, const std::string& name,
                    const Quantifier& within, std::vector<Constraint>& all) {
  if (!field.nullable) {
    all.push_back({within(value + " IS NOT NULL"),
                   "[DELTA_NOT_NULL_CONSTRAINT_VIOLATED] `" + name + "` cannot be NULL."});
  }
  if (const std::string invariant = NoteOf(field, "delta.invariants"); !invariant.empty()) {
    JsonParser parser({});
    const JsonNode* sql = MemberOf(MemberOf(parser.Parse(invariant), "expression"), "expression");
    if (sql == nullptr) {
      throw SqlError("DELTA_UNRECOGNIZED_INVARIANT",
                     "`" + name + "` has the invariant " + invariant);
    }
    all.push_back({std::string(sql->text),
                   absl::StrFormat("[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES] A row violates the "
                                   "invariant of `%s`: %s.",
                                   name, std::string(sql->text))});
  }
  const Schema& parts = field.type.children();
  for (size_t place = field.type.is(TypeId::kMap) ? 1 : 0; place < parts.size(); ++place) {
    const bool is_struct = field.type.is(TypeId::kStruct);
    const std::string part = is_struct
                                 ? absl::StrFormat("%s.%s", value, InBackticks(parts[place].name))
                                 : absl::StrFormat("item%d", name.size());
    const Quantifier inner = [&](const std::string& condition) {
      return within(is_struct
                        ? absl::StrFormat("(%s IS NULL OR %s)", value, condition)
                        : absl::StrFormat("(%s IS NULL OR forall(%s(%s), %s -> %s))", value,
                                          place == 0 ? "" : "map_values", value, part, condition));
    };
    AddConstraints(parts[place], part, Joined({name, parts[place].name}, "."), inner, all);
  }
}

}  // namespace

void RefuseReading(const std::string& root, const std::string& feature) {
  throw SqlError(
      "DELTA_UNSUPPORTED_FEATURES_FOR_READ",
      "minispark cannot read " + root + ", which has the table feature " + feature + ".");
}

Schema CheckReadable(const Snapshot& table) {
  CheckVersion(table, "reader", table.protocol.reader_version, kListingReader);
  for (const std::string& feature : table.protocol.reader_features) {
    if (!IsAmong(feature, kReaderFeatures)) RefuseReading(table.root, feature);
  }
  if (const std::string mode = MappingMode(table); mode != "none" && mode != "name") {
    RefuseReading(table.root, "columnMapping in the mode '" + mode + "'");
  }
  if (table.metadata.provider != "parquet") {
    ThrowUnsupported("a Delta table whose files are of the format '" + table.metadata.provider +
                     "'");
  }
  const Type row = TypeFromJson(table.metadata.schema_json);
  const auto is_column = [&](const std::string& name) {
    const std::optional<int> place = FindField(row.children(), name);
    return place && !row.children()[*place].type.is_nested();
  };
  if (!row.is(TypeId::kStruct) ||
      !std::ranges::all_of(table.metadata.partition_columns, is_column)) {
    throw SqlError("DELTA_STATE_RECOVER_ERROR",
                   "The schema of " + table.root + " does not fit its partition columns.");
  }
  return row.children();
}

void CheckWritable(const Snapshot& table) {
  CheckVersion(table, "writer", table.protocol.writer_version, kListingWriter);
  std::set<std::string> used;
  for (const std::string& feature : table.protocol.writer_features) {
    if (!IsAmong(feature, kWriterFeatures)) used.insert(feature);
  }
  for (const auto& [name, off, feature] : kSwitches) {
    if (TextOf(table.metadata, name, off) != off) used.insert(feature);
  }
  if (HasNote(table.schema, "delta.generationExpression")) used.insert("generatedColumns");
  if (HasNote(table.schema, "delta.identity.start")) used.insert("identityColumns");
  if (Contains(Type::Struct(table.schema), TypeId::kNull)) used.insert("columns of type void");
  if (used.empty()) return;
  throw SqlError("DELTA_UNSUPPORTED_FEATURES_FOR_WRITE",
                 "minispark can read but not change " + table.root +
                     ", which has the table feature " + Joined({used.begin(), used.end()}, ", ") +
                     ".");
}

void CheckDefinition(const Snapshot& table, const Schema& before) {
  AnyField(table.schema, [&](const Field& field) {
    if (field.type.is(TypeId::kNull) || field.type.is(TypeId::kVariant) ||
        IsAnyInterval(field.type)) {
      throw SqlError("DELTA_UNSUPPORTED_DATA_TYPES", "minispark cannot give a Delta table `" +
                                                         field.name + "` of type " +
                                                         field.type.ToString() + ". Cast it.");
    }
    if (field.name.find_first_of(" ,;{}()\n\t=") != std::string::npos &&
        !AnyField(before, [&](const Field& old) { return old.name == field.name; })) {
      throw SqlError("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES",
                     "`" + field.name + "` cannot name a column of a Delta table, since it has a " +
                         "blank or one of ,;{}()= in it. Give it an alias.");
    }
    if (field.type.is(TypeId::kStruct)) CheckColumns(Format::kParquet, field.type.children(), true);
    return false;
  });
  CheckColumns(Format::kParquet, table.schema, /*for_writing=*/true);
}

Protocol ProtocolFor(const Snapshot& table) {
  Protocol protocol = table.protocol;
  const bool has_ntz = Contains(Type::Struct(table.schema), TypeId::kTimestampNtz);
  if (has_ntz && !protocol.reader_features.contains("timestampNtz")) {
    const std::vector<std::string> implied = FeaturesOf(protocol);
    protocol.writer_features.insert(implied.begin(), implied.end());
    if (protocol.writer_features.contains("columnMapping")) {
      protocol.reader_features.insert("columnMapping");
    }
    protocol.reader_features.insert("timestampNtz");
    protocol.writer_features.insert("timestampNtz");
    protocol.reader_version = kListingReader;
    protocol.writer_version = kListingWriter;
  }
  const auto require = [&](const char* feature) {
    protocol.writer_version = std::max<int64_t>(protocol.writer_version, 2);
    if (protocol.writer_version == kListingWriter) protocol.writer_features.insert(feature);
  };
  if (IsAppendOnly(table.metadata)) require("appendOnly");
  if (!std::ranges::all_of(table.schema, &Field::nullable)) require("invariants");
  return protocol;
}

std::vector<std::string> FeaturesOf(const Protocol& protocol) {
  std::set<std::string> features = protocol.writer_features;
  for (const auto& [feature, version] : kLegacyFeatures) {
    if (protocol.writer_version >= version && protocol.writer_version < kListingWriter) {
      features.insert(feature);
    }
  }
  return {features.begin(), features.end()};
}

std::string PropertyName(const std::string& key, const std::optional<std::string>& value) {
  if (!Lower(key).starts_with("delta.")) return key;
  for (const Knob& knob : kKnobs) {
    if (!SameLetters(key, knob.name)) continue;
    if (value) ValueOf(knob, *value);
    return knob.name;
  }
  for (const auto& [name, off, feature] : kSwitches) {
    if (!SameLetters(key, name)) continue;
    if (!value || SameLetters(*value, off)) return name;
    throw SqlError("DELTA_UNSUPPORTED_FEATURES_IN_CONFIG",
                   absl::StrFormat("minispark cannot write tables with the feature %s, so %s can "
                                   "only be '%s'.",
                                   feature, name, off));
  }
  if (!value) return key;
  throw SqlError("DELTA_UNKNOWN_CONFIGURATION", "minispark has no table property " + key + ".");
}

bool IsAppendOnly(const Metadata& metadata) { return NumberOf(metadata, kAppendOnly) != 0; }

bool HasTimesInCommits(const Metadata& metadata) {
  return TextOf(metadata, kTimesInCommits, "false") != "false";
}

int64_t CheckpointInterval(const Metadata& metadata) {
  return NumberOf(metadata, kCheckpointInterval);
}

int64_t RetentionInMillis(const Metadata& metadata) { return NumberOf(metadata, kRetention); }

int64_t MeasuredColumns(const Metadata& metadata) {
  const int64_t count = NumberOf(metadata, kMeasuredColumns);
  return count < 0 ? INT32_MAX : count;
}

Schema PhysicalSchema(const Snapshot& table) {
  if (MappingMode(table) == "none") return AllNullable(table.schema);
  return AllNullable(ChangeFields(table.schema, [](Field& field) {
    std::string name = NoteOf(field, "delta.columnMapping.physicalName");
    if (!name.empty()) field.name = std::move(name);
  }));
}

Schema VisibleSchema(const Schema& schema) {
  Schema visible = ChangeFields(AllNullable(schema), [](Field& field) {
    JsonParser parser({});
    const JsonNode* notes = parser.Parse(field.metadata);
    if (notes == nullptr) return;
    JsonObject kept;
    for (const JsonNode& note : *notes) {
      std::string json;
      if (!note.key.starts_with("delta.") && note.key != "CURRENT_DEFAULT") PrintJson(note, json);
      kept.Json(note.key, json);
    }
    field.metadata = kept.Finish() == "{}" ? "" : kept.Finish();
  });
  for (size_t place = 0; place < schema.size(); ++place) {
    visible[place].nullable = schema[place].nullable;
  }
  return visible;
}

std::vector<Constraint> ConstraintsOf(const Snapshot& table) {
  std::vector<Constraint> all;
  for (const Field& field : table.schema) {
    std::string value = InBackticks(field.name);
    // An empty partition value is read as NULL.
    if (field.type.is(TypeId::kString) &&
        std::ranges::count(table.metadata.partition_columns, field.name) > 0) {
      value = absl::StrFormat("nullif(%s, '')", value);
    }
    AddConstraints(field, value, field.name, std::identity(), all);
  }
  for (const auto& [key, sql] : table.metadata.properties) {
    if (!key.starts_with(kConstraintPrefix)) continue;
    all.push_back({sql, absl::StrFormat("[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES] A row violates the "
                                        "CHECK constraint `%s`: %s.",
                                        key.substr(kConstraintPrefix.size()), sql)});
  }
  return all;
}

}  // namespace minispark::sql::delta
