#include "common/spark_settings.h"

#include <algorithm>
#include <utility>

#include "common/connect_settings.h"
#include "common/python_home.h"
#include "common/sql_settings.h"

namespace minispark {
namespace {

using KeyAndValue = std::pair<std::string_view, std::string_view>;

// The keys of all three lists follow "spark.".
constexpr KeyAndValue kFixed[] = {
    {"sql.ansi.doubleQuotedIdentifiers", "false"},
    {"sql.ansi.enforceReservedKeywords", "false"},
    {"sql.catalogImplementation", "in-memory"},
    {"sql.crossJoin.enabled", "true"},
    {"sql.decimalOperations.allowPrecisionLoss", "true"},
    {"sql.groupByOrdinal", "true"},
    {"sql.legacy.timeParserPolicy", "CORRECTED"},
    {"sql.orderByOrdinal", "true"},
    {"sql.parquet.binaryAsString", "false"},
    {"sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"},
    {"sql.parquet.int96RebaseModeInWrite", "CORRECTED"},
    {"sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"},
    {"sql.parser.escapedStringLiterals", "false"},
    {"sql.parser.quotedRegexColumnNames", "false"},
    {"sql.retainGroupColumns", "true"},
    {"sql.sources.default", "parquet"},
    {"sql.sources.partitionColumnTypeInference.enabled", "true"},
    {"sql.storeAssignmentPolicy", "ANSI"},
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
    "kryo",
    "serializer",
    "sql.adaptive.",
    "sql.analyzer.",
    "sql.broadcastTimeout",
    "sql.cbo.",
    "sql.codegen.",
    "sql.constraintPropagation.",
    "sql.debug.",
    "sql.exchange.",
    "sql.execution.",
    "sql.files.",
    "sql.inMemoryColumnarStorage.",
    "sql.join.",
    "sql.leafNodeDefaultParallelism",
    "sql.maxPlanStringLength",
    "sql.objectHashAggregate.",
    "sql.optimizer.",
    "sql.orc.enableVectorizedReader",
    "sql.orc.filterPushdown",
    "sql.parquet.aggregatePushdown",
    "sql.parquet.columnarReaderBatchSize",
    "sql.parquet.enableVectorizedReader",
    "sql.parquet.filterPushdown",
    "sql.pyspark.",
    "sql.sort.",
    "sql.sources.bucketing.",
    "sql.sources.parallelPartitionDiscovery.",
    "sql.statistics.",
    "sql.subexpressionElimination.",
    "sql.ui.",
    "sql.windowExec.",
};

}  // namespace

std::vector<const Setting*> DeclaredSettings() {
  std::vector<const Setting*> all(settings::kAll.begin(), settings::kAll.end());
  all.insert(all.end(), settings::kAllOfSql.begin(), settings::kAllOfSql.end());
  all.insert(all.end(), settings::kAllOfConnect.begin(), settings::kAllOfConnect.end());
  all.insert(all.end(), settings::kAllOfPython.begin(), settings::kAllOfPython.end());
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
