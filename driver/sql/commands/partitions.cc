// A table's partitions are the folders that it has. The catalog keeps no list of them.

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/commands/listing.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/parser/actions.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/formats/partition_path.h"

namespace minispark::sql {
namespace {

// The paths within the table's folder that match, sorted, each with a slash at its end.
ast::Names FindPartitions(const TableEntry& table, const std::vector<std::string>& folders) {
  FileSystem& file_system = *ValueOrThrow(FileSystem::For(table.location));
  ast::Names paths = {""};
  for (size_t level = 0; level < folders.size(); ++level) {
    for (const std::string& parent : std::exchange(paths, {})) {
      const auto entries = file_system.ListFolder(table.location + "/" + parent, Depth::kChildren);
      if (absl::IsNotFound(entries.status())) continue;
      for (const FolderEntry& entry : ValueOrThrow(entries)) {
        const std::string name = entry.file.path.substr(entry.file.path.rfind('/') + 1);
        const std::vector<PartitionFolder> parsed = ParsePartitionPath(name);
        if (parsed.empty() || !entry.is_folder ||
            !SameLetters(parsed[0].name, table.partition_columns[level]))
          continue;
        const std::string written =
            FormatPartitionFolder({table.partition_columns[level], parsed[0].value});
        if (folders[level].empty() || folders[level] == written)
          paths.push_back(parent + name + "/");
      }
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

TableEntry Command::PartitionedTable() const {
  TableEntry table = Altered();
  if (delta::IsDelta(table.format))
    ThrowUnsupported("partition statements on a Delta table. Use SELECT DISTINCT or DELETE");
  if (table.partition_columns.empty()) {
    Fail(statement_.kind == ast::Statement::Kind::kRepair
             ? "NOT_A_PARTITIONED_TABLE"
             : "INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY",
         "`" + statement_.name.back() + "` has no partition columns.");
  }
  return table;
}

std::vector<std::string> Command::FoldersOf(const TableEntry& table,
                                            const ast::Exprs& partition) const {
  const Schema keys(table.columns.end() - std::ssize(table.partition_columns), table.columns.end());
  const auto cast = [](const ast::ExprPtr& value, const Type& type) {
    return parsing::Cast("cast", value, type, {});
  };
  std::vector<std::string> folders(keys.size());
  for (const ast::ExprPtr& part : partition) {
    const std::optional<size_t> place = FindColumn(keys, part->parts.back());
    if (!place)
      Fail("NON_PARTITION_COLUMN", "`" + part->parts.back() + "` is not a partition column of `" +
                                       statement_.name.back() + "`.");
    if (part->kind != ast::Expr::Kind::kAlias) continue;
    const Value text =
        AnalyzeConstant(cast(cast(part->args[0], keys[*place].type), TypeId::kString),
                        *session_.config())
            ->value;
    folders[*place] = FormatPartitionFolder({keys[*place].name, text.bytes()});
  }
  return folders;
}

void Command::ChangePartitions() {
  const TableEntry table = PartitionedTable();
  const bool adds = statement_.kind == ast::Statement::Kind::kAddPartitions;
  if (!adds && table.kind != TableEntry::Kind::kManaged)
    ThrowUnsupported("DROP PARTITION of `" + statement_.name.back() +
                     "`, whose files are not the warehouse's");
  // All are checked before the first changes.
  ast::Names paths;
  for (const ast::Exprs& partition : statement_.partitions) {
    const std::vector<std::string> folders = FoldersOf(table, partition);
    const std::string path = Joined(folders, "");
    if (std::ranges::count(folders, "") > (adds ? 0 : std::ssize(folders) - std::ssize(partition)))
      Fail("INVALID_PARTITION_OPERATION",
           adds ? "Give a value for each partition column."
                : "Give one value for each column that PARTITION names.");
    const ast::Names found = FindPartitions(table, folders);
    if (adds && !found.empty() && !statement_.if_not_exists)
      Fail("PARTITIONS_ALREADY_EXIST", "The partition " + path + " exists already.");
    if (!adds && found.empty() && !statement_.if_exists)
      Fail("PARTITIONS_NOT_FOUND", "There is no partition " + path + ".");
    if (adds && found.empty()) paths.push_back(path);
    if (!adds) paths.insert(paths.end(), found.begin(), found.end());
  }
  for (const std::string& path : paths) {
    const std::string folder = AbsolutePath(table.location + "/" + path);
    if (adds) ThrowIfError(ValueOrThrow(FileSystem::For(folder))->MakeFolder(folder));
    if (!adds) RemoveFiles(folder);
  }
  Repair();
}

void Command::Repair() {
  relations_.RefreshPath(PartitionedTable().location);
  Touch(relations_.Qualify(statement_.name));
}

PlanPtr Command::ShowPartitions() {
  const TableEntry table = PartitionedTable();
  Listing listing({"partition"});
  for (const std::string& path : FindPartitions(table, FoldersOf(table, statement_.partition)))
    listing.Add({path.substr(0, path.size() - 1)});
  return listing.Finish();
}

}  // namespace minispark::sql
