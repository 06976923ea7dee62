// Which of Delta's protocol versions, table features, properties and types minispark has. All else
// is refused by name.
#pragma once

#include "driver/sql/delta/snapshot.h"

namespace minispark::sql::delta {

// Gives the table's columns, which only a protocol that is known tells how to read.
Schema CheckReadable(const Snapshot& table);
void CheckWritable(const Snapshot& table);
[[noreturn]] void RefuseReading(const std::string& root, const std::string& feature);

// Throws unless a new or changed table may have its columns and partitioning. A name that
// it had `before`, as from another writer, may stay.
void CheckDefinition(const Snapshot& table, const Schema& before);
// The table's protocol, with what its columns and properties need.
Protocol ProtocolFor(const Snapshot& table);
// The features that the protocol lists, or that its versions imply. Sorted.
std::vector<std::string> FeaturesOf(const Protocol& protocol);

// The name that the log has for a property, which is given in any case. Throws for one of Delta's
// that is unknown, or for a value that it cannot have.
std::string PropertyName(const std::string& key, const std::optional<std::string>& value);

bool IsAppendOnly(const Metadata& metadata);
bool HasTimesInCommits(const Metadata& metadata);
int64_t CheckpointInterval(const Metadata& metadata);
// For how long removed files are kept.
int64_t RetentionInMillis(const Metadata& metadata);
// How many of the first columns get statistics.
int64_t MeasuredColumns(const Metadata& metadata);

// The table's columns by the names that its files have for them.
Schema PhysicalSchema(const Snapshot& table);
// As queries see them: without Delta's own notes, and nullable within.
Schema VisibleSchema(const Schema& schema);

// A condition that every row must meet.
struct Constraint {
  std::string sql;
  // Such as "[DELTA_...] `id` cannot be NULL."
  std::string error;
};
std::vector<Constraint> ConstraintsOf(const Snapshot& table);

}  // namespace minispark::sql::delta
