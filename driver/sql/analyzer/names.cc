#include <algorithm>

#include "driver/sql/analyzer/selection.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

std::string FullName(const ScopeColumn& column) {
  ast::Name name = column.qualifier;
  name.push_back(column.attribute.name);
  return QuotedName(name);
}

const ScopeColumn* WithIdentity(const Scope& scope, int identity) {
  const auto found = std::ranges::find(scope.columns, identity, &ScopeColumn::identity);
  return found == scope.columns.end() ? nullptr : &*found;
}

}  // namespace

bool Resolver::SameName(std::string_view a, std::string_view b) const {
  return case_sensitive_ ? a == b : SameLetters(a, b);
}

bool Resolver::IsQualifiedBy(const ast::Name& qualifier, std::span<const std::string> parts) const {
  return parts.size() <= qualifier.size() &&
         std::equal(parts.rbegin(), parts.rend(), qualifier.rbegin(),
                    [&](const std::string& a, const std::string& b) { return SameName(a, b); });
}

const ScopeColumn* Resolver::Match(const Scope& scope, const ast::Expr& name,
                                   size_t& length) const {
  // A catalog, a database and a table may stand before the column.
  for (length = std::min<size_t>(name.parts.size(), 4); length > 0; --length) {
    for (const bool hidden : {false, true}) {
      const ScopeColumn* found = nullptr;
      for (const ScopeColumn& column : scope.columns) {
        if (column.hidden != hidden || !SameName(column.attribute.name, name.parts[length - 1]) ||
            !IsQualifiedBy(column.qualifier, std::span(name.parts).first(length - 1)))
          continue;
        if (found != nullptr && found->identity != column.identity) {
          name.position.Fail("AMBIGUOUS_REFERENCE",
                             QuotedName(name.parts) + " could be " + FullName(*found) + " or " +
                                 FullName(column) + ". Put its table's name or alias before it.");
        }
        if (found == nullptr) found = &column;
      }
      if (found != nullptr) return found;
    }
  }
  return nullptr;
}

// If the DataFrame was used more than once, its nearest use is meant.
const ScopeColumn* Resolver::Trace(const Scope& scope, const ast::Expr& name, int identity) const {
  std::multimap<int, const ScopeColumn*> found;
  for (const auto& [traced, steps] :
       TraceIdentity(lineage_, *name.source->scope->lineage, identity)) {
    if (const ScopeColumn* column = WithIdentity(scope, traced)) found.emplace(steps, column);
  }
  if (found.empty()) return WithIdentity(scope, identity);
  if (found.count(found.begin()->first) > 1) {
    name.position.Fail(
        "AMBIGUOUS_COLUMN_REFERENCE",
        QuotedName({found.begin()->second->attribute.name}) +
            " is on both sides of a self-join. Give the sides aliases, and use those.");
  }
  return found.begin()->second;
}

const ScopeColumn* Resolver::MatchInSource(const Scope& scope, const ast::Expr& name,
                                           size_t& length) const {
  if (name.source == nullptr) return Match(scope, name, length);
  const ScopeColumn* original = Match(*name.source->scope, name, length);
  return original == nullptr ? nullptr : Trace(scope, name, original->identity);
}

std::optional<Item> Resolver::FindAlias(const ast::Expr& name, const Context& context,
                                        size_t& length) const {
  if (context.aliases == Context::Aliases::kNever) return std::nullopt;
  length = 1;
  // `df["a"]` is an item only if `df` is the aggregate that is being sorted or filtered.
  const ScopeColumn* original = nullptr;
  if (name.source != nullptr) {
    if (context.aliases == Context::Aliases::kFirst && context.selection->is_grouped())
      original = Match(*name.source->scope, name, length);
    if (original == nullptr) return std::nullopt;
  }
  const Items& items = context.selection->items();
  std::optional<size_t> found;
  for (size_t i = 0; i < items.size(); ++i) {
    if (original ? items[i].identity != original->identity
                 : !SameName(items[i].name, name.parts[0]))
      continue;
    if (found && items[*found].identity != items[i].identity) {
      const bool is_lateral = context.aliases == Context::Aliases::kAfterColumns;
      name.position.Fail(is_lateral ? "AMBIGUOUS_LATERAL_COLUMN_ALIAS" : "AMBIGUOUS_REFERENCE",
                         "The SELECT list has more than one " + QuotedName({name.parts[0]}) + ".");
    }
    if (!found) found = i;
  }
  if (!found) return std::nullopt;
  Item item = items[*found];
  if (!context.in_aggregate) {
    item.expr = context.selection->Refer(*found);
    return item;
  }
  item.expr = context.selection->Definition(item.expr);
  if (context.selection->UsesAggregate(*item.expr) || context.selection->UsesStage(*item.expr)) {
    name.position.Fail(
        "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
        "An aggregate function cannot use the alias " + QuotedName({item.name}) + ".");
  }
  return item;
}

