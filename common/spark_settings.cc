#include "common/spark_settings.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "common/connect_settings.h"
#include "common/delta_settings.h"
#include "common/python_home.h"
#include "common/sql_settings.h"
#include "common/storage/storage_settings.h"

namespace minispark {
namespace {

using KeyAndValue = std::pair<std::string_view, std::string_view>;

// The keys of all three lists follow "spark.".
constexpr KeyAndValue kFixed[] = {
    {"sql.ansi.doubleQuotedIdentifiers", "false"},
    {"sql.ansi.enforceReservedKeywords", "false"},
    {"sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog"},
    {"sql.catalogImplementation", "in-memory"},
    {"sql.crossJoin.enabled", "true"},
    {"sql.extensions", "io.delta.sql.DeltaSparkSessionExtension"},
    {"sql.groupByAliases", "true"},
    {"sql.groupByOrdinal", "true"},
    {"sql.legacy.allowNonEmptyLocationInCTAS", "false"},
    {"sql.legacy.createHiveTableByDefault", "false"},
    {"sql.legacy.parquet.nanosAsLong", "false"},
    {"sql.orderByOrdinal", "true"},
    {"sql.parquet.fieldId.read.enabled", "false"},
    {"sql.parquet.inferTimestampNTZ.enabled", "true"},
    {"sql.parquet.int96AsTimestamp", "true"},
    {"sql.parquet.int96TimestampConversion", "false"},
    {"sql.parser.escapedStringLiterals", "false"},
    {"sql.parser.quotedRegexColumnNames", "false"},
    {"sql.retainGroupColumns", "true"},
    {"sql.runSQLOnFiles", "true"},
    {"sql.timestampType", "TIMESTAMP_LTZ"},
    {"connect.session.planCompression.defaultAlgorithm", "NONE"},
    {"connect.session.planCompression.threshold", "-1"},
};

// What PySpark asks the server for.
constexpr KeyAndValue kOfTheClient[] = {
    {"python.profile", "false"},
    {"python.profile.memory", "false"},
    {"sql.connect.serverStacktrace.enabled", "false"},
    {"sql.execution.arrow.pyspark.enabled", "false"},
    {"sql.execution.arrow.useLargeVarTypes", "false"},
    {"sql.execution.pandas.convertToArrowArraySafely", "true"},
    {"sql.execution.pandas.inferPandasDictAsMap", "false"},
    {"sql.execution.pyspark.binaryAsBytes", "true"},
    {"sql.execution.pythonUDF.arrow.enabled", "false"},
    {"sql.execution.pythonUDTF.arrow.enabled", "false"},
    {"sql.pyspark.inferNestedDictAsStruct.enabled", "false"},
    {"sql.pyspark.jvmStacktrace.enabled", "false"},
    {"sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled", "false"},
    {"sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled", "false"},
    {"sql.pyspark.plotting.max_rows", "1000"},
    {"sql.repl.eagerEval.enabled", "false"},
    {"sql.repl.eagerEval.maxNumRows", "20"},
    {"sql.repl.eagerEval.truncate", "20"},
    {"sql.session.localRelationBatchOfChunksSizeBytes", "1073741824"},
    {"sql.session.localRelationCacheThreshold", "1048576"},
    {"sql.session.localRelationChunkSizeBytes", "16777216"},
    {"sql.session.localRelationChunkSizeRows", "10000"},
};

// How keys start that tune the JVM, or Spark's ways of reaching the same result.
constexpr std::string_view kTuning[] = {
    "driver.extraJavaOptions",
    "driver.memory",
    "executor.extraJavaOptions",
    "executor.memoryOverhead",
    "hadoop.fs.s3.impl",
    "hadoop.mapreduce.fileoutputcommitter.algorithm.version",
    "kryo",
    "serializer",
    "sql.adaptive.",
    "sql.analyzer.",
    "sql.broadcastTimeout",
    "sql.bucketing.",
    "sql.cartesianProductExec.",
    "sql.cbo.",
    "sql.codegen.",
    "sql.constraintPropagation.",
    "sql.csv.filterPushdown.",
    "sql.csv.parser.columnPruning.",
    "sql.datetime.java8API.",
    "sql.debug.",
    "sql.event.truncate.",
    "sql.exchange.",
    "sql.execution.",
    "sql.files.",
    "sql.hive.caseSensitiveInferenceMode",
    "sql.hive.convert",
    "sql.hive.filesourcePartitionFileCacheSize",
    "sql.hive.gatherFastStats",
    "sql.hive.manageFilesourcePartitions",
    "sql.hive.metastorePartitionPruning",
    "sql.hive.verifyPartitionPath",
    "sql.inMemoryColumnarStorage.",
    "sql.inMemoryTableScanStatistics.",
    "sql.join.",
    "sql.json.filterPushdown.",
    "sql.leafNodeDefaultParallelism",
    "sql.limit.",
    "sql.maxConcurrentOutputFileWriters",
    "sql.maxMetadataStringLength",
    "sql.maxPlanStringLength",
    "sql.maxSinglePartitionBytes",
    "sql.metadataCacheTTLSeconds",
    "sql.objectHashAggregate.",
    "sql.optimizer.",
    "sql.orc.aggregatePushdown",
    "sql.orc.columnarReaderBatchSize",
    "sql.orc.columnarWriterBatchSize",
    "sql.orc.enableNestedColumnVectorizedReader",
    "sql.orc.enableVectorizedReader",
    "sql.orc.filterPushdown",
    "sql.orc.impl",
    "sql.parquet.aggregatePushdown",
    "sql.parquet.columnarReaderBatchSize",
    "sql.parquet.enableNestedColumnVectorizedReader",
    "sql.parquet.enableVectorizedReader",
    "sql.parquet.filterPushdown",
    "sql.parquet.pushdown.",
    "sql.parquet.recordLevelFilter.",
    "sql.parquet.respectSummaryFiles",
    "sql.planChangeLog.",
    "sql.pyspark.",
    "sql.requireAllClusterKeysFor",
    "sql.selfJoinAutoResolveAmbiguity",
    "sql.shuffledHashJoinFactor",
    "sql.sort.",
    "sql.sortMergeJoinExec.",
    "sql.sources.bucketing.",
    "sql.sources.parallelPartitionDiscovery.",
    "sql.sources.useV1SourceList",
    "sql.sources.v2.bucketing.",
    "sql.statistics.",
    "sql.streaming.",
    "sql.subexpressionElimination.",
    "sql.thriftServer.",
    "sql.tungsten.",
    "sql.ui.",
    "sql.windowExec.",
};

constexpr std::string_view kRebaseModes = "CORRECTED LEGACY EXCEPTION";
constexpr std::pair<const Setting*, std::string_view> kChoices[] = {
    {&settings::kDatetimeRebaseModeInWrite, kRebaseModes},
    {&settings::kInt96RebaseModeInWrite, kRebaseModes},
    {&settings::kOutputTimestampType, "TIMESTAMP_MICROS TIMESTAMP_MILLIS INT96"},
    {&settings::kStoreAssignmentPolicy, "ANSI LEGACY"},
    {&settings::kTimeParserPolicy, "CORRECTED LEGACY"},
};

}  // namespace

std::vector<std::string> SupportedValues(std::string_view key) {
  for (const auto& [setting, words] : kChoices) {
    if (key == setting->name) return absl::StrSplit(std::string(words), ' ');
  }
  const std::optional<SparkSetting> of_spark = FindSparkSetting(key);
  if (of_spark && of_spark->is_fixed) return {std::string(of_spark->fallback)};
  return {};
}

std::vector<const Setting*> DeclaredSettings() {
  std::vector<const Setting*> all(settings::kAll.begin(), settings::kAll.end());
  all.insert(all.end(), settings::kAllOfSql.begin(), settings::kAllOfSql.end());
  all.insert(all.end(), settings::kAllOfDelta.begin(), settings::kAllOfDelta.end());
  all.insert(all.end(), settings::kAllOfConnect.begin(), settings::kAllOfConnect.end());
  all.insert(all.end(), settings::kAllOfPython.begin(), settings::kAllOfPython.end());
  all.insert(all.end(), settings::kAllOfS3.begin(), settings::kAllOfS3.end());
  all.insert(all.end(), settings::kAllOfHdfs.begin(), settings::kAllOfHdfs.end());
  return all;
}

const Setting* FindDeclaredSetting(std::string_view key) {
  const std::vector<const Setting*> all = DeclaredSettings();
  const auto found = std::ranges::find(all, key, &Setting::name);
  return found == all.end() ? nullptr : *found;
}

std::optional<SparkSetting> FindSparkSetting(std::string_view key) {
  constexpr std::string_view kPrefix = "spark.";
  if (!key.starts_with(kPrefix)) return std::nullopt;
  key.remove_prefix(kPrefix.size());
  for (const auto& [name, value] : kFixed) {
    if (key == name) return SparkSetting{value, /*is_fixed=*/true};
  }
  for (const auto& [name, value] : kOfTheClient) {
    if (key == name) return SparkSetting{value};
  }
  for (const std::string_view start : kTuning) {
    if (key.starts_with(start)) return SparkSetting{};
  }
  return std::nullopt;
}

}  // namespace minispark
