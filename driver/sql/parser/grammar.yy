// Spark's SQL. As in Spark, a keyword may be a name: `Reader` passes a word on as a keyword only
// where this grammar can take that keyword, so no rule needs to list them.
%require "3.8"
%language "c++"
%expect 0
%define api.namespace {minispark::sql::parsing}
%define api.parser.class {Grammar}
%define api.value.type variant
%define api.value.automove
%define api.token.raw
%define api.token.prefix {TOKEN_}
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%parse-param {Reader& reader} {Parsed& parsed} {ast::Statement& statement}

%code requires {
#include "driver/sql/parser/actions.h"
#include "driver/sql/parser/lexer.h"

namespace minispark::sql::parsing {
class Reader;
struct Parsed;
}
}

%code {
#include "driver/sql/metadata.h"
#include "driver/sql/parser/literals.h"
#include "driver/sql/parser/reader.h"
#include "driver/sql/parser/spelling.h"

// This is expanded in `parse`, which alone can ask whether a token would be taken.
#define yylex(value, span)                                                            \
  reader.Next(*(value), *(span), yystack_.size(),                                     \
              [this](int token) { return yy_lac_check_(symbol_kind_type(token)); })
#define AT(span) reader.At(span)

namespace rel = minispark::sql::ast::rel;
using minispark::sql::ast::Call;
using minispark::sql::ast::Make;
using enum minispark::sql::ast::Statement::Kind;
using When = minispark::sql::ast::RowChange::When;
using Action = minispark::sql::ast::RowChange::Action;
using Bound = minispark::sql::ast::Frame::Bound;

[[noreturn]] static void Refuse(const minispark::sql::ast::Position& at, const std::string& what) {
  at.Fail("UNSUPPORTED_FEATURE", "minispark does not support " + what + ".");
}
}

// The names that are all in upper case are the keywords.
%token YYEOF 0 "the end"
%token START_STATEMENT "a statement" START_EXPRESSION "an item" START_TYPE "a type"
%token START_SCHEMA "a schema" START_HINTS "hints"
%token <std::string> NAME "a name" STRING "a string"
%token <ast::ExprPtr> CONSTANT "a value"
%token OPEN "(" CLOSE ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" COMMA "," DOT "." SEMICOLON ";"
%token COLON ":" COLONS "::" ARROW "->" PLUS "+" DASH "-" STAR "*" SLASH "/" MODULO "%" TILDE "~"
%token AMPERSAND "&" CARET "^" BAR "|" BARS "||" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" UNSIGNED ">>>"
%token EQUAL "=" SAME "<=>" UNEQUAL "<>" LESS "<" AT_MOST "<=" GREATER ">" AT_LEAST ">="
%token NAMING "=>" PIPE "|>"
%token ADD AGGREGATE ALL ALTER ANALYZE AND ANTI ANY ARRAY AS ASC BETWEEN BOTH BUCKET BY CACHE
%token CASCADE CASE CAST CLEAR CLUSTER COLUMNS COMMENT COMPUTE CONTAINS CREATE CROSS CUBE CURRENT
%token DATA DATABASE DATABASES DECLARE DEFAULT DESC DESCRIBE DETERMINISTIC DISTINCT DISTRIBUTE DIV
%token DROP ELSE END ESCAPE EXCEPT EXCLUDE EXECUTE EXISTS EXPLAIN EXTEND EXTENDED EXTERNAL FALSE
%token FILTER FIRST FOLLOWING FOR FROM FULL FUNCTION FUNCTIONS GLOBAL GROUP GROUPING HAVING IF
%token IGNORE ILIKE IMMEDIATE IN INCLUDE INNER INSERT INTERSECT INTERVAL INTO IS JOIN LANGUAGE LAST
%token LATERAL LAZY LEADING LEFT LEVEL LIKE LIMIT LOCATION MAP MAX MSCK NATURAL NOSCAN NOT NULL
%token NULLS OF OFFSET ON OPTIONS OR ORDER OUT OUTER OVER OVERWRITE PARTITION PARTITIONED PARTITIONS
%token PERCENT PIVOT PLACING POSITION PRECEDING PROPERTIES PURGE QUERY RANGE READS RECOVER RECURSION
%token RECURSIVE REFRESH RENAME REPAIR REPEATABLE REPLACE RESPECT RESTRICT RETURN RETURNS RIGHT
%token RLIKE ROLLUP ROW ROWS SELECT SEMI SET SETS SHOW SORT SQL STATISTICS STORED STRUCT SYNC SYSTEM
%token TABLE TABLES TABLESAMPLE TBLPROPERTIES TEMPORARY THEN TO TRAILING TRUE TRUNCATE TRY_CAST
%token UNBOUNDED UNCACHE UNION UNKNOWN UNPIVOT UNSET USE USER USING VALUES VARIABLE VIEW VIEWS WHEN
%token WHERE WINDOW WITH WITHIN
%token CLONE CLUSTERED CONSTRAINT CONVERT DEEP DIRECTORY GENERATED LOCAL SHALLOW
%token DELETE DETAIL DRY EVOLUTION HISTORY HOURS MATCHED MERGE OPTIMIZE RESTORE RETAIN RUN SOURCE
%token TARGET TIMESTAMP UPDATE VACUUM VERSION
%token SINGLE
%token RETURN_QUERY "a query to return"
// The grammar never sees this: what follows it, or a SET without VARIABLE, is not SQL.
%token RESET

// A rule of this precedence gives way to a longer one.
%token SHORTER "nothing"
%precedence SHORTER
%precedence "," ")" EXCEPT IGNORE RESPECT
%left "=" "<=>" "<>" "<" "<=" ">" ">="
%left "|"
%left "^"
%left "&"
%left "<<" ">>" ">>>"
%left "+" "-" "||"
%left "*" "/" "%" DIV
%precedence "~"

