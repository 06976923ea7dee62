// What the names in one session's queries stand for.
#pragma once

#include <memory>
#include <mutex>

#include "driver/sql/analyzer/analyzer.h"
#include "driver/sql/catalog/catalog.h"
#include "driver/sql/catalog/definitions.h"
#include "driver/sql/files/files.h"
#include "driver/sql/tables/rdd_tables.h"

namespace minispark::sql {

class SessionState;

inline constexpr const char* kGlobalTempDatabase = "global_temp";

// A temporary view has no database, or `kGlobalTempDatabase`.
inline bool IsTemporary(const CatalogName& name) {
  return name.database.empty() || name.database == kGlobalTempDatabase;
}

struct TempView {
  // Either a query, with the database that was current when it was made and, unless it is a
  // DataFrame's, the columns as in a TableEntry,
  ast::RelationPtr query;
  std::string database;
  Schema columns;
  ast::Names query_columns;
  // or files, with their schema.
  std::optional<FileSource> files;
  // Set by `PutTempView`.
  std::string revision;
};

struct Variable {
  // A literal.
  ExprPtr value;
  // Null for NULL.
  ast::ExprPtr fallback;
};

// Names that an analysis looked up, also within views, and the revisions that it found. A variable
// or a function counts as temporary, by a name such as "variable x". A path is in the database "/",
// and the newest version of a Delta table in "/delta".
using Revisions = std::map<CatalogName, std::string>;

// Temporary views, the current database, and the tables that are open or cached. Thread-safe.
class Relations {
 public:
  static constexpr int kMaxViewDepth = 100;

  Relations(SessionState& session, const std::string& warehouse);

  const Catalog& catalog() const { return catalog_; }
  Definitions<Variable>& variables() { return variables_; }
  Definitions<ast::Routine>& routines() { return routines_; }

  AnalyzedPtr Analyze(const ast::RelationPtr& relation, Revisions* used = nullptr);

  std::string database() const;
  void Use(const std::string& database);

  // From `a`, `db.a` or `spark_catalog.db.a`, whether or not it exists.
  CatalogName Qualify(const ast::Name& name) const;
  // The temporary view of that name if there is one, else as `Qualify`.
  CatalogName Resolve(const ast::Name& name) const;

  std::optional<TempView> FindTempView(const CatalogName& name) const;
  // False if it exists and is not to be replaced. `opened` is the table of its files, if any.
  bool PutTempView(const CatalogName& name, TempView view, bool replace, TablePtr opened = {});
  void DropTempView(const CatalogName& name);
  // Sorted.
  std::vector<std::string> TempViews(const std::string& database) const;
  // The temporary views, and what the current database has.
  std::vector<std::string> VisibleNames() const;

  // The first query that uses it fills the cache, and does so again once what it reads has changed.
  void Cache(const CatalogName& name);
  bool IsCached(const CatalogName& name) const;
  void Uncache(const CatalogName& name);
  void ClearCache();

  // Files are listed again at the next use: of this name, or at, above or below this path.
  void Refresh(const CatalogName& name);
  void RefreshPath(const std::string& path, bool was_only_added_to = false);

  // The last moments, as from `NextMoment`, at which `RefreshPath` touched a path.
  struct Changes {
    int64_t any = 0;
    int64_t replaced = 0;
  };
  Changes ChangesOf(const std::string& path) const;
  // Empty if there is nothing of that name.
  std::string RevisionOf(const CatalogName& name) const;
  void NoteUse(const std::string& path, Revisions& used) const;
  void NoteUse(const FileSource& files, Revisions& used) const;
  // A table of the catalog as it is now, whether or not it is cached. Throws if there is none.
  TablePtr OpenTable(const CatalogName& name);

 private:
  class Lookup;
  struct ViewList;

  struct Opened {
    std::string revision;
    std::vector<std::string> paths;
    TablePtr table;
  };
  struct Cached {
    Revisions used;
    std::shared_ptr<CachedTable> table;
    // The same, with its origin.
    TablePtr scanned;
  };

  ViewList& ViewsOf(const std::string& database) const;
  TablePtr Open(const CatalogName& name, const std::string& revision, const FileSource& files);

  SessionState& session_;
  const Catalog catalog_;
  const std::shared_ptr<ViewList> local_views_;
  const std::shared_ptr<ViewList> global_views_;
  Definitions<Variable> variables_;
  Definitions<ast::Routine> routines_;

  mutable std::mutex mutex_;
  std::string database_ = kDefaultDatabase;
  std::map<CatalogName, Opened> opened_;
  std::map<CatalogName, Cached> cached_;
  std::map<std::string, Changes> changes_;
};

FileSource FilesOf(const TableEntry& table);
// The same from any working folder, and without a slash at its end.
std::string AbsolutePath(const std::string& path);
// Whether one absolute path holds the other. A glob counts as the folder above its first pattern.
bool Overlap(const std::string& a, const std::string& b);

}  // namespace minispark::sql
