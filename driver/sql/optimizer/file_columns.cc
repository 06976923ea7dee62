#include "driver/sql/optimizer/file_columns.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/files/field_columns.h"
#include "driver/sql/files/metadata_columns.h"
#include "driver/sql/optimizer/rewrite.h"

namespace minispark::sql {
namespace {

constexpr ColumnId kNoAnchor = -1;

struct Request {
  // Of the scan's column.
  std::string name;
  ColumnId anchor = kNoAnchor;
  // For the rows of a union that are from no file.
  ExprPtr otherwise;
  // If set, the column is this field of the anchor, and `name` serves only for display.
  std::optional<int> field;
};

struct Provided {
  PlanPtr plan;
  ColumnId column = 0;
};

const Attribute* Find(const Plan& plan, ColumnId id) {
  const auto found = std::ranges::find(plan.output, id, &Attribute::id);
  return found == plan.output.end() ? nullptr : &*found;
}

// Whether each of its rows comes from one row of an input.
bool PassesRows(const Plan& plan) {
  return plan.As<node::Project>() || plan.As<node::Filter>() || plan.As<node::Join>() ||
         plan.As<node::Sort>() || plan.As<node::Limit>() || plan.As<node::Window>() ||
         plan.As<node::Generate>() || plan.As<node::Repartition>();
}

std::vector<size_t> InputsToSearch(const Plan& plan, ColumnId anchor) {
  std::vector<size_t> places;
  const auto* join = plan.As<node::Join>();
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    if (Find(*plan.inputs[i], anchor) != nullptr) return {i};
    if (i == 0 || join == nullptr || join->type < node::JoinType::kSingle) places.push_back(i);
  }
  return places;
}

std::optional<Provided> Provide(const PlanPtr& plan, const Request& request);

// These two widen the scan's table, and give the column's place there.
std::optional<int> FindMetadataColumn(node::Scan& scan, const std::string& name) {
  scan.table = WithMetadataColumns(scan.table);
  if (scan.table == nullptr) return std::nullopt;
  const Schema& schema = scan.table->schema();
  const auto field = std::ranges::find(schema.rbegin(), schema.rend(), name, &Field::name);
  return static_cast<int>(schema.rend() - field) - 1;
}

std::optional<int> FindFieldColumn(node::Scan& scan, size_t owner_place, int field) {
  const TablePtr narrow = std::exchange(scan.table, WithFieldColumns(scan.table));
  if (scan.table == nullptr) return std::nullopt;
  const Schema& before = narrow->schema();
  const Schema& after = scan.table->schema();
  const Field& owner = before[scan.columns[owner_place]];
  const auto found =
      std::ranges::find(after, FieldColumnName(owner, owner.type.children()[field]), &Field::name);
  if (found == after.end()) return std::nullopt;
  const auto moved = std::ranges::mismatch(before, after, {}, &Field::name, &Field::name).in1;
  for (int& column : scan.columns) {
    if (column >= moved - before.begin()) column += static_cast<int>(after.size() - before.size());
  }
  return static_cast<int>(found - after.begin());
}

std::optional<Provided> ProvideAtScan(const Plan& plan, node::Scan scan, const Request& request) {
  const std::optional<int> column =
      request.field
          ? FindFieldColumn(scan, Find(plan, request.anchor) - plan.output.data(), *request.field)
          : FindMetadataColumn(scan, request.name);
  if (!column) return std::nullopt;
  const Field& field = scan.table->schema()[*column];
  Attributes output = plan.output;
  const size_t place = std::ranges::find(scan.columns, *column) - scan.columns.begin();
  if (place == output.size()) {
    scan.columns.push_back(*column);
    output.push_back(Attribute::New(request.name, field.type, field.nullable));
  }
  return Provided{MakePlan(std::move(scan), {}, output), output[place].id};
}

std::optional<Provided> ProvideAtUnion(const Plan& plan, const Request& request) {
  if (request.otherwise == nullptr) return std::nullopt;
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan.inputs) {
    const std::optional<Provided> provided = Provide(input, request);
    const ExprPtr value =
        provided ? Find(*provided->plan, provided->column)->AsExpr() : request.otherwise;
    const Attributes added = {NewAttributeFor(value)};
    inputs.push_back(Selected(Extended(provided ? provided->plan : input, {value}, added),
                              Concat(input->output, added)));
  }
  const Attribute column = Attribute::New(request.name, request.otherwise->type);
  return Provided{MakePlan(node::Union{}, std::move(inputs), Concat(plan.output, {column})),
                  column.id};
}

// The node with an input that gives the column.
std::optional<Provided> ProvideToNode(const Plan& plan, const Request& request) {
  std::optional<Provided> result;
  for (const size_t place : InputsToSearch(plan, request.anchor)) {
    const std::optional<Provided> provided = Provide(plan.inputs[place], request);
    if (!provided) continue;
    if (result) {
      throw SqlError(
          "MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION",
          "The rows of a join come from two files. Select the file's name before the join.");
    }
    std::vector<PlanPtr> inputs = plan.inputs;
    inputs[place] = provided->plan;
    result = {WithInputs(plan, std::move(inputs)), provided->column};
  }
  return result;
}

