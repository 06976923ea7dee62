#include "driver/sql/catalog/relations.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/sql/api/session_state.h"
#include "driver/sql/catalog/origins.h"
#include "driver/sql/catalog/views.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/snapshot_scope.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/formats/session_options.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
namespace {

constexpr std::string_view kVariablePrefix = "variable ";
constexpr std::string_view kFunctionPrefix = "function ";
constexpr const char* kDatabaseOfPaths = "/";
constexpr const char* kDatabaseOfLogs = "/delta";

std::optional<CatalogName> TryQualify(const ast::Name& name, const std::string& database) {
  const bool names_catalog = name.size() == 3 && Lower(name[0]) == kCatalogName;
  if (name.empty() || (name.size() > 2 && !names_catalog)) return std::nullopt;
  return CatalogName{name.size() == 1 ? database : Lower(name[name.size() - 2]),
                     Lower(name.back())};
}

// An open table serves for as long as this stays the same. It has these settings built in.
std::string StateOf(const SessionState& session, const std::string& revision) {
  return revision + " " + SettingsOfReading(*session.config());
}

// What all sessions of the process share, for as long as any lives.
template <class T>
std::shared_ptr<T> Shared() {
  static std::mutex mutex;
  static std::weak_ptr<T> current;
  const std::lock_guard lock(mutex);
  std::shared_ptr<T> shared = current.lock();
  if (shared == nullptr) current = shared = std::make_shared<T>();
  return shared;
}

}  // namespace

struct Relations::ViewList {
  std::mutex mutex;
  std::map<std::string, TempView> views;
  int64_t revisions = 0;
};

// Serves one analysis: of a statement, or of a view within it.
class Relations::Lookup : public RelationSource {
 public:
  Lookup(Relations& relations, std::string database, bool sees_temporary, int depth,
         Revisions& used)
      : relations_(relations),
        session_(relations.session_),
        database_(std::move(database)),
        sees_temporary_(sees_temporary),
        depth_(depth),
        used_(used) {}

  AnalyzedPtr Analyze(const ast::RelationPtr& relation) {
    return sql::Analyze(relation, *this, *session_.config());
  }

  std::optional<Found> Find(const ast::Name& name) override {
    if (name.size() == 1 && sees_temporary_) {
      if (auto view = FindCached({"", Lower(name[0])})) return Found{view, name};
    }
    const std::optional<CatalogName> full = TryQualify(name, database_);
    if (!full) return std::nullopt;
    if (auto relation = FindCached(*full)) {
      if (IsTemporary(*full)) return Found{relation, {full->database, full->name}};
      return Found{relation, {kCatalogName, full->database, full->name}};
    }
    if (name.size() != 2 || !(IsFileFormat(name[0]) || delta::NamesPath(name))) return std::nullopt;
    return FoundIn({name[0], {name[1]}}, {});
  }

  std::optional<Found> FindAsOf(const ast::Name& name, const ExprPtr& version,
                                const ExprPtr& timestamp) override {
    const FileOptions options = delta::TravelOptions(version, timestamp, *session_.config());
    if (delta::NamesPath(name)) return FoundIn({name[0], {name[1]}, options}, {});
    const std::optional<CatalogName> full = TryQualify(name, database_);
    const bool is_temporary =
        name.size() == 1 && sees_temporary_ && relations_.FindTempView({"", Lower(name[0])});
    const auto entry = full && !is_temporary ? relations_.catalog_.Find(*full) : std::nullopt;
    if (entry && delta::IsDelta(entry->format)) {
      used_[*full] = entry->revision;
      return FoundIn({entry->format, {entry->location}, options},
                     {kCatalogName, full->database, full->name});
    }
    if (!Find(name)) return std::nullopt;
    throw SqlError("UNSUPPORTED_FEATURE.TIME_TRAVEL",
                   QuotedName(name) + " is no Delta table, so it has no versions.");
  }

  ast::Names RelationNames() override { return relations_.VisibleNames(); }

