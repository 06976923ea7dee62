// Delta tables as queries read them.
#pragma once

#include "driver/sql/delta/snapshot.h"
#include "driver/sql/files/files.h"
#include "driver/sql/plan.h"

namespace minispark::sql::delta {

inline constexpr char kFormat[] = "delta";
bool IsDelta(const std::string& format);

// It has the columns that the table has now. Without the option versionAsOf or timestampAsOf, each
// query reads the version that is then the newest. Only `PinSnapshots` makes it one that can be
// scanned.
TablePtr OpenTable(const FileSource& source, const Config& config);
bool IsDeltaTable(const Table& table);
// The version that it would read now, and null for any other table.
SnapshotPtr SnapshotOf(const Table& table);
// Differs once the table has changed.
std::string RevisionOf(const SnapshotPtr& snapshot);

// The names of the two columns that tell where a row lies: the place of its file in the list, and
// its number in that file.
inline constexpr char kFileColumn[] = "$file";
inline constexpr char kRowColumn[] = "$row";

// The table's columns and those two, from these files.
PlanPtr ScanWithPlaces(const Snapshot& table, const FileList& files, const Config& config);

// By their physical names, in the order of the partitioning.
Schema PartitionSchema(const Snapshot& table);

}  // namespace minispark::sql::delta