// The same plan with the column among its output. Nothing if its rows are from no file.
std::optional<Provided> Provide(const PlanPtr& plan, const Request& request) {
  if (request.field && (Find(*plan, request.anchor) == nullptr || plan->As<node::Shared>())) {
    return std::nullopt;
  }
  if (const auto* scan = plan->As<node::Scan>()) return ProvideAtScan(*plan, *scan, request);
  if (plan->As<node::Shared>()) return Provide(Unshared(*plan), request);
  if (plan->As<node::Union>()) return ProvideAtUnion(*plan, request);
  std::optional<Provided> provided =
      PassesRows(*plan) ? ProvideToNode(*plan, request) : std::nullopt;
  const auto* project = plan->As<node::Project>();
  if (!provided || project == nullptr || Find(*provided->plan, provided->column) != nullptr)
    return provided;
  const PlanPtr input = provided->plan->inputs[0];
  const Attribute& column = *Find(*input, provided->column);
  provided->plan = MakePlan(node::Project{Concat(project->exprs, {column.AsExpr()})}, {input},
                            Concat(plan->output, {column}));
  return provided;
}

// Null unless the expression is a call of one of the `input_file_` functions.
const char* ColumnOfFunction(const Expr& expr) {
  if (expr.IsCall("input_file_name")) return kFileUriColumn;
  if (expr.IsCall("input_file_block_start")) return "file_block_start";
  return expr.IsCall("input_file_block_length") ? "file_block_length" : nullptr;
}

// Replaces the calls in one node's expressions, and widens its inputs for them.
class NodeBinder {
 public:
  explicit NodeBinder(PlanPtr plan) : widened_(std::move(plan)) {}

  const PlanPtr& widened() const { return widened_; }

  ExprPtr BindFile(const ExprPtr& part) {
    if (const char* name = ColumnOfFunction(*part)) {
      const ExprPtr column = ColumnFor({name, kNoAnchor, part});
      return column != nullptr ? column : part;
    }
    if (part->IsCall(kMetadataCall)) return Metadata(*part);
    const bool is_field = part->IsCall("get_field") && structs_.contains(part->args[0]);
    return is_field ? part->args[0]->args[static_cast<size_t>(part->args[2]->value.integer())]
                    : part;
  }

  ExprPtr BindField(const ExprPtr& part) {
    if (!part->IsCall("get_field")) return part;
    const Expr& owner = *part->args[0];
    if (owner.kind != Expr::Kind::kColumn || !owner.type.is(TypeId::kStruct)) return part;
    const ExprPtr column = ColumnFor({.name = owner.name + "." + part->args[1]->value.bytes(),
                                      .anchor = owner.id,
                                      .field = static_cast<int>(part->args[2]->value.integer())});
    return column != nullptr ? column : part;
  }

 private:
  ExprPtr ColumnFor(const Request& request) {
    const std::optional<Provided> provided = ProvideToNode(*widened_, request);
    if (!provided) return nullptr;
    widened_ = provided->plan;
    const Attribute* column = Find(*widened_->inputs[0], provided->column);
    return (column != nullptr ? column : Find(*widened_->inputs[1], provided->column))->AsExpr();
  }

  ExprPtr Metadata(const Expr& call) {
    Exprs fields;
    for (const Field& field : call.type.children()) {
      if (fields.emplace_back(ColumnFor({field.name, call.args[0]->id})) != nullptr) continue;
      throw SqlError("MISSING_AGGREGATION",
                     "`_metadata` is in no aggregate function, and not in the GROUP BY clause.");
    }
    ExprPtr whole = MakeCall("named_struct", call.type, fields);
    // On the padded side of an outer join.
    if (fields[0]->nullable) {
      whole = MakeCall("case", call.type,
                       {MakeTest("isnull", {fields[0]}), MakeLiteral(call.type, {}), whole});
    } else {
      structs_.insert(whole);
    }
    return whole;
  }

  PlanPtr widened_;
  // Their fields need no struct.
  std::set<ExprPtr> structs_;
};

template <auto kBind>
PlanPtr BindNode(const PlanPtr& plan) {
  NodeBinder binder(plan);
  const PlanPtr bound = RewriteExprs(plan, [&](const ExprPtr& expr) {
    return Rewrite(expr, [&](const ExprPtr& part) { return (binder.*kBind)(part); });
  });
  if (bound == plan) return plan;
  return Selected(MakePlan(bound->node, binder.widened()->inputs, binder.widened()->output),
                  plan->output);
}

}  // namespace

void AddFileScans(const Plan& plan, ColumnId anchor, std::set<const Plan*>& scans) {
  const auto* scan = plan.As<node::Scan>();
  if (scan != nullptr && !MetadataFieldsOf(*scan->table).empty()) scans.insert(&plan);
  if (!PassesRows(plan) && plan.As<node::Shared>() == nullptr) return;
  for (const size_t place : InputsToSearch(plan, anchor))
    AddFileScans(*plan.inputs[place], anchor, scans);
}

PlanPtr BindFileColumns(const PlanPtr& tree) {
  return RewriteUp(tree, BindNode<&NodeBinder::BindFile>);
}

PlanPtr BindFieldColumns(const PlanPtr& tree) {
  return RewriteUp(tree, BindNode<&NodeBinder::BindField>);
}

}  // namespace minispark::sql