%type <bool> not distinct all lateral outer descending null_treatment keeps_nulls frame_unit
%type <bool> nullable
%type <std::string> text like trim_side option_key option_value column_comment
%type <ast::Names> names name_list qualified_name lateral_columns
%type <ast::Options> options option_list option_keys
%type <Type> type
%type <Field> field column
%type <Schema> fields columns
%type <ast::ExprPtr> item expr conjunction negation predicate value primary argument call where
%type <ast::ExprPtr> having limit offset filter sort_key group_element seed hint partition_value
%type <ast::Exprs> items exprs disjuncts conjuncts arguments argument_list cases whens except
%type <ast::Exprs> sort_keys within_group group_elements hints partition_by order_by from_for
%type <ast::ExprPtr> fallback assignment table_argument
%type <ast::Exprs> table_arguments table_argument_list table_keys table_order
%type <ast::Exprs> partition_values partition_spec assignments some_items pipe_keys
%type <ast::RelationPtr> query parenthesized ordered distributed combined term select from relation
%type <ast::RelationPtr> joined table sampled inline_table cte described piped pipe_step
%type <ast::RelationPtr> join reshape sample whole_table
%type <std::vector<ast::RelationPtr>> ctes
%type <Ctes> with
%type <int64_t> most_levels
%type <ast::rel::SetOperation> set_operator
%type <SetChain> unions intersections
%type <ast::rel::Select> select_clauses
%type <ast::rel::Join> join_type join_criteria
%type <ast::rel::Alias> alias
%type <std::optional<ast::rel::Grouping>> group_by
%type <std::vector<std::pair<std::string, ast::Window>>> windows window_list
%type <std::shared_ptr<const ast::Window>> over window
%type <std::optional<ast::Frame>> frame
%type <ast::Frame::Bound> bound
%type <ast::rel::Named> as_of
%type <ast::ExprPtr> changed_where
%type <ast::RowChange> merge_clause update_or_delete insertion settings
%type <ast::ExprPtr> and_condition assigned
%type <ast::Exprs> assigned_list

%%

start:
  START_STATEMENT statement semicolons
| START_EXPRESSION item { parsed.exprs = {$2}; }
| START_TYPE type { parsed.type = $2; }
| START_SCHEMA fields { parsed.type = Type::Struct($2); }
| START_HINTS hints { parsed.exprs = $2; }

semicolons: %empty | semicolons ";"

// Statements

statement:
  query { statement.query = $1; }
| insert
| delta_statement
| with row_changes { ShareCtes($1, statement); }
| with insert { statement.query = With($1, statement.query); }
| EXPLAIN explain_mode query { statement.kind = kExplain; statement.query = $3; }
| CREATE or_replace temporary VIEW if_not_exists target view_body { statement.kind = kCreateView; }
| CREATE or_replace external TABLE if_not_exists target table_columns table_clauses as_query
    { statement.kind = kCreateTable; }
| CREATE or_replace external TABLE if_not_exists target LIKE variable table_clauses
    { statement.kind = kCreateTable; }
| CREATE or_replace external TABLE if_not_exists target clone_depth CLONE { Refuse(AT(@8), "CLONE"); }
| REPLACE TABLE { Refuse(AT(@1), "REPLACE TABLE. Use CREATE OR REPLACE TABLE"); }
| COMMENT ON TABLE target IS text
    { statement.kind = kSetProperties; statement.properties = {{"comment", $6}}; }
| COMMENT ON TABLE target IS NULL
    { statement.kind = kSetProperties; statement.properties = {{"comment", ""}}; }
| COMMENT ON DATABASE { Refuse(AT(@1), "COMMENT ON a database"); }
| COMMENT ON COLUMNS { Refuse(AT(@1), "COMMENT ON COLUMN. Use ALTER TABLE t ALTER COLUMN c COMMENT"); }
| CREATE DATABASE if_not_exists target database_clauses { statement.kind = kCreateDatabase; }
| DROP VIEW if_exists target { statement.kind = kDropView; }
| DROP TABLE if_exists target purge { statement.kind = kDropTable; }
| DROP DATABASE if_exists target cascade { statement.kind = kDropDatabase; }
| USE target { statement.kind = kUse; }
| USE DATABASE target { statement.kind = kUse; }
| TRUNCATE TABLE target { statement.kind = kTruncate; }
| ALTER table_or_view target alteration
| ALTER table_or_view target defining_query { statement.kind = kAlterView; }
| msck REPAIR TABLE target repair_mode { statement.kind = kRepair; }
| ANALYZE TABLE target partition COMPUTE STATISTICS analyzed { statement.kind = kAnalyze; }
| DECLARE or_replace variable_word variables declared_type initial_value { statement.kind = kDeclare; }
| SET VARIABLE variable_values { statement.kind = kSetVariables; }
| SET VARIABLE "(" variables ")" "=" parenthesized
    { statement.kind = kSetVariables; statement.query = $7; }
| DROP TEMPORARY VARIABLE if_exists target { statement.kind = kDropVariable; }
| CREATE or_replace temporary FUNCTION if_not_exists target signature traits routine_body
    { statement.kind = kCreateFunction; }
| DROP FUNCTION if_exists target { statement.kind = kDropFunction; }
| DROP TEMPORARY FUNCTION if_exists target
    { statement.kind = kDropFunction; statement.temporary = true; }
| EXECUTE IMMEDIATE executed into using { statement.kind = kExecute; }
| describe table_word extended target { statement.kind = kDescribe; }
| describe table_word extended target NAME
    { statement.kind = kDescribe; statement.column_names = {$5}; }
| describe DATABASE extended target { statement.kind = kDescribeDatabase; }
| describe FUNCTION extended target { statement.kind = kDescribeFunction; }
| describe described { statement.kind = kDescribe; statement.query = $2; }
| SHOW TABLES in_database pattern { statement.kind = kShowTables; }
| SHOW VIEWS in_database pattern { statement.kind = kShowViews; }
| SHOW DATABASES pattern { statement.kind = kShowDatabases; }
| SHOW function_kind FUNCTIONS pattern { statement.kind = kShowFunctions; }
| SHOW PARTITIONS target partition { statement.kind = kShowPartitions; }
| SHOW CREATE TABLE target { statement.kind = kShowCreateTable; }
| SHOW TBLPROPERTIES target { statement.kind = kShowProperties; }
| SHOW TBLPROPERTIES target "(" option_key ")"
    { statement.kind = kShowProperties; statement.key = $5; }
| SHOW COLUMNS from_or_in target { statement.kind = kShowColumns; }
| SHOW COLUMNS from_or_in target from_or_in NAME
    { statement.kind = kShowColumns; statement.name = {$6, statement.name.back()}; }
| CACHE lazy TABLE target table_options as_query { statement.kind = kCache; }
| UNCACHE TABLE if_exists target { statement.kind = kUncache; }
| CLEAR CACHE { statement.kind = kClearCache; }
| REFRESH table_word target { statement.kind = kRefresh; }
| REFRESH text { statement.kind = kRefresh; statement.location = $2; }

target: qualified_name { statement.name = $1; statement.position = AT(@1); }
or_replace: %empty | OR REPLACE { statement.replace = true; }
temporary:
  %empty