std::optional<Item> Resolver::FindStart(const ast::Expr& name, const Context& context,
                                        size_t& length) const {
  using enum Context::Aliases;
  for (size_t i = context.variables.size(); name.source == nullptr && i-- > 0;) {
    length = 1;
    if (SameName(context.variables[i]->name, name.parts[0])) return Item{context.variables[i]};
  }
  if (context.selection != nullptr && name.source == nullptr && !context.in_aggregate) {
    const auto& window = context.selection->time_window;
    length = 1;
    if (window && window->is_key && SameName(window->column.name, name.parts[0]))
      return Item::Of({window->column, {}, window->column.id});
  }
  const auto alias = [&] { return FindAlias(name, context, length); };
  if (context.aliases >= kAfterGroupKeys && !context.in_aggregate) {
    // In `t.a`, t is a table before it is an alias; and HAVING sees the keys before the aliases.
    const auto comes_first = [&](const ScopeColumn& column) {
      if (name.parts.size() > 1 && IsQualifiedBy(column.qualifier, {name.parts.data(), 1}))
        return true;
      return context.aliases == kAfterGroupKeys && SameName(column.attribute.name, name.parts[0]) &&
             context.selection->IsKey(*column.attribute.AsExpr());
    };
    if (std::ranges::none_of(context.scope->columns, comes_first)) {
      if (auto item = alias()) return item;
    }
  }
  for (const Scope* scope = context.scope; scope != nullptr;
       scope = context.looks_below ? scope->below.get() : nullptr) {
    if (const ScopeColumn* column = MatchInSource(*scope, name, length)) return Item::Of(*column);
  }
  if (auto item = alias()) return item;
  for (const Context* outer = context.outer; outer != nullptr; outer = outer->outer) {
    if (const ScopeColumn* column = MatchInSource(*outer->scope, name, length))
      return Item::Of(*column);
  }
  return FindVariable(name, length);
}

std::optional<Item> Resolver::FindColumn(const ast::Expr& name, const Context& context) {
  size_t length = 0;
  std::optional<Item> item = FindStart(name, context, length);
  if (!item) item = FindMetadata(name, *context.scope, length);
  if (!item) return std::nullopt;
  if (context.selection != nullptr) context.selection->NotePosition(item->expr, name.position);
  std::string spelling =
      item->expr->kind == Expr::Kind::kVariable ? "namedlambdavariable()" : name.parts[length - 1];
  for (const std::string& field : std::span(name.parts).subspan(length)) {
    const Type owner = item->expr->type;
    const bool is_map = owner.is(TypeId::kMap);
    item = Item{
        Call(is_map ? "get_item" : "get_field", {item->expr, StringLiteral(field)}, name.position)};
    for (const Field& child : owner.children()) {
      if (SameName(child.name, field)) item->metadata = child.metadata;
    }
    spelling += is_map ? "[" + field + "]" : "." + field;
  }
  spellings_[&name] = std::move(spelling);
  item->name = name.parts.back();
  return item;
}

Item Resolver::Column(const ast::Expr& name, const Context& context) {
  if (std::optional<Item> item = FindColumn(name, context)) return *std::move(item);
  const std::string word = Lower(Joined(name.parts, "."));
  if (!IsAmong(word, "current_date current_timestamp current_user"))
    FailUnknownColumn(name, context);
  return {Call(word, {}, name.position), spellings_[&name] = word + "()"};
}