  TablePtr CallFunction(const std::string& name, const Exprs& args) override {
    if (Lower(name) != "range") return nullptr;
    if (args.empty() || args.size() > 4) {
      throw SqlError("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                     "range takes an end, or a start, an end, a step and a number of partitions.");
    }
    const auto number = [&](size_t place, int64_t otherwise, TypeId type = TypeId::kLong) {
      if (place >= args.size()) return otherwise;
      const Value value = EvaluateConstant(ResolveCast(args[place], type, *session_.config()));
      if (!value.is_null()) return static_cast<int64_t>(value.integer());
      throw SqlError("UNEXPECTED_INPUT_TYPE", "An argument of range cannot be NULL.");
    };
    const Context& context = session_.context();
    if (args.size() == 1) return RangeTable(context, 0, number(0, 0), 1, {});
    std::optional<int> partitions;
    if (args.size() == 4) partitions = number(3, 0, TypeId::kInt);
    return RangeTable(context, number(0, 0), number(1, 0), number(2, 1), partitions);
  }

  ExprPtr FindVariable(const std::string& name) override {
    const auto variable = Use(relations_.variables_, kVariablePrefix, name);
    return variable == nullptr ? nullptr : variable->value;
  }

  std::shared_ptr<const ast::Routine> FindRoutine(const std::string& name) override {
    return Use(relations_.routines_, kFunctionPrefix, name);
  }

  std::string CurrentDatabase() override { return relations_.database(); }

 private:
  Found FoundIn(const FileSource& files, ast::Name qualifier) {
    relations_.NoteUse(files, used_);
    return {ast::Make(ast::rel::Scan{session_.Open(files)}), std::move(qualifier)};
  }

  template <class T>
  std::shared_ptr<const T> Use(const Definitions<T>& all, std::string_view prefix,
                               const std::string& name) {
    const auto [value, revision] = all.Find(name);
    if (value == nullptr || !sees_temporary_) return nullptr;
    used_[{"", std::string(prefix) + name}] = revision;
    return value;
  }

  ast::RelationPtr FindCached(const CatalogName& name) {
    std::unique_lock lock(relations_.mutex_);
    const auto found = relations_.cached_.find(name);
    if (found == relations_.cached_.end()) {
      lock.unlock();
      return FindUncached(name, used_);
    }
    Cached cached = found->second;
    lock.unlock();
    const auto is_current = [&](const auto& use) {
      return relations_.RevisionOf(use.first) == use.second;
    };
    if (cached.table == nullptr || !std::ranges::all_of(cached.used, is_current)) {
      if (cached.table != nullptr) cached.table->Unpersist();
      cached = {};
      const ast::RelationPtr relation = FindUncached(name, cached.used);
      if (relation == nullptr) return nullptr;
      const PlanPtr plan = Analyze(relation)->plan;
      cached.table = session_.Cache(plan);
      cached.scanned = OfCachedQuery(cached.table, plan);
      lock.lock();
      if (relations_.cached_.contains(name)) relations_.cached_[name] = cached;
    }
    used_.insert(cached.used.begin(), cached.used.end());
    return ast::Make(ast::rel::Scan{cached.scanned});
  }

  ast::RelationPtr FindUncached(const CatalogName& name, Revisions& used) {
    const auto scan = [&](const FileSource& files) {
      relations_.NoteUse(files, used);
      return ast::Make(ast::rel::Scan{relations_.Open(name, used[name], files)});
    };
    const auto expand = [&](const TempView& view) {
      if (depth_ >= kMaxViewDepth) {
        throw SqlError("VIEW_EXCEED_MAX_NESTED_DEPTH", "Views are nested more than " +
                                                           std::to_string(kMaxViewDepth) +
                                                           " deep at `" + name.name + "`.");
      }
      AnalyzedPtr query = Lookup(relations_, view.database, IsTemporary(name), depth_ + 1, used)
                              .Analyze(view.query);
      // It may hold DataFrames, which were analyzed when it was made.
      if (IsTemporary(name)) query = Renewed(query, session_, &used);
      if (!view.columns.empty()) {
        query =
            AsViewColumns(query, name.name, view.columns, view.query_columns, *session_.config());
      }
      return ast::Make(ast::rel::Resolved{query});
    };
    if (IsTemporary(name)) {
      const std::optional<TempView> view = relations_.FindTempView(name);
      if (!view) return nullptr;
      used[name] = view->revision;
      return view->files ? scan(*view->files) : expand(*view);
    }
    const std::optional<TableEntry> entry = relations_.catalog_.Find(name);
    if (!entry) return nullptr;
    used[name] = entry->revision;
    if (!entry->is_view()) return scan(FilesOf(*entry));
    return expand({ParseStatement(entry->query).query, entry->query_database, entry->columns,
                   entry->query_columns});
  }

  Relations& relations_;
  SessionState& session_;
  const std::string database_;
  const bool sees_temporary_;
  const int depth_;
  Revisions& used_;
};

Relations::Relations(SessionState& session, const std::string& warehouse)
    : session_(session),
      catalog_(AbsolutePath(warehouse)),
      local_views_(std::make_shared<ViewList>()),
      global_views_(Shared<ViewList>()) {}

AnalyzedPtr Relations::Analyze(const ast::RelationPtr& relation, Revisions* used) {
  const delta::SnapshotScope snapshots;
  Revisions unwanted;
  return Lookup(*this, database(), /*sees_temporary=*/true, 0, used == nullptr ? unwanted : *used)
      .Analyze(relation);
}

std::string Relations::database() const {
  const std::lock_guard lock(mutex_);
  return database_;
}

void Relations::Use(const std::string& database) {
  catalog_.GetDatabase(database);
  const std::lock_guard lock(mutex_);
  database_ = database;
}

CatalogName Relations::Qualify(const ast::Name& name) const {
  if (const std::optional<CatalogName> full = TryQualify(name, database())) return *full;
  throw SqlError("REQUIRES_SINGLE_PART_NAMESPACE",
                 "A table is named as `table`, `database`.`table` or "
                 "`spark_catalog`.`database`.`table`.");
}

CatalogName Relations::Resolve(const ast::Name& name) const {
  const CatalogName full = Qualify(name);
  const CatalogName view{"", full.name};
  return name.size() == 1 && FindTempView(view) ? view : full;
}

Relations::ViewList& Relations::ViewsOf(const std::string& database) const {
  return database.empty() ? *local_views_ : *global_views_;
}

std::optional<TempView> Relations::FindTempView(const CatalogName& name) const {
  if (!IsTemporary(name)) return std::nullopt;
  ViewList& list = ViewsOf(name.database);
  const std::lock_guard lock(list.mutex);
  const auto found = list.views.find(name.name);
  return found == list.views.end() ? std::nullopt : std::optional(found->second);
}

bool Relations::PutTempView(const CatalogName& name, TempView view, bool replace, TablePtr opened) {
  ViewList& list = ViewsOf(name.database);
  {
    const std::lock_guard lock(list.mutex);
    if (!replace && list.views.contains(name.name)) return false;
    view.revision = std::to_string(++list.revisions);
    list.views[name.name] = view;
  }
  Uncache(name);
  Refresh(name);
  const std::lock_guard lock(mutex_);
  if (opened != nullptr)
    opened_[name] = {StateOf(session_, view.revision), view.files->paths, std::move(opened)};
  return true;
}

void Relations::DropTempView(const CatalogName& name) {
  Uncache(name);
  Refresh(name);
  ViewList& list = ViewsOf(name.database);
  const std::lock_guard lock(list.mutex);
  list.views.erase(name.name);
}

std::vector<std::string> Relations::TempViews(const std::string& database) const {
  ViewList& list = ViewsOf(database);
  const std::lock_guard lock(list.mutex);
  std::vector<std::string> names;
  names.reserve(list.views.size());
  for (const auto& [name, view] : list.views) names.push_back(name);
  return names;
}

std::vector<std::string> Relations::VisibleNames() const {
  std::vector<std::string> names = catalog_.Tables(database());
  for (std::string& view : TempViews("")) names.push_back(std::move(view));
  return names;
}

Relations::Changes Relations::ChangesOf(const std::string& path) const {
  const std::string absolute = AbsolutePath(path);
  const std::lock_guard lock(mutex_);
  Changes last;
  for (const auto& [changed, at] : changes_) {
    if (!Overlap(changed, absolute)) continue;
    last = {std::max(last.any, at.any), std::max(last.replaced, at.replaced)};
  }
  return last;
}

void Relations::NoteUse(const std::string& path, Revisions& used) const {
  const CatalogName name{kDatabaseOfPaths, path};
  used[name] = RevisionOf(name);
}

void Relations::NoteUse(const FileSource& files, Revisions& used) const {
  for (const std::string& path : files.paths) {
    NoteUse(path, used);
    if (delta::ReadsNewest(files)) used[{kDatabaseOfLogs, path}] = delta::RevisionOf(path);
  }
}

std::string Relations::RevisionOf(const CatalogName& name) const {
  if (name.database == kDatabaseOfLogs) return delta::RevisionOf(name.name);
  if (name.database == kDatabaseOfPaths) return std::to_string(ChangesOf(name.name).any);
  if (name.name.starts_with(kVariablePrefix))
    return variables_.Find(name.name.substr(kVariablePrefix.size())).revision;
  if (name.name.starts_with(kFunctionPrefix))
    return routines_.Find(name.name.substr(kFunctionPrefix.size())).revision;
  return IsTemporary(name) ? FindTempView(name).value_or(TempView()).revision
                           : catalog_.Find(name).value_or(TableEntry()).revision;
}

TablePtr Relations::Open(const CatalogName& name, const std::string& revision,
                         const FileSource& files) {
  const std::string state = StateOf(session_, revision);
  std::unique_lock lock(mutex_);
  const auto found = opened_.find(name);
  // Any writer may have given a Delta table other columns.
  if (found != opened_.end() && found->second.revision == state && !delta::IsDelta(files.format)) {
    return found->second.table;
  }
  lock.unlock();
  TablePtr table = session_.Open(files);
  if (!IsTemporary(name)) table = OfCatalog(table, name, revision);
  lock.lock();
  opened_[name] = {state, files.paths, table};
  return table;
}

TablePtr Relations::OpenTable(const CatalogName& name) {
  const std::optional<TableEntry> entry = catalog_.Find(name);
  if (entry && !entry->is_view()) return Open(name, entry->revision, FilesOf(*entry));
  throw SqlError("TABLE_OR_VIEW_NOT_FOUND",
                 "A DataFrame reads the table " + name.Quoted() + ", which is gone.");
}

void Relations::Cache(const CatalogName& name) {
  const std::lock_guard lock(mutex_);
  cached_.try_emplace(name);
}

bool Relations::IsCached(const CatalogName& name) const {
  const std::lock_guard lock(mutex_);
  return cached_.contains(name);
}

void Relations::Uncache(const CatalogName& name) {
  const std::lock_guard lock(mutex_);
  const auto removed = cached_.extract(name);
  if (removed && removed.mapped().table != nullptr) removed.mapped().table->Unpersist();
}

void Relations::ClearCache() {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, cached] : std::exchange(cached_, {})) {
    if (cached.table != nullptr) cached.table->Unpersist();
  }
}