| TEMPORARY { statement.temporary = true; }
| GLOBAL TEMPORARY { statement.temporary = statement.global = true; }
external: %empty | EXTERNAL
clone_depth: %empty | SHALLOW | DEEP
if_not_exists: %empty | IF NOT EXISTS { statement.if_not_exists = true; }
if_exists: %empty | IF EXISTS { statement.if_exists = true; }
cascade: %empty | RESTRICT | CASCADE { statement.cascade = true; }
lazy: %empty | LAZY { statement.lazy = true; }
extended: %empty | EXTENDED { statement.extended = true; }
table_word: %empty | TABLE
purge: %empty | PURGE
function_kind: %empty | ALL | USER { statement.mode = "user"; } | SYSTEM { statement.mode = "system"; }
describe: DESC | DESCRIBE
described: select { $$ = $1; } | inline_table { $$ = $1; } | QUERY query { $$ = $2; }
from_or_in: FROM | IN
in_database: %empty | from_or_in target
pattern: %empty | text { statement.pattern = $1; } | LIKE text { statement.pattern = $2; }
explain_mode:
  %empty
| NAME {
    statement.mode = Lower($1);
    if (!IsAmong(statement.mode, "analyze extended formatted cost codegen"))
      AT(@1).Fail("PARSE_SYNTAX_ERROR", "Expected a query, ANALYZE, EXTENDED or FORMATTED.");
  }

as_query: %empty | defining_query
defining_query: AS query { statement.query = $2; statement.query_text = reader.TextOf(@2); }

view_body:
  view_clauses defining_query
| "(" view_columns ")" view_clauses defining_query
| table_columns USING NAME table_options { statement.format = Lower($3); }
view_columns: view_column | view_columns "," view_column
view_column:
  NAME column_comment {
    statement.columns.push_back({.name = statement.column_names.emplace_back($1), .metadata = $2});
  }
view_clauses: %empty | view_clauses comment | view_clauses properties
properties: TBLPROPERTIES options { statement.properties = $2; }

table_columns: %empty | "(" columns ")" { statement.columns = $2; }
columns: column { $$ = {$1}; } | columns "," column { $$ = Append($1, $3); }
column:
  field { $$ = $1; }
| constraint {}
| field constraint {}
| field GENERATED { Refuse(AT(@2), "generated columns"); }
| field DEFAULT value nullable column_comment {
    $$ = $1;
    $$.nullable &= $4;
    const std::string comment = $5;
    $$.metadata = WithDefault(comment.empty() ? $$.metadata : comment, reader.TextOf(@3));
  }
constraint: CONSTRAINT { Refuse(AT(@1), "constraints in SQL"); }
table_clauses: %empty | table_clauses table_clause
table_clause:
  USING NAME { statement.format = Lower($2); }
| STORED AS NAME { statement.format = Lower($3); }
| OPTIONS options { statement.options = $2; }
| PARTITIONED BY "(" partition_columns ")"
| CLUSTERED BY { Refuse(AT(@1), "CLUSTERED BY ... INTO n BUCKETS. Leave it out: the rows stay the same"); }
| clustering
| ROW NAME { Refuse(AT(@1), "Hive's ROW FORMAT. Give USING and OPTIONS"); }
| properties
| location
| comment
clustering: CLUSTER BY { Refuse(AT(@1), "CLUSTER BY for a table"); }
table_options: %empty | OPTIONS options { statement.options = $2; }
database_clauses:
  %empty
| database_clauses location
| database_clauses comment
| database_clauses WITH PROPERTIES options { statement.properties = $4; }
location: LOCATION text { statement.location = $2; }
comment: COMMENT text { statement.comment = $2; }
partition_columns: partition_column | partition_columns "," partition_column
partition_column:
  NAME { statement.partitioned_by.push_back($1); }
| field { statement.partitioned_by.push_back(statement.columns.emplace_back($1).name); }

options: "(" option_list ")" { $$ = $2; }
option_list:
  option_key equals option_value { $$ = {{$1, $3}}; }
| option_list "," option_key equals option_value { $$ = Append($1, {$3, $5}); }
option_keys:
  option_key { $$ = {{$1, ""}}; }
| option_keys "," option_key { $$ = Append($1, {$3, ""}); }
equals: %empty | "="
option_key: qualified_name { $$ = Joined($1, "."); } | STRING { $$ = $1; }
option_value:
  text { $$ = $1; }
| CONSTANT { $$ = reader.TextOf(@1); }
| TRUE { $$ = "true"; }
| FALSE { $$ = "false"; }

insert:
  INSERT insert_mode table_word target partition insert_source { statement.kind = kInsert; }
| INSERT insert_mode table_word target REPLACE WHERE expr replacement
    { statement.kind = kInsert; statement.overwrite = true; statement.condition = $7; }
| INSERT insert_mode directory table_clauses query {
    if (!statement.overwrite) AT(@2).Fail("PARSE_SYNTAX_ERROR", "Expected OVERWRITE before DIRECTORY.");
    statement.kind = kInsert;
    statement.query = $5;
  }
// Others could be read as part of the condition before them.
replacement: select { statement.query = $1; } | inline_table { statement.query = $1; }
| TABLE qualified_name { statement.query = Make(rel::Named{$2}, {}, AT(@2)); }
directory: DIRECTORY directory_path | LOCAL DIRECTORY directory_path
directory_path: %empty | text { statement.location = $1; }
insert_mode: INTO | OVERWRITE { statement.overwrite = true; }
insert_source:
  query { statement.query = $1; }
| name_list query { statement.column_names = $1; statement.query = $2; }
| BY NAME query {
    if (!SameLetters($2, "name")) AT(@2).Fail("PARSE_SYNTAX_ERROR", "Expected NAME after BY.");
    statement.by_name = true;
    statement.query = $3;
  }
partition: %empty | partition_spec { statement.partition = $1; }
partition_spec: PARTITION "(" partition_values ")" { $$ = $3; }
partition_values:
  partition_value { $$ = {$1}; }
| partition_values "," partition_value { $$ = Append($1, $3); }
partition_value:
  NAME { $$ = ast::Column({$1}, AT(@1)); }
| NAME "=" value { $$ = ast::Alias($3, $1); }

table_or_view: TABLE | VIEW { statement.is_view = true; }
alteration:
  RENAME TO variable { statement.kind = kRename; }
| ADD COLUMNS added_columns { statement.kind = kAddColumns; }
| ADD COLUMNS "(" added_columns ")" { statement.kind = kAddColumns; }
| ADD constraint
| DROP constraint
| clustering
| ALTER column_word NAME comment { statement.kind = kCommentOnColumn; statement.column_names = {$3}; }
| SET properties { statement.kind = kSetProperties; }
| UNSET TBLPROPERTIES if_exists "(" option_keys ")"
    { statement.kind = kUnsetProperties; statement.properties = $5; }
