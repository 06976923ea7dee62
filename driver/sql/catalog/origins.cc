#include "driver/sql/catalog/origins.h"

#include <atomic>

#include "common/columnar/sql_error.h"
#include "driver/sql/analyzer/scope.h"
#include "driver/sql/api/session_state.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/tables/recursion.h"
#include "executor/sql/formats/conform.h"

namespace minispark::sql {
namespace {

constexpr int64_t kNotCached = INT64_MAX;

struct Origin {
  // Of files. Only a table of the catalog has a name.
  FileSource files;
  int64_t listed_at = 0;
  std::optional<CatalogName> name;
  std::string revision;

  // Of a query. A cache has no `over`.
  PlanPtr input;
  std::function<TablePtr(const PlanPtr&)> over;
  int64_t cached_at = kNotCached;
  // The tables of files that it reads, at any depth.
  std::set<TablePtr> leaves;

  std::mutex mutex;
  // The latest listing of the same paths.
  TablePtr successor;
};

// As a pointer's deleter, it owns the table, and `std::get_deleter` finds it.
struct Holder {
  void operator()(const Table* /*table*/) { *this = {}; }

  TablePtr table;
  std::shared_ptr<Origin> origin;
};

std::shared_ptr<Origin> OriginOf(const TablePtr& table) {
  const Holder* holder = std::get_deleter<Holder>(table);
  return holder == nullptr ? nullptr : holder->origin;
}

TablePtr With(const TablePtr& table, std::shared_ptr<Origin> origin) {
  return {table.get(), Holder{table, std::move(origin)}};
}

PlanPtr RewriteScans(const PlanPtr& query, const Pass& pass) {
  return ForEachTree(query, [&](const PlanPtr& tree) {
    return RewriteUp(
        tree, [&](const PlanPtr& plan) { return plan->As<node::Scan>() ? pass(plan) : plan; });
  });
}

void AddLeaves(const PlanPtr& query, std::set<TablePtr>& leaves) {
  RewriteScans(query, [&](const PlanPtr& scan) {
    const TablePtr& table = scan->As<node::Scan>()->table;
    if (const Recursion* recursion = RecursionOf(*scan)) {
      AddLeaves(recursion->anchor, leaves);
      AddLeaves(recursion->step, leaves);
    } else if (const auto origin = OriginOf(table); origin && origin->input) {
      leaves.insert(origin->leaves.begin(), origin->leaves.end());
    } else if (origin) {
      leaves.insert(table);
    }
    return scan;
  });
}

// The scan's columns, by their names, from another table.
PlanPtr ScanOfSuccessor(const PlanPtr& scan, const TablePtr& table) {
  const node::Scan& before = *scan->As<node::Scan>();
  if (table == before.table) return scan;
  node::Scan after{table};
  for (const int place : before.columns) {
    const Field& column = before.table->schema()[place];
    const std::optional<int> found = FindField(table->schema(), column.name);
    if (!found || table->schema()[*found].type != column.type) {
      throw SqlError("INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
                     table->Describe() + " no longer has the column `" + column.name +
                         "` of type " + column.type.ToString() +
                         ". Make the DataFrame, and any view of it, again.");
    }
    after.columns.push_back(*found);
  }
  return MakePlan(std::move(after), {}, scan->output);
}

// `cached_at` is when the earliest cache above a plan was made.
class Renewal {
 public:
  Renewal(SessionState& session, Revisions& used)
      : session_(session), relations_(session.relations()), used_(used) {}

  PlanPtr Of(const PlanPtr& query, int64_t cached_at) {
    return RewriteScans(query, [&](const PlanPtr& scan) { return OfScan(scan, cached_at); });
  }

 private:
  bool IsStale(const Origin& origin, int64_t cached_at) {
    bool is_stale = false;
    if (origin.name) {
      is_stale = (used_[*origin.name] = relations_.RevisionOf(*origin.name)) != origin.revision;
    }
    for (const std::string& path : origin.files.paths) {
      relations_.NoteUse(path, used_);
      const Relations::Changes changes = relations_.ChangesOf(path);
      is_stale |= (origin.name ? changes.any : changes.replaced) > origin.listed_at ||
                  changes.any > std::max(origin.listed_at, cached_at);
    }
    return is_stale;
  }

