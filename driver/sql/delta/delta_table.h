// Delta tables as queries read them.
#pragma once

#include "driver/sql/catalog/catalog.h"
#include "driver/sql/delta/snapshot.h"
#include "driver/sql/files/files.h"
#include "driver/sql/plan.h"

namespace minispark::sql::delta {

inline constexpr char kFormat[] = "delta";
bool IsDelta(const std::string& format);
// Whether it is delta.`path`. A path has a slash, which no table of a database `delta` has.
bool NamesPath(const std::vector<std::string>& name);

// For VERSION AS OF and TIMESTAMP AS OF. Each is a literal, or null.
FileOptions TravelOptions(const ExprPtr& version, const ExprPtr& timestamp, const Config& config);
// Whether it is a Delta table, and no option names a version.
bool ReadsNewest(const FileSource& source);

// It has the columns that the table has now. Without the option versionAsOf or timestampAsOf, each
// query reads the version that is then the newest. Only `PinSnapshots` makes it one that can be
// scanned.
TablePtr OpenTable(const FileSource& source, const Config& config);
// The version that it would read now, and null for any other table.
SnapshotPtr SnapshotOf(const Table& table);
// Nothing unless the plan is just a scan of the newest version of a Delta table.
std::optional<std::string> FolderScannedBy(const Plan& plan);
// Differs once the table has changed.
std::string RevisionOf(const std::string& path);

// With the columns, partitioning, comment and properties of the log, if it is of a Delta table.
TableEntry WithLog(TableEntry entry);
TableEntry EntryAt(const std::string& path);

// The names of the two columns that tell where a row lies: the place of its file in the list, and
// its number in that file.
inline constexpr char kFileColumn[] = "$file";
inline constexpr char kRowColumn[] = "$row";

// The table's columns and those two, from these files.
PlanPtr ScanWithPlaces(const Snapshot& table, const FileList& files, const Config& config);

// By their physical names, in the order of the partitioning.
Schema PartitionSchema(const Snapshot& table);

}  // namespace minispark::sql::delta