| ADD if_not_exists partitions { statement.kind = kAddPartitions; }
| DROP if_exists partitions purge { statement.kind = kDropPartitions; }
| RECOVER PARTITIONS { statement.kind = kRepair; }
| rewriting {
    AT(@1).Fail("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                "minispark does not support " + Upper(reader.TextOf(@1)) + ". Create a new table.");
  }
added_columns: added_column | added_columns "," added_column
added_column:
  column { statement.columns.push_back($1); }
| NAME "." { Refuse(AT(@1), "adding a field to a struct with ADD COLUMNS"); }
rewriting:
  RENAME COLUMNS | DROP COLUMNS | REPLACE COLUMNS | SET LOCATION | CLUSTERED BY
| ALTER column_word NAME SET DEFAULT | ALTER column_word NAME DROP DEFAULT
column_word: %empty | COLUMNS
partitions: one_partition | partitions one_partition | partitions "," one_partition
one_partition: partition_spec { statement.partitions.push_back($1); }
msck: %empty | MSCK
repair_mode: %empty | ADD PARTITIONS | DROP PARTITIONS | SYNC PARTITIONS
analyzed:
  %empty
| NOSCAN { statement.lazy = true; }
| FOR ALL COLUMNS
| FOR COLUMNS names { statement.column_names = $3; }

// Delta tables

// `query_text` is the condition's.
row_changes:
  DELETE FROM changed changed_where { statement.kind = kDelete; statement.changes = {{.condition = $4}}; }
| UPDATE changed SET settings changed_where {
    statement.kind = kUpdate;
    statement.changes.emplace_back($4).condition = $5;
  }
| MERGE evolution INTO changed USING table ON expr merge_clauses {
    statement.kind = kMerge;
    statement.query = $6;
    statement.condition = $8;
    statement.query_text = reader.TextOf(@8);
  }
changed_where: %empty {} | WHERE expr { $$ = $2; statement.query_text = reader.TextOf(@2); }

delta_statement:
  row_changes
| RESTORE table_word target to as_of {
    rel::Named wanted = $5;
    wanted.name = statement.name;
    statement.kind = kRestore;
    statement.query = Make(std::move(wanted), {}, AT(@3));
  }
| VACUUM target_or_path retention dry_run { statement.kind = kVacuum; }
| describe HISTORY target_or_path limit {
    statement.kind = kDescribeHistory;
    if (ast::ExprPtr limit = $4) statement.values = {limit};
  }
| describe DETAIL target_or_path { statement.kind = kDescribeDetail; }
| CONVERT TO { Refuse(AT(@1), "CONVERT TO DELTA"); }
| OPTIMIZE { Refuse(AT(@1), "OPTIMIZE. Overwrite the table with its own rows"); }

changed: target | target as NAME { statement.alias = $3; }
target_or_path: target | text {
    const std::string path = $1;
    statement.name = {"delta", path.find('/') == std::string::npos ? "./" + path : path};
  }
to: %empty | TO
retention: %empty | RETAIN CONSTANT HOURS { statement.values = {$2}; }
dry_run: %empty | DRY RUN { statement.lazy = true; }
as_of:
  VERSION AS OF CONSTANT { $$.version = $4; }
| VERSION AS OF STRING { $$.version = StringLiteral($4, AT(@4)); }
| TIMESTAMP AS OF value %prec SHORTER { $$.timestamp = $4; }
for: %empty | FOR

evolution: %empty | WITH DATABASE EVOLUTION { statement.evolves = true; }
merge_clauses:
  merge_clause { statement.changes.push_back($1); }
| merge_clauses merge_clause { statement.changes.push_back($2); }
merge_clause:
  WHEN MATCHED and_condition THEN update_or_delete
    { $$ = $5; $$.when = When::kMatched; $$.condition = $3; }
| WHEN NOT MATCHED by_target and_condition THEN INSERT insertion
    { $$ = $8; $$.when = When::kNotMatched; $$.action = Action::kInsert; $$.condition = $5; }
| WHEN NOT MATCHED BY SOURCE and_condition THEN update_or_delete { $$ = $8; $$.condition = $6; }
by_target: %empty | BY TARGET
and_condition: %empty {} | AND expr { $$ = $2; }
update_or_delete:
  DELETE {}
| UPDATE SET "*" { $$ = {.action = Action::kUpdate, .assigns_all = true}; }
| UPDATE SET settings { $$ = $3; }
settings:
  assigned "=" expr { $$ = {.action = Action::kUpdate, .columns = {$1}, .values = {$3}}; }
| settings "," assigned "=" expr { $$ = $1; $$.columns.push_back($3); $$.values.push_back($5); }
insertion:
  "*" { $$.assigns_all = true; }
| "(" assigned_list ")" VALUES "(" exprs ")" { $$ = {.columns = $2, .values = $6}; }
assigned_list: assigned { $$ = {$1}; } | assigned_list "," assigned { $$ = Append($1, $3); }
assigned: qualified_name { $$ = ast::Column($1, AT(@1)); }

// Variables and functions

variable_word: %empty | VARIABLE
variables: variable | variables "," variable
variable: qualified_name { statement.other_names.push_back($1); }
declared_type: %empty | type { statement.type = $1; }
initial_value: fallback { if (ast::ExprPtr value = $1) statement.values = {value}; }
fallback: %empty {} | DEFAULT expr { $$ = $2; } | "=" expr { $$ = $2; }
variable_values: variable_value | variable_values "," variable_value
variable_value: variable "=" expr { statement.values.push_back($3); }
executed: expr { statement.values = {$1}; }
into: %empty | INTO variables
using:
  %empty
| USING items {
    const ast::Exprs items = $2;
    for (const ast::ExprPtr& item : items.size() == 1 ? PartsOfRow(items[0]) : items)
      statement.values.push_back(item);
  }

signature: "(" ")" returns | "(" parameters ")" returns
parameters: parameter | parameters "," parameter
parameter: NAME type fallback column_comment { statement.routine.parameters.push_back({$1, $2, $3}); }
returns:
  %empty
| RETURNS type { statement.routine.result = $2; }
| RETURNS TABLE { statement.routine.gives_table = true; }
| RETURNS TABLE "(" fields ")"
    { statement.routine.gives_table = true; statement.routine.result = Type::Struct($4); }
traits: %empty | traits trait
trait:
  LANGUAGE SQL
| DETERMINISTIC
| NOT DETERMINISTIC
| CONTAINS SQL
| READS SQL DATA
| COMMENT text { statement.routine.comment = $2; }
routine_body:
  RETURN expr { statement.routine.body = $2; statement.routine.body_text = reader.TextOf(@2); }
| RETURN_QUERY query {
    statement.routine.body = Subquery("scalar", $2, nullptr, AT(@2));
    statement.routine.body_text = reader.TextOf(@2);
  }

// Queries

query: piped { $$ = $1; } | with piped { $$ = With($1, $2); }

piped:
  ordered limit offset { $$ = Limit($1, $2, $3); }
| piped "|>" pipe_step { $$ = On($3, $1); }
| piped "|>" join { $$ = Join($1, $3); }
| piped "|>" reshape alias { $$ = Aliased(On($3, $1), $4); }
| piped "|>" SET assignments { $$ = PipeSet($1, $4); }
| piped "|>" set_operator term { $$ = Make($3, {$1, $4}, AT(@3)); }
| piped "|>" ORDER BY sort_keys limit offset
    { $$ = Limit(Make(rel::Sort{$5, true, true}, {$1}, AT(@3)), $6, $7); }
| piped "|>" CLUSTER BY exprs { $$ = Clustered($1, $5, AT(@3)); }
| piped "|>" LIMIT expr offset { $$ = Limit($1, $4, $5); }
| piped "|>" OFFSET expr { $$ = Limit($1, nullptr, $4); }
pipe_step:
  SELECT distinct items windows
    { $$ = PipeSelect({.items = $3, .distinct = $2, .windows = $4}, AT(@1)); }
| EXTEND items {
    ast::Exprs items = $2;
    items.insert(items.begin(), Star(nullptr, {}, AT(@1)));
    $$ = PipeSelect({std::move(items)}, AT(@1));
  }
| DROP exprs { $$ = PipeSelect({{Star(nullptr, $2, AT(@1))}}, AT(@1)); }
| WHERE expr { $$ = PipeSelect({.items = {Star(nullptr, {}, AT(@1))}, .where = $2}, AT(@1)); }
| AGGREGATE some_items pipe_keys { $$ = PipeAggregate($2, $3, AT(@1)); }
| AS NAME { $$ = Make(rel::Alias{$2}, {}, AT(@2)); }
| SORT BY sort_keys { $$ = Make(rel::Sort{$3, false, true}, {}, AT(@1)); }
| DISTRIBUTE BY exprs { $$ = Make(rel::Repartition{$3}, {}, AT(@1)); }
| sample { $$ = $1; }
some_items: %empty {} | items { $$ = $1; }
pipe_keys: %empty {} | GROUP BY items { $$ = $3; }
assignments: assignment { $$ = {$1}; } | assignments "," assignment { $$ = Append($1, $3); }
assignment: NAME "=" expr { $$ = ast::Alias($3, $1); }
set_operator:
  UNION all { $$ = {rel::SetOperation::Kind::kUnion, $2}; }
| EXCEPT all { $$ = {rel::SetOperation::Kind::kExcept, $2}; }
| INTERSECT all { $$ = {rel::SetOperation::Kind::kIntersect, $2}; }

// The second rule settles whether ((SELECT 1)) has a query or a value in its outer parentheses.
parenthesized: "(" query ")" { $$ = $2; } | "(" parenthesized ")" { $$ = $2; }

with: WITH ctes { $$ = {$2}; } | WITH RECURSIVE ctes { $$ = {$3, true}; }
ctes: cte { $$ = {$1}; } | ctes "," cte { $$ = Append($1, $3); }
cte:
  NAME parenthesized { $$ = Make(rel::Alias{$1}, {$2}, AT(@1)); }
| NAME AS parenthesized { $$ = Make(rel::Alias{$1}, {$3}, AT(@1)); }
| NAME name_list as parenthesized { $$ = Make(rel::Alias{$1, $2}, {$4}, AT(@1)); }
| NAME most_levels as parenthesized { $$ = Make(rel::Alias{$1, {}, $2}, {$4}, AT(@1)); }
| NAME name_list most_levels as parenthesized { $$ = Make(rel::Alias{$1, $2, $3}, {$5}, AT(@1)); }
most_levels: MAX RECURSION LEVEL CONSTANT { $$ = static_cast<int64_t>($4->value.integer()); }
as: %empty | AS

limit: %empty {} | LIMIT expr { $$ = $2; }
offset: %empty {} | OFFSET expr { $$ = $2; }

ordered:
  distributed { $$ = $1; }
| combined ORDER BY sort_keys { $$ = Make(rel::Sort{$4, true, true}, {$1}, AT(@2)); }
| distributed SORT BY sort_keys { $$ = Make(rel::Sort{$4, false, true}, {$1}, AT(@2)); }
| combined CLUSTER BY exprs { $$ = Clustered($1, $4, AT(@2)); }
distributed:
  combined { $$ = $1; }
| combined DISTRIBUTE BY exprs { $$ = Make(rel::Repartition{$4}, {$1}, AT(@2)); }

sort_keys: sort_key { $$ = {$1}; } | sort_keys "," sort_key { $$ = Append($1, $3); }
sort_key:
  expr descending { $$ = SortKey($1, $2, std::nullopt); }
| expr descending NULLS FIRST { $$ = SortKey($1, $2, true); }
| expr descending NULLS LAST { $$ = SortKey($1, $2, false); }
descending: %empty { $$ = false; } | ASC { $$ = false; } | DESC { $$ = true; }

combined: unions %prec SHORTER { $$ = Finish($1); }
unions:
  intersections { $$.inputs = {Finish($1)}; }
| unions UNION all intersections
    { $$ = Extend($1, {rel::SetOperation::Kind::kUnion, $3}, Finish($4)); }
| unions EXCEPT all intersections
    { $$ = Extend($1, {rel::SetOperation::Kind::kExcept, $3}, Finish($4)); }
intersections:
  term { $$.inputs = {$1}; }
| intersections INTERSECT all term { $$ = Extend($1, {rel::SetOperation::Kind::kIntersect, $3}, $4); }
all: %empty { $$ = false; } | DISTINCT { $$ = false; } | ALL { $$ = true; }

term:
  select { $$ = $1; }
| inline_table { $$ = $1; }
| FROM relation { $$ = $2; }
| TABLE qualified_name { $$ = Make(rel::Named{$2}, {}, AT(@2)); }
| parenthesized %prec SHORTER { $$ = $1; }

select:
  SELECT distinct items from select_clauses {
    rel::Select select = $5;
    select.distinct = $2;
    select.items = $3;
    $$ = Select(std::move(select), $4, reader.HintsAfter(@1), AT(@1));
  }
select_clauses:
  where group_by having windows { $$ = {.where = $1, .group_by = $2, .having = $3, .windows = $4}; }
distinct: %empty { $$ = false; } | ALL { $$ = false; } | DISTINCT { $$ = true; }
from: %empty {} | FROM relation { $$ = $2; }
where: %empty {} | WHERE expr { $$ = $2; }
having: %empty {} | HAVING expr { $$ = $2; }

hints:
  hint { $$ = {$1}; }
| hints hint { $$ = Append($1, $2); }
| hints "," hint { $$ = Append($1, $3); }
hint:
  NAME { $$ = Call($1, {}, AT(@1)); }
| NAME "(" arguments ")" { $$ = Call($1, $3, AT(@1)); }

items: item { $$ = {$1}; } | items "," item { $$ = Append($1, $3); }
item:
  expr { $$ = $1; }
| expr as NAME { $$ = ast::Alias($1, $3); }
| expr AS name_list { $$ = Aliases($1, $3); }

group_by:
  %empty {}
| GROUP BY group_elements { $$ = GroupBy($3); }
| GROUP BY group_elements WITH ROLLUP { $$ = {rel::Grouping::Kind::kRollup, $3}; }
| GROUP BY group_elements WITH CUBE { $$ = {rel::Grouping::Kind::kCube, $3}; }
| GROUP BY group_elements GROUPING SETS "(" group_elements ")"
    { $$ = GroupBy({Call("grouping sets", $7, AT(@4))}); $$->keys = $3; }
group_elements:
  group_element { $$ = {$1}; }
| group_elements "," group_element { $$ = Append($1, $3); }
group_element:
  expr { $$ = $1; }
| "(" ")" { $$ = Call("struct", {}, AT(@1)); }
| GROUPING SETS "(" group_elements ")" { $$ = Call("grouping sets", $4, AT(@1)); }

windows: %empty {} | WINDOW window_list { $$ = $2; }
window_list:
  NAME AS window { $$ = {{$1, *$3}}; }
| window_list "," NAME AS window { $$ = Append($1, {$3, *$5}); }
window:
  NAME { $$ = std::make_shared<ast::Window>(ast::Window{$1}); }
| "(" NAME ")" { $$ = std::make_shared<ast::Window>(ast::Window{$2}); }
| "(" partition_by order_by frame ")"
    { $$ = std::make_shared<ast::Window>(ast::Window{"", $2, $3, $4}); }
partition_by: %empty {} | PARTITION BY exprs { $$ = $3; } | DISTRIBUTE BY exprs { $$ = $3; }
order_by: %empty {} | ORDER BY sort_keys { $$ = $3; } | SORT BY sort_keys { $$ = $3; }
frame:
  %empty {}
| frame_unit bound { $$ = {$1, $2}; }
| frame_unit BETWEEN bound AND bound { $$ = {$1, $3, $5}; }
frame_unit: ROWS { $$ = false; } | RANGE { $$ = true; }
bound:
  UNBOUNDED PRECEDING { $$ = {Bound::Kind::kUnboundedPreceding}; }
| value PRECEDING { $$ = {Bound::Kind::kPreceding, $1}; }
| CURRENT ROW { $$ = {Bound::Kind::kCurrentRow}; }
| value FOLLOWING { $$ = {Bound::Kind::kFollowing, $1}; }
| UNBOUNDED FOLLOWING { $$ = {Bound::Kind::kUnboundedFollowing}; }

// Relations

relation: table { $$ = $1; } | joined { $$ = $1; }
joined:
  relation "," lateral table { $$ = Make(rel::Join{.lateral = $3}, {$1, $4}, AT(@4)); }
| relation join { $$ = Join($1, $2); }
| relation LATERAL VIEW outer NAME "(" arguments ")" NAME lateral_columns
    { $$ = Make(rel::LateralView{Call(Lower($5), $7, AT(@5)), $4, $9, $10}, {$1}, AT(@5)); }
| relation LATERAL VIEW outer NAME "(" arguments ")" AS names %prec SHORTER
    { $$ = Make(rel::LateralView{Call(Lower($5), $7, AT(@5)), $4, "", $10}, {$1}, AT(@5)); }
| relation reshape alias { $$ = Aliased(On($2, $1), $3); }
join:
  join_type JOIN lateral table join_criteria {
    rel::Join join = $5;
    join.type = $1.type;
    join.lateral = $3;
    $$ = Make(std::move(join), {$4}, AT(@2));
  }
| NATURAL join_type JOIN table { $$ = Make(rel::Join{.type = $2.type, .natural = true}, {$4}, AT(@1)); }
reshape:
  PIVOT "(" items FOR primary IN "(" items ")" ")"
    { $$ = Make(rel::Pivot{std::nullopt, $5, $8, $3}, {}, AT(@1)); }
| UNPIVOT keeps_nulls "(" NAME FOR NAME IN "(" items ")" ")"
    { $$ = Unpivot({{}, {}, $6, {$4}, $2}, $9, AT(@1)); }
| UNPIVOT keeps_nulls "(" name_list FOR NAME IN "(" items ")" ")"
    { $$ = Unpivot({{}, {}, $6, $4, $2}, $9, AT(@1)); }
lateral: %empty { $$ = false; } | LATERAL { $$ = true; }
lateral_columns: %empty {} | as names %prec SHORTER { $$ = $2; }
outer: %empty { $$ = false; } | OUTER { $$ = true; }
keeps_nulls: %empty { $$ = false; } | EXCLUDE NULLS { $$ = false; } | INCLUDE NULLS { $$ = true; }
join_type:
  %empty {}
| INNER {}
| CROSS {}
| LEFT outer { $$.type = rel::JoinType::kLeft; }
| RIGHT outer { $$.type = rel::JoinType::kRight; }
| FULL outer { $$.type = rel::JoinType::kFull; }
| left SEMI { $$.type = rel::JoinType::kSemi; }
| left ANTI { $$.type = rel::JoinType::kAnti; }
left: %empty | LEFT
join_criteria: %empty {} | ON expr { $$.condition = $2; } | USING name_list { $$.using_columns = $2; }

table:
  sampled alias { $$ = Aliased($1, $2); }
| NAME "(" table_arguments ")" alias
    { $$ = Aliased(Make(rel::Function{Lower($1), $3}, {}, AT(@1)), $5); }
| inline_table { $$ = $1; }
table_arguments: %empty {} | table_argument_list { $$ = $1; }
table_argument_list:
  table_argument { $$ = {$1}; }
| table_argument_list "," table_argument { $$ = Append($1, $3); }
table_argument:
  argument { $$ = $1; }
| TABLE whole_table table_keys table_order {
    $$ = Make({.kind = ast::Expr::Kind::kSubquery, .name = "table", .query = $2,
               .window = std::make_shared<ast::Window>(ast::Window{.partition_by = $3, .order_by = $4}),
               .position = AT(@1)});
  }
whole_table: "(" qualified_name ")" { $$ = Make(rel::Named{$2}, {}, AT(@2)); } | parenthesized { $$ = $1; }
table_keys:
  %empty {}
| PARTITION BY expr { $$ = {$3}; }
| WITH SINGLE PARTITION { $$ = {Boolean(true, AT(@1))}; }
table_order: %empty {} | ORDER BY sort_key { $$ = {$3}; }
sampled:
  qualified_name { $$ = Make(rel::Named{$1}, {}, AT(@1)); }
| qualified_name for as_of {
    rel::Named named = $3;
    named.name = $1;
    $$ = Make(std::move(named), {}, AT(@1));
  }
| parenthesized { $$ = Make(rel::Alias{"__auto_generated_subquery_name"}, {$1}, AT(@1)); }
| "(" joined ")" { $$ = $2; }
| sampled sample { $$ = On($2, $1); }
sample:
  TABLESAMPLE "(" CONSTANT PERCENT ")" seed { $$ = Sample(NumberOf(*$3) / 100, $6, AT(@3)); }
| TABLESAMPLE "(" BUCKET CONSTANT OUT OF CONSTANT ")" seed
    { $$ = Sample(NumberOf(*$4) / NumberOf(*$7), $9, AT(@4)); }
| TABLESAMPLE "(" expr ROWS ")" seed { $$ = Make(rel::Limit{$3}, {}, AT(@3)); }
seed: %empty {} | REPEATABLE "(" CONSTANT ")" { $$ = $3; }
inline_table: VALUES exprs alias { $$ = Aliased(InlineTable($2, AT(@1)), $3); }
alias:
  %empty %prec SHORTER {}
| as NAME { $$ = {$2}; }
| as NAME name_list { $$ = {$2, $3}; }

names: NAME { $$ = {$1}; } | names "," NAME { $$ = Append($1, $3); }
name_list: "(" names ")" { $$ = $2; }
qualified_name: NAME { $$ = {$1}; } | qualified_name "." NAME { $$ = Append($1, $3); }

// Expressions

exprs: expr { $$ = {$1}; } | exprs "," expr { $$ = Append($1, $3); }
expr: disjuncts { $$ = Chain("or", $1, AT(@1)); }
disjuncts: conjunction { $$ = {$1}; } | disjuncts OR conjunction { $$ = Append($1, $3); }
conjunction: conjuncts { $$ = Chain("and", $1, AT(@1)); }
conjuncts: negation { $$ = {$1}; } | conjuncts AND negation { $$ = Append($1, $3); }
negation: predicate { $$ = $1; } | NOT negation { $$ = Call("not", {$2}, AT(@1)); }

predicate:
  value { $$ = $1; }
| value not BETWEEN value AND value { $$ = NotIf($2, Call("between", {$1, $4, $6}, AT(@3))); }
| value not IN parenthesized { $$ = NotIf($2, Subquery("in", $4, $1, AT(@3))); }
| value not IN "(" exprs ")" {
    ast::Exprs args = $5;
    args.insert(args.begin(), $1);
    $$ = NotIf($2, Call("in", std::move(args), AT(@3)));
  }
| value not RLIKE value { $$ = NotIf($2, Call("rlike", {$1, $4}, AT(@3))); }
| value not like value { $$ = NotIf($2, Call($3, {$1, $4}, AT(@3))); }
| value not like value ESCAPE text
    { $$ = NotIf($2, Call($3, {$1, $4, StringLiteral($6, AT(@6))}, AT(@3))); }
| value not like ANY "(" exprs ")" { $$ = LikeEach($3, "or", $2, $1, $6); }
| value not like ALL "(" exprs ")" { $$ = LikeEach($3, "and", $2, $1, $6); }
| value IS not null { $$ = Call($3 ? "isnotnull" : "isnull", {$1}, AT(@2)); }
| value IS not TRUE { $$ = NotIf($3, Call("<=>", {$1, Boolean(true, AT(@4))}, AT(@2))); }
| value IS not FALSE { $$ = NotIf($3, Call("<=>", {$1, Boolean(false, AT(@4))}, AT(@2))); }
| value IS not DISTINCT FROM value { $$ = NotIf(!$3, Call("<=>", {$1, $6}, AT(@2))); }
not: %empty { $$ = false; } | NOT { $$ = true; }
like: LIKE { $$ = "like"; } | ILIKE { $$ = "ilike"; }
null: NULL | UNKNOWN

value:
  primary { $$ = $1; }
| "-" value %prec "~" { $$ = Call("-", {$2}, AT(@1)); }
| "+" value %prec "~" { $$ = Call("+", {$2}, AT(@1)); }
| "~" value { $$ = Call("~", {$2}, AT(@1)); }
| value "*" value { $$ = Call("*", {$1, $3}, AT(@2)); }
| value "/" value { $$ = Call("/", {$1, $3}, AT(@2)); }
| value "%" value { $$ = Call("%", {$1, $3}, AT(@2)); }
| value DIV value { $$ = Call("div", {$1, $3}, AT(@2)); }
| value "+" value { $$ = Call("+", {$1, $3}, AT(@2)); }
| value "-" value { $$ = Call("-", {$1, $3}, AT(@2)); }
| value "||" value { $$ = Call("||", {$1, $3}, AT(@2)); }
| value "<<" value { $$ = Call("<<", {$1, $3}, AT(@2)); }
| value ">>" value { $$ = Call(">>", {$1, $3}, AT(@2)); }
| value ">>>" value { $$ = Call(">>>", {$1, $3}, AT(@2)); }
| value "&" value { $$ = Call("&", {$1, $3}, AT(@2)); }
| value "^" value { $$ = Call("^", {$1, $3}, AT(@2)); }
| value "|" value { $$ = Call("|", {$1, $3}, AT(@2)); }
| value "=" value { $$ = Call("=", {$1, $3}, AT(@2)); }
| value "<=>" value { $$ = Call("<=>", {$1, $3}, AT(@2)); }
| value "<>" value { $$ = Call("!=", {$1, $3}, AT(@2)); }
| value "<" value { $$ = Call("<", {$1, $3}, AT(@2)); }
| value "<=" value { $$ = Call("<=", {$1, $3}, AT(@2)); }
| value ">" value { $$ = Call(">", {$1, $3}, AT(@2)); }
| value ">=" value { $$ = Call(">=", {$1, $3}, AT(@2)); }

primary:
  CONSTANT { $$ = $1; }
| text { $$ = StringLiteral($1, AT(@1)); }
| NAME text { $$ = TypedLiteral($1, $2, AT(@1)); }
| NULL { $$ = ast::Literal(TypeId::kNull, {}, AT(@1)); }
| TRUE { $$ = Boolean(true, AT(@1)); }
| FALSE { $$ = Boolean(false, AT(@1)); }
| NAME { $$ = ast::Column({$1}, AT(@1)); }
| "*" except { $$ = Star(nullptr, $2, AT(@1)); }
| primary "." "*" except { $$ = Star($1, $4, AT(@1)); }
| primary "." NAME { $$ = Member($1, $3, AT(@3)); }
| primary "[" expr "]" { $$ = Element($1, $3, AT(@2)); }
| primary ":" NAME { $$ = Member(PathRoot($1, AT(@2)), $3, AT(@3)); }
| primary ":" "[" expr "]" { $$ = Element(PathRoot($1, AT(@2)), $4, AT(@3)); }
| primary "::" type { $$ = Cast("cast", $1, $3, AT(@2)); }
| CAST "(" expr AS type ")" { $$ = Cast("cast", $3, $5, AT(@1)); }
| TRY_CAST "(" expr AS type ")" { $$ = Cast("try_cast", $3, $5, AT(@1)); }
| CASE cases END { $$ = Call("case", $2, AT(@1)); }
| CASE expr cases END {
    ast::Exprs args = $3;
    args.insert(args.begin(), $2);
    $$ = Call("case_of", std::move(args), AT(@1));
  }
| "(" items ")" { $$ = Chain("struct", $2, AT(@1)); }
| STRUCT "(" ")" { $$ = Call("struct", {}, AT(@1)); }
| STRUCT "(" items ")" { $$ = Call("struct", $3, AT(@1)); }
| parenthesized %prec SHORTER { $$ = Subquery("scalar", $1, nullptr, AT(@1)); }
| EXISTS parenthesized { $$ = Subquery("exists", $2, nullptr, AT(@1)); }
| call { $$ = $1; }
text: STRING { $$ = $1; } | text STRING { $$ = $1 + $2; }
except: %empty %prec SHORTER {} | EXCEPT "(" exprs ")" { $$ = $3; }
cases: whens { $$ = $1; } | whens ELSE expr { $$ = Append($1, $3); }
whens:
  WHEN expr THEN expr { $$ = {$2, $4}; }
| whens WHEN expr THEN expr { $$ = Append(Append($1, $3), $5); }

call:
  NAME "(" arguments null_treatment ")" within_group filter null_treatment over {
    ast::Expr call{.name = $1, .args = $3, .ignore_nulls = $4 || $8, .filter = $7, .window = $9};
    for (const ast::ExprPtr& key : ast::Exprs($6)) call.args.push_back(key);
    $$ = FunctionCall(std::move(call), AT(@1));
  }
| NAME "(" DISTINCT argument_list ")" within_group filter over {
    ast::Expr call{.name = $1, .args = $4, .distinct = true, .filter = $7, .window = $8};
    for (const ast::ExprPtr& key : ast::Exprs($6)) call.args.push_back(key);
    $$ = FunctionCall(std::move(call), AT(@1));
  }
| NAME "(" ALL argument_list ")" filter over
    { $$ = FunctionCall({.name = $1, .args = $4, .filter = $6, .window = $7}, AT(@1)); }
| NAME "(" expr from_for ")" { $$ = CallWithFrom($1, $3, $4, AT(@1)); }
| NAME "(" trim_side FROM expr ")" { $$ = Call($3, {$5}, AT(@1)); }
| NAME "(" trim_side expr FROM expr ")" { $$ = Call($3, {$4, $6}, AT(@1)); }
| NAME "(" expr PLACING expr from_for ")" {
    ast::Exprs args = $6;
    args.insert(args.begin(), {$3, $5});
    $$ = Call(Lower($1), std::move(args), AT(@1));
  }
| POSITION "(" value IN value ")" { $$ = Call("locate", {$3, $5}, AT(@1)); }
| POSITION "(" value "," exprs ")" {
    ast::Exprs args = $5;
    args.insert(args.begin(), $3);
    $$ = Call("position", std::move(args), AT(@1));
  }
| EXISTS "(" expr "," argument ")" { $$ = Call("exists", {$3, $5}, AT(@1)); }
arguments: %empty {} | argument_list { $$ = $1; }
argument_list: argument { $$ = {$1}; } | argument_list "," argument { $$ = Append($1, $3); }
argument:
  expr { $$ = $1; }
| expr AS NAME { $$ = ast::Alias($1, $3); }
| NAME "=>" expr { $$ = Call("=>", {StringLiteral($1, AT(@1)), $3}, AT(@1)); }
| primary "->" expr { $$ = Lambda($1, $3); }
from_for: FROM expr { $$ = {$2}; } | FROM expr FOR expr { $$ = {$2, $4}; }
trim_side: BOTH { $$ = "trim"; } | LEADING { $$ = "ltrim"; } | TRAILING { $$ = "rtrim"; }
null_treatment:
  %empty %prec SHORTER { $$ = false; }
| RESPECT NULLS { $$ = false; }
| IGNORE NULLS { $$ = true; }
within_group: %empty {} | WITHIN GROUP "(" ORDER BY sort_keys ")" { $$ = $6; }
filter: %empty {} | FILTER "(" WHERE expr ")" { $$ = $4; }
over: %empty {} | OVER window { $$ = $2; }

// Types

type:
  NAME { $$ = NamedType($1, {}, AT(@1)); }
| NAME "(" exprs ")" { $$ = NamedType($1, $3, AT(@1)); }
| INTERVAL NAME { const std::string unit = $2; $$ = IntervalType(unit, unit, AT(@2)); }
| INTERVAL NAME TO NAME { $$ = IntervalType($2, $4, AT(@2)); }
| ARRAY "<" type ">" { $$ = CheckedType(Type::Array($3), AT(@1)); }
| MAP "<" type "," type ">" { $$ = CheckedType(Type::Map($3, $5), AT(@1)); }
| STRUCT "<" fields ">" { $$ = CheckedType(Type::Struct($3), AT(@1)); }
| STRUCT "<>" { $$ = Type::Struct({}); }
fields: field { $$ = {$1}; } | fields "," field { $$ = Append($1, $3); }
field:
  NAME type nullable column_comment { $$ = {$1, $2, $3, $4}; }
| NAME ":" type nullable column_comment { $$ = {$1, $3, $4, $5}; }
nullable: %empty { $$ = true; } | NOT NULL { $$ = false; }
column_comment: %empty {} | COMMENT text { $$ = WithComment("", $2); }

%%

namespace minispark::sql::parsing {

void Grammar::report_syntax_error(const context& state) const {
  std::vector<symbol_kind_type> expected(YYNTOKENS);
  expected.resize(state.expected_tokens(expected.data(), YYNTOKENS));
  reader.FailExpecting({expected.begin(), expected.end()});
}

void Grammar::error(const Span& span, const std::string& message) {
  reader.At(span).Fail("PARSE_SYNTAX_ERROR", message);
}

}  // namespace minispark::sql::parsing
