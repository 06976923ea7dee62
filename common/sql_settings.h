// The settings of SQL and DataFrames. `SET` changes them for a session.
#pragma once

#include "common/settings.h"

namespace minispark::settings {

inline constexpr Setting kAnsi{"spark.sql.ansi.enabled", kBool, "true",
                               "Overflow, division by zero and bad casts are errors. With `false` "
                               "they wrap around or give NULL."};
inline constexpr Setting kCaseSensitive{"spark.sql.caseSensitive", kBool, "false",
                                        "Whether names that differ in case are different."};
inline constexpr Setting kTimeZone{
    "spark.sql.session.timeZone", kText, "",
    "The zone in which timestamps are read and shown. By default that of the driver's host."};
inline constexpr Setting kMapKeyDedupPolicy{
    "spark.sql.mapKeyDedupPolicy", kText, "EXCEPTION",
    "What a function does that would give a map a key twice: `EXCEPTION` or `LAST_WIN`."};
inline constexpr Setting kWarehouseDir{
    "spark.sql.warehouse.dir", kText, "",
    "The folder of the catalog and its tables. By default `warehouse` in the state folder."};
inline constexpr Setting kBatchRows{
    "spark.sql.batchRows", kCount, "2048",
    "Rows that operators pass on at a time. It is fixed when the application starts."};
inline constexpr Setting kSqlMaxPartitionBytes{"spark.sql.files.maxPartitionBytes", kBytes, "128m",
                                               "The most of a table's files that one task reads."};
inline constexpr Setting kPartitionOverwriteMode{
    "spark.sql.sources.partitionOverwriteMode", kText, "static",
    "With `dynamic`, an overwrite replaces only the partitions that get rows."};
inline constexpr Setting kMaxRecordsPerFile{"spark.sql.files.maxRecordsPerFile", kCount, "0",
                                            "The default of the option `maxRecordsPerFile`.", 0};
inline constexpr Setting kIgnoreCorruptFiles{"spark.sql.files.ignoreCorruptFiles", kBool, "false",
                                             "The default of the option `ignoreCorruptFiles`."};
inline constexpr Setting kIgnoreMissingFiles{"spark.sql.files.ignoreMissingFiles", kBool, "false",
                                             "The default of the option `ignoreMissingFiles`."};
inline constexpr Setting kParquetCodec{"spark.sql.parquet.compression.codec", kText, "snappy",
                                       "The default of Parquet's option `compression`."};
inline constexpr Setting kMergeSchema{"spark.sql.parquet.mergeSchema", kBool, "false",
                                      "The default of Parquet's option `mergeSchema`."};
inline constexpr Setting kDatetimeRebaseMode{
    "spark.sql.parquet.datetimeRebaseModeInRead", kText, "CORRECTED",
    "The default of Parquet's option `datetimeRebaseMode`."};
inline constexpr Setting kInt96RebaseMode{"spark.sql.parquet.int96RebaseModeInRead", kText,
                                          "CORRECTED",
                                          "The default of Parquet's option `int96RebaseMode`."};
inline constexpr Setting kDatetimeRebaseModeInWrite{
    "spark.sql.parquet.datetimeRebaseModeInWrite", kText, "CORRECTED",
    "How Parquet stores dates before 1582-10-15 and timestamps before 1900: `CORRECTED` as they "
    "are, `LEGACY` as Spark 2 did, or with `EXCEPTION` not at all."};
inline constexpr Setting kInt96RebaseModeInWrite{"spark.sql.parquet.int96RebaseModeInWrite", kText,
                                                 "CORRECTED", "The same for INT96 timestamps."};
inline constexpr Setting kOutputTimestampType{
    "spark.sql.parquet.outputTimestampType", kText, "TIMESTAMP_MICROS",
    "How Parquet stores a `TIMESTAMP`: `TIMESTAMP_MICROS`, `TIMESTAMP_MILLIS` or `INT96`."};
inline constexpr Setting kWriteLegacyFormat{
    "spark.sql.parquet.writeLegacyFormat", kBool, "false",
    "Store all decimals in Parquet as bytes, which Hive and Impala need."};
inline constexpr Setting kBinaryAsString{
    "spark.sql.parquet.binaryAsString", kBool, "false",
    "Infer `STRING` for Parquet's `BINARY`, in files that Spark did not write."};
inline constexpr Setting kInferPartitionTypes{
    "spark.sql.sources.partitionColumnTypeInference.enabled", kBool, "true",
    "With `false`, partition columns that no schema declares are strings."};
inline constexpr Setting kDefaultFormat{
    "spark.sql.sources.default", kText, "parquet",
    "The format of a read, a write or a table that names none."};
inline constexpr Setting kStoreAssignmentPolicy{
    "spark.sql.storeAssignmentPolicy", kText, "ANSI",
    "With `LEGACY` in place of `ANSI`, `INSERT` makes any cast, and gives NULL for a bad text."};
inline constexpr Setting kTimeParserPolicy{
    "spark.sql.legacy.timeParserPolicy", kText, "CORRECTED",
    "With `LEGACY` in place of `CORRECTED`, datetime patterns are those of Spark 2."};
inline constexpr Setting kAllowPrecisionLoss{
    "spark.sql.decimalOperations.allowPrecisionLoss", kBool, "true",
    "With `false`, a decimal result that needs over 38 digits keeps its scale, and may overflow."};
inline constexpr Setting kSubstitute{
    "spark.sql.variable.substitute", kBool, "true",
    "Replace `${key}` in SQL text with the value of that setting."};
inline constexpr Setting kMostPivotValues{"spark.sql.pivotMaxValues", kCount, "10000",
                                          "The most values that a pivot finds by itself."};
inline constexpr Setting kCorruptRecordColumn{
    "spark.sql.columnNameOfCorruptRecord", kText, "_corrupt_record",
    "The default of the option `columnNameOfCorruptRecord`."};
inline constexpr Setting kIgnoreNullFields{"spark.sql.jsonGenerator.ignoreNullFields", kBool,
                                           "true",
                                           "The default of JSON's option `ignoreNullFields`."};
inline constexpr Setting kShufflePartitions{"spark.sql.shuffle.partitions", kCount, "",
                                            "Partitions of a shuffle before they are coalesced. By "
                                            "default a number that suits its estimated size."};
inline constexpr Setting kBroadcastThreshold{
    "spark.sql.autoBroadcastJoinThreshold", kBytes, "10m",
    "The estimated size up to which the first plan broadcasts a side of a join. -1 rules out every "
    "broadcast but a hinted one.",
    -1};
inline constexpr Setting kAdaptive{
    "spark.sql.adaptive.enabled", kBool, "true",
    "Plan each stage from the real sizes of those before it. The next five need this."};
inline constexpr Setting kCoalescePartitions{"spark.sql.adaptive.coalescePartitions.enabled", kBool,
                                             "true",
                                             "Give small partitions of a shuffle to one task."};
inline constexpr Setting kSingleTaskRows{
    "spark.sql.adaptive.singleTaskRows", kCount, "50000",
    "Aggregate, sort or window in one task, with its joins and no shuffle, an input that cannot "
    "reach this many rows. 0 for never.",
    0};
inline constexpr Setting kSwitchJoins{
    "spark.sql.adaptive.switchJoins.enabled", kBool, "true",
    "Turn a sort-merge join into a broadcast or a shuffled hash join where memory and cost allow."};
inline constexpr Setting kSkewJoin{"spark.sql.adaptive.skewJoin.enabled", kBool, "true",
                                   "Split a join's partition that is far larger than the others."};
inline constexpr Setting kRuntimeFilters{
    "spark.sql.optimizer.runtime.bloomFilter.enabled", kBool, "true",
    "Filter the scans of one side of a join by the keys of the other."};
inline constexpr Setting kAdvisoryPartitionBytes{"spark.sql.adaptive.advisoryPartitionSizeInBytes",
                                                 kBytes, "64m",
                                                 "The size that coalescing and splitting aim at."};
inline constexpr Setting kRecursionLevels{
    "spark.sql.cteRecursionLevelLimit", kCount, "100",
    "The most rounds of a recursive CTE that has no `MAX RECURSION LEVEL`. -1 for no limit.", -1};
inline constexpr Setting kRecursionRows{
    "spark.sql.cteRecursionRowLimit", kCount, "1000000",
    "The most rows of a recursive CTE that is read without `LIMIT`. -1 for no limit.", -1};
inline constexpr Setting kArrowBatchRows{"spark.sql.execution.arrow.maxRecordsPerBatch", kCount,
                                         "10000",
                                         "The most rows that a pandas or Arrow function gets at a "
                                         "time, besides groups. 0 or -1 for no limit.",
                                         -1};

inline constexpr std::array kAllOfSql = {
    &kAnsi,
    &kCaseSensitive,
    &kTimeZone,
    &kMapKeyDedupPolicy,
    &kWarehouseDir,
    &kBatchRows,
    &kSqlMaxPartitionBytes,
    &kShufflePartitions,
    &kBroadcastThreshold,
    &kAdaptive,
    &kCoalescePartitions,
    &kSingleTaskRows,
    &kSwitchJoins,
    &kSkewJoin,
    &kRuntimeFilters,
    &kAdvisoryPartitionBytes,
    &kRecursionLevels,
    &kRecursionRows,
    &kArrowBatchRows,
    &kPartitionOverwriteMode,
    &kMaxRecordsPerFile,
    &kIgnoreCorruptFiles,
    &kIgnoreMissingFiles,
    &kParquetCodec,
    &kMergeSchema,
    &kDatetimeRebaseMode,
    &kInt96RebaseMode,
    &kDatetimeRebaseModeInWrite,
    &kInt96RebaseModeInWrite,
    &kOutputTimestampType,
    &kWriteLegacyFormat,
    &kBinaryAsString,
    &kInferPartitionTypes,
    &kDefaultFormat,
    &kStoreAssignmentPolicy,
    &kTimeParserPolicy,
    &kAllowPrecisionLoss,
    &kSubstitute,
    &kMostPivotValues,
    &kCorruptRecordColumn,
    &kIgnoreNullFields,
};

}  // namespace minispark::settings
