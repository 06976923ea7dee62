#include "driver/connect/translator.h"

#include <absl/cleanup/cleanup.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "driver/connect/binding.h"
#include "driver/connect/catalog.h"
#include "driver/connect/meaning.h"
#include "driver/connect/methods.h"
#include "driver/connect/trees.h"
#include "driver/sql/api/result_text.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/seeds.h"

namespace minispark::connect {
namespace {

namespace rel = ast::rel;

ast::Names NamesOf(const google::protobuf::RepeatedPtrField<std::string>& names) {
  return {names.begin(), names.end()};
}

using Formatter = std::string (*)(const sql::Result&, int64_t rows, int truncate);

ast::RelationPtr Shown(const sql::DataFrame& frame, int rows, int truncate, Formatter format) {
  rows = std::clamp(rows, 0, std::numeric_limits<int>::max() - 1);
  const sql::Result result{frame.Schema(), frame.Limit(rows + 1).CollectBatches(),
                           frame.session()->time_zone()};
  return Cell("show_string", TypeId::kString, Value::Bytes(format(result, rows, truncate)));
}

}  // namespace

sql::DataFrame Translator::Frame(const pb::Relation& relation) {
  const ast::RelationPtr tree = Tree(relation);
  const auto* resolved = tree->As<rel::Resolved>();
  return resolved == nullptr ? FrameOf(tree) : sql::DataFrame(session_, resolved->analyzed);
}

std::shared_ptr<const Binding> Translator::Bind(const pb::Relation& relation) {
  sql::AnalyzedPtr query = Tree(relation)->As<rel::Resolved>()->analyzed;
  auto binding = std::make_shared<const Binding>(Binding{std::move(query), sources_});
  frames_.Bind(relation.common().plan_id(), binding);
  return binding;
}

// Each step is analyzed alone, so that a column can name the DataFrame that it was taken from.
ast::RelationPtr Translator::Tree(const pb::Relation& relation) {
  const bool has_id = relation.common().has_plan_id();
  const int64_t id = relation.common().plan_id();
  if (const auto known = translated_.find(id); has_id && known != translated_.end()) {
    sources_.insert(known->second.sources.begin(), known->second.sources.end());
    return known->second.tree;
  }
  ast::CheckDepth(++depth_, {});
  const absl::Cleanup leave = [this] { --depth_; };
  sql::Revisions outer = std::exchange(sources_, {});
  std::optional<sql::RepeatableSeeds> seeds;
  if (has_id) seeds.emplace([&] { return frames_.id() + std::to_string(HashOf(relation)); });
  ast::RelationPtr tree = Step(relation);
  try {
    const auto* resolved = tree->As<rel::Resolved>();
    const auto binding = has_id ? frames_.FindBinding(id) : nullptr;
    const sql::AnalyzedPtr analyzed = binding != nullptr
                                          ? binding->Analyze(tree, *session_, sources_)
                                      : resolved != nullptr && !relation.has_with_relations()
                                          ? resolved->analyzed
                                          : session_->relations().Analyze(tree, &sources_);
    tree = ast::Make(rel::Resolved{has_id ? WithCache(relation, analyzed) : analyzed});
  } catch (const SqlError&) {
    // The outer query's analysis will either resolve it or report the same.
    if (open_subqueries_ == 0) throw;
  }
  if (has_id) translated_[id] = {tree, sources_};
  sources_.merge(outer);
  return tree;
}

ast::RelationPtr Translator::InnerTree(const pb::Relation& relation) {
  ++open_subqueries_;
  const absl::Cleanup leave = [this] { --open_subqueries_; };
  return Tree(relation);
}

sql::AnalyzedPtr Translator::WithCache(const pb::Relation& relation,
                                       const sql::AnalyzedPtr& analyzed) {
  const int64_t id = relation.common().plan_id();
  std::optional<Frames::Persisted> persisted = frames_.FindPersisted(id);
  if (!persisted || persisted->level == StorageLevel::kNone ||
      persisted->plan_hash != HashOf(relation))
    return analyzed;
  const Type columns = Type::Struct(sql::SchemaOf(analyzed->plan->output));
  const std::string settings = SettingsOfPlans(*session_->config());
  if (persisted->table == nullptr || persisted->sources != sources_ ||
      Type::Struct(persisted->table->schema()) != columns ||
      (persisted->settings != settings && persisted->meaning != MeaningOf(analyzed->plan))) {
    persisted->sources = sources_;
    persisted->settings = settings;
    persisted->meaning = MeaningOf(analyzed->plan);
    persisted->read = read_;
    persisted->table = session_->Cache(analyzed->plan, persisted->level);
    frames_.Persist(id, *persisted);
  }
  return sql::ReadingFrom(persisted->table, *analyzed);
}

ast::RelationPtr Translator::Step(const pb::Relation& relation) {
  // The input comes first, since the step's expressions may name it.
  const auto over = [this](const auto& step, const auto& node_of) {
    const ast::RelationPtr input = Tree(step.input());
    return ast::Make(node_of(step), {input});
  };
  switch (relation.rel_type_case()) {
    using enum pb::Relation::RelTypeCase;
    case kRead:
      return Read(relation);
    case kLocalRelation: {
      const pb::LocalRelation& rows = relation.local_relation();
      return LocalRows({rows.has_data() ? 1U : 0U, rows.data()}, rows.schema());
    }
    case kChunkedCachedLocalRelation:
      return UploadedRows(relation.chunked_cached_local_relation());
    case kCachedRemoteRelation:
      return ast::Make(
          rel::Scan{frames_.Checkpoint(relation.cached_remote_relation().relation_id())});
    case kRange: {
      const pb::Range& range = relation.range();
      return ast::Make(rel::Scan{sql::RangeTable(
          session_->context(), range.start(), range.end(), range.step(),
          range.has_num_partitions() ? std::optional(range.num_partitions()) : std::nullopt)});
    }
    case kUnresolvedTableValuedFunction: {
      const auto& function = relation.unresolved_table_valued_function();
      return ast::Make(rel::Function{Lower(function.function_name()), Exprs(function.arguments())});
    }
    case kSql:
      return Query(relation);
    case kWithRelations:
      return WithRelations(relation);
    case kCatalog:
      return RunCatalogCall(relation.catalog(), session_, frames_);

    case kProject:
      return Project(relation.project());
    case kAggregate:
      return Aggregate(relation.aggregate());
    case kJoin:
      return Join(relation.join());
    case kLateralJoin:
      return LateralJoin(relation.lateral_join());
    case kAsOfJoin:
      return AsOfJoin(relation.as_of_join());
    case kSetOp:
      return SetOperation(relation.set_op());
    case kSample:
      return Sample(relation.sample());
    case kUnpivot:
      return Unpivot(relation.unpivot());
    case kCollectMetrics:
      return Observe(relation);
    case kMapPartitions:
    case kGroupMap:
    case kCoGroupMap:
      return PythonStep(relation);
    case kCommonInlineUserDefinedTableFunction:
      return PythonTable(relation.common_inline_user_defined_table_function());
    case kWithWatermark: {
      // As in Spark, it does nothing to a batch.
      const sql::DataFrame input = Frame(relation.with_watermark().input());
      ColumnsOf(input, {relation.with_watermark().event_time()});
      return input.relation();
    }
    case kFilter:
      return over(relation.filter(),
                  [&](auto& step) { return rel::Filter{Expr(step.condition())}; });
    case kSort:
      return over(relation.sort(), [&](auto& step) {
        rel::Sort sort{.global = step.is_global()};
        for (const auto& order : step.order()) sort.keys.push_back(SortKey(order));
        return sort;
      });
    case kLimit:
      return over(relation.limit(), [](auto& step) { return rel::Limit{Whole(step.limit())}; });
    case kOffset:
      return over(relation.offset(),
                  [](auto& step) { return rel::Limit{nullptr, Whole(step.offset())}; });
    case kDeduplicate:
      if (relation.deduplicate().within_watermark()) sql::ThrowUnsupported("streaming");
      return over(relation.deduplicate(), [](auto& step) -> ast::Relation::Node {
        if (!step.all_columns_as_keys() && step.column_names().empty()) return rel::Limit{Whole(1)};
        return rel::Deduplicate{NamesOf(step.column_names())};
      });
    case kSubqueryAlias:
      return over(relation.subquery_alias(), [](auto& step) { return rel::Alias{step.alias()}; });
    case kToDf:
      return over(relation.to_df(),
                  [](auto& step) { return rel::Alias{.columns = NamesOf(step.column_names())}; });
    case kRepartition:
      return over(relation.repartition(), [](auto& step) {
        return rel::Repartition{{}, step.num_partitions(), step.shuffle()};
      });
    case kRepartitionByExpression:
      return over(relation.repartition_by_expression(), [&](auto& step) {
        return rel::Repartition{
            Exprs(step.partition_exprs()),
            step.has_num_partitions() ? std::optional(step.num_partitions()) : std::nullopt};
      });
    case kWithColumnsRenamed:
      return over(relation.with_columns_renamed(), [](auto& step) {
        rel::Rename rename;
        for (const auto& each : step.renames())
          rename.names.emplace_back(each.col_name(), each.new_col_name());
        return rename;
      });
    case kWithColumns:
      return over(relation.with_columns(), [&](auto& step) {
        rel::WithColumns with;
        for (const auto& alias : step.aliases()) with.columns.push_back(Alias(alias));
        return with;
      });
    case kDrop:
      return over(relation.drop(), [&](auto& step) {
        return rel::Drop{NamesOf(step.column_names()), Exprs(step.columns())};
      });
    case kHint:
      return over(relation.hint(),
                  [&](auto& step) { return rel::Hint{step.name(), Exprs(step.parameters())}; });

    case kShowString: {
      const pb::ShowString& show = relation.show_string();
      return Shown(Frame(show.input()), show.num_rows(), show.truncate(),
                   show.vertical() ? sql::FormatRecords : sql::FormatTable);
    }
    case kHtmlString: {
      const pb::HtmlString& show = relation.html_string();
      return Shown(Frame(show.input()), show.num_rows(), show.truncate(), sql::FormatHtml);
    }
    case kTail:
      return Tail(Frame(relation.tail().input()), relation.tail().limit());
    case kToSchema:
      return Conformed(Frame(relation.to_schema().input()),
                       TypeOf(relation.to_schema().schema()).children());
    case kTranspose: {
      const sql::DataFrame input = Frame(relation.transpose().input());
      return Transposed(input, Exprs(relation.transpose().index_columns()));
    }

    case kFillNa: {
      ast::Exprs values;
      for (const auto& value : relation.fill_na().values()) values.push_back(LiteralOf(value));
      return FillMissing(Frame(relation.fill_na().input()), NamesOf(relation.fill_na().cols()),
                         values);
    }
    case kDropNa: {
      const pb::NADrop& drop = relation.drop_na();
      return DropMissing(
          Frame(drop.input()), NamesOf(drop.cols()),
          drop.has_min_non_nulls() ? std::optional(drop.min_non_nulls()) : std::nullopt);
    }
    case kReplace: {
      ExprPairs pairs;
      for (const auto& each : relation.replace().replacements())
        pairs.emplace_back(LiteralOf(each.old_value()), LiteralOf(each.new_value()));
      return Replace(Frame(relation.replace().input()), NamesOf(relation.replace().cols()), pairs);
    }

    case kDescribe:
      return Summary(Frame(relation.describe().input()), NamesOf(relation.describe().cols()),
                     {"count", "mean", "stddev", "min", "max"});
    case kSummary:
      return Summary(Frame(relation.summary().input()), {},
                     NamesOf(relation.summary().statistics()));
    case kCrosstab:
      return Crosstab(Frame(relation.crosstab().input()), relation.crosstab().col1(),
                      relation.crosstab().col2());
    case kCov:
      return Covariance(Frame(relation.cov().input()), relation.cov().col1(),
                        relation.cov().col2());
    case kCorr:
      return Correlation(Frame(relation.corr().input()), relation.corr().col1(),
                         relation.corr().col2());
    case kApproxQuantile: {
      const pb::StatApproxQuantile& step = relation.approx_quantile();
      return Quantiles(Frame(step.input()), NamesOf(step.cols()),
                       {step.probabilities().begin(), step.probabilities().end()},
                       step.relative_error());
    }
    case kFreqItems: {
      const pb::StatFreqItems& step = relation.freq_items();
      return FrequentItems(Frame(step.input()), NamesOf(step.cols()),
                           step.has_support() ? step.support() : 0.01);
    }
    case kSampleBy:
      return over(relation.sample_by(), [&](auto& step) {
        ExprPairs fractions;
        for (const auto& each : step.fractions())
          fractions.emplace_back(LiteralOf(each.stratum()), Real(each.fraction()));
        return rel::Filter{IsInSample(Expr(step.col()), fractions, step.seed())};
      });
    default:
      FailUnsupported(relation);
  }
}

size_t HashOf(const google::protobuf::Message& plan) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream out(&stream);
    out.SetSerializationDeterministic(true);
    plan.SerializeToCodedStream(&out);
  }
  return std::hash<std::string>()(bytes);
}

}  // namespace minispark::connect