void Resolver::FailUnknownColumn(const ast::Expr& name, const Context& context) {
  if (name.source != nullptr) {
    name.position.Fail("CANNOT_RESOLVE_DATAFRAME_COLUMN",
                       "The column " + QuotedName(name.parts) +
                           " of that DataFrame is not among the columns of this one.");
  }
  ast::Names known;
  for (const Context* level = &context; level != nullptr; level = level->outer) {
    for (const ScopeColumn& column : level->scope->columns) {
      const bool qualifies = name.parts.size() > 1 && !column.qualifier.empty();
      known.push_back((qualifies ? QuotedName({column.qualifier.back()}) + "." : "") +
                      QuotedName({column.attribute.name}));
    }
  }
  if (context.aliases >= Context::Aliases::kAfterGroupKeys) {
    for (const Item& item : context.selection->items()) known.push_back(QuotedName({item.name}));
  }
  const std::string wrong = QuotedName(name.parts);
  name.position.Fail(
      known.empty() ? "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION" : "UNRESOLVED_COLUMN.WITH_SUGGESTION",
      "There is no column " + wrong + "." + Suggestion(wrong, known));
}

Items Resolver::FieldsOf(const Item& item) const {
  Items fields;
  for (const Field& field : item.expr->type.children())
    fields.push_back({.expr = Call("get_field", {item.expr, StringLiteral(field.name)}),
                      .name = field.name,
                      .metadata = field.metadata});
  return fields;
}

Items Resolver::Without(Items items, const std::vector<ast::Name>& paths,
                        const ast::Position& at) const {
  std::vector<std::vector<ast::Name>> inside(items.size());
  std::vector<bool> is_dropped(items.size());
  for (const ast::Name& path : paths) {
    bool found = false;
    for (size_t i = 0; i < items.size(); ++i) {
      const bool is_qualified =
          path.size() > 1 && IsQualifiedBy(items[i].qualifier, {path.data(), 1});
      const ast::Name rest(path.begin() + (is_qualified ? 2 : 1), path.end());
      if (!SameName(items[i].name, path[is_qualified ? 1 : 0])) continue;
      if (!rest.empty() && !items[i].expr->type.is(TypeId::kStruct)) continue;
      found = true;
      is_dropped[i] = is_dropped[i] || rest.empty();
      if (!rest.empty()) inside[i].push_back(rest);
    }
    if (found) continue;
    ast::Names known;
    for (const Item& item : items) known.push_back(QuotedName({item.name}));
    at.Fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "EXCEPT finds no column " + QuotedName(path) +
                                                     "." + Suggestion(QuotedName(path), known));
  }
  Items kept;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!inside[i].empty())
      items[i] = {Struct(Without(FieldsOf(items[i]), inside[i], at)), items[i].name};
    if (!is_dropped[i]) kept.push_back(std::move(items[i]));
  }
  return kept;
}

Items Resolver::Star(const ast::Expr& star, const Context& context) {
  Items items;
  const Scope& scope = star.source != nullptr ? *star.source->scope : *context.scope;
  // The keys of a USING join come first.
  for (const bool hidden : {true, false}) {
    for (const ScopeColumn& column : scope.columns) {
      if (column.hidden != hidden || (hidden && star.parts.empty())) continue;
      if (!IsQualifiedBy(column.qualifier, star.parts)) continue;
      const ScopeColumn* here =
          star.source ? Trace(*context.scope, star, column.identity) : &column;
      if (here == nullptr)
        FailUnknownColumn({.parts = {column.attribute.name}, .source = star.source}, context);
      items.push_back(Item::Of(*here));
      if (context.selection != nullptr)
        context.selection->NotePosition(items.back().expr, star.position);
    }
  }
  if (items.empty() && !star.parts.empty()) {
    const std::optional<Item> whole = FindColumn(star, context);
    if (!whole || !whole->expr->type.is(TypeId::kStruct)) {
      star.position.Fail(
          "CANNOT_RESOLVE_STAR_EXPAND",
          QuotedName(star.parts) + " is neither a table of this query nor a struct.");
    }
    items = FieldsOf(*whole);
  }
  std::vector<ast::Name> paths;
  for (const ast::ExprPtr& except : star.args) {
    if (except->kind != ast::Expr::Kind::kColumn)
      except->position.Fail("PARSE_SYNTAX_ERROR", "Expected the name of a column.");
    paths.push_back(except->parts);
  }
  items = Without(std::move(items), paths, star.position);
  ast::Names names;
  for (const Item& item : items) names.push_back(item.name);
  spellings_[&star] = Joined(names, ", ");
  return items;
}

}  // namespace minispark::sql