  PlanPtr OfScan(const PlanPtr& scan, int64_t cached_at) {
    const auto& [table, columns] = *scan->As<node::Scan>();
    const auto instead = [&](TablePtr other) {
      return MakePlan(node::Scan{std::move(other), scan->As<node::Scan>()->columns}, {},
                      scan->output);
    };
    if (const Recursion* before = RecursionOf(*scan)) {
      Recursion after = *before;
      after.anchor = Of(before->anchor, cached_at);
      after.step = Of(before->step, cached_at);
      const bool is_same = after.anchor == before->anchor && after.step == before->step;
      return is_same ? scan : instead(RecursiveTable(std::move(after)));
    }
    const std::shared_ptr<Origin> origin = OriginOf(table);
    if (origin == nullptr) return scan;
    if (origin->input == nullptr) return ScanOfSuccessor(scan, Current(table, cached_at));

    cached_at = std::min(cached_at, origin->cached_at);
    bool is_stale = false;
    for (const TablePtr& leaf : origin->leaves) is_stale |= IsStale(*OriginOf(leaf), cached_at);
    if (!is_stale) return scan;
    const PlanPtr input = Of(origin->input, cached_at);
    if (origin->over) return instead(OfQuery(origin->over(input), input, origin->over));
    const PlanPtr rows = WithNewIds(input);
    node::Project project;
    for (const int place : columns) project.exprs.push_back(rows->output[place].AsExpr());
    return MakePlan(std::move(project), {rows}, scan->output);
  }

  TablePtr Current(const TablePtr& table, int64_t cached_at) {
    Origin& origin = *OriginOf(table);
    if (origin.name) return IsStale(origin, cached_at) ? relations_.OpenTable(*origin.name) : table;
    std::unique_lock lock(origin.mutex);
    TablePtr latest = origin.successor != nullptr ? origin.successor : table;
    lock.unlock();
    if (!IsStale(*OriginOf(latest), cached_at)) return latest;
    FileSource files = origin.files;
    files.schema = table->schema();
    latest = session_.Open(files);
    lock.lock();
    return origin.successor = latest;
  }

  SessionState& session_;
  Relations& relations_;
  Revisions& used_;
};

}  // namespace

int64_t NextMoment() {
  static std::atomic<int64_t> last = 0;
  return ++last;
}

TablePtr OfFiles(const TablePtr& table, FileSource files, int64_t listed_at) {
  const auto origin = std::make_shared<Origin>();
  origin->files = std::move(files);
  origin->listed_at = listed_at;
  return With(table, origin);
}

TablePtr OfCatalog(const TablePtr& table, const CatalogName& name, const std::string& revision) {
  TablePtr named = OfFiles(table, OriginOf(table)->files, OriginOf(table)->listed_at);
  OriginOf(named)->name = name;
  OriginOf(named)->revision = revision;
  return named;
}

TablePtr OfQuery(const TablePtr& table, const PlanPtr& input,
                 std::function<TablePtr(const PlanPtr&)> over) {
  const auto origin = std::make_shared<Origin>();
  origin->input = input;
  origin->over = std::move(over);
  AddLeaves(input, origin->leaves);
  return With(table, origin);
}

TablePtr OfCachedQuery(const TablePtr& table, const PlanPtr& input) {
  TablePtr cache = OfQuery(table, input, nullptr);
  OriginOf(cache)->cached_at = NextMoment();
  return cache;
}

TablePtr WithOriginOf(const TablePtr& table, const TablePtr& other) {
  return With(table, OriginOf(other));
}

const FileSource* FilesBehind(const TablePtr& table) {
  const std::shared_ptr<Origin> origin = OriginOf(table);
  return origin == nullptr || origin->input != nullptr ? nullptr : &origin->files;
}

PlanPtr Renewed(const PlanPtr& plan, SessionState& session, Revisions* used) {
  Revisions unwanted;
  const PlanPtr renewed =
      Renewal(session, used == nullptr ? unwanted : *used).Of(plan, kNotCached);
  return renewed == plan ? plan : MakePlan(renewed->node, renewed->inputs, plan->output);
}

AnalyzedPtr Renewed(const AnalyzedPtr& query, SessionState& session, Revisions* used) {
  const PlanPtr plan = Renewed(query->scope->plan, session, used);
  if (plan == query->scope->plan) return query;
  const auto scope = std::make_shared<Scope>(*query->scope);
  scope->plan = plan;
  return std::make_shared<Analyzed>(Analyzed{scope->Result(), scope});
}

}  // namespace minispark::sql