void Relations::Refresh(const CatalogName& name) {
  if (name.database == kDatabaseOfPaths) return RefreshPath(name.name);
  const std::lock_guard lock(mutex_);
  opened_.erase(name);
  for (auto& [cached_name, cached] : cached_) {
    if (cached.used.contains(name)) std::exchange(cached, {}).table->Unpersist();
  }
}

void Relations::RefreshPath(const std::string& path, bool was_only_added_to) {
  const auto overlaps = [&](const std::string& read) { return Overlap(read, AbsolutePath(path)); };
  std::vector<CatalogName> stale;
  {
    const std::lock_guard lock(mutex_);
    Changes& changes = changes_[AbsolutePath(path)];
    changes.any = NextMoment();
    if (!was_only_added_to) changes.replaced = changes.any;
    for (const auto& [name, opened] : opened_) {
      if (std::ranges::any_of(opened.paths, overlaps)) stale.push_back(name);
    }
  }
  for (const CatalogName& name : stale) Refresh(name);
}

FileSource FilesOf(const TableEntry& table) {
  if (delta::IsDelta(table.format)) return {table.format, {table.location}};
  return {table.format, {table.location}, table.options, table.columns, table.partition_columns};
}

std::string AbsolutePath(const std::string& path) {
  if (IsRemote(path)) return ValueOrThrow(ValueOrThrow(FileSystem::For(path))->Resolve(path));
  if (path.empty() || path.find(":/") != std::string::npos) return path;
  std::string absolute = std::filesystem::absolute(path).lexically_normal();
  if (absolute.size() > 1 && absolute.ends_with('/')) absolute.pop_back();
  return absolute;
}

bool Overlap(const std::string& a, const std::string& b) {
  const auto folder_of = [](const std::string& path) {
    const size_t glob = path.find_first_of("*?[{");
    return glob == std::string::npos ? path + "/" : path.substr(0, path.rfind('/', glob) + 1);
  };
  return folder_of(a).starts_with(folder_of(b)) || folder_of(b).starts_with(folder_of(a));
}

}  // namespace minispark::sql
