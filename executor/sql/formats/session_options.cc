#include "executor/sql/formats/session_options.h"

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "executor/sql/functions/legacy_patterns.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

struct Default {
  const char* option;
  const Setting& setting;
  bool is_for_parquet = false;
};

constexpr Default kDefaults[] = {
    {"partitionOverwriteMode", settings::kPartitionOverwriteMode},
    {"maxRecordsPerFile", settings::kMaxRecordsPerFile},
    {"ignoreCorruptFiles", settings::kIgnoreCorruptFiles},
    {"ignoreMissingFiles", settings::kIgnoreMissingFiles},
    {"columnNameOfCorruptRecord", settings::kCorruptRecordColumn},
    {"ignoreNullFields", settings::kIgnoreNullFields},
    {"parquet.compression", settings::kParquetCodec, true},
    {"mergeSchema", settings::kMergeSchema, true},
    {"datetimeRebaseMode", settings::kDatetimeRebaseMode, true},
    {"int96RebaseMode", settings::kInt96RebaseMode, true},
    {"datetimeRebaseModeInWrite", settings::kDatetimeRebaseModeInWrite, true},
    {"int96RebaseModeInWrite", settings::kInt96RebaseModeInWrite, true},
    {"outputTimestampType", settings::kOutputTimestampType, true},
    {"writeLegacyFormat", settings::kWriteLegacyFormat, true},
    {"binaryAsString", settings::kBinaryAsString, true},
    {"inferPartitionTypes", settings::kInferPartitionTypes},
};

// The names of months and days are English.
void RefuseForeignNames(const Options& options) {
  if (options.Get("locale", "en").starts_with("en")) return;
  for (const std::string name : {"dateFormat", "timestampFormat", "timestampNTZFormat"}) {
    const std::string pattern = options.Get(name);
    for (const char* letters : {"MMM", "LLL", "E"}) {
      if (pattern.find(letters) == std::string::npos) continue;
      ThrowUnsupported("names in `" + name + "` with a `locale` that is not English");
    }
  }
}

void RefuseMissing(const Options& options) {
  options.Refuse("enableDateTimeParsingFallback", "false");
  options.Refuse("unescapedQuoteHandling", "STOP_AT_DELIMITER");
  options.Refuse("charToEscapeQuoteEscaping", options.Get("escape", "\\"));
  for (const char* name :
       {"singleVariantColumn", "rowValidationXSDPath", "wildcardColName", "orc.encrypt", "orc.mask",
        "parquet.crypto.factory.class", "parquet.encryption.column.keys",
        "parquet.encryption.footer.key", "parquet.encryption.uniform.key"}) {
    options.Refuse(name);
  }
  for (const auto& [name, value] : options.values) {
    if (!name.starts_with("fs.s3a.")) continue;
    ThrowUnsupported("the option `" + name + "`. Start the application with it as a setting");
  }
  RefuseForeignNames(options);
}

}  // namespace

Options SessionOptions(Format format, Options given, const Config& config) {
  RefuseMissing(given);
  given.Set("timeZone",
            TimeZone::PortableName(given.Get("timeZone", config.Text(settings::kTimeZone))));
  for (const auto& [option, setting, is_for_parquet] : kDefaults) {
    const bool is_set = config.values().contains(std::string(setting.name));
    if (!is_set || given.Find(option) || (is_for_parquet && format != Format::kParquet)) continue;
    given.Set(option, setting.kind != Setting::Kind::kBool ? config.Text(setting)
                      : config.Flag(setting)               ? "true"
                                                           : "false");
  }
  for (const char* name : {"dateFormat", "timestampFormat"}) {
    if (given.Find(name)) given.Set(name, PatternPrefix(config) + given.Get(name));
  }
  return given;
}

std::string SettingsOfReading(const Config& config) {
  std::string values = config.Text(settings::kTimeZone) + " " + PatternPrefix(config);
  for (const Default& each : kDefaults) values += " " + config.Text(each.setting);
  return values;
}

}  // namespace minispark::sql
