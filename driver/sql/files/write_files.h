// The steps of `WriteFiles` that a table with a log takes too.
#pragma once

#include "driver/sql/table.h"
#include "executor/sql/formats/file_sink.h"

namespace minispark::sql {

// Throws unless files with this schema can be partitioned by these columns.
std::vector<int> PartitionPlaces(const std::vector<std::string>& names, const Schema& schema);

// By the option partitionOverwriteMode.
bool OverwritesDynamically(const Options& options);

// `batches` is a node whose kernel is a BatchSource. The files come in the order of its partitions.
std::vector<StagedFile> RunFileSink(WriteSpec spec, const internal::NodePtr& batches,
                                    internal::Where where);

}  // namespace minispark::sql
